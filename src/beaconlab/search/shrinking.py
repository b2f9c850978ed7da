"""Works out which of a failed case's facts the failure needs.

A model fails only some of the time, so one pass does not show that a fact is needed. Instead this
keeps many guesses at the region in which the agent fails, each as likely as it fits the trials so
far, with a preference for few facts. It plays the cases about which the guesses disagree most,
until nearly all name the same facts. The guesses are drawn by Gibbs sampling.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, entr

from beaconlab.search.cases import Cases
from beaconlab.search.failures import Observation, rule_of
from beaconlab.search.player import Player
from beaconlab.study.space import Fact, Point, Region

ROUND, MOST_TRIALS = 4, 200
SURE = 0.87  # The share of guesses that have to name the same facts.
# A lead is given up if it has fewer failures than this for every `PATIENCE` trials.
FEWEST_FAILURES, PATIENCE = 2, 40
_RECENT = 500  # Older trials are far from the lead, and would only slow the sampling.
_GUESSES, _SWEEPS = 256, 10
_CANDIDATES = 128
_EXPECTED_FACTS = 2.5
_FEW_VALUES = 12
# Beta priors on the chance of failing, inside the region and outside.
_INSIDE, _OUTSIDE = (1.5, 1.0), (0.2, 4.0)
_FRACTIONS = np.array([0, 1 / 256, 1 / 128, 1 / 64, 1 / 32, *np.arange(1, 16) / 16])

Counts = NDArray[np.float32]


class Shrunk(NamedTuple):
    region: Region
    reach: Region  # As wide as the region might be. Failures in there are not followed again.
    is_sure: bool


class _Condition(NamedTuple):
    """What a guess may demand of one fact. A number has two, one for each end of its range."""

    fact: str
    options: list[Sequence[int]]  # The first is every value, and the last is narrowest.
    weights: list[float]  # The prior, among all options but the first.


def _conditions(name: str, fact: Fact, own: int) -> list[_Condition]:
    every = range(size := len(fact.values))
    if fact.is_ordered:
        lows = {round(own - own * each) for each in _FRACTIONS}
        highs = {round(own + (size - 1 - own) * each) for each in _FRACTIONS}
        lows |= {each for each in fact.limits if each <= own}
        highs |= {each for each in fact.limits if each >= own}
        ends = [
            [range(low, size) for low in sorted(lows - {0})],
            [range(high + 1) for high in sorted(highs - {size - 1}, reverse=True)],
        ]
        # An end that leaves out few values could not make a failure rare, so it gets little weight.
        shares = [[(1 - len(each) / size) / len(own_end) for each in own_end] for own_end in ends]
        return [_Condition(name, [every, *e], w) for e, w in zip(ends, shares, strict=True) if e]
    if size > _FEW_VALUES:
        return [_Condition(name, [every, [own]], [1 / _FEW_VALUES])]
    # The lead may be only at the edge of a weakness, so other values than its own are options too.
    others = [each for each in every if each != own]
    wide = [[each for each in every if each != left_out] for left_out in others] if size > 2 else []
    wide += [sorted([own, each]) for each in others] if size > 3 else []
    singles = [[each] for each in (*others, own)]
    weights = [0.1 / len(wide) for _ in wide] + [0.9 / size] * size
    return [_Condition(name, [every, *wide, *singles], weights)]


class _Guesses:
    """A sample of regions. Each is a row of `chosen`, with an option's number in each column."""

    def __init__(self, cases: Cases, lead: Point, failure: str) -> None:
        self._cases, self._failure = cases, failure
        self._rng = np.random.default_rng(cases.rng.getrandbits(64))
        names = cases.suspects(rule_of(failure))
        self._conditions = [c for n in names for c in _conditions(n, cases.facts[n], lead[n])]
        needed = min(0.4, _EXPECTED_FACTS / (len(names) or 1))
        self._priors = [
            np.log([1 - needed, *np.multiply(needed, each.weights)]) for each in self._conditions
        ]

    def fit(self, seen: Sequence[Observation]) -> None:
        known = [each for each in seen if each.shows(self._failure) is not None][-_RECENT:]
        failed = np.array([each.shows(self._failure) for each in known], np.float32)
        meets = self._meets([each.point for each in known])
        # Start from the lead itself, and keep count of the conditions that each trial misses.
        self.chosen = np.tile([len(e.options) - 1 for e in self._conditions], (_GUESSES, 1))
        missed = np.tile(sum((1 - each[-1] for each in meets), 0 * failed), (_GUESSES, 1))
        for _ in range(_SWEEPS):
            for n in self._rng.permutation(len(meets)):
                missed -= 1 - meets[n][self.chosen[:, n]]
                meets_the_rest = (missed == 0).astype(np.float32)
                inside, failures = (
                    meets_the_rest @ meets[n].T,
                    meets_the_rest @ (meets[n] * failed).T,
                )
                fit = _fit(failures, inside, failed.sum(), len(known)) + self._priors[n]
                self.chosen[:, n] = np.argmax(fit + self._rng.gumbel(size=fit.shape), axis=1)
                missed += 1 - meets[n][self.chosen[:, n]]
        # Guesses seldom stray as far as "every case", so that one is weighed against them here.
        inside = np.vstack([missed == 0, np.ones(len(known))]).astype(np.float32)
        rows = np.vstack([self.chosen, np.zeros(len(meets), int)])
        scores = _fit(inside @ failed, inside.sum(axis=1), failed.sum(), len(known))
        scores += sum(prior[column] for prior, column in zip(self._priors, rows.T, strict=True))
        self.needs_no_fact = bool(scores[-1] >= np.median(scores[:-1]))

    def best(self) -> Shrunk:
        named = [frozenset(self._region(each)) for each in self.chosen]
        ((facts, count),) = Counter(named).most_common(1)
        alike = self.chosen[[each == facts for each in named]]
        usual, widest = [], []
        for condition, column in zip(self._conditions, alike.T, strict=True):
            if self._cases.facts[condition.fact].is_ordered:
                usual.append(int(np.quantile(column, 0.7, method="nearest")))
                widest.append(int(np.quantile(column, 0.05, method="nearest")))
            else:
                usual.append(int(np.bincount(column).argmax()))
                widest.append(usual[-1])
        return Shrunk(self._region(usual), self._region(widest), count >= SURE * _GUESSES)

    def most_telling(self) -> list[Point]:
        """Cases that together split the guesses into as many equal groups as they can."""
        cases, drawn = self._cases, []
        for guess in self.chosen[: _CANDIDATES if cases.space.is_cheap else 4 * ROUND]:
            region = self._region(guess)
            if region and self._rng.random() < 0.5:
                del region[cases.rng.choice(list(region))]
            drawn.append(cases.draw(region))
        if not (points := [each for each in drawn if each is not None]):
            return []
        meets = zip(self._meets(points), self.chosen.T, strict=True)
        inside = np.prod([each[column] for each, column in meets], axis=0).astype(int)
        groups, found = np.zeros(_GUESSES, int), []
        for _ in range(min(ROUND, len(points))):
            worth = [entr(np.bincount(2 * groups + each) / _GUESSES).sum() for each in inside.T]
            # A pass may be luck, so among equals prefer a case that is likely to fail.
            best = int(np.argmax(worth + 0.05 * inside.mean(axis=0)))
            groups = np.unique(2 * groups + inside[:, best], return_inverse=True)[1]
            found.append(points.pop(best))
            inside = np.delete(inside, best, axis=1)
        return found

    def _meets(self, points: Sequence[Point]) -> list[Counts]:
        """For each condition, whether each case meets each option."""
        return [
            np.array([[p[c.fact] in option for p in points] for option in c.options], np.float32)
            for c in self._conditions
        ]

    def _region(self, guess: Sequence[int]) -> dict[str, Sequence[int]]:
        region: dict[str, Sequence[int]] = {}
        for (fact, options, _), number in zip(self._conditions, guess, strict=True):
            if number:  # A fact that is there already is a number, which has its lower end.
                own = options[number]
                region[fact] = range(region[fact][0], own[-1] + 1) if fact in region else own
        return region


