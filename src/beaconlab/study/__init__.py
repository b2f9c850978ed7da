"""Designs, the manifest, the turn loop, the runner and the run store."""
