"""Adapters for other tools: the Model Context Protocol, and Inspect."""
