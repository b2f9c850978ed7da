"""Samples worlds, near-miss twins and splits."""
