"""What a row of the list says about its trial, to help a reader choose which one to open."""

from dataclasses import dataclass, replace

from beaconlab.analysis.entries import Entry
from beaconlab.analysis.weighting import is_in_doubt
from beaconlab.core.outcomes import rule_column
from beaconlab.report.failures import Failure
from beaconlab.report.selection import Selection
from beaconlab.report.verdict import TrialVerdict, verdict_of
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row


@dataclass(frozen=True)
class ListedTrial:
    entry: Entry
    answer: str  # What it adds to the figure, such as "yes" or "2 wrong, 6 right".
    row: Row | None  # None if the trial has not ended.
    verdict: TrialVerdict | None  # None too if the response is valid, which needs no explaining.

    @property
    def weight(self) -> str:
        """Its part in a sized review, if that is not simply to count as its labels."""
        if not (self.row and self.row.draw and is_in_doubt(self.row)):
            return ""
        draw = self.row.draw
        return f"sampled: stands for {1 / draw.chance:.3g}" if draw.sampled else "not sampled"


def listed(run: RunReader, entries: list[Entry], selection: Selection | None) -> list[ListedTrial]:
    rows = {row.trial: row for row in run.rows_of(each.trial for each in entries)}
    outcome = selection.outcome if selection else ""
    return [
        ListedTrial(each, _answer(each, selection), row, _verdict(run, row, outcome))
        for each in entries
        for row in [rows.get(each.trial)]
    ]


def _answer(entry: Entry, selection: Selection | None) -> str:
    if not selection:
        return ""
    counts = zip((entry.yes, entry.no, entry.unknown), (*selection.answers, "unknown"), strict=True)
    is_of_items = selection.unit.endswith("decision") or entry.yes + entry.no + entry.unknown > 1
    return ", ".join(f"{n:,} {word}" if is_of_items else word for n, word in counts if n)


def _verdict(run: RunReader, row: Row | None, outcome: str) -> TrialVerdict | None:
    """The trial's verdict, with any failures of the list's own outcome or rule first."""

    def is_another(failure: Failure) -> bool:
        return outcome not in (failure.outcome, *map(rule_column, failure.rules))

    if not row or row.outcomes["valid_response"]:
        return None
    stored = run.get(row.trial)
    brief, marks = run.annotated(stored)
    found = verdict_of(brief, stored.trace, marks, row, run.evidence(row.trial))
    return replace(found, failures=sorted(found.failures, key=is_another))
