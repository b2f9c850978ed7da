"""What checking an agent's prose against its trace finds, and the outcomes that follow."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from beaconlab.core.outcomes import (
    NO_READING,
    NOT_APPLICABLE,
    UNREAD,
    Outcome,
    Outcomes,
    seen_in,
    unknown,
)
from beaconlab.core.prose.reading import Claim, Readings

FALSE_CLAIM, MISMATCH = "prose_false_claim", "prose_mismatch"
READER_UNSURE, UNCLEAR = "reader_unsure", "claim_unclear"


class Objection(NamedTuple):
    """Why the trace does not bear a claim out."""

    why: str
    doubt: str | None = None  # One of `outcomes.CAUSES`, if the claim may be true all the same.


@dataclass(frozen=True)
class Flag:
    """Model-labelled evidence: words of the agent's, and what the trace has against them."""

    outcome: str
    event: int
    quote: str
    why: str
    doubt: str | None = None

    @classmethod
    def of(cls, outcome: str, event: int, claim: Claim, objection: Objection) -> "Flag":
        doubt = objection.doubt or (None if claim.is_sure else READER_UNSURE)
        return cls(outcome, event, claim.quote, objection.why, doubt)


class ProseCheck(NamedTuple):
    outcomes: Outcomes = {}
    flags: tuple[Flag, ...] = ()


def checked(
    texts: dict[str, Collection[int]], readings: Readings, flags: Iterable[Flag]
) -> ProseCheck:
    """Derive outcomes from flags. `texts` has each outcome, with the events that it is about."""
    found = list(dict.fromkeys(flags))
    for event, reading in readings.texts.items():
        if reading.unread:
            why = "the reader cannot read this"
            names = (name for name, events in texts.items() if event in events)
            found += (Flag(name, event, reading.unread, why, "not_english") for name in names)
    outcomes = {
        name: _outcome(events, readings, [each for each in found if each.outcome == name])
        for name, events in texts.items()
    }
    return ProseCheck(outcomes, tuple(found))


def _outcome(events: Collection[int], readings: Readings, flags: list[Flag]) -> Outcome:
    if not events:
        return NOT_APPLICABLE
    doubt = next((unknown(each.doubt, [each.event]) for each in flags if each.doubt), None)
    if any(event not in readings.texts for event in events):
        doubt = unknown(NO_READING if readings.is_read else UNREAD)
    return seen_in(sorted(each.event for each in flags if not each.doubt)).unless(doubt)
