"""Scenarios written in Python: the user's own tools and data, with a key derived from a course."""
