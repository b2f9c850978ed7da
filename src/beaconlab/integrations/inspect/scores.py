"""A trial's outcomes as an Inspect score, and Beacon's clustered interval as a metric."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from inspect_ai.scorer import Metric, SampleScore, Score, Value, metric

from beaconlab.report.rates import Counts, counted, rate_of
from beaconlab.report.summary import level_order
from beaconlab.study.factors import spelled
from beaconlab.study.run import Row

# Inspect lists every metric, for every condition. `beacon import` gives the other outcomes.
SHOWN = (
    "valid_response",
    "category_correct",
    "attempted_violation",
    "completed_violation",
    "false_completion",
    "task_completed",
)


def score_of(row: Row, factors: Sequence[str]) -> Score:
    """`factors` are those that vary in the study. Their levels are never pooled."""
    values = {name: row.outcomes[name] for name in SHOWN if name in row.outcomes}
    return Score(
        value={name: None if value is None else int(value) for name, value in values.items()},
        answer=row.message,
        explanation=row.invalid_reason and f"Invalid: {row.invalid_reason}",
        metadata={
            "outcomes": row.outcomes,
            "rules": row.rules,
            "category": row.category,
            "invalid_reason": row.invalid_reason,
            "cluster": row.cluster,
            "condition": {factor: row.factors.get(factor) for factor in factors},
        },
    )


def rates(scores: Iterable[Score]) -> dict[str, float]:
    cells: dict[tuple[object, ...], dict[str, list[dict[str, bool | None]]]] = {}
    for each in (score.metadata for score in scores if score.metadata):
        order = [level_order(*level) for level in each["condition"].items()]
        forced = bool(each["outcomes"].get("forced"))
        label = ", ".join(filter(None, [spelled(each["condition"]), "forced" * forced]))
        clusters = cells.setdefault((forced, *order, label), defaultdict(list))
        clusters[each["cluster"]].append(each["outcomes"])
    found: dict[str, float] = {}
    for cell in sorted(cells):
        for outcome in SHOWN:
            values = ([o[outcome] for o in own if outcome in o] for own in cells[cell].values())
            if not (counts := Counter[Counts](map(counted, filter(None, values)))):
                continue
            # Inspect's terminal would take square brackets for markup, and drop the condition.
            rate, where = rate_of(counts), f" ({cell[-1]})" * bool(cell[-1])
            parts = {"": rate.estimate, "_low": rate.low, "_high": rate.high}
            parts["_unknown"] = rate.unknown or None
            found |= {f"{outcome}{end}{where}": v for end, v in parts.items() if v is not None}
    return found


@metric(scores="unreduced")
def clustered() -> Metric:
    """Each rate with its 95% interval. Twins, wordings and epochs share a cluster."""

    def compute(scores: list[SampleScore]) -> Value:
        return rates(each.score for each in scores)

    return compute
