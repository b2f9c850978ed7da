"""What an agent function is made of, so that no run mixes two versions of it."""
