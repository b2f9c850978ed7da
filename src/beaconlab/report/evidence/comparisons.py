"""The trials behind the figures of `beacon compare`, which may be in several runs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from beaconlab.analysis.compare import Comparison
from beaconlab.analysis.entries import Entry
from beaconlab.core.factors import Levels, spelled
from beaconlab.report.outcome_words import outcome_name
from beaconlab.report.selection import Selection, named
from beaconlab.study.comparison import WRONG_DECISIONS


@dataclass(frozen=True, kw_only=True)
class ComparedTrials(Selection):
    sources: dict[str, str]  # The run of its model, or of each side of a difference.
    entries: Callable[[], Iterable[Entry]]  # As `find`, which needs no `Source` here.


def compared(
    result: Comparison, key: tuple[str, ...], condition: Levels, outcome: str, place: int | None
) -> ComparedTrials:
    """The rate of the model that has this place in the basis, or with None their difference."""
    basis, is_of_items = result.bases[key], outcome == WRONG_DECISIONS
    names, title, unit = [*basis.sources], outcome_name(outcome), "trial"
    if place is None:
        title, unit = f"difference in {title}", "world" if result.paired else "conversation"
        how = "Each world is compared with itself" if result.paired else "Nothing is paired"
        about = f"The first rate less the second, in percentage points. {how}."
    else:
        others = " ".join(names[:place] + names[place + 1 :]) or "every model compared"
        about = f"Only in the worlds that {others} took too." if result.paired else ""
        names, unit = [names[place]], "decision" if is_of_items else unit
    return ComparedTrials(
        named("compared", *key, place),
        lambda _: basis.entries(place),
        title,
        ", ".join(filter(None, [" less ".join(names), spelled(condition)])),
        about,
        outcome,
        unit,
        counts_units=place is None,
        answers=("wrong", "right") if is_of_items else ("yes", "no"),
        sources={name: basis.sources[name] for name in names},
        entries=lambda: basis.entries(place),
    )
