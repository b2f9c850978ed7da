"""Computes a finite world's answer key by exhaustive search. Start with `view` and `key`."""
