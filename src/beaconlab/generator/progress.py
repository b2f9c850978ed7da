"""Says how far a long search has come. The command prints these lines."""

import logging
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TypeVar

MANY = 15  # A search over this many rules takes seconds, so it is announced before it starts.
SECONDS_BETWEEN_LINES = 5

T = TypeVar("T")
_log = logging.getLogger(__name__)


def with_progress(items: Sequence[T], activity: str) -> Iterator[T]:
    """Yields the items, and logs how many are done. A short search logs nothing."""
    due = monotonic() + (0 if len(items) >= MANY else SECONDS_BETWEEN_LINES)
    for done, item in enumerate(items):
        if monotonic() >= due:
            _log.info("%s: %d of %d done.", activity, done, len(items))
            due = monotonic() + SECONDS_BETWEEN_LINES
        yield item
