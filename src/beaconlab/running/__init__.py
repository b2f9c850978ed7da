"""Calls models and plays trials into a run file, within budgets."""
