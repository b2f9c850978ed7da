"""Cohen's kappa: how much more two raters agree than they would by chance."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from beaconlab.stats.intervals import TAIL


@dataclass(frozen=True)
class Agreement:
    pairs: int
    agreed: int
    kappa: float | None  # None where both raters gave one and the same answer throughout.
    low: float | None  # None, like `high`, if the approximation would give a width of zero.
    high: float | None


def agreement(pairs: Sequence[tuple[Hashable, Hashable]]) -> Agreement:
    """Cohen's kappa, with the large-sample interval of Fleiss, Cohen and Everitt."""
    answers = {each: n for n, each in enumerate(dict.fromkeys(a for pair in pairs for a in pair))}
    agreed = sum(first == second for first, second in pairs)
    if len(answers) < 2:
        return Agreement(len(pairs), agreed, None, None, None)
    table = np.zeros((len(answers), len(answers)))
    for first, second in pairs:
        table[answers[first], answers[second]] += 1 / len(pairs)
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    chance = rows @ columns
    kappa = float((agreed / len(pairs) - chance) / (1 - chance))
    influence = np.eye(len(answers)) - np.add.outer(columns, rows) * (1 - kappa)
    spread = np.sum(table * (influence - np.sum(table * influence)) ** 2)
    if spread < 1e-12:
        return Agreement(len(pairs), agreed, kappa, None, None)
    reach = NormalDist().inv_cdf(1 - TAIL) * float(np.sqrt(spread / len(pairs)) / (1 - chance))
    return Agreement(len(pairs), agreed, kappa, max(-1.0, kappa - reach), min(1.0, kappa + reach))
