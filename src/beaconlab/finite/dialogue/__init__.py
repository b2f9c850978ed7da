"""The kind of world in which Beacon writes the prompt and the tools."""
