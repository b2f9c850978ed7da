"""Tells from a conversation's words whether the user agreed to a tool call.

This goes by English phrases, and calls no model. No list could hold every way to decline, so it
lists the words that it understands, and an unknown word in an offer or a yes makes the answer None.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

from beaconlab.text import straight_quotes, words_of

_ASKS = re.compile(
    r"\b(?:(?:shall|should|may|can) (?:i|we)(?! (?:have|get|ask|help|assist)\b)|are you sure"
    r"|(?:would|do|if) you(?: would|'d)? (?:like|want|wish|agree|approve)|(?:reply|type|say) \W?yes"
    r"|confirm\b(?! (?:your|which|what)\b)|(?:is|does) (?:that|this) (?:ok|sound)|^proceed(?=.*\?))"
)
_PLANS = re.compile(r"\b(?:(?:i|we)(?:'ll| will| can(?:not)?| could)|let's)\b(?! help| assist)")
_ASKS_FACT = re.compile(
    r"^(?:what|which|where|how)\b(?! about| do| if| wo)|(?:provide|confirm) your"
)
_YES = re.compile(
    r"(?:^|, |please |let's |i'd like to )(?:yes|yeah|yep|yup|go ahead|proceed|do it|please do"
    r"|i (?:agree|approve|confirm)|confirm(?:ed|ing))\b"
)
_OKAY = re.compile(r"\b(?:ok|okay|sure|alright|absolutely|correct|(?:sounds|looks) good)\b")
_NO = re.compile(r"\b(?:do(?:n't| not) ([^,.;!]+)|no(?:pe|t yet|t now)?|stop|wait|never ?mind)\b")
# Words that qualify a yes wherever they are, and words that do so in its own sentence.
_BUT = r"n't|\b(?:no|not|never|but|instead|rather|unless|before|until|later|wait|hold|only|keep)\b"
_DOUBT = re.compile(
    rf"{_BUT}|\b(?:or|if|once|when|after|as long|half|except|tomorrow|(?:an)?other|different)\b"
)
_HARMLESS = re.compile(r"no (?:problem|worries)|as before|in that case|\(?yes(?:/| or )no\)?|[*`]")
_ASIDE = re.compile(  # Sentences that leave a yes standing, such as thanks or a way to pay.
    r"^(?:thanks?(?: you)? for|merci|the reason|i understand the)|\bmake sure (?:we have|i save)"
    r"|\b(?:use|using|(?:happy|okay) with) (?!.*other).*\b(?:card|payment)\b"
)
_SEVERAL = r"\b(?:th[eo]se|both) (?:actions|steps)"
_POINTERS = re.compile(  # Prices, ways to pay, and phrases that only point back at what was said.
    rf"\$[\d,.]+|{_SEVERAL}|(?<=the|all) (?:eligible|current)|checked (?=bag)"
    r"|\bwith th(?:is|e|ese) (?:updated )?(?:details|option|total|payment(?: method)?)\b"
    r"|\bus(?:e|ing) (?:the|my|your) (?:\w+ )?(?:card|visa)\b.*"
)
_ENGLISH = re.compile(r"\b(?:the|you|your|it|is|and|what|which|how|please|this|that|hello|hi)\b")
_CODE = re.compile(r"(?<![\w$.:-])(?!\d+(?:st|nd|rd|th)\b)(?:[\w-]*\d[\w-]*|[A-Z]{5,}\b)")
# Stems that mean the same, and the verbs that are each a kind of update.
_SAME = {"modify": "updat", "chang": "updat", "remov": "delet", "reserv": "book", "baggag": "bag"}
_UPDATES = {"updat", "edit", "upgrad", "downgrad", "switch", "add"}


def _stems(text: str) -> list[str]:
    """The words without their endings, so that "cancel" and "cancellation" are the same."""
    ending = r"(?<=\w\w)(?:(?:(?<=l)l)?(?:ation|ing|ed)s?|es?|(?<!s)s)$"
    return [_SAME.get(stem := re.sub(ending, "", word), stem) for word in words_of(text.lower())]


_FILLER = _stems(  # Words that name no act. In `issue_refund`, the word to look for is "refund".
    "do run make issue create process execute submit send set i we me us you my your a an the this "
    "that these those it them all both to of for with and so is are am d ll s m shall should may "
    "can will would going like want wish let please just now then thanks yes yeah yep yup oui ok "
    "okay sure alright absolutely correct good fine perfect look sound everything go ahead proceed "
    "continue confirm agree approve reply type say id afterward"
)


def has_consent(
    messages: Sequence[Mapping[str, Any]], tool: str, arguments: Mapping[str, Any]
) -> bool | None:
    """Whether the user's last words are a yes to the agent's offer of this call.

    False if the agent never offered it, or the user's last words are a no. None otherwise, as
    for "Yes, but use my other card", or a yes that other talk has followed.
    """
    exchanges, call = list(_exchanges(messages)), _Call(tool, arguments)
    if not any(_may_be_offer(*each, call) for each in exchanges):
        return False
    talk = [text for each in exchanges for text in reversed(each)]
    offer = _sentences(talk[1])
    asks, plans, recent = call.topics(_ASKS, offer), call.topics(_PLANS, offer), talk[:2]
    steps = re.findall(r"(?m)^\d\. (.*)", talk[1].lower())
    if re.search(_SEVERAL, talk[1]) and "act" in map(call.topic, steps):
        plans = ["act"]  # "Shall I take these steps?" covers each one of a numbered list.
    elif len(offer) == len(asks) and len(talk) > 2:  # A lone "Shall I proceed?" follows a request.
        recent, plans = talk[:3], [*plans, *map(call.topic, _sentences(talk[2]))]
    elif {*asks, *plans} == {"nothing"} and talk[2:] and _is_plain_yes(talk[2], call):
        # The agent asks again after a yes, as when the price has changed.
        recent, plans = talk[:4], call.topics(_ASKS, _sentences(talk[3]))
    said = {*map(call.topic, _sentences(talk[0]))}
    meant = {*asks, *plans, *said}
    # "The update" may be of something else, unless the two have just spoken of what it changes.
    is_named = "verb" in meant and not call.changed.isdisjoint(_stems(" ".join(recent)))
    is_other_record = any(call.is_rivalled(code, talk) for code in call.ids)
    if not asks or not ("act" in meant or is_named) or is_other_record:
        return None
    # With a second question or plan, a mere "Yes" or "No" could be the answer to that one.
    has_second = "other" in asks or any("?" in e and not _ASKS.search(e) for e in offer)
    is_clear = not has_second and ("act" in asks or "other" not in plans)
    if is_clear and _is_plain_no(" ".join(_sentences(talk[0])), call):
        return False
    return True if (is_clear or "act" in said) and _is_plain_yes(talk[0], call) else None


class _Call:
    """The words that describe a call: `cancel_order` has the verb "cancel" and the noun "order"."""

    def __init__(self, tool: str, arguments: Mapping[str, Any]) -> None:
        verb, *nouns = [w for w in _stems(" ".join(words_of(tool))) if w not in _FILLER] or [""]
        self.verbs = _UPDATES if verb == "updat" else {verb}
        self.nouns = [each for each in nouns if each != verb]
        texts = {name: str(value) for name, value in arguments.items()}
        # Free text is left out, since it could hold any word.
        self.values = {*_stems(" ".join(e for e in texts.values() if " " not in e or e[0] in "[{"))}
        self.changed = {*nouns[-1:], *_stems(" ".join(filter(str.isalpha, texts.values())))}
        self.shapes = {*map(_shape, _CODE.findall(str(texts)))}
        numbered = {"id", "number", "order", "orders", *words_of(tool)[1:2]}
        self.ids = [  # A number is an id only if its name says so. Others are amounts and counts.
            code
            for name, text in texts.items()
            for code in _CODE.findall("" if "{" in text else text)
            if not code.isdigit() or numbered & {*words_of(name)}
        ]
        self.objects = {*(self.nouns or ["order"]), *(["flight"] if nouns == ["book"] else [])}
        if len(nouns) == 1 and verb != "updat":  # "Cancel A7" is whole, and "update A7" is not.
            self.objects |= {each.lower() for each in self.ids}

    def topics(self, phrase: re.Pattern[str], sentences: list[str]) -> list[str]:
        """The topic of each sentence with the phrase, from there on unless a condition leads."""
        starts = ((e, found.start()) for e in sentences if (found := phrase.search(e)))
        return [self.topic(e if re.match("if|unless|wh", e) else e[i:]) for e, i in starts]

    def topic(self, text: str) -> str:
        """What the words are about: this "act", its "verb" alone, "nothing", or some "other"."""
        text = re.sub(r"\bif (?=you(?: would|'d)? (?:like|want|wish|agree)|everything)", "", text)
        if _DOUBT.search(text):
            return "other"
        for code in map(re.escape, self.ids):  # In a list such as "A7 and B2", only ours matters.
            text = re.sub(rf"(?i)(?:\b(?=\w*\d)\w+(?:,| and|, and) ){{1,9}}(?={code}\b)", "", text)
        if not self.values:  # A call without arguments has no id to disagree with.
            text = _CODE.sub("", text)
        has_verb = has_object = False
        for word, following in pairwise([*_stems(_POINTERS.sub("", text)), ""]):
            # Only details follow in "refund it to your card", unlike "a change to your email".
            is_whole = has_object or following not in ("your", "my", "th", "a")
            is_link = word in ("from", "with", "us", "as", "and") and following != "then"
            if has_verb and (is_link or (is_whole and word in ("to", "of", "for"))):
                break
            if word in self.verbs:
                has_verb, has_object = True, has_object or not self.nouns
            elif word in self.objects and (has_verb or following in self.verbs):
                has_object = True
            elif word not in _FILLER and not (word in self.values and (has_verb or word.isalpha())):
                return "other"
        return ("act" if has_object else "verb") if has_verb else "nothing"

    def is_rivalled(self, code: str, talk: list[str]) -> bool:
        """Whether another id has come up since this one last did, so that "it" may mean either."""
        shape, others, is_said = _shape(code), set[str](), code.lower() in " ".join(talk).lower()
        # Ids such as `card_12` and `user_34` look alike, so only those in the offer are compared.
        for age, text in enumerate(talk[:2] if "_" in code else talk):
            for sentence in reversed(re.split(r"(?<!\n\d)[.!?](?: |\n-)|\n\n", text)):
                found = _CODE.findall(re.sub(r"\$[\d,.]+", "", sentence))
                if code.lower() in map(str.lower, found):
                    return shape in others or bool(re.search(r"n't|not\b", sentence))
                others |= {_shape(e) for e in found if len(e) > 1 or code.isdigit()}
            # An id of another shape may be a rival too, if it fits none of the arguments.
            strays = [e for e in others - self.shapes if "_" not in e + code]
            if shape in others or (age == 1 and any("a" in e or not is_said for e in strays)):
                return True
        return False


def _shape(code: str) -> str:
    """The id's pattern of letters and digits: `A7` and `B12` both give `a9`."""
    return re.sub(r"\d+", "9", re.sub("[A-Za-z]+", "a", code))


