"""The embedded reader: a small model that reads prose on a CPU, with no key."""
