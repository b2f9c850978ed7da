"""A study as a Model Context Protocol server."""
