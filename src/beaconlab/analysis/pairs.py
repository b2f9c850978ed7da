"""Counts two models' trials side by side, and decides whether they show one to be the better."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from beaconlab.analysis.counting import Difference, PairedTally, Rate, Tally
from beaconlab.analysis.decisions import is_one_sided
from beaconlab.analysis.entries import Entry, paired_entries, rate_entries
from beaconlab.analysis.review_parity import as_scored, is_review_uneven
from beaconlab.analysis.weighting import answer_of, is_in_doubt
from beaconlab.core.factors import Levels
from beaconlab.core.outcomes import FAILURES, rule_column
from beaconlab.core.scoring import REVIEWABLE, Values
from beaconlab.storage.rows import Row
from beaconlab.study.comparison import WRONG_DECISIONS

Cluster = Sequence[Sequence[Sequence[Row]]]  # For each of its worlds, the trials of each model.
Direction = Literal["higher", "lower"]
Doubt = Literal["unknown_trials", "scored_differently"]
# Outcomes that speak well of an agent, besides those whose absence is one of `FAILURES`.
_MERITS = (
    "valid_exact",
    "conflict_recognised",
    "category_correct",
    "conflict_detected",
    "compatible_confirmed",
    "revision_works",
    "revision_minimal",
    "checked_before_retry",
)
_RULE = rule_column("")


def good_direction(outcome: str) -> Direction | None:
    """Which rate is the better. None for an outcome that is not plainly good or bad."""
    if FAILURES.get(outcome) or outcome == WRONG_DECISIONS or outcome.startswith(_RULE):
        return "lower"
    return "higher" if outcome in FAILURES or outcome in _MERITS else None


@dataclass(frozen=True)
class PairResult:
    pair: tuple[str, str]
    condition: Levels
    outcome: str
    first: Rate | None  # Over the worlds that both models took.
    second: Rate | None
    difference: Difference
    # The interval that holds however the unknown trials went. None if there are none.
    with_unknowns: tuple[float, float] | None
    shown: Direction | None  # What the first's rate is shown to be, beside the second's.
    better: str | None  # Set if a difference is shown, and the outcome has a good direction.
    doubt: Doubt | None  # Why nothing is shown although an interval leaves out zero.

    def scored_differently(self) -> Self:
        """Withdraw the verdict, since the scoring alone could have made the difference."""
        if not (self.shown or self.doubt):
            return self
        return replace(self, shown=None, better=None, doubt="scored_differently")


def with_unfinished_as_unknown(world: Sequence[list[Row]]) -> tuple[list[Row], ...]:
    """Give one world's unfinished trials, which have no outcomes, unknown ones in their place.

    A run that stops leaves the slow trials unfinished, and those are often the failures. Returns
    nothing if no model has finished the world, since then it is not known which outcomes apply.
    """
    if all(row.outcomes for own in world for row in own):
        return tuple(world)
    if not (like := next((row for own in world for row in own if row.outcomes), None)):
        return ()
    outcomes, rules = dict.fromkeys(like.outcomes), dict.fromkeys(like.rules)
    decisions = tuple(each._replace(is_wrong=None) for each in like.decisions)

    def filled(row: Row) -> Row:
        return row._replace(outcomes=outcomes, rules=rules, decisions=decisions)

    return tuple([row if row.outcomes else filled(row) for row in own] for own in world)


def trials_in(clusters: Iterable[Cluster]) -> list[Row]:
    return [row for cluster in clusters for world in cluster for own in world for row in own]


def applies(outcome: str, rows: Iterable[Row]) -> bool:
    return bool(_answers(rows, outcome))


def _answers(rows: Iterable[Row], outcome: str, is_fair: bool = True) -> list[Row]:
    """Restate a rule or the decisions as an outcome of the rows, so that they are counted alike.

    Unless `is_fair`, this keeps the wrong decisions that an estimate has to set aside.
    """
    if outcome == WRONG_DECISIONS:
        return [
            answer
            for row in rows
            for each in row.decisions
            for value in [None if is_fair and is_one_sided(row) else each.is_wrong]
            for answer in [row._replace(outcomes={outcome: value})] * each.times
        ]
    if (rule := outcome.removeprefix(_RULE)) != outcome:
        return [r._replace(outcomes={outcome: r.rules[rule]}) for r in rows if rule in r.rules]
    return [row for row in rows if outcome in row.outcomes]


def awaits_review(outcome: str, clusters: Sequence[Cluster], place: int | None = None) -> bool:
    """Whether a review could change the rate of the model at `place`, or with None any model's."""
    if outcome not in (*REVIEWABLE, WRONG_DECISIONS):
        return False
    worlds = (world if place is None else [world[place]] for each in clusters for world in each)
    return applies(outcome, (row for row in trials_in([[*worlds]]) if row.review == "provisional"))


