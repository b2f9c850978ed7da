"""Counterfactual replays of a trial, and the experiments that explain an incident."""
