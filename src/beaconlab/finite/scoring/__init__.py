"""Outcomes, as a pure function of world, condition and trace."""
