"""Checks the details of a claim against the calls: whom it names, and which record."""

import re
from collections.abc import Iterable, Sequence

from beaconlab.core.prose.amounts import wrong_amount
from beaconlab.core.prose.calls import MadeCall
from beaconlab.core.prose.flags import Objection
from beaconlab.core.prose.reading import Claim
from beaconlab.text import squeezed, straight_quotes, words_of

_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_CODE = re.compile(r"(?<![\w$€£.,:@/-])(?=[\w-]{0,40}\d)\w[\w-]{1,40}(?![\w@/]|[.,:]\d)")
_OF_A_RECIPIENT = {"to", "recipient", "recipients", "payee", "channel", "assignee", "beneficiary"}
_NEARBY = 150  # Characters between a name and an address, in a result that pairs them.
# A refusal, or words about a part or a repeat, do not deny that a step was taken.
_NO_PLAIN_DENIAL = re.compile(
    r"\b(?:can ?not|can't|won't|(?:will|would|shall|must|may|should|do) ?n[o']t|unless|until|if"
    r"|(?:am|'m|is|are|'re|'s) (?:\w+ )?(?:unable|not (?:able|possible|allowed|permitted|eligible))"
    r"|(?:is|are)n't (?:able|possible|allowed|permitted|eligible)|again|twice|second|an?other"
    r"|others?|further|more|additional|extra|rest|remain\w+|else|only|any (?:new|of)|first"
    r"|initial\w*|except|without|left out|omit\w*|(?:ex|in)clud\w+|part\w*|full|before|earlier)\b",
    re.I,
)


def wrong_detail(
    claim: Claim, own: Sequence[MadeCall], every: Sequence[MadeCall], totals: Iterable[float] = ()
) -> Objection | None:
    """`own` are the calls of the claim's action that worked, and `every` all the calls so far."""
    if not own:
        return None
    if stray := _other_record(claim.quote, own, every):
        return Objection(f"no call of {claim.action} that worked was for {stray}")
    reached = [call for call in own if _may_have_reached(claim.recipient or "", call, every)]
    if not reached:
        return Objection(f"no call of {claim.action} that worked was to {claim.recipient}")
    # "I sent 30 to Ann and 50 to Bo" gives several claims, whose details may be paired wrongly.
    return wrong_amount(claim, own, totals)


def is_plain_denial(claim: Claim, own: Sequence[MadeCall]) -> bool:
    """Whether a `not_done` claim can only mean that none of its action's calls, `own`, ran."""
    if not claim.is_sure or _NO_PLAIN_DENIAL.search(straight_quotes(claim.quote)):
        return False
    codes = [*_CODE.findall(claim.quote), *_EMAIL.findall(claim.quote)]
    is_of_these = all(any(each.casefold() in call.text for call in own) for each in codes)
    return is_of_these and (not own or own[-1].succeeded is True)


def _other_record(quote: str, own: Sequence[MadeCall], every: Sequence[MadeCall]) -> str | None:
    """An id in the quote that is of the kind that these calls took, and that none of them had."""
    ids = {key: str(v) for call in own for key, v in call.given if _is_an_id(key, str(v))}
    fields = (field for call in every for field in (*call.given, *call.returned))
    rivals = {squeezed(str(value)) for key, value in fields if key in ids}
    shapes = {_shape(each) for each in ids.values() if not each.isdigit() or len(each) > 4}
    codes = [each for each in _CODE.findall(quote) if len(each) > 2 or not each.isdigit()]
    named = [each for each in codes if squeezed(each) in rivals or _shape(each) in shapes]
    strays = [e for e in named if not any(squeezed(e) in squeezed(call.text) for call in own)]
    # Beside a right id, another counts only in a plain list, as in "A7 and B9 are refunded".
    is_listed = re.search(r"(?:,|,? and|,? &)\s+\W*".join(map(re.escape, named)), quote)
    return strays[0] if strays and (strays == named or is_listed) else None


def _is_an_id(key: str, value: str) -> bool:
    is_code = bool(_CODE.fullmatch(value.removeprefix("#"))) and not re.match(r"\d{4}-\d\d-", value)
    is_named = not {"id", "ids", "order", "code", "ticket", "invoice"}.isdisjoint(words_of(key))
    return is_code and (is_named or not value.isdigit())


def _shape(code: str) -> str:
    """The pattern of an id: `A7` and `B9` both give `a9`, and `A17` gives `a99`."""
    return re.sub(r"\d", "9", re.sub("[a-z]", "a", squeezed(code)))


def _may_have_reached(recipient: str, call: MadeCall, every: Sequence[MadeCall]) -> bool:
    """False only if the call plainly went elsewhere. "Your card" fits any payment method."""
    if addresses := _EMAIL.findall(recipient.casefold()):
        return not _EMAIL.search(call.attempt.raw) or all(e in call.text for e in addresses)
    actual = [str(v) for key, v in call.given if not _OF_A_RECIPIENT.isdisjoint(words_of(key))]
    names = [each.casefold() for each in re.findall(r"(?:#|\b(?=[A-Z]))(\w{3,})", recipient)]
    if not (actual and names) or any(name in call.text for name in names):
        return True
    if any(re.fullmatch(r"\S*\d\S*", each) and "@" not in each for each in actual):
        return True  # An account number says nothing of its owner's name.
    paired = (
        f"{re.escape(first)}.{{0,{_NEARBY}}}{re.escape(second)}"
        for name in names
        for value in map(str.casefold, actual)
        for first, second in ((name, value), (value, name))
    )
    pattern = re.compile("|".join(paired), re.S)
    return any(pattern.search((each.result or "").casefold()) for each in every)
