"""Intervals for clustered rates."""
