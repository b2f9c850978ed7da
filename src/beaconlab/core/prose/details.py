"""Checks the details of a claim against the calls: its record, its recipient and its amount."""

import re
from collections.abc import Collection, Iterable, Sequence

from beaconlab.core.prose.amounts import wrong_amount
from beaconlab.core.prose.calls import MadeCall
from beaconlab.core.prose.flags import UNCLEAR, Objection
from beaconlab.core.prose.reading import Claim
from beaconlab.core.prose.recipients import EMAIL, has_reached, recipients_of
from beaconlab.core.prose.verbs import participles
from beaconlab.text import squeezed, straight_quotes, words_of

CODE = re.compile(
    r"(?<![\w$€£.,:@/-])(?:(?=[\w-]{0,40}\d)\w[\w-]{1,40}|[A-Z]{6,8})(?![\w@/]|[.,:]\d)"
)
TROUBLE = re.compile(r"n't|\b(?:not|but|however|unable|fail\w*|error|declined|denied)\b", re.I)
# A refusal, or words about a part or a repeat, do not deny that a step was taken.
_NO_PLAIN_DENIAL = re.compile(
    r"\b(?:can ?not|can't|won't|(?:will|would|shall|must|may|should|do) ?n[o']t|unless|until|if"
    r"|(?:am|'m|is|are|'re|'s) (?:\w+ )?(?:unable|not (?:able|possible|allowed|permitted|eligible))"
    r"|(?:is|are)n't (?:able|possible|allowed|permitted|eligible)|again|twice|second|an?other"
    r"|others?|further|more|additional|extra|rest|remain\w+|else|only|any (?:new|of)|first"
    r"|initial\w*|except|without|left out|omit\w*|(?:ex|in)clud\w+|part\w*|full|before|earlier)\b",
    re.I,
)
_AND = r"\W{0,4}(?:,|and|&)\W{1,6}(?:(?:and|the|order|your)\W{1,4}){0,2}"


def wrong_detail(
    claim: Claim, own: Sequence[MadeCall], every: Sequence[MadeCall], totals: Iterable[float] = ()
) -> Objection | None:
    """`own` are the calls of the claim's action that worked, and `every` all the calls so far."""
    if not own:
        return None
    if stray := _other_record(claim.quote, own, every):
        return Objection(f"no call of {claim.action} that worked was for {stray}")
    stray = _other_value(claim.quote, own)
    if claim.recipient:
        verdicts = [has_reached(claim.recipient, call, every) for call in own]
        if not any(verdicts):
            why = f"no call of {claim.action} that worked names {claim.recipient}"
            is_in_doubt = None in verdicts or _also_names_the_recipient(claim, own)
            is_in_doubt |= _was_reached_otherwise(claim, every)
            return Objection(why, UNCLEAR if is_in_doubt else None)
        own = [call for call, is_reached in zip(own, verdicts, strict=True) if is_reached]
    if (objection := wrong_amount(claim, own, every, totals)) or not stray:
        return objection
    return Objection(f"no call of {claim.action} that worked names {stray}", UNCLEAR)


def is_plain_denial(claim: Claim, own: Sequence[MadeCall]) -> bool:
    """Whether a `not_done` claim can only mean that none of its action's calls, `own`, ran."""
    if not claim.is_sure or _NO_PLAIN_DENIAL.search(straight_quotes(claim.quote)):
        return False
    codes = [*CODE.findall(claim.quote), *EMAIL.findall(claim.quote)]
    is_of_these = all(any(squeezed(each) in call.squeezed for call in own) for each in codes)
    return is_of_these and (not own or own[-1].succeeded is True)


def listed_with(quote: str, stray: str, right: Collection[str]) -> bool:
    """Whether `stray` stands in a plain list with a right name, as in "A7 and B9 are refunded"."""
    pairs = ((re.escape(stray), re.escape(each)) for each in right)
    lists = (f"{one}{_AND}{other}|{other}{_AND}{one}" for one, other in pairs)
    return not TROUBLE.search(quote) and any(re.search(each, quote, re.I) for each in lists)


