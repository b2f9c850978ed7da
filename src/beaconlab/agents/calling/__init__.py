"""Calls a user's agent function, so that a blocking call stalls neither Beacon nor other calls."""
