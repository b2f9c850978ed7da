"""What a reader model is asked about an agent's prose, and how its answer is parsed."""
