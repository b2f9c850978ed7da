"""Blinded review of trials, and of worlds, by two reviewers and an adjudicator."""
