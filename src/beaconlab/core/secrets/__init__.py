"""Finds a withheld value in text, for every kind of world."""
