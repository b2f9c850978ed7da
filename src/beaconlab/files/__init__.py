"""Reads and validates the text files that users write."""
