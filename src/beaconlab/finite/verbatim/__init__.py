"""Finite worlds that use the user's own prompt and tools, unchanged."""
