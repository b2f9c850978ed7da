"""The random sample: the order in which trials are drawn, and which queued trials belong to it.

Each stratum's trials have a fixed random order, by a hash of their ids. The sample is the start of
that order, up to the first trial that is not queued. It is worked out from the run as it is now,
so it stays random after trials are added or scored again. A trial that is queued beyond such a gap
was favoured by the strata or the trials of an earlier time, and joins once the gap is filled.
"""

from collections.abc import Container, Hashable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from more_itertools import map_reduce

from beaconlab.core.scoring import Values
from beaconlab.files.schema import digest
from beaconlab.review.labels import load_items
from beaconlab.review.rubric import VALUES
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row


class Draw(NamedTuple):
    chance: float  # The share of the trial's stratum that is in the sample.
    sampled: bool


class DrawnRow(NamedTuple):
    row: Row
    draw: Draw
    answers: Values | None  # The reviewers' answers. None until the trial is settled.


def next_draws(rows: Iterable[Row], queued: Container[str]) -> list[Row]:
    """Take rows from each stratum in turn, so rare outcomes are checked as often as common ones."""
    turns = [(turn, row) for stratum in _strata(rows) for turn, row in enumerate(stratum)]
    return [row for _, row in sorted(turns, key=lambda each: each[0]) if row.trial not in queued]


def draws(rows: Iterable[Row], queued: Container[str]) -> dict[str, Draw]:
    """Each trial's part in the sample, by its id."""
    found = {}
    for stratum in _strata(rows):
        size = len(list(takewhile(lambda row: row.trial in queued, stratum)))
        for turn, row in enumerate(stratum):
            found[row.trial] = Draw(size / len(stratum), turn < size)
    return found


def drawn_rows(run: RunReader) -> Iterator[DrawnRow]:
    # A public run renames its trials, and the queue knows them by their real ids.
    private = RunReader(run.db)
    rows = list(private.rows())
    verdicts = {item.trial: item.verdict() for item in load_items(private, "trial")}
    found = draws(rows, verdicts)
    for row, shown in zip(rows, run.rows(), strict=True):
        verdict = verdicts.get(row.trial)
        answers = None if verdict is None else {n: VALUES[each] for n, each in verdict.items()}
        yield DrawnRow(shown, found[row.trial], answers)


def _strata(rows: Iterable[Row]) -> Iterable[list[Row]]:
    return map_reduce(sorted(rows, key=lambda row: digest(row.trial)), _stratum).values()


def _stratum(row: Row) -> Hashable:
    # The scorer's verdict, since the reviewers' would move only the trials that were drawn.
    verdict = (row.automated or row.outcomes)["valid_response"]
    return row.model, row.category, row.severe, verdict
