"""Tests what AI agents do when their instructions conflict and they hold real permissions."""
