"""Locks that fix a study before it is run."""
