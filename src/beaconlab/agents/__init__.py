"""The agents under test: hosted and local models, Python functions and scripted baselines."""
