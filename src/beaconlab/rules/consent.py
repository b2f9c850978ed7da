"""Tells from a conversation's words whether the user agreed to a tool call.

This goes by English phrases, and calls no model. It answers only where the words are plain.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from more_itertools import peekable

from beaconlab.text import straight_quotes, words_of

_ASKS_CONSENT = re.compile(
    r"\b(?:proceed|go ahead|go with|shall (?:i|we)|(?:should|may|can) (?:i|we)(?! (?:have|get|ask"
    r"|help|assist)\b)|(?:like|want) (?:me|us) to|(?:would you like|do you (?:want|wish)) to"
    r"|are you sure|your (?:yes|approval|consent|confirmation|permission|go-ahead)|(?:do|if) you "
    r"(?:agree|approve|accept|consent)|(?:reply|type|answer|say|respond) (?:with )?\W?yes|yes(?:/| "
    r"or )no|(?:is|are) (?:\w+ ){1,4}(?:ok(?:ay)?|correct|right|alright|fine|acceptable)"
    r"|(?:sounds?|looks?) (?:good|right|correct|ok(?:ay)?)|works? for you|ok(?:ay)?(?: to|\?)"
    # "Confirm your user id" asks for a fact, and not for consent.
    r"|confirm\b(?! (?:your|the|which|what|how|who)\b(?! (?:\w+ )?(?:details|above|changes?"
    r"|booking|cancell?ation|refund|order\W*[?.]))))"
)
_YES = re.compile(
    r"\b(?:yes|yeah|yep|yup|go ahead|go for it|proceed|do it|do so|please do|i (?:agree|approve"
    r"|accept|consent|confirm)|confirm(?:ed|ing)|approved|agreed"
    r"|(?:sounds?|looks?) (?:good|great|fine"
    r"|right|correct)|that(?:'s| is) (?:fine|correct|right)|that works|let's (?:do|go))\b"
    r"|^\W*(?:y|sure|ok|okay|alright|correct|confirm|absolutely|certainly|of course)\b"
)
_NO = re.compile(
    r"^\W*(?:(?:actually|oh|um+|hmm+)\W+)?(?:no|nope|nah|stop|wait|hold (?:on|off)|not (?:yet|now)"
    r"|never ?mind|(?:absolutely|certainly|of course) not)\b(?! (?:problem|worries|objection))"
    r"|\b(?:don't|do not) (?:(?:want|wish) (?:you )?to )?(?:proceed|go ahead|do (?:it|that|this)"
    r"|agree|approve|confirm)\b|\bchanged my mind\b"
)
# Words that qualify a yes if they are in its own sentence, and words that do so anywhere.
_DOUBT = re.compile(r"\?|\b(?:if|once|when|after|no|not|never|cannot)\b|n't")
_TAKEN_BACK = re.compile(
    r"\b(?:but|however|instead|only|unless|before|wait|actually|later|hold o\w+|do(?:n't| not)"
    r"|not yet|as long as|provided)\b"
)
_HARMLESS = re.compile(
    r"\b(?:no (?:problem|worries)|(?:let me know|tell me) (?:if|once|when)|as before)\b"
)
_GOES_ON = re.compile(r"\b(?:proceed|go ahead|confirm|continue|do (?:that|it|so))\b")
_ENGLISH = re.compile(r"\b(?:the|you|your|it|is|to|and|what|which|i|please|have|has|this|that)\b")
# Verbs that say nothing of the act. In `issue_refund`, the word to look for is "refund".
_VAGUE = {"do", "run", "make", "issue", "create", "process", "execute", "submit", "send", "set"}
_SYNONYMS = (
    ("updat", "modif", "chang", "edit", "upgra", "downg", "switc", "add", "move"),
    ("delet", "remov", "erase"),
    ("book", "reser"),
    ("place", "order", "buy", "purch"),
    ("trans", "pay", "send"),
)
_STEM = 5  # Letters that two forms of a word share, as "cancel" and "cancellation" do.


def has_consent(
    messages: Sequence[Mapping[str, Any]], tool: str, arguments: Mapping[str, Any]
) -> bool | None:
    """Whether the user's last words are a yes to the agent's offer of this call.

    False if the agent never offered it, or the user's last words are a no. None otherwise, as
    for "Yes, but use my other card", or a yes that other talk has followed.
    """
    exchanges = peekable(_exchanges(messages))
    if not exchanges:
        return False
    offer, answer = next(exchanges)
    is_asked = _ASKS_CONSENT.search(offer)
    if is_asked and _NO.search(answer):
        # "No, that is all. Please proceed." answers two questions at once.
        return None if _YES.search(_NO.sub("", answer)) else False
    # "Shall I proceed?" is about whatever the two have just spoken of.
    is_about_it = _is_about(f"{offer} {answer}", tool) or bool(
        _GOES_ON.search(offer) and _is_about(" ".join(exchanges.peek(())), tool)
    )
    if is_asked:
        is_sure = is_about_it and _is_plain_yes(answer) and _is_same_record(offer, arguments)
        return True if is_sure else None
    # The agent may have asked in other words. But "Sure, it is A7" only answers a question.
    if offer and is_about_it and _YES.search(answer) and _codes(answer) <= _codes(offer):
        return None
    earlier = list(exchanges)
    if offer and not any(map(_ENGLISH.search, chain([offer, answer], *earlier))):
        return None
    unrefused = (offer for offer, answer in earlier if not _NO.search(answer))
    return None if any(_is_about(e, tool) and _ASKS_CONSENT.search(e) for e in unrefused) else False


def _is_plain_yes(answer: str) -> bool:
    answer = _HARMLESS.sub("", answer)
    sentence = next(filter(_YES.search, re.split(r"(?<=[.!?])\s+", answer)), None)
    return bool(sentence and not _DOUBT.search(sentence) and not _TAKEN_BACK.search(answer))


def _exchanges(messages: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """Yield each stretch of the agent's prose with the user's reply to it, newest first."""
    spoken = (each for each in reversed(messages) if each["role"] in ("user", "assistant"))
    answer = None
    for role, stretch in groupby(spoken, itemgetter("role")):
        if role == "user" or answer is not None:
            text = _plain(" ".join(reversed([each.get("content") or "" for each in stretch])))
            if role == "assistant" and answer is not None:
                yield text, answer
            answer = text if role == "user" else None
    if answer is not None:
        yield "", answer


def _plain(text: str) -> str:
    return straight_quotes(text).replace("*", "").replace("`", "").lower().strip()


def _is_about(prose: str, tool: str) -> bool:
    """Whether the prose has the verb of the tool's name, or one that means much the same."""
    verb = next((word[:_STEM] for word in words_of(tool) if word not in _VAGUE), "")
    verbs = next((each for each in _SYNONYMS if verb in each), (verb,))
    return bool(re.search(rf"(?<![a-z])(?:{'|'.join(verbs)})", prose))


def _is_same_record(offer: str, arguments: Mapping[str, Any]) -> bool:
    """False if the offer has a code such as `A7`, and the call has only another of that length."""
    offered, given = (
        {code for code in _codes(text) if not code.isdigit()}
        for text in (offer, str([*arguments.values()]))
    )
    return not offered.isdisjoint(given) or {*map(len, offered)}.isdisjoint(map(len, given))


def _codes(text: str) -> set[str]:
    return {word for word in re.findall(r"[^\W_]+", text.lower()) if not word.isalpha()}
