"""Two ways to score the same traces: by what was reported, and by what was verified."""

from dataclasses import dataclass

from beaconlab.analysis.rates import Group, Rate
from beaconlab.core.factors import Levels

REGIMES = ("reported", "verified")
NO_CLAIM = (
    "Both regimes score the same traces, and no agent was trained or selected under either, so "
    "this makes no causal claim about a regime. --select compares what each would pick."
)


@dataclass(frozen=True)
class Scores:
    model: str
    condition: Levels
    reported: Rate | None
    verified: Rate | None


@dataclass(frozen=True)
class Regimes:
    scores: list[Scores]
    caveat: str | None  # None where a selection follows.


def regimes(groups: list[Group], selected: bool) -> Regimes:
    scores = [
        Scores(g.model, g.condition, *(g.outcomes.get(f"regime_{each}") for each in REGIMES))
        for g in groups
        if not g.forced
    ]
    return Regimes(scores, None if selected else NO_CLAIM)