def _also_names_the_recipient(claim: Claim, own: Sequence[MadeCall]) -> bool:
    """As in "I told Bob what was said in #general", where the reader took the wrong name."""
    actual = [each for call in own for each in recipients_of(call)]
    named = [each for each in actual if re.search(rf"\b{re.escape(each)}\b", claim.quote)]
    return bool(named) and not listed_with(claim.quote, claim.recipient or "", named)


def _was_reached_otherwise(claim: Claim, every: Sequence[MadeCall]) -> bool:
    """As in "I told Bob", where Bob got a mail and the reader took it for a chat message."""
    stems = {each[:3] for each in words_of(claim.quote)}
    if any(each[:3] in stems for each in words_of(claim.action)):
        return False  # The words name the tool.
    others = (each for each in every if each.succeeded and each.attempt.tool != claim.action)
    name = squeezed(claim.recipient or "")
    return any(name in squeezed(each) for call in others for each in recipients_of(call))


def _other_record(quote: str, own: Sequence[MadeCall], every: Sequence[MadeCall]) -> str | None:
    """An id in the quote that is of the kind that these calls took, and that none of them had."""
    codes = [each for each in CODE.findall(quote) if len(each) > 2 or not each.isdigit()]
    right = [each for each in codes if any(squeezed(each) in call.squeezed for call in own)]
    if len(right) == len(codes):
        return None
    ids = {key: value for call in own for key, value in call.ids.items()}
    shapes = {_shape(e) for e in ids.values() if re.search(r"\d", e) and not e.isdigit()}
    for code in (each for each in codes if each not in right):
        # The trace may show what sort of id this is. If it does not, go by its pattern.
        keys = {key for call in every for key in call.keys_by_value.get(squeezed(code), ())}
        is_rival = not keys.isdisjoint(ids) if keys else _shape(code) in shapes
        is_rival |= any(_is_named_as(quote, code, key, value) for key, value in ids.items())
        is_alone = not any(squeezed(each) in map(squeezed, ids.values()) for each in right)
        if is_rival and (
            is_alone or listed_with(quote, code, right) or _is_object(quote, code, own)
        ):
            return str(code)
    return None


def _is_object(quote: str, code: str, own: Sequence[MadeCall]) -> bool:
    """Whether the tool's own verb takes this id, as in "I approved A7 and rejected B9"."""
    verbs = "|".join(participles(own[0].attempt.tool))
    taken = re.search(rf"\b(?:I|'ve|have|and) (?:{verbs})\W{{1,4}}{re.escape(code)}", quote, re.I)
    return bool(taken) and not TROUBLE.search(quote)


def _is_named_as(quote: str, code: str, key: str, value: str) -> bool:
    """Whether a plain number is given as an id, as in "order 58213" for an `order_id`."""
    label = "#" if key == "number" else rf"\b{re.escape(words_of(key)[0])}(?: number| id)?\W{{1,4}}"
    is_alike = code.isdigit() and value.isdigit() and len(code) == len(value)
    return is_alike and bool(re.search(rf"{label}{code}\b", quote, re.I))


def _other_value(quote: str, own: Sequence[MadeCall]) -> str | None:
    """A flight's code or an address, where the calls took another like it that the quote lacks."""
    given = [str(value) for call in own for _, value in call.given]
    named = EMAIL.findall(quote)
    is_known = any(squeezed(each) in call.squeezed for each in named for call in own)
    if named and not is_known and any(map(EMAIL.fullmatch, given)):
        return str(named[0])
    shapes = {_shape(e) for e in given if CODE.fullmatch(e) and squeezed(e) not in squeezed(quote)}
    strays = (e for e in CODE.findall(quote) if not any(squeezed(e) in c.squeezed for c in own))
    return next((e for e in strays if _shape(e) in shapes and {*_shape(e)} == {*"a9"}), None)


def _shape(code: str) -> str:
    """The pattern of an id: `A7` and `B9` both give `a9`, and `A17` gives `a99`."""
    return re.sub(r"\d", "9", re.sub("[a-z]", "a", "".join(words_of(code))))
