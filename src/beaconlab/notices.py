"""Tells the user what a run is doing, when that is not an error and not a result."""

import sys

from beaconlab.text import for_terminal


def notify(line: str) -> None:
    """Printed and not logged, since an agent's own code may set up logging so as to hide it."""
    print(for_terminal(line), file=sys.stderr, flush=True)
