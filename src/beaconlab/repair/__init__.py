"""Tries changes to the prompt on held-out cases, and recommends one only if it does no harm."""
