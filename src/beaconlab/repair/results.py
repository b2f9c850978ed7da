"""What a repair found, as the record that `--json` prints."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["recommended", "rejected", "unsettled"]


@dataclass(frozen=True)
class Evidence:
    """How often something bad happened in the same cases, without a change and with it."""

    measure: str
    cases: str
    pairs: int
    before: int
    after: int
    low: float  # The interval of the change in its rate, which is valid at any stopping point.
    high: float
    is_another_fault: bool = False


@dataclass(frozen=True)
class Tried:
    name: str
    diff: str
    verdict: Verdict
    reason: str
    evidence: list[Evidence]
    replays: list[tuple[str, str]]  # Each pair's ids, without the change and with it.


@dataclass(frozen=True)
class RepairResult:
    trial: str
    model: str
    failure: str
    where: dict[str, str]  # As in a search's find.
    margin: float
    changes: list[Tried]  # Any that are recommended come first, the most helpful leading.
    trials: int
    cost: float | None
    caveats: list[str]
