"""The kind of world in which the user's own prompt and tools reach the model unchanged."""
