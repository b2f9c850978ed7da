"""Defines a study: its file format, conditions, order of trials, models and manifest."""
