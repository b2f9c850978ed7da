"""Models and baselines. They see only messages and tool results."""
