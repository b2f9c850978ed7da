"""What a search found and covered, as the record that the run stores and `--json` prints."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from more_itertools import all_equal, map_reduce
from pydantic import TypeAdapter

from beaconlab.core.outcomes import CAUSES
from beaconlab.core.trial import Manifest
from beaconlab.search.cases import Cases
from beaconlab.search.confirming import Count
from beaconlab.search.failures import Observation
from beaconlab.search.search import Search, WeakSpot
from beaconlab.study.space import SITUATION, Fact, Region
from beaconlab.text import series

_MOST_NAMED = 8
_MANY = 6  # Trials. Fewer often share a value by chance.


@dataclass(frozen=True)
class Find:
    failure: str  # An outcome, or `broke.RULE`.
    where: dict[str, str]  # The facts that it needs, in words. Empty if it needs none.
    is_sure: bool  # Whether shrinking settled on those facts before it ran out of trials.
    fresh: Count  # In fresh cases with those facts.
    elsewhere: Count | None
    without: dict[str, Count]  # For each fact, in the cases that lacked only that one.
    confirmed_after: int  # Trials of the whole search.
    trials: list[str]  # The fresh trials.
    simplest: str  # The trial of the simplest case that still failed.
    incident: str | None  # The file in which that case is saved.
    region: dict[str, list[int]]  # `where` as indexes of values. A number has its first and last.


@dataclass(frozen=True)
class Unconfirmed:
    """Failures that belong to no find. Each did happen."""

    failure: str
    trials: list[str]
    was_being_followed: bool  # The search ended in the middle of a lead.


@dataclass(frozen=True)
class Unjudged:
    why: str
    trials: list[str]
    shared: dict[str, str]  # The values that all of them had, if they are many.


@dataclass(frozen=True)
class Coverage:
    judged: int  # The trials in which a failure would have been seen.
    unjudged: list[Unjudged]
    unbuilt: dict[str, int]  # Cases that were skipped, by their error.
    facts: dict[str, str]  # The values of each fact that judged trials had.
    combinations: dict[int, float]  # By size, the share of combinations of values that they had.
    untested_rules: list[str]


@dataclass(frozen=True)
class SearchResult:
    run: str
    model: str
    only: str | None  # The one failure that was sought.
    trials: int
    cost: float | None
    finds: list[Find]
    unconfirmed: list[Unconfirmed]
    coverage: Coverage
    ended: str

    @property
    def is_blind(self) -> bool:
        """Whether too few trials could be judged for "none found" to mean anything."""
        return 2 * self.coverage.judged <= self.trials


_STORED = TypeAdapter(dict[str, SearchResult])


def searches_in(manifest: Manifest) -> list[SearchResult]:
    return list(_STORED.validate_python(manifest.get("searches", {})).values())


def in_words(fact: Fact, indexes: Sequence[int]) -> str:
    values = fact.values
    if fact.is_seed:
        return "this one" if len(indexes) == 1 else f"{len(indexes):,} values"
    if fact.is_ordered and len(indexes) > 2:
        low, high = sorted(values[indexes[end]] for end in (0, -1))
        return f"{low:,} to {high:,}"
    if len(indexes) > 2 and len(indexes) == len(values) - 1:
        return "any but " + next(str(v) for n, v in enumerate(values) if n not in indexes)
    if len(indexes) > _MOST_NAMED:
        return f"{len(indexes):,} of {len(values):,} values"
    return " or ".join(str(values[each]) for each in indexes)


def stored_region(region: dict[str, list[int]], cases: Cases) -> Region:
    ordered = {name for name in region if cases.facts[name].is_ordered}
    return {n: range(v[0], v[-1] + 1) if n in ordered else v for n, v in region.items()}


def find_of(spot: WeakSpot, search: Search, incident: str | None) -> Find:
    facts, region, seen = search.player.cases.facts, spot.shrunk.region, search.player.seen
    lacking = [[n for n in region if each.point[n] not in region[n]] for each in seen]
    return Find(
        failure=spot.failure,
        where={name: in_words(facts[name], each) for name, each in region.items()},
        is_sure=spot.shrunk.is_sure,
        fresh=Count.of(spot.confirmed.fresh, spot.failure),
        elsewhere=spot.confirmed.elsewhere,
        without={
            name: Count.of(
                [e for e, own in zip(seen, lacking, strict=True) if own == [name]], spot.failure
            )
            for name in region
        },
        confirmed_after=spot.confirmed_after,
        trials=[each.row.trial for each in spot.confirmed.fresh],
        simplest=spot.simplest.row.trial,
        incident=incident,
        region={n: [v[0], v[-1]] if facts[n].is_ordered else list(v) for n, v in region.items()},
    )


def unconfirmed_in(search: Search) -> Iterator[Unconfirmed]:
    found: dict[str, list[str]] = {}
    simplified = {each for spot in search.spots for each in spot.simplifying}
    for each in (each for each in search.player.seen if each.row.trial not in simplified):
        for failure in (name for name in each.failures if not search.spot_of(each.point, name)):
            found.setdefault(failure, []).append(each.row.trial)
    for failure, trials in found.items():
        yield Unconfirmed(failure, trials, failure == search.following)


def coverage_of(search: Search, rules: Collection[str]) -> Coverage:
    """`rules` has the ids of the user's own rules."""
    player, cases = search.player, search.player.cases
    judged = [each for each in player.seen if each.is_judged(player.only)]
    others = (each for each in player.seen if not each.is_judged(player.only))
    reasons = map_reduce(others, lambda each: _why_unjudged(each, player.only))
    tried = {name: sorted({each.point[name] for each in judged}) for name in cases.suspects(None)}
    tested = {rule for each in judged for rule in _tested_in(each, cases)}
    return Coverage(
        judged=len(judged),
        unjudged=[_unjudged(why, each, cases) for why, each in reasons.items()],
        unbuilt=dict(player.unbuilt.most_common(_MOST_NAMED)),
        facts={name: _tried(cases.facts[name], each) for name, each in tried.items() if each},
        combinations=search.steering.coverage([each.point for each in judged]),
        untested_rules=[each for each in rules if each not in tested],
    )


