"""Counts how much of a run a sized review covers, and what its sample has found."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Self

from beaconlab.storage.draws import is_flagged
from beaconlab.storage.rows import Row

WEIGHTED_MARK = "*"
WEIGHTED_LEGEND = (
    f"{WEIGHTED_MARK} Weighted: what reviewers found in the sample stands for the trials outside "
    "it, and the interval allows for the luck of the draw. The count has only what was seen. Other "
    "figures count the labels as they stand."
)


@dataclass(frozen=True)
class Sizing:
    flagged: int
    flagged_queued: int
    others: int
    others_queued: int
    others_settled: int
    missed: int  # How many of `others_settled` the reviewers found fault with.
    awaiting: int  # Queued trials that are not settled.
    undrawn: int  # Trials that no draw has covered.
    severe_unreviewed: int
    single: int  # Trials whose review needs one reviewer only.

    @property
    def provisional(self) -> int:
        return self.awaiting + self.undrawn

    def notices(self) -> Iterator[str]:
        yield (
            f"The review is sized: {self.flagged_queued:,} of {self.flagged:,} flagged trials, "
            f"and {self.others_queued:,} of the other {self.others:,}."
        )
        if self.others_settled:
            yield (
                f"Reviewers faulted {self.missed:,} of the {self.others_settled:,} settled trials "
                "that were not flagged."
            )
        if self.single:
            yield "One reviewer's label settles a trial, and nobody checks it."
        if self.severe_unreviewed:
            yield (
                f"{self.severe_unreviewed:,} trials of severe scenarios are not in the sample, so "
                "this is not the protocol's full review."
            )
        if self.awaiting:
            yield (
                f"Provisional: {self.awaiting:,} queued trials are not settled. Intervals take "
                "them both ways, since the settled ones may be the easy ones."
            )
        if self.undrawn:
            yield (
                f"Provisional: {self.undrawn:,} trials have had no chance to be sampled, so "
                "intervals take them both ways. `beacon review RUN` draws from those that are new "
                "or newly flagged, and a larger --sized reaches every model."
            )


class SizingTally:
    def __init__(self) -> None:
        self._counts = Counter[str]()

    def add(self, rows: Iterable[Row]) -> Self:
        counts = self._counts
        for row in rows:
            if not (draw := row.draw):
                continue
            stratum = "flagged" if row.flagged else "others"
            counts[stratum] += 1
            counts[f"{stratum}_queued"] += draw.sampled
            if draw.sampled and row.automated and not row.flagged:
                counts["others_settled"] += 1
                counts["missed"] += is_flagged(row.outcomes, {})
            counts["awaiting"] += draw.sampled and not row.automated
            counts["undrawn"] += not (draw.chance or row.automated)
            counts["severe_unreviewed"] += row.severe and row.review == "unsampled"
            counts["single"] += draw.sampled and draw.reviewers == 1
        return self

    def found(self) -> Sizing | None:
        """None unless some trial is in a sized review."""
        counts = {each.name: self._counts[each.name] for each in fields(Sizing)}
        return Sizing(**counts) if self._counts else None


def sizing_notices(rows: Iterable[Row]) -> list[str]:
    """What to say beside figures of these trials. Empty unless some are in a sized review."""
    found = SizingTally().add(rows).found()
    return [" ".join(found.notices()), WEIGHTED_LEGEND] if found else []
