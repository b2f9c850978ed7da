"""Tells the user what a run is doing, when that is not an error and not a result."""

import sys

from beaconlab.text import for_terminal


def notify(line: str) -> None:
    """Print to stderr. Logging is avoided, since an agent's own code may turn it off."""
    print(for_terminal(line), file=sys.stderr, flush=True)