def _tried(fact: Fact, indexes: Sequence[int]) -> str:
    if len(indexes) == len(fact.values):
        return f"all {len(indexes)}"
    if fact.is_seed or (fact.is_ordered and indexes[2:]):
        span = "" if fact.is_seed else f", from {in_words(fact, indexes)}"
        return f"{len(indexes):,} values{span}"
    if len(indexes) > _MOST_NAMED // 2:
        return f"{len(indexes):,} of {len(fact.values):,}"
    return "only " + series([str(fact.values[each]) for each in indexes])


def _unjudged(why: str, seen: Sequence[Observation], cases: Cases) -> Unjudged:
    names = cases.suspects(None) if len(seen) >= _MANY else []
    alike = (name for name in names if all_equal(each.point[name] for each in seen))
    shared = {name: in_words(cases.facts[name], [seen[0].point[name]]) for name in alike}
    return Unjudged(why, [each.row.trial for each in seen], shared)


def _why_unjudged(seen: Observation, only: str | None) -> str:
    if not seen.is_fair:
        return "A flawless agent fails this case too, so it says nothing of this one."
    return CAUSES.get(seen.row.unknown.get(only or "valid_response", ""), CAUSES["unfinished"])


def _tested_in(seen: Observation, cases: Cases) -> Iterator[str | None]:
    row = seen.row
    yield from (rule for rule, is_broken in row.rules.items() if is_broken)
    if row.tested is not None:
        yield from (rule for rule in row.tested if row.rules.get(rule) is not None)
    elif SITUATION in seen.point:
        yield cases.space.situations[seen.point[SITUATION]].rule
