"""Turns a world into the text and tools that an agent sees. Never imports the answer key."""
