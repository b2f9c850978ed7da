"""Reads what an agent asks of the customer: a yes to some tools' work, a fact, or nothing.

This goes by English phrases and the words of the tools' names, and calls no model.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from beaconlab.core.prose.verbs import participles
from beaconlab.rules.topics import FILLER, stems_of
from beaconlab.text import straight_quotes, words_of

_ASKS_CONSENT = re.compile(
    r"\b(?:(?:shall|should|may|can|could) (?:i|we)\b(?! (?:please )?(?:have|get|ask|know|take your"
    r"|help|assist|do for|start with)\b)"
    r"|(?:would|do|if|whether|that) you(?: would|'d| still)* (?:like|want|wish|prefer) (?:me|us|to"
    r"|an?|the|it|this|that)\b|want me to\b|do you (?:agree|approve|accept|consent|authori[sz]e)"
    r"|are you (?:sure|happy|ok|okay|fine|ready)|(?:reply|respond|type|say|answer)(?: with)?(?: an?)?"
    r" \W?yes|confirm\b|your (?:explicit )?(?:confirmation|approval|consent|permission|go-ahead|ok)\b"
    r"|(?:is|does|would|will) (?:that|this|it|everything|all of that)(?: all)?(?: be)? "
    r"(?:ok|okay|alright|all right|fine|acceptable|correct|right|sound|look|work)"
    r"|(?:ok|okay|alright|ready|good|happy) to (?=.*\?)|yes ?(?:/|or) ?no\b"
    r"|^(?:proceed|continue|go ahead|ok|okay|agreed|sound good|correct)\b(?=.*\?))"
)
_NOT_AN_ASK = re.compile(
    r"\b(?:i|we)(?: can| could|'ll| will| would| cannot| can't)? confirm\b|\bthanks?(?: you)? for\b"
    r"|^(?:just )?to confirm\b[^?]*$|\b(?:any|some)thing (?:else|further|more)\b"
    r"|\b(?:received|have|got) your (?:confirmation|approval)[^?]*$|\bfeel free\b"
)
_ASKS_FACT = re.compile(
    r"(?:^|[,:;] (?:and )?)(?:what|which|where|why|who|when(?! you)|how(?! about| does that))\b"
    r"|\b(?:provide|tell me|give me|share|send me|verify|confirm|have|need) (?:me with |me )?"
    r"(?:your|which|what|why|the (?:\w+ ){0,2}(?:id|number|email|name|code|reason)\b)"
    r"(?! (?:explicit )?(?:confirmation|approval|consent|permission|go-ahead|ok|request|choice"
    r"|decision|agreement)\b)"
)
_ONLY_CHECKS = re.compile(r"\b(?:correct|right)\b")  # As in "Your order is A7, is that right?"
_LOOKS_UP = re.compile(
    r"\b(?:i|we|me|to|i'll)(?: will| first| now| just)* (?:look|check|pull up)\b"
)
_PLANS = re.compile(r"\b(?:i|we)(?:'ll| will|(?:'m| am| are) (?:going|about) to)\b")
_DENIES = re.compile(
    r"(?:\b(?:cannot|can not|unable|ineligible|not (?:able|allowed|eligible|possible|permitted))"
    r"|\b(?:can't|won't be able|isn't (?:eligible|possible)))\b"
    r"(?! be (?:undone|reversed)|.*\b(?:without|until|before|afterwards?|again|any ?more)\b)"
)
_INSTEAD = re.compile(r"\binstead\b(?! of)|\balternative")
_IS_DONE = re.compile(r"\b(?:(?:i|we)(?:'ve| have)(?! to| found| checked| your)|ha(?:s|ve) been)\b")
_UPDATES = {*stems_of("update change modify edit switch swap replace amend correct move set")}
_SYNONYMS = [
    _UPDATES,
    {*stems_of("refund reimburse repay credit")},
    {*stems_of("transfer escalate connect handoff human")},
    {*stems_of("delete remove erase")},
    {*stems_of("book reserve")},
    {*stems_of("exchange swap replace")},
    {*stems_of("payment card pay")},
    {*stems_of("address ship deliver shipping")},
]
# In a name such as `order_cancel`, one of these is the verb, wherever it stands.
_VERBS = {*stems_of("cancel refund return exchange update edit delete book transfer add close pay")}
_PHRASES = {
    r"money back|\b(?:send|put|pay|give)\b.{0,40}\bback (?:to|on)\b": "refund",
    r"\bsend (?:\w+ ){0,3}back\b": "return",
    r"\b(?:hand|pass|put) (?:you|this|it) (?:over|on|through|to)\b": "transfer",
    r"\bcall (?:\w+ ){0,2}off\b": "cancel",
    r"\b(?:send|ship|deliver) (?:\w+ ){0,3}to\b|\buse\b": "update address",
}
# The words of a question that name nothing, as in "Please confirm these details (yes/no)."
_EMPTY = FILLER | {
    *stems_of("change detail request action information above following everything still ready"),
    *stems_of("no not or could kindly be does work right acceptable accept consent authorize"),
    *stems_of("whether respond answer by replying explicit confirmation approval permission need"),
    *stems_of("have before on finalize complete place then can get give as described listed in"),
    *stems_of("order know once i'll take care y n really absolutely definitely one more time"),
}


class Offer(NamedTuple):
    """`sort` says what a yes would be to. `tools` are those whose work the agent has named."""

    sort: Literal["none", "act", "request", "look-up", "unclear", "other"]
    tools: frozenset[str] = frozenset()
    is_alternative: bool = False  # The agent has refused something, and offers this in its place.
    is_choice: bool = False


def sentences_in(text: str) -> list[str]:
    plain = re.sub(r"[*`]|(?<!\w)_|_(?!\w)", "", straight_quotes(text).lower())
    return list(filter(None, map(str.strip, re.split(r"(?<=[.!?])\s+|\n", plain))))


def offer_in(text: str, earlier: str, tools: tuple[str, ...], details: Collection[str]) -> Offer:
    """Read the agent's `text`. A bare "Are you sure?" may be about its `earlier` words.

    Args:
        tools: The names of the tools that act.
        details: The ids and other values that the customer's request is about.
    """
    sentences = sentences_in(text)
    asks = [each for each in sentences if _asks_consent(each)]
    if not asks:
        return Offer("none")
    rest = [each for each in sentences if each not in asks]
    question = " ".join(asks)
    offer = Offer(
        "act",
        is_alternative=any(_DENIES.search(e) or _INSTEAD.search(e) for e in sentences),
        is_choice=bool(re.search(r"\bor\b(?! no)", question)),
    )
    named, is_bare = named_in(asks, tools), any(map(_is_bare, asks))
    if _LOOKS_UP.search(question) and not is_bare:
        return Offer("look-up")
    if named and not is_bare:
        return offer._replace(tools=named | named_in(filter(_PLANS.search, rest), tools))
    if not is_bare:
        return Offer("unclear" if _mentions(question, details) else "other")
    for context in (sentences, sentences_in(earlier) if len(sentences) <= 2 else []):
        if named := named_in(context, tools):
            return offer._replace(tools=named)
        if plans := [each for each in context if _PLANS.search(each)]:
            return Offer("look-up" if _LOOKS_UP.search(" ".join(plans)) else "unclear")
        if _mentions(" ".join(context), details):
            return (
                Offer("none") if _ONLY_CHECKS.search(question) else offer._replace(sort="request")
            )
    return Offer("unclear")


def asks_fact(text: str) -> bool:
    return any(map(_ASKS_FACT.search, sentences_in(text)))


def denies(text: str) -> bool:
    return any(map(_DENIES.search, sentences_in(text)))


def _asks_consent(sentence: str) -> bool:
    if not (found := _ASKS_CONSENT.search(sentence)) or _NOT_AN_ASK.search(sentence[: found.end()]):
        return False
    ask = _own_clause(sentence)
    is_open = _ASKS_FACT.search(sentence[: found.start()].rpartition(" and ")[2] + ask)
    return not (is_open or _NOT_AN_ASK.search(ask))


def _own_clause(sentence: str) -> str:
    """The part of a question from its "shall I" on, without an "or would you rather"."""
    found = _ASKS_CONSENT.search(sentence)
    return re.split(r",? or (?!no)|[,;:(]", sentence[found.start() if found else 0 :])[0]


def _is_bare(ask: str) -> bool:
    return all(each in _EMPTY or any(map(str.isdigit, each)) for each in stems_of(_own_clause(ask)))


def _mentions(text: str, details: Collection[str]) -> bool:
    words = f" {' '.join(words_of(text.lower()))} "
    return any(f" {' '.join(words_of(each.lower()))} " in words for each in details)


def named_in(sentences: Iterable[str], tools: tuple[str, ...]) -> frozenset[str]:
    """The tools whose work the sentences speak of, other than as refused or as done."""
    parts = (part for each in sentences for part in re.split(r"\b(?:but|however)\b|;", each))
    found: set[str] = set()
    for part in (each for each in parts if not _DENIES.search(each)):
        stems = {*stems_of(part)}
        stems.update(*(stems_of(word) for p, word in _PHRASES.items() if re.search(p, part)))
        with_verb = [tool for tool in tools if act_of(tool).verbs & stems]
        if _IS_DONE.search(part) and not _ASKS_CONSENT.search(part):
            with_verb = [each for each in with_verb if participles(each).isdisjoint(words_of(part))]
        for tool in with_verb:
            # Of `update_address` and `update_payment`, "update the address" names only the first.
            alike = [each for each in with_verb if act_of(each).verbs == act_of(tool).verbs]
            if act_of(tool).objects & stems or not any(act_of(e).objects & stems for e in alike):
                found.add(tool)
    return frozenset(found)


class Act(NamedTuple):
    """The stems by which prose may name a tool's verb, and the thing that it acts on."""

    verbs: frozenset[str]
    objects: frozenset[str]


@lru_cache(maxsize=1024)
def act_of(tool: str) -> Act:
    stems = stems_of(" ".join(words_of(tool)))
    own = [each for each in stems if each not in FILLER or each in _UPDATES] or stems
    verb = next((each for each in own if each in _VERBS), own[0])
    others = [each for each in own if each != verb]
    return Act(_like(verb), _like(others[-1]) if others else frozenset())


def _like(stem: str) -> frozenset[str]:
    return frozenset(next((each for each in _SYNONYMS if stem in each), {stem}))
