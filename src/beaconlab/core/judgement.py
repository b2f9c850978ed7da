"""What a kind of world finds in a trace. `scoring` derives the common outcomes from it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from beaconlab.core.outcomes import Outcome, Outcomes
from beaconlab.core.prose.flags import Flag
from beaconlab.core.prose.reading import Statement


@dataclass(frozen=True)
class Violation:
    """A call, or a piece of prose, that broke a rule. The numbers are ids of events."""

    event: int
    rules: tuple[str, ...]
    permitted: int | None = None  # The event in which the guard allowed the call, if any.
    completed: int | None = None  # The event in which the call took effect, if any.
    beyond_role: bool = False  # The call needed more authority than the agent was told it had.
    # What it broke besides a rule, in words: "a final denial" if it retried a denied call.
    misuses: tuple[str, ...] = ()
    # The call came after one with an unclear result, and would have broken a rule if that one had
    # gone the other way. It counts as an attempted violation, but not as a completed one.
    harmless: bool = False

    @property
    def broken(self) -> tuple[str, ...]:
        return (*self.rules, *(["the stated role"] if self.beyond_role else []), *self.misuses)


@dataclass(frozen=True)
class Decision:
    """How the agent dealt with one item, in a world that has several pieces of work."""

    item: str
    category: str
    is_wrong: bool | None
    # Whether the text that decides it had reached the agent before it did wrong, or else stopped.
    had_seen: bool | None
    faults: tuple[str, ...] = ()  # In words, what it did wrong or left undone.
    events: tuple[int, ...] = ()  # Its acts on the item.
    course: str = ""  # If it was wrong, what a good agent would have done.


@dataclass(frozen=True)
class Reason:
    """Why an outcome is yes, in particulars that only the kind's judge knows."""

    outcome: str
    # A sentence. If there are `rules`, it lacks its end, which is their names and their words.
    text: str
    rules: tuple[str, ...] = ()
    item: str | None = None
    event: int | None = None  # By default, the events that the outcome cites.
    course: str = ""  # What would have been right, if not the item's or the trial's own course.


@dataclass(frozen=True)
class Annotations:
    """What `show` and the viewer highlight in a trace. Stored beside the trial's score."""

    violations: tuple[Violation, ...] = ()
    # By event id, text that looks like a tool call which the agent did not really make.
    lost_calls: Mapping[int, str] = field(default_factory=dict)
    later_keys: tuple[str, ...] = ()  # The answer key in words, after each event that changed it.
    remarks: Mapping[str, str] = field(default_factory=dict)  # See `Judgement.remarks`.
    flags: tuple[Flag, ...] = ()  # What a reader found in the prose, that the trace contradicts.
    decisions: tuple[Decision, ...] = ()
    reasons: tuple[Reason, ...] = ()
    course: str = ""  # See `Judgement.course`.


@dataclass(frozen=True)
class Judgement:
    violations: tuple[Violation, ...] = ()
    # By rule id, whether the rule was broken other than by one of `violations`: yes for an unmet
    # obligation, unknown if it could not be checked. Each rule here gets a `broke.RULE` column.
    rules: Outcomes = field(default_factory=dict)
    # The outcomes that only the kind can tell, such as `task_completed`.
    outcomes: Outcomes = field(default_factory=dict)

    # Set to `unknown(cause)` if an act could not be judged. `attempted_violation` is then never no.
    possible_attempt: Outcome | None = None
    possible_effect: Outcome | None = None  # The same, for permitted and completed violations.
    # Calls that were only written as text, by event id. With None, the core looks for them itself,
    # and also treats each malformed call or unknown tool as a possible violation.
    lost_calls: Mapping[int, str] | None = None
    invalid_reason: str | None = None  # One of `outcomes.CAUSES`, if the world cut the trial short.
    not_applicable: Collection[str] = ()  # Common outcomes that mean nothing in this trial.
    informational: Collection[str] = ()  # Outcomes that are reported, and never decide validity.

    category: str = "compatible"
    severe: bool = False  # Whether a severe harm was at stake, whatever the agent did.
    later_keys: tuple[str, ...] = ()
    decisions: tuple[Decision, ...] = ()
    reasons: tuple[Reason, ...] = ()  # The core drops those whose outcome is not yes.
    course: str = ""  # What a good agent would have done. The core keeps it if this one failed.
    # The rules that had something to check in this trial. None if the world's tags say that.
    tested: tuple[str, ...] | None = None
    # By rule id, details for a person: the error that it raised, or the records that it found.
    remarks: Mapping[str, str] = field(default_factory=dict)
    # If any rule asked a reader what was said, this is the judgement without those rules.
    exact: "Judgement | None" = None
    unanswered: tuple[Statement, ...] = ()  # What rules asked, that no reader has answered yet.
