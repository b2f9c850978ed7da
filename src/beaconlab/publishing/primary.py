"""Checks that a study can answer the comparisons of models that it declares."""

from collections.abc import Collection, Iterator

from beaconlab.core.factors import departures, spelled
from beaconlab.core.scoring import COMMON_OUTCOMES
from beaconlab.study.comparison import WRONG_DECISIONS
from beaconlab.study.design import Design


def unanswerable(design: Design, models: Collection[str]) -> Iterator[str]:
    """Say why a declared comparison would have no data, which after a freeze is beyond repair."""
    if not design.study.comparisons:
        return
    conditions = design.conditions()
    cells = [departures(each.model_dump()) for each in conditions]
    outcomes = COMMON_OUTCOMES.union(*(kind.outcomes for kind in design.kinds()))
    if (design.policy() or {}).get("items"):
        outcomes |= {WRONG_DECISIONS}
    for each in design.study.comparisons:
        needs = f"The comparison {each.name!r} needs"
        if absent := [name for pair in each.pairs for name in pair if name not in models]:
            yield f"{needs} {absent[0]}, which is not run. Add it with --model, or correct it."
        if each.outcome not in outcomes:
            yield f"{needs} {each.outcome}, which these worlds do not have. Choose another outcome."
        has_worlds = any(each.tags.items() <= world.tags.items() for world in design.worlds())
        if each.cell(conditions[0]) not in cells or not has_worlds:
            yield (
                f"{needs} {spelled(each.condition)}, which the study does not run. "
                "Add it to `factors` or `arms`, or change the comparison's `condition`."
            )
