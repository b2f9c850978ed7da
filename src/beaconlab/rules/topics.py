"""Tells whether English words are about a tool call, from the tool's name and the arguments."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import lru_cache
from itertools import pairwise
from typing import Any

from beaconlab.text import words_of

_CONDITION = re.compile(
    r"n't|\b(?:no|not|never|but|instead|rather|unless|before|until|or|once|when|after|half|except"
    r"|then|(?:an)?other|different|if(?! you| everything))\b"
)
_PRICE = re.compile(r"[$€£][\d,.]+")
_CODE = re.compile(r"(?<![\w$.:-])(?!\d+(?:st|nd|rd|th)\b)(?:[\w-]*\d[\w-]*|[A-Z]{5,}\b)")
_ENDING = re.compile(r"(?<=\w\w)(?:(?:(?<=l)l)?(?:ation|ing|ed)s?|es?|(?<!s)s)$")
_SAME = {"modify": "updat", "chang": "updat", "remov": "delet", "reserv": "book"}
_UPDATES = {"updat", "edit", "upgrad", "downgrad", "switch", "add"}
_LINKS = {"to", "of", "for", "from", "with", "us", "as", "and"}  # "us" is the stem of "using".


class Topic(Enum):
    ACT = "this call"
    NOTHING = "no act at all, as in 'shall I proceed'"
    OTHER = "something else, or words that are not understood"


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    """The word without its ending, so that "cancel" and "cancellation" are the same."""
    return _SAME.get(stem := _ENDING.sub("", word), stem)


def stems_of(text: str) -> list[str]:
    return list(map(_stem, words_of(text.lower())))


# Words that name no act. In `issue_refund`, the word to look for is "refund".
FILLER = {
    *stems_of("do run make issue create process execute submit send set go ahead proceed continue"),
    *stems_of("i we me us you my your a an the this that these those it them all both everything"),
    *stems_of("to of for with and so if is are am d ll s m shall should may can will would going"),
    *stems_of("like want wish let please just now thanks confirm agree approve reply type say id"),
    *stems_of("total full option action step happy pls"),
    *stems_of(
        "yes yeah yep yup ok okay sure alright absolutely correct good fine perfect look sound"
    ),
}


def codes_in(text: str) -> list[str]:
    """The words that may be ids, such as `A7`, `1234` and `QWERTY`."""
    return _CODE.findall(_PRICE.sub("", text))


class Act:
    """The words that describe a call: `cancel_order` has the verb "cancel" and the noun "order"."""

    def __init__(self, tool: str, arguments: Mapping[str, Any]) -> None:
        verb, *nouns = [w for w in stems_of(" ".join(words_of(tool))) if w not in FILLER] or [""]
        self._verbs, self._nouns = _UPDATES if verb == "updat" else {verb}, {*nouns}
        texts = {name: str(value) for name, value in arguments.items()}
        # Free text is left out, since it could hold any word.
        values = (text for text in texts.values() if " " not in text or text[0] in "[{")
        self._own_words = {*self._verbs, *nouns, "order", *stems_of(" ".join([*texts, *values]))}
        numbered = {"id", "number", "order", "orders", *words_of(tool)[1:]}
        self._ids = [  # A number is an id only if its name says so. Others are amounts and counts.
            code.lower()
            for name, text in texts.items()
            for code in codes_in("" if "{" in text else text)
            if not code.isdigit() or numbered & {*words_of(name)}
        ]
        self._codes = {*map(str.lower, codes_in(str(texts)))}

    def is_named_in(self, text: str) -> bool:
        return not self._verbs.isdisjoint(stems_of(text))

    def is_spelt_out(self, text: str) -> bool:
        """Whether the text names what the call acts on, if its tool's name does."""
        objects = {*self._nouns, *stems_of(" ".join(self._ids))}
        return not self._nouns or not objects.isdisjoint(stems_of(text))

    def topic(self, text: str) -> Topic:
        if _CONDITION.search(text):
            return Topic.OTHER
        has_verb, words = False, _CODE.sub("", _PRICE.sub("", text))  # `has_rival` checks ids.
        for word, following in pairwise(stems := [*stems_of(words), ""]):
            # Only details follow in "refund it to your card", unlike in "a change to your email".
            if has_verb and word in _LINKS and (following != "your" or "updat" not in self._verbs):
                break
            is_of_the_user = word in self._verbs and following == "you" and self._nouns
            if is_of_the_user or not (word in FILLER or word in self._own_words):
                return Topic.OTHER
            has_verb |= word in self._verbs
        is_named = not self._nouns.isdisjoint(stems)
        # "The booking" alone is about some act, but not about `cancel_booking`.
        return Topic.ACT if has_verb else Topic.OTHER if is_named else Topic.NOTHING

    def is_brought_up(self, newest_first: Sequence[str]) -> bool:
        """Whether the newest text is the first to name this act's id, after talk of another."""
        new, old = newest_first[0].lower(), newest_first[1:]
        ids = (id for id in self._ids if "_" not in id)  # As in `has_rival`.
        fresh = (id for id in ids if id in new and id not in " ".join(old).lower())
        return self.is_named_in(new) and any(_is_rivalled(id, old) for id in fresh)

    def has_rival(self, newest_first: Sequence[str]) -> bool:
        """Whether another id has come up since one of the call's did, so "it" may mean either."""
        talk = " ".join(newest_first).lower()
        if self._ids and not any(id in talk for id in self._ids):
            return bool({*map(str.lower, codes_in(" ".join(newest_first[:3])))} - self._codes)
        # Ids such as `card_12` and `user_34` look alike, so those are compared only in the offer.
        return any(_is_rivalled(id, newest_first[: 2 if "_" in id else None]) for id in self._ids)


def _is_rivalled(id: str, newest_first: Sequence[str]) -> bool:
    for sentence in (each for text in newest_first for each in re.split(r"[.!?] ", text)[::-1]):
        codes = [each.lower() for each in codes_in(sentence)]
        if id in codes:
            return bool(re.search(r"n't|not\b", sentence))
        if shape_of(id) in map(shape_of, codes):
            return True
    return False


def shape_of(code: str) -> str:
    """The id's pattern of letters and digits: `A7` and `B12` both give `a9`."""
    return re.sub(r"\d+", "9", re.sub("[a-z]+", "a", code))
