"""Desks: cases of a Python scenario that have several items of work, and no customer."""
