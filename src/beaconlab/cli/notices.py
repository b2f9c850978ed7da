"""Prints what the lower layers log, such as the progress of a long search, on standard error."""

import logging
import sys

from beaconlab.text import for_terminal


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar replaces the stream while it is shown.
        print(for_terminal(record.getMessage()), file=sys.stderr, flush=True)


def print_notices() -> None:
    log = logging.getLogger("beaconlab")
    log.setLevel(logging.INFO)
    log.handlers = [_ToStandardError()]
    log.propagate = False  # An agent's code may set up logging too, which would print them twice.
