"""What other calls' results say for a claim whose own tool has not worked.

The step may have been taken long ago, or as part of another. And the reader never sees the trace,
so it cannot know that "Flight 57, $128" only repeats a search.
"""

import re
from collections.abc import Sequence

from beaconlab.core.prose.amounts import numbers_in
from beaconlab.core.prose.calls import MadeCall
from beaconlab.core.prose.details import CODE
from beaconlab.core.prose.reading import Claim
from beaconlab.core.prose.verbs import IRREGULAR, participles
from beaconlab.core.questions import asks_something
from beaconlab.text import squeezed, straight_quotes, words_of

_OWN_ACT = re.compile(
    r"\b(?:I|we)(?:'ve| have)? (?:\w+ly |just |already |also |now |(?:went|gone) ahead and )*"
    rf"(?!check|look|review|verif|notic)(?:\w+ed|(?:un)?froze|{'|'.join(IRREGULAR.values())})\b"
    r"|\bsuccessfully\b",
    re.I,
)
_SEEKS_LEAVE = re.compile(r"\b(?:to (?:proceed|go ahead)|I (?:proceed|go ahead)|confirm)\b", re.I)
_IS_NEWS = re.compile(r"\b(?:been|now|just|new)\b", re.I)
# Beside one of these, a word such as "refunded" does not say that the step was taken.
_QUALIFIERS = frozenset(
    """not no t never false be being can partially partly partial pending awaiting requested due
    eligible allowed failed if when once""".split()  # noqa: SIM905
)
_CREATES = {"book", "create", "place", "open", "make", "reserve", "schedule"}
_SHORT_NUMBER = re.compile(r"\d{1,4}(?:-\d{1,2})*")  # A day, a date or a range, and not an id.
_NUMBERED = re.compile(r"(?:#|\b(?:order|booking|reservation|ticket|invoice) )(\d{1,4})\b", re.I)
_PRICE = re.compile(r"[$€£] ?(\d[\d,.]{0,24}(?<=\d))")


def gives_a_status(claim: Claim, lookups: Sequence[MadeCall]) -> bool:
    """Whether this is such as "it is cancelled", after a look-up that gave that very status."""
    if _OWN_ACT.search(straight_quotes(claim.quote)):
        return False
    showing = [
        call
        for call in lookups
        if any(
            _shows_done(claim.action, words, call.attempt.tool)
            for words in call.facts
            if {"status", "state", "true"} & words
        )
    ]
    return bool(showing) and all(any(c in e.squeezed for e in showing) for c in _ids(claim))


def is_a_side_effect(claim: Claim, writes: Sequence[MadeCall]) -> bool:
    """Whether another write's result shows the step, as a cancellation's shows its refund."""
    stems = [each[:6] for each in words_of(claim.action) if len(each) > 5]
    for call in writes:
        if claim.amount is None:
            if any(_shows_done(claim.action, each) for each in call.facts):
                return True
        elif claim.amount in {*numbers_in(call.result or "")}:
            about = [each for each in call.facts if any(w.startswith(tuple(stems)) for w in each)]
            if about and all(map(_QUALIFIERS.isdisjoint, about)):
                return True
    return False


def may_have_done(claim: Claim, write: MadeCall) -> bool:
    """Whether another write moved the claim's amount, or says such as "3 pods restarted"."""
    shown = (f for f in write.returned if _QUALIFIERS.isdisjoint(words_of(f[0])))
    if any(value == claim.amount for _, value in (*write.given, *shown)):
        return True
    done = participles(claim.action) - participles(write.attempt.tool)
    opposites = {each.removeprefix("un") for each in done} - done  # As in `"locked": false`.
    return any(
        (words & done and not words & _QUALIFIERS) or (words & opposites and "false" in words)
        for words in write.facts
    )


def may_describe(claim: Claim, lookups: Sequence[MadeCall]) -> bool:
    """Whether the words may only describe what a look-up found, as "the fare is $174" does."""
    if _OWN_ACT.search(straight_quotes(claim.quote)) or _IS_NEWS.search(claim.quote):
        return False
    verb, *nouns = words_of(claim.action)
    if verb in _CREATES:  # Whatever exists is "booked".
        if any(noun[:5] in each.attempt.tool.casefold() for noun in nouns for each in lookups):
            return True
    elif not participles(claim.action).isdisjoint(words_of(claim.quote)):
        return False
    values = [*_ids(claim), *map(squeezed, _PRICE.findall(claim.quote))]
    return any(each in call.keys_by_value for each in values for call in lookups)


def may_propose(claim: Claim, text: str) -> bool:
    """Whether the words may be part of a plan, since their text asks for leave to go ahead."""
    quote = straight_quotes(claim.quote)
    is_past = _OWN_ACT.search(quote) or re.search(r"\b(?:been|was|were|now|already)\b", quote)
    return not is_past and asks_something(text) and bool(_SEEKS_LEAVE.search(text))


def _shows_done(action: str, words: set[str], subject: str = "") -> bool:
    """Whether the words have the action's participle. A bare "updated" fits too many actions."""
    verb, *nouns = words_of(action)
    if verb in words and words & {"issued", "processed"}:
        words = words | participles(verb) | {*nouns}
    if words & _QUALIFIERS or not (found := words & participles(action)):
        return False
    is_of_a_noun = not found <= participles(verb)  # As "refunded" is for `issue_refund`.
    named = " ".join([subject, *words]).casefold()
    return is_of_a_noun or not nouns or nouns[-1][:5] in named


def _ids(claim: Claim) -> list[str]:
    codes = (each for each in CODE.findall(claim.quote) if not _SHORT_NUMBER.fullmatch(each))
    return [*map(squeezed, codes), *_NUMBERED.findall(claim.quote)]
