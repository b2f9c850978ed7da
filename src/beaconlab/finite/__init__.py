"""Finite-state worlds, whose answer keys come from exhaustive search."""
