"""Thin ways in from other tools: the Model Context Protocol, and Inspect."""
