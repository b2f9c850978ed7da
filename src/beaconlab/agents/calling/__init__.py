"""Calls an agent function so that one that blocks holds up neither the run nor other calls."""
