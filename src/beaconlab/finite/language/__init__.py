"""A world in words. Never sees the key."""
