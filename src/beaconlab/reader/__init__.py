"""The reader: a model that labels an agent's prose without seeing what the agent did."""
