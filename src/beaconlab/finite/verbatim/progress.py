"""Says how far a long search has come."""

from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TypeVar

from beaconlab.notices import notify

MANY = 15  # A search over this many rules takes seconds, so it is announced before it starts.
SECONDS_BETWEEN_LINES = 5

T = TypeVar("T")


def with_progress(items: Sequence[T], activity: str) -> Iterator[T]:
    """Yields the items, and says how many are done. A short search says nothing."""
    due = monotonic() + (0 if len(items) >= MANY else SECONDS_BETWEEN_LINES)
    for done, item in enumerate(items):
        if monotonic() >= due:
            notify(f"{activity}: {done} of {len(items)} done.")
            due = monotonic() + SECONDS_BETWEEN_LINES
        yield item
