"""An agent's prose: what a reader model is asked, and how its claims are checked."""