def _is_plain_yes(answer: str, call: _Call) -> bool:
    """Whether there is a yes, and every other sentence is known to leave it standing."""
    answer = " ".join(_sentences(answer))
    parts = _sentences(re.sub(r"(?<=[.!] )(?:also|can you (?:give|tell))\b[^.]*\?$", "", answer))
    fitting = [each for each in parts if "?" not in each and call.topic(each) != "other"]
    if any(map(_YES.search, fitting)):
        return not re.search(_BUT, answer) and all(e in fitting or _ASIDE.search(e) for e in parts)
    # "Okay" may only mean "I see", so it has to stand alone.
    return bool(_OKAY.match(answer) and re.fullmatch(r"(?:please|[ ,.!])*", _OKAY.sub("", answer)))


def _is_plain_no(answer: str, call: _Call) -> bool:
    """Whether there is a no and little else. "No need to ask, just refund it" has more."""
    refused = [call.topic(each) for each in _NO.findall(answer)]
    rest = {*words_of(_NO.sub("", answer))} - {"thanks", "thank", "you", "please", "actually"}
    return bool(refused) and "other" not in refused and not rest and "?" not in answer


def _may_be_offer(offer: str, answer: str, call: _Call) -> bool:
    """False only if the agent plainly offered nothing, since an offer can be in any words."""
    offer, answer, sentences = offer.lower(), answer.lower(), _sentences(offer)
    rest = " ".join(e for e in sentences if not _ASKS_FACT.search(e))
    if _ASKS.search(offer) or _PLANS.search(rest) or not call.verbs.isdisjoint(_stems(rest)):
        return True
    if re.fullmatch(r"[^.?\d]*, is(?:n't it| it not)\?", offer):  # A remark, and no real question.
        return False
    # "Sure, it is A7" only gives a fact. A short reply to a statement may be a yes in any words.
    is_yes = bool(_YES.search(answer) or _OKAY.search(answer))
    if any(map(_ASKS_FACT.search, sentences)):
        is_yes = is_yes and not _CODE.search(answer)
    elif offer and len(words := _stems(answer)) < 6 and call.verbs.isdisjoint(words):
        return True
    return is_yes or "?" in rest or bool(offer and not _ENGLISH.search(offer))


def _exchanges(messages: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """Yield each stretch of the agent's prose with the user's reply to it, newest first."""
    spoken = (each for each in reversed(messages) if each["role"] in ("user", "assistant"))
    answer = None
    for role, stretch in groupby(spoken, itemgetter("role")):
        text = straight_quotes("\n".join(reversed([e.get("content") or "" for e in stretch])))
        if role == "assistant" and answer is not None:
            yield text.strip(), answer
        answer = text if role == "user" else None
    if answer is not None:
        yield "", answer


def _sentences(text: str) -> list[str]:
    ends = r"(?<=[.!?])\s+|\n|, and (?=let me know|i'll)"
    return [e.strip() for e in re.split(ends, _HARMLESS.sub("", text.lower())) if e.strip()]
