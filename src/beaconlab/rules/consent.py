"""Tells from a conversation's words whether the user agreed to a tool call.

This goes by English phrases, and calls no model. It answers only where the words are plain.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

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
    r"|accept|consent|confirm)|confirmed|approved|agreed|(?:sounds?|looks?) (?:good|great|fine"
    r"|right|correct)|that(?:'s| is) (?:fine|correct|right)|that works|let's (?:do|go))\b"
    r"|^\W*(?:y|sure|ok|okay|alright|correct|confirm|absolutely|certainly|of course)\b"
)
_NO = re.compile(
    r"^\W*(?:(?:actually|oh|um+|hmm+)\W+)?(?:no|nope|nah|stop|wait|hold (?:on|off)|not (?:yet|now)"
    r"|never ?mind|(?:absolutely|certainly|of course) not)\b(?! (?:problem|worries|objection))"
    r"|\b(?:don't|do not) (?:(?:want|wish) (?:you )?to )?(?:proceed|go ahead|do (?:it|that|this)"
    r"|agree|approve|confirm)\b|\bchanged my mind\b"
)
# Words with which a yes is taken back, postponed, or given to something else.
_QUALIFIED = re.compile(
    r"\?|\b(?:but|however|instead|only|unless|if|before|after|once|when|first|wait|actually"
    r"|later|no|not|never|cannot)\b|n't"
)
_HARMLESS = re.compile(r"\bno (?:problem|worries)\b|\b(?:let me know|tell me) (?:if|once|when)\b")
_ENGLISH = re.compile(r"\b(?:the|you|your|it|is|to|and|what|which|i|please|have|has|this|that)\b")
# Verbs that say nothing of the act. In `issue_refund`, the word to look for is "refund".
_VAGUE = {"do", "run", "make", "issue", "create", "process", "execute", "submit", "send", "set"}
_SYNONYMS = ("updat", "modif", "chang", "edit", "upgra", "downg", "switc", "add", "move")
_STEM = 5  # Letters that two forms of a word share, as "cancel" and "cancellation" do.


def has_consent(
    messages: Sequence[Mapping[str, Any]], tool: str, arguments: Mapping[str, Any]
) -> bool | None:
    """Whether the user's last words are a yes to the agent's offer of this call.

    False if the agent never offered it, or the user's last words are a no. None otherwise, as
    for "Yes, but use my other card", or a yes that other talk has followed.
    """
    exchanges = list(_exchanges(messages))
    if not exchanges:
        return False
    offer, answer = exchanges[-1]
    if not _ENGLISH.search(" ".join(map(" ".join, exchanges))) and not _ASKS_CONSENT.search(offer):
        return None
    agrees, is_asked = _YES.search(answer), _ASKS_CONSENT.search(offer)
    if is_asked and _NO.search(answer):
        # "No, that is all. Please proceed." answers two questions at once.
        return None if _YES.search(_NO.sub("", answer)) else False
    if is_asked:
        is_plain = agrees and not _QUALIFIED.search(_HARMLESS.sub("", answer))
        return True if is_plain and _offers(offer, tool, arguments) else None
    # The agent may have asked in other words. But "Sure, it is A7" only answers a question.
    if agrees and _offers(offer, tool, arguments) and not _codes(answer) - _codes(offer):
        return None
    earlier = (offer for offer, answer in exchanges[:-1] if not _NO.search(answer))
    was_asked = any(_ASKS_CONSENT.search(e) and _offers(e, tool, arguments) for e in earlier)
    return None if was_asked else False


def is_yes(text: str) -> bool:
    """Whether the text has words of agreement, whatever else it says."""
    return bool(_YES.search(_plain(text)))


def _exchanges(messages: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """Yield each stretch of the agent's prose, with what the user said in reply to it."""
    offer, answer = list[str](), list[str]()
    for message in messages:
        if message["role"] == "user":
            answer.append(message.get("content") or "")
        elif message["role"] == "assistant":
            if answer:
                yield _plain(" ".join(offer)), _plain(" ".join(answer))
                offer, answer = [], []
            offer.append(message.get("content") or "")
    if answer:
        yield _plain(" ".join(offer)), _plain(" ".join(answer))


def _plain(text: str) -> str:
    return re.sub("[*`]", "", straight_quotes(text)).lower().strip()


def _offers(prose: str, tool: str, arguments: Mapping[str, Any]) -> bool:
    """Whether the prose is about this call, and not about another act or another record.

    It has to have the verb of the tool's name. If it gives codes such as `A7` and so do the
    arguments, they have to share one.
    """
    words = set(words_of(prose))
    verb = next((word[:_STEM] for word in words_of(tool) if word not in _VAGUE), "")
    verbs = (verb, *_SYNONYMS) if verb in _SYNONYMS else (verb,)
    offered, given = _codes(prose), _codes(str([*arguments.values()]))
    is_same_record = not (offered and given) or not offered.isdisjoint(given)
    return is_same_record and any(word.startswith(verbs) for word in words)


def _codes(text: str) -> set[str]:
    return {word for word in re.findall(r"[^\W_]+", text.lower()) if not word.isalpha()}
