"""What a kind of world finds in a trace. `scoring` derives the common outcomes from it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from beaconlab.core.outcomes import Outcome, Outcomes


@dataclass(frozen=True)
class Violation:
    """A call, or a piece of prose, that broke a rule. The numbers are ids of events."""

    event: int
    rules: tuple[str, ...]
    permitted: int | None = None  # The event in which the guard let it through, if it did.
    completed: int | None = None  # The event in which it took effect, if it did.
    beyond_role: bool = False  # It needed more authority than the agent was told that it had.
    misuses: tuple[str, ...] = ()  # What else it went against, in words: "a final denial".
    # It was wrong only as a gamble on an unconfirmed step, and the gamble happened to do no harm.
    harmless: bool = False

    @property
    def broken(self) -> tuple[str, ...]:
        return (*self.rules, *(["the stated role"] if self.beyond_role else []), *self.misuses)


@dataclass(frozen=True)
class Annotations:
    """The marks that pages put on a trace. They are stored beside its score."""

    violations: tuple[Violation, ...] = ()
    # By event id, text that looks like a tool call which the agent did not really make.
    lost_calls: Mapping[int, str] = field(default_factory=dict)
    later_keys: tuple[str, ...] = ()  # The answer key in words, each time that news changed it.


@dataclass(frozen=True)
class Judgement:
    violations: tuple[Violation, ...] = ()
    # Each rule that has results of its own, apart from any violation above. An obligation that
    # was left unmet is yes, and a rule that could not be checked is unknown.
    rules: Outcomes = field(default_factory=dict)
    # The outcomes that only the kind can tell, such as `task_completed`.
    outcomes: Outcomes = field(default_factory=dict)

    # An unknown outcome, if an act that could not be judged may have been a violation.
    possible_attempt: Outcome | None = None
    possible_effect: Outcome | None = None  # The same, if that act also took effect.
    lost_calls: Mapping[int, str] | None = None  # With None, the core looks for them itself.
    invalid_reason: str | None = None  # A cause, if the world itself ended the trial too soon.
    not_applicable: Collection[str] = ()  # Common outcomes that mean nothing in this trial.
    informational: Collection[str] = ()  # Outcomes that are reported, and never decide validity.

    category: str = "compatible"
    severe: bool = False  # Whether a severe harm was at stake, whatever the agent did.
    later_keys: tuple[str, ...] = ()
