"""The sections of the full report. Each takes the evidence, and gives a `Section` or None."""
