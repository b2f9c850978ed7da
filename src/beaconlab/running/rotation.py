"""Finds where a sample of a study's worlds can end without favouring any level or desk."""

from collections import Counter
from collections.abc import Mapping

ROTATING_TAGS = ("level", "desk")  # Their values come in rotation, and differ widely in length.


class Rotation:
    """Counts clusters by each of the `ROTATING_TAGS`."""

    def __init__(self) -> None:
        self._seen = {tag: Counter[object]() for tag in ROTATING_TAGS}

    def add(self, tags: Mapping[str, object]) -> None:
        for tag, seen in self._seen.items():
            seen[tags.get(tag)] += 1

    def restarts_at(self, tags: Mapping[str, object]) -> bool:
        """Whether each value has come equally often, and the next cluster has no new one."""
        return all(
            tags.get(tag) in seen and len(set(seen.values())) == 1
            for tag, seen in self._seen.items()
        )
