"""Imported logs: a kind of world whose conversations were recorded elsewhere."""
