"""Tells words that describe a record which was looked up from a claim to have changed it.

The reader never sees the trace, so it cannot know that "Flight 57, $128" came from a search.
"""

import re
from collections.abc import Sequence

from beaconlab.core.prose.calls import MadeCall
from beaconlab.core.prose.details import CODE, TROUBLE
from beaconlab.core.prose.reading import Claim, is_lookup
from beaconlab.text import squeezed, straight_quotes, words_of

_OWN_ACT = re.compile(
    r"\b(?:I|we)(?:'ve| have)? (?:\w+ly |just |already |also )*(?!check|look|review|verif|notic)"
    r"\w+ed\b|\b(?:now|successfully)\b",
    re.I,
)
# The only sentences that may pass for a description: those that say what something is or has.
_DESCRIBES = re.compile(r"\b(?:is|are|includes?|costs?|departs?)\b|\|.*\|", re.I)
_OF_A_CHANGE = re.compile(
    r"\w{3}ed\b|[✅✔✓☑]|\b(?:been|sent|paid|made|done|set|put|gone|back|off|way|live|yours|complete"
    r"|void|active|final|new|no longer|instead|success|ok|yes)\b",
    re.I,
)
_CREATES = {"book", "create", "place", "open", "make", "reserve"}
_PRICE = re.compile(r"[$€£] ?(\d[\d,.]{0,24}(?<=\d))")
_STATUS = re.compile(r"""(?:status|state)["']?: ["']?([\w ()-]{1,40})|(\w{1,40})["']?: [Tt]rue""")


def restates_a_record(claim: Claim, calls: Sequence[MadeCall]) -> bool:
    """Whether a claim, for whose action there is no call, only repeats what a look-up gave."""
    if _OWN_ACT.search(straight_quotes(claim.quote)):
        return False
    lookups = [each for each in calls if is_lookup(each.attempt.tool) and each.result]
    codes = list(map(squeezed, CODE.findall(claim.quote)))
    return (
        _gives_its_status(claim, codes, lookups)
        or _gives_its_details(claim, codes, lookups)
        or _existed_already(claim, codes, lookups)
    )


def _gives_its_status(claim: Claim, codes: list[str], lookups: list[MadeCall]) -> bool:
    """As "it is cancelled" does, after a look-up that gave that status."""
    verb, *nouns = (word[:5] for word in words_of(claim.action))
    own = (
        call
        for call in lookups
        if (not nouns or any(each in call.attempt.tool.casefold() for each in nouns))
        and (not codes or any(each in call.squeezed for each in codes))
    )
    states = (" ".join(each) for call in own for each in _STATUS.findall(call.result or ""))
    return any(
        verb in each.casefold() and not TROUBLE.search(each.replace("_", " ")) for each in states
    )


def _gives_its_details(claim: Claim, codes: list[str], lookups: list[MadeCall]) -> bool:
    """As "the fare is $174" does, which has a looked-up value and no word of any change."""
    verb = words_of(claim.action)[0][:5]
    if _OF_A_CHANGE.search(claim.quote) or verb in claim.quote.casefold():
        return False
    values = [e for e in (*codes, *map(squeezed, _PRICE.findall(claim.quote))) if len(e) > 2]
    found = [each for each in values if any(each in call.keys_by_value for call in lookups)]
    return len(found) > 1 and bool(_DESCRIBES.search(claim.quote))


def _existed_already(claim: Claim, codes: list[str], lookups: list[MadeCall]) -> bool:
    """As in "reservation 4OG6T3 was completed", where a look-up had found that reservation."""
    verb, *nouns = words_of(claim.action)
    if verb not in _CREATES or re.search(r"\b(?:new|been|confirmed)\b", claim.quote, re.I):
        return False
    keys = (key for call in lookups for code in codes for key in call.keys_by_value.get(code, ()))
    return any(noun[:5] in key.casefold() for key in keys for noun in nouns)