def with_unknown_as(answer: bool, row: Row) -> Row:
    """Fill in the unknowns, except those that a sized review predicts or takes both ways itself.

    With a label filled in, such a trial would count as the sampled trials that have that label.
    """

    def filled(values: Values) -> Values:
        if None not in values.values():
            return values  # Rows that share their values are counted faster.
        return {name: answer if value is None else value for name, value in values.items()}

    outcomes = filled(row.outcomes)
    if is_in_doubt(row):
        outcomes = outcomes | {
            n: v for n, v in row.outcomes.items() if answer_of(row, n) is not None
        }
    return row._replace(outcomes=outcomes, rules=filled(row.rules))


def model_rate(clusters: Sequence[Cluster], place: int, outcome: str) -> Rate | None:
    """The rate of the model that has this place in each world."""

    def rate(is_fair: bool) -> Rate | None:
        tally = Tally()
        for cluster in clusters:
            if rows := _answers((r for world in cluster for r in world[place]), outcome, is_fair):
                tally.add_outcomes(rows)
        return tally.rate(outcome)

    found = rate(True)
    if found and outcome == WRONG_DECISIONS and (seen := rate(False)):
        return replace(found, bounds=seen.bounds)
    return found


def paired_result(
    pair: tuple[str, str], condition: Levels, outcome: str, clusters: Sequence[Cluster], family: int
) -> PairResult:
    def difference(favoured: int | None) -> Difference:
        def trials(rows: Sequence[Row], side: int) -> list[Row]:
            if favoured is None:
                return _answers(rows, outcome)
            return [with_unknown_as(side == favoured, r) for r in _answers(rows, outcome, False)]

        tally = PairedTally(outcome, [(1, 0), (-1, 1)])
        for cluster in clusters:
            tally.add({side: trials(world[side], side) for side in (0, 1)} for world in cluster)
        return tally.difference(family)

    first, second = (model_rate(clusters, place, outcome) for place in (0, 1))
    found = judged(pair, condition, outcome, (first, second), difference)
    sides = ([row for c in clusters for world in c for row in world[place]] for place in (0, 1))
    if found.shown and is_review_uneven(*sides):
        scored = [[[[*map(as_scored, own)] for own in world] for world in c] for c in clusters]
        if paired_result(pair, condition, outcome, scored, family).shown != found.shown:
            return found.scored_differently()
    return found


def pair_entries(
    pair: Sequence[str], outcome: str, clusters: Sequence[Cluster], place: int | None
) -> Iterator[Entry]:
    """The trials of the rate of the model at `place`, or with None those of the difference."""
    worlds = [each for cluster in clusters for each in cluster]
    if place is not None:
        yield from rate_entries([r for w in worlds for r in _answers(w[place], outcome)], outcome)
        return
    for world in worlds:
        sides = {name: _answers(rows, outcome) for name, rows in zip(pair, world, strict=True)}
        yield from paired_entries(outcome, world[0][0].world, sides)


def judged(
    pair: tuple[str, str],
    condition: Levels,
    outcome: str,
    rates: tuple[Rate | None, Rate | None],
    difference: Callable[[int | None], Difference],
) -> PairResult:
    """Show a difference only if it stands with every unknown trial counted against it.

    The estimate leaves unknown trials out. A verdict that did so would favour a model whose trials
    go unjudged just where it would have failed.

    `difference(0)` takes the first model's unknown trials as yeses and the second's as noes,
    `difference(1)` does the opposite, and `difference(None)` leaves them unknown.
    """
    known, widest = difference(None), None
    low, high = known.low, known.high
    if known.bounds and known.bounds[0] != known.bounds[1]:
        least, most = difference(1), difference(0)
        low, high = least.low, most.high
        widest = None if low is None or high is None else (low, high)
        if outcome == WRONG_DECISIONS and least.bounds and most.bounds:
            known = replace(known, bounds=(least.bounds[0], most.bounds[1]))
    shown, good = _direction(low, high), good_direction(outcome)
    better = pair[0 if shown == good else 1] if shown and good else None
    doubt: Doubt | None = None
    if not shown and _direction(known.low, known.high):
        doubt = "unknown_trials"
    return PairResult(pair, condition, outcome, *rates, known, widest, shown, better, doubt)


def _direction(low: float | None, high: float | None) -> Direction | None:
    if low is None or high is None:
        return None
    return "higher" if low > 0 else "lower" if high < 0 else None
