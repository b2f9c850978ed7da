"""Scoring for both finite kinds, as a pure function of world, condition and trace."""
