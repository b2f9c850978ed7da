"""Hashes an agent function's code, files and settings, so that no run mixes two versions of it."""
