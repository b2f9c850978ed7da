"""Turns a run's rows into numbers. It draws nothing."""