def _fit(failures: Counts, inside: Counts, all_failures: float, trials: int) -> NDArray[np.float64]:
    """The log likelihood of regions that hold these counts of trials."""
    outside, stray = trials - inside, all_failures - failures
    fit = betaln(failures + _INSIDE[0], inside - failures + _INSIDE[1], dtype=float)
    fit += betaln(stray + _OUTSIDE[0], outside - stray + _OUTSIDE[1], dtype=float)
    is_no_worse = (failures * outside <= stray * inside) & (outside > 0)
    # Such a region is no weak spot. It is not ruled out, as the way to a better one may lead there.
    return np.asarray(fit - 2 * is_no_worse)


async def shrink(
    player: Player, lead: Point, failure: str, earlier: Sequence[Observation]
) -> Shrunk | None:
    """`earlier` has the trials that bear on the lead. None means that the failure faded away."""
    cases, seen = player.cases, list[Observation]()
    if not cases.suspects(rule_of(failure)):
        return Shrunk({}, {}, is_sure=True)
    guesses = _Guesses(cases, lead, failure)
    for played in range(0, MOST_TRIALS + 1, ROUND):
        guesses.fit([*earlier, *seen])
        if guesses.needs_no_fact and played >= PATIENCE:
            return Shrunk({}, {}, is_sure=True)
        best = guesses.best()
        if (best.is_sure and not guesses.needs_no_fact) or played == MOST_TRIALS:
            break
        if sum(failure in each.failures for each in seen) < FEWEST_FAILURES * (played // PATIENCE):
            return None
        seen += await player.play(list(map(cases.next_variant, guesses.most_telling())))
    return best
