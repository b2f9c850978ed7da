"""The answer key of a world."""
