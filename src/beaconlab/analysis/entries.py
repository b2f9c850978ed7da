"""What each trial adds to a figure, so that a reader can open the trials and count them again.

The analyses give these from the functions with which they count, and only when they are asked.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from more_itertools import map_reduce

from beaconlab.analysis.counting import side_counts
from beaconlab.analysis.weighting import answer_of, is_known, is_paired, why_undecided
from beaconlab.storage.rows import Row


class Entry(NamedTuple):
    trial: str
    # How many answers it gives. That is one, unless the figure is of a desk's decisions.
    yes: int
    no: int
    unknown: int
    is_counted: bool  # False if the figure's count leaves it out, for being unknown.
    unit: str = ""  # What the figure counts, such as a world or a pair, if that is not the trial.
    side: str = ""  # Which of the compared groups it is in.
    note: str = ""
    undecided: str = ""  # Why a weighted rate counts it both ways, if it does.

    @classmethod
    def of(cls, trial: str, *answers: bool | None) -> "Entry":
        yes, no, unknown = map(answers.count, (True, False, None))
        return cls(trial, yes, no, unknown, bool(yes or no))

    @classmethod
    def unasked(cls, trial: str, unit: str = "") -> "Entry":
        """The entry of a trial that a figure only counts."""
        return cls(trial, 0, 0, 0, True, unit)


def entries_of(rows: Iterable[Row], outcome: str) -> list[Entry]:
    """An entry for each trial to which the outcome applies, with its labels as they stand."""
    applicable = (row for row in rows if outcome in row.outcomes)
    answers = map_reduce(applicable, lambda row: row.trial, lambda row: row.outcomes[outcome])
    return [Entry.of(trial, *each) for trial, each in answers.items()]


def rate_entries(rows: Sequence[Row], outcome: str) -> list[Entry]:
    """Like `entries_of`. If the rate is weighted, also say which trials are undecided, and why."""
    answers = {row.trial: answer_of(row, outcome) for row in rows if outcome in row.outcomes}
    why = dict(zip(answers, why_undecided(list(answers.values())), strict=True))
    return [each._replace(undecided=why[each.trial]) for each in entries_of(rows, outcome)]


def paired_entries(outcome: str, world: str, sides: Mapping[str, Sequence[Row]]) -> Iterator[Entry]:
    """One world's part in a difference, as `PairedTally` counts it. `sides` are keyed by name."""
    counts = [side_counts(rows, outcome) for rows in sides.values()]
    for side, rows in sides.items() if is_paired(counts) else ():
        for each in entries_of(rows, outcome):
            yield each._replace(is_counted=is_known(counts), unit=world, side=side)
