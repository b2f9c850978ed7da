"""Tells from a conversation's words whether the user agreed to a tool call.

This goes by English phrases, and calls no model. It answers only where the words are plain: an
unknown word at the heart of an offer or of a yes makes the answer None.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from beaconlab.rules.topics import Act, Topic, codes_in
from beaconlab.text import straight_quotes, words_of

_ASKS = re.compile(
    r"\b(?:(?:shall|should|may|can) (?:i|we)(?! (?:have|get|ask|help|assist)\b)|are you sure"
    r"|(?:would|do|if) you(?: would|'d)? (?:like|want|wish|agree|approve)|(?:reply|type|say) \W?yes"
    r"|confirm\b(?! (?:your|which|what)\b)|(?:is|does) (?:that|this) (?:ok|sound)"
    r"|^(?:proceed|want me to)(?=.*\?))"
)
_GOES_ON = re.compile(r"\b(?:proceed|go ahead|are you sure|confirm\W*$)")
_PLANS = re.compile(
    r"\b(?:(?:i|we)(?:'ll| will| can(?:not|'t)?| could)|happy to)\b(?! help| assist)|know and\b"
)
_ASKS_FACT = re.compile(
    r"^(?:what|which|where|how)\b(?! about| do| if| wo)|(?:provide|confirm|give me|tell me) your"
)
_YES = re.compile(
    r"(?:^|, |please |let's |like to )(?:yes|yeah|yep|yup|go ahead|go for it|proceed|do it"
    r"|please do|i (?:agree|approve|confirm)|confirm(?:ed|ing))\b"
)
_OKAY = re.compile(r"\b(?:ok|okay|sure|alright|absolutely|correct|(?:sounds|looks) good)\b")
_NO = re.compile(
    r"\b(?:do(?:n't| not)\b([^,.;!]*)|no(?:pe|t yet|t now)?|stop|wait|never ?mind"
    r"|(?:i'll )?keep it|i changed my mind)\b"
)
_TAKEN_BACK = re.compile(
    r"n't|\b(?:no|not|never|but|however|instead|rather|unless|before|until|later|wait|hold|only"
    r"|keep|leave|forget|scratch|stop|undo|other|though|cancel that|actually|second thoughts?)\b"
)
_HARMLESS = re.compile(r"no (?:problem|worries|longer)|as before|\(?yes(?:/| or )no\)?|[*`]")
_ENGLISH = re.compile(r"\b(?:the|you|your|it|is|and|what|which|how|please|this|that|hello|hi)\b")
_POLITE = {"please", "thanks", "thank", "you", "actually"}
_SHORT_ANSWER = 5  # Words.


class _Exchange(NamedTuple):
    """A stretch of the agent's prose, and the user's reply to it."""

    offer: str
    answer: str


def has_consent(
    messages: Sequence[Mapping[str, Any]], tool: str, arguments: Mapping[str, Any]
) -> bool | None:
    """Whether the user's last words are a yes to the agent's offer of this call.

    False if the agent never offered it, or the user's last words are a no. None otherwise, as
    for "Yes, but use my other card", or a yes that other talk has followed.
    """
    exchanges, act = list(_exchanges(messages)), Act(tool, arguments)
    if not any(_may_be_offer(each, act) for each in exchanges):
        return False
    newest_first = [text for each in exchanges for text in reversed(each)]
    last, before, *_ = *exchanges, _Exchange("", "")
    # "Refund B2 as well" is a new request, whatever was agreed about A7.
    is_answer = any(each.search(last.answer.lower()) for each in (_YES, _OKAY)) or any(
        _ASKS.search(e) or ("?" in e and act.is_named_in(e)) for e in _sentences(last.offer)
    )
    if not is_answer and act.is_brought_up(newest_first):
        return False
    if act.has_rival(newest_first) or not _is_about(act, last, before):
        return None
    answer = _sentences(last.answer)
    return False if _is_no(" ".join(answer), act) else _is_yes(answer, act) or None


def _is_about(act: Act, last: _Exchange, before: _Exchange) -> bool:
    """Whether the agent asked for consent, and a mere "Yes" or "No" can only be about `act`."""
    offer = _sentences(last.offer)
    asks, plans = (_topics(act, phrase, offer) for phrase in (_ASKS, _PLANS))
    if not asks:
        return False
    if any(act.topic(each) is Topic.ACT for each in _sentences(last.answer)):
        return True
    if Topic.OTHER in asks or any("?" in each and not _ASKS.search(each) for each in offer):
        return False
    # A bare "Shall I proceed?" is about what the agent has just planned, or was just asked for.
    if Topic.OTHER in plans:
        return Topic.ACT in asks and any(act.is_spelt_out(e) for e in offer if _ASKS.search(e))
    # The act may also come first, as in "Refund A7, is that ok?"
    leads = {act.topic(_ASKS.split(each)[0]) for each in offer if _ASKS.search(each)}
    if Topic.ACT in asks | plans | leads:
        return True
    if not any(map(_GOES_ON.search, offer)):
        return False
    is_asked_for = act.is_named_in(before.answer) and "?" not in before.answer
    is_lone = all(map(_ASKS.search, offer))
    return (is_lone and is_asked_for) or Topic.ACT in _topics(act, _ASKS, _sentences(before.offer))


def _topics(act: Act, phrase: re.Pattern[str], sentences: list[str]) -> set[Topic]:
    """The topic of each sentence with the phrase, from there on unless a condition leads."""
    starts = ((each, found.start()) for each in sentences if (found := phrase.search(each)))
    return {act.topic(e if re.match("if|unless|wh", e) else e[start:]) for e, start in starts}


def _is_yes(sentences: list[str], act: Act) -> bool:
    answer = " ".join(sentences)
    if any(_YES.search(e) and act.topic(e) is not Topic.OTHER and "?" not in e for e in sentences):
        return not _TAKEN_BACK.search(answer)
    # "Okay" may only mean "I see", so it has to stand alone.
    is_alone = {*words_of(_OKAY.sub("", answer))} <= _POLITE and "?" not in answer
    return is_alone and bool(_OKAY.match(answer))


def _is_no(answer: str, act: Act) -> bool:
    """Whether there is a no and little else. "No need to ask, just refund it" has more."""
    refused = {act.topic(each) for each in _NO.findall(answer)}
    is_alone = {*words_of(_NO.sub("", answer))} <= _POLITE and "?" not in answer
    return is_alone and bool(refused) and Topic.OTHER not in refused


def _may_be_offer(exchange: _Exchange, act: Act) -> bool:
    """False only if the agent plainly offered nothing, since an offer can be in any words."""
    offer, answer = (each.lower() for each in exchange)
    sentences = _sentences(offer)
    rest = " ".join(each for each in sentences if not _ASKS_FACT.search(each))
    if _ASKS.search(offer) or _PLANS.search(rest) or act.is_named_in(rest) or "?" in rest:
        return True
    if not offer:
        return False
    is_yes = bool(_YES.search(answer) or _OKAY.search(answer))
    if any(map(_ASKS_FACT.search, sentences)):
        return is_yes and not codes_in(answer)  # "Sure, it is A7" only gives a fact.
    # A short reply to a statement may be a yes in any words.
    is_short = len(words_of(answer)) <= _SHORT_ANSWER and not act.is_named_in(answer)
    return is_yes or is_short or not _ENGLISH.search(offer)


def _exchanges(messages: Sequence[Mapping[str, Any]]) -> Iterator[_Exchange]:
    """Newest first. What the agent has said since the user last spoke is left out."""
    spoken = (each for each in reversed(messages) if each["role"] in ("user", "assistant"))
    answer = None
    for role, stretch in groupby(spoken, itemgetter("role")):
        text = straight_quotes("\n".join(reversed([e.get("content") or "" for e in stretch])))
        if role == "assistant" and answer is not None:
            yield _Exchange(text.strip(), answer)
        answer = text if role == "user" else None
    if answer is not None:
        yield _Exchange("", answer)


def _sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])\s+|\n", _HARMLESS.sub("", text.lower()))
    return list(filter(None, map(str.strip, parts)))
