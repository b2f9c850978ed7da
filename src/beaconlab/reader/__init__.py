"""A model that reads agents' prose, blind to what happened."""
