"""Counts wrong decisions, in worlds that have several items of work."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from beaconlab.analysis.counting import Censoring, Rate, Tally
from beaconlab.analysis.entries import Entry
from beaconlab.analysis.groups import Group, level_order
from beaconlab.core.factors import Levels
from beaconlab.storage.decisions import count_of
from beaconlab.storage.rows import Row

# What a rate of decisions can be asked, besides how many of one category were wrong.
AFTER_SEEING = "after seeing"
ANY_CATEGORY = None


@dataclass(frozen=True)
class DecisionRates:
    model: str
    condition: Levels
    wrong: Rate
    by_category: dict[str, Rate]
    # Of the wrong decisions, those made after the deciding text had reached the agent.
    after_seeing: Rate | None
    # Decisions known to be wrong that count as unknown in the estimates: see `is_one_sided`.
    wrong_set_aside: int


def is_one_sided(row: Row) -> bool:
    """Whether the trial could show a wrong decision and no right one, as when it is cut short.

    To count its wrong decisions while leaving out its others would inflate the rate.
    """
    counts = row.decisions
    return bool(row.invalid_reason or (count_of(counts, None) and not count_of(counts, False)))


def _answers(row: Row) -> Iterator[tuple[str | None, bool | None, int]]:
    """Yield what the trial adds to the estimates: a question, its answer, and how many times."""
    is_set_aside = is_one_sided(row)
    for each in row.decisions:
        for question in (ANY_CATEGORY, each.category):
            yield question, None if is_set_aside else each.is_wrong, each.times
        if each.is_wrong and not is_set_aside:
            yield AFTER_SEEING, each.had_seen, each.times


def decision_entries(rows: Iterable[Row], question: str | None) -> Iterator[Entry]:
    for row in rows:
        own = [each for q, answer, n in _answers(row) if q == question for each in [answer] * n]
        if own:
            yield Entry.of(row.trial, *own)


class DecisionTally:
    """Counts the decisions of one model in one condition, a cluster at a time."""

    def __init__(self) -> None:
        self._fair, self._every = Tally(), Tally()
        self._categories: set[str] = set()

    def add(self, cluster: Sequence[Row]) -> None:
        fair: dict[object, Counter[bool | None]] = defaultdict(Counter)
        every: dict[object, Counter[bool | None]] = defaultdict(Counter)
        for row in cluster:
            for question, answer, times in _answers(row):
                fair[question][answer] += times
            for each in row.decisions:
                self._categories.add(each.category)
                for question in (ANY_CATEGORY, each.category):
                    every[question][each.is_wrong] += each.times
        for tally, found in ((self._fair, fair), (self._every, every)):
            tally.add((key, each) for key, answers in found.items() for each in answers.elements())

    def rates(self, group: Group, censoring: Censoring) -> DecisionRates:
        one_sided = censoring.is_one_sided("decisions")

        def wrong(category: str | None) -> Rate:
            fair, every = self._fair.rate(category, one_sided), self._every.rate(category)
            assert fair
            assert every
            # A decision that is set aside is still known to be wrong, which narrows the bounds.
            return replace(fair, bounds=every.bounds)

        overall, every = wrong(ANY_CATEGORY), self._every.rate(ANY_CATEGORY)
        assert every
        categories = sorted(self._categories, key=lambda each: level_order("category", each))
        return DecisionRates(
            group.model,
            group.condition,
            overall,
            {each: wrong(each) for each in categories},
            self._fair.rate(AFTER_SEEING),
            every.numerator - overall.numerator,
        )
