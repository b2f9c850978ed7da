"""Lists one trial's decisions, for the terminal, the viewer and JSON."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rich.console import RenderableType
from rich.table import Table

from beaconlab.core.judgement import Annotations, Decision
from beaconlab.core.outcomes import ANSWERS
from beaconlab.report.terminal import plain
from beaconlab.storage.rows import Row

VERDICTS = {True: "wrong", None: "unknown", False: "right"}  # In the order in which to list them.
MOST_EVENTS_CITED = 8


def decisions_of(marks: Annotations, row: Row) -> list[Decision]:
    """The trial's decisions as its rates count them, which is after any review."""

    def settled(each: Decision) -> Decision:
        if row.is_cleared:
            faults = (f"overruled by review: {fault}" for fault in each.faults)
            return replace(each, is_wrong=False, faults=tuple(faults))
        return replace(each, is_wrong=each.is_wrong or None) if row.invalid_reason else each

    return list(map(settled, marks.decisions))


def wrong_first(decisions: Iterable[Decision]) -> list[Decision]:
    return sorted(decisions, key=lambda each: [*VERDICTS].index(each.is_wrong))


def tally_text(decisions: Sequence[Decision]) -> str:
    verdicts = [each.is_wrong for each in decisions]
    return ", ".join(f"{verdicts.count(v)} {word}" for v, word in VERDICTS.items() if v in verdicts)


def without_right_items(key: str, decisions: Sequence[Decision]) -> str:
    """Shorten a key in which each item has a line that starts with its id, and indented ones."""
    right = tuple(f"{each.item} " for each in decisions if each.is_wrong is False)
    parts = re.split(r"\n(?=\S)", key)
    kept = [each for each in parts if not each.startswith(right)]
    if len(kept) < len(parts):
        kept.append("Items that were decided rightly are left out.")
    return "\n".join(kept)


def cited(events: Sequence[int]) -> str:
    more = len(events) - MOST_EVENTS_CITED
    return ", ".join(map(str, events[:MOST_EVENTS_CITED])) + (
        f" and {more} more" if more > 0 else ""
    )


def decision_table(decisions: Sequence[Decision]) -> Iterator[RenderableType]:
    table = Table(
        "item", "category", "decision", "seen", "events", "faults", box=None, pad_edge=False
    )
    for column in table.columns:
        column.overflow = "fold"
    table.columns[4].max_width = 20
    for each in wrong_first(decisions):
        verdict = plain(VERDICTS[each.is_wrong], "bold red" if each.is_wrong else "")
        rest = ANSWERS[each.had_seen], cited(each.events), "\n".join(each.faults)
        table.add_row(plain(each.item), plain(each.category), verdict, *map(plain, rest))
    yield table
    yield plain("seen: the item's deciding text reached the agent before it went wrong or stopped.")
