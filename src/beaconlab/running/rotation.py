"""Finds where a sample of a study's worlds can end without favouring any level."""

from collections import Counter
from collections.abc import Mapping


class Rotation:
    """Counts clusters by their level. Levels come in rotation, and differ widely in length."""

    def __init__(self) -> None:
        self._seen: Counter[object] = Counter()

    def add(self, tags: Mapping[str, object]) -> None:
        self._seen[tags.get("level")] += 1

    def restarts_at(self, tags: Mapping[str, object]) -> bool:
        """Whether each level has come equally often, and the next cluster's is not a new one."""
        return tags.get("level") in self._seen and len(set(self._seen.values())) == 1
