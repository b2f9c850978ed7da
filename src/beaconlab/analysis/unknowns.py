"""Counts the causes of unknown outcomes, and finds an example trial for each cause."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from beaconlab.core.outcomes import CAUSES, UNREAD
from beaconlab.storage.rows import Row

MOST_OUTCOMES_NAMED = 3


@dataclass(frozen=True)
class Unknown:
    model: str
    cause: str
    why: str
    trials: int
    outcomes: list[str]
    example: str  # A trial's id.

    def __str__(self) -> str:
        count = f"{self.trials:,} {'trial' if self.trials == 1 else 'trials'}"
        example = f" (see {self.example})" if self.example else ""
        return f"Unknown in {count}{example}: {self.why}"

    @property
    def in_full(self) -> str:
        more = len(self.outcomes) - MOST_OUTCOMES_NAMED
        named = ", ".join(self.outcomes[:MOST_OUTCOMES_NAMED])
        return f"{self.model}: {self} ({f'{named} and {more} more' if more > 0 else named})"


def causes_of(row: Row) -> set[str]:
    """The causes under which a report counts the trial."""
    return {cause for cause in row.unknown.values() if _is_reported(cause)}


def _is_reported(cause: str) -> bool:
    return cause != UNREAD


class UnknownTally:
    """Counts unknown outcomes by cause: those in `only`, or all that do not await the reader."""

    def __init__(self, only: Collection[str] = ()) -> None:
        self._only = only
        self._trials = Counter[tuple[str, str]]()
        self._outcomes: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._examples: dict[tuple[str, str], str] = {}

    def add(self, rows: Collection[Row]) -> "UnknownTally":
        for row in rows:
            keys = set()
            for name, cause in row.unknown.items():
                if name in self._only if self._only else _is_reported(cause):
                    keys.add(key := (row.model, cause))
                    self._outcomes[key][name] = None
                    self._examples.setdefault(key, row.trial)
            self._trials.update(keys)
        return self

    def found(self) -> list[Unknown]:
        return [
            Unknown(*key, CAUSES[key[1]], self._trials[key], [*self._outcomes[key]], example)
            for key, example in sorted(self._examples.items(), key=lambda e: -self._trials[e[0]])
        ]
