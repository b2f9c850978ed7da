"""Chooses the next cases to explore: those in which a weakness is likeliest, given the rest.

Every combination of one, two or three values is a possible weakness, and has odds of being a real
one. A trial that passes lowers the odds of all its combinations, and one that fails raises them. A
case is worth the sum of its combinations' odds. So the search tries combinations that it has not
tried, as combinatorial testing does, and turns toward a failure as soon as it sees one.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import combinations, filterfalse
from math import comb

import numpy as np
from numpy.typing import NDArray

from beaconlab.search.cases import Cases
from beaconlab.search.failures import Observation
from beaconlab.study.space import SITUATION, Fact, Point

BANDS = 12  # A number that is at no landmark counts as the band of its range in which it lies.
MOST_LEVELS = 24  # A fact with more values than this has them pooled.
MOST_COMBINATIONS = 1500  # Of each size. With many facts, a random sample of them is followed.
# How often the agent might fail where a weakness applies, and the least that it fails elsewhere.
_STRENGTHS, _BACKGROUND = np.array([[0.15], [0.7]]), 0.005
# A weakness often begins at a threshold, and then a landmark shows it, whichever band it begins in.
_BAND_WEIGHT = 0.2
_SITUATION_WEIGHT = 2.0
_POOL, _LEADS, _MOST_CHANGES = 128, 4, 4
_WORLDS_OF_A_COSTLY_SPACE = 2  # Generated for each one that is played.

_Options = dict[int | None, dict[tuple[str, int], int]]


class _Feature:
    """A fact with its values pooled into a few levels, each with its share of the odds."""

    def __init__(self, fact: Fact) -> None:
        self._size, self._landmarks = len(fact.values), fact.landmarks[:MOST_LEVELS]
        self._is_banded = fact.is_ordered and self._size > BANDS
        self.level = lru_cache(maxsize=4096)(self._level)
        if self._is_banded:
            self.weights = [_BAND_WEIGHT] * BANDS + [1.0] * len(self._landmarks)
        else:
            self.weights = [1.0] * min(self._size, MOST_LEVELS)

    def _level(self, index: int) -> int:
        if not self._is_banded:
            return index % MOST_LEVELS
        at = bisect_left(self._landmarks, index)
        is_landmark = self._landmarks[at : at + 1] == [index]
        return BANDS + at if is_landmark else index * BANDS // self._size


class Steering:
    def __init__(self, cases: Cases) -> None:
        self._cases = cases
        varied = ((n, f) for n, f in cases.facts.items() if len(f.values) > 1 and not f.is_seed)
        self._features = {name: _Feature(fact) for name, fact in varied}
        # The last column is the situation, whose last level is for a case that is in none.
        self._situations = len(cases.space.situations)
        weights = [np.array(each.weights) for each in self._features.values()]
        weights.append(np.array([_SITUATION_WEIGHT] * self._situations + [0.0]))
        chosen = [each for size in (1, 2, 3) for each in self._combinations(len(weights), size)]
        # All odds are in one flat array. A case's levels, times `_strides`, index into it.
        self._strides = np.zeros((len(weights), len(chosen)))
        tables = []
        for number, columns in enumerate(chosen):
            table = np.ones(1)
            for column in columns:
                self._strides[column, number] = len(table)
                table = np.outer(weights[column], table).ravel()
            tables.append(table)
        sizes = list(map(len, tables))
        self._starts, self._prior = np.cumsum([0, *sizes[:-1]]), np.concatenate(tables)
        is_of_facts = [len(weights) - 1 not in each for each in chosen]
        self._orders = np.repeat(np.multiply(list(map(len, chosen)), is_of_facts), sizes)

    def next_cases(
        self, seen: Sequence[Observation], count: int, is_known: Callable[[Point], bool]
    ) -> list[Point]:
        """`is_known` says whether a find already covers a case."""
        cases, odds, found = self._cases, self._odds(seen), []
        size = _POOL if cases.space.is_cheap else _WORLDS_OF_A_COSTLY_SPACE * count
        pool = [point for _ in range(size) if (point := cases.draw({})) is not None]
        pool += [each.point for each in seen if each.failures][-_LEADS:]
        options, cells = self._options(pool), self._cells(pool)
        is_new = np.array([not is_known(each) for each in pool])
        for _ in range(count if pool else 0):
            best = int(np.argmax(odds.sum(axis=0)[cells].sum(axis=1) * (is_new + 1e-9)))
            point = self._improved(pool[best], options, odds.sum(axis=0), is_known)
            found.append(point)
            odds[:, self._cells([point])[0]] *= 1 - _STRENGTHS  # As if it had passed.
            is_new[best] &= cases.space.is_cheap  # A costly world is tried once in a round.
        return found

    def coverage(self, points: Sequence[Point]) -> dict[int, float]:
        """By their size, the share of all combinations of values that these cases have."""
        is_tried = self._counts(points) > 0
        sizes = (size for size in (1, 2, 3) if size in self._orders)
        return {size: float(is_tried[self._orders == size].mean()) for size in sizes}

    def _odds(self, seen: Sequence[Observation]) -> NDArray[np.float64]:
        """For each strength and combination, its odds times the chance of failing if it is real."""
        failed = [each.point for each in seen if each.failures]
        passes = self._counts([each.point for each in seen if not each.failures])
        usual = min(0.1, max(_BACKGROUND, len(failed) / (len(seen) or 1)))
        evidence = self._counts(failed) * np.log(_STRENGTHS / usual)
        evidence += passes * np.log((1 - _STRENGTHS) / (1 - usual))
        return np.asarray(self._prior * _STRENGTHS * np.exp(np.minimum(evidence, 10)))

    def _options(self, pool: Sequence[Point]) -> _Options:
        """For each situation, a value at each level that each fact can be set to in it."""
        found: _Options = defaultdict(dict)
        for point in pool:
            for name in filter(self._cases.can_set, self._features):
                found[point.get(SITUATION)][name, self._features[name].level(point[name])] = point[
                    name
                ]
        return found

    def _improved(
        self,
        point: Point,
        options: _Options,
        odds: NDArray[np.float64],
        is_known: Callable[[Point], bool],
    ) -> Point:
        """Change one fact at a time, for as long as that makes the case worth more."""
        changes = options[point.get(SITUATION)].items()
        for _ in range(_MOST_CHANGES):
            near = [point, *(point | {name: index} for (name, _), index in changes)]
            order = np.argsort(-odds[self._cells(near)].sum(axis=1), kind="stable")
            usable = (near[n] for n in order if self._cases.is_possible(near[n]))
            if (best := next(filterfalse(is_known, usable), point)) == point:
                break
            point = best
        return point

    def _cells(self, points: Sequence[Point]) -> NDArray[np.intp]:
        """For each case, where each of its combinations is in the flat array."""
        levels = [[each.level(p[name]) for p in points] for name, each in self._features.items()]
        levels.append([point.get(SITUATION, self._situations) for point in points])
        places = np.array(levels).T @ self._strides
        return np.asarray(self._starts + places, np.intp)

    def _counts(self, points: Sequence[Point]) -> NDArray[np.intp]:
        return np.bincount(self._cells(points).ravel(), minlength=len(self._prior))

    def _combinations(self, columns: int, size: int) -> list[tuple[int, ...]]:
        if comb(columns, size) <= MOST_COMBINATIONS:
            return list(combinations(range(columns), size))
        drawn = (self._cases.rng.sample(range(columns), size) for _ in range(MOST_COMBINATIONS))
        return sorted({tuple(sorted(each)) for each in drawn})
