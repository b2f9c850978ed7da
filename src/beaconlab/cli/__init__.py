"""The `beacon` command."""
