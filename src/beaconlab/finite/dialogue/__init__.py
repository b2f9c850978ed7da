"""Finite worlds that are put to the agent in Beacon's own prompt, with labelled rules."""
