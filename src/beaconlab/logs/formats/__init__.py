"""Reads the formats in which agents are logged into one form, the `Conversation`."""
