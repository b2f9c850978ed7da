"""The English words by which prose may name a tool's work. They come from the tool's name."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from beaconlab.core.prose.verbs import participles
from beaconlab.rules.topics import FILLER, stems_of
from beaconlab.text import straight_quotes, words_of

DENIES = re.compile(
    r"(?:\b(?:cannot|can not|unable|ineligible|not (?:able|allowed|eligible|possible|permitted))"
    r"|\b(?:can't|(?:i|we) (?:won't|will not)|won't be able|isn't (?:eligible|possible)))\b"
    r"(?! be (?:undone|reversed)|.*\b(?:without|until|before|afterwards?|again|any ?more)\b)"
)
IS_DONE = re.compile(r"\b(?:(?:i|we)(?:'ve| have)(?! to| found| checked| your)|ha(?:s|ve) been)\b")
UPDATES = frozenset(
    stems_of("update change modify edit switch swap replace amend correct move set upgrade")
)
NEAR = 5  # Within this many words, a verb has its object.
_HANDOFF = "handoff"
_PEOPLE = {*stems_of("human agent escalate handoff colleague operator supervisor manager support")}
_SYNONYMS = [  # A tool's word takes the first group that has it.
    UPDATES | {*stems_of("downgrade redirect")},
    {*stems_of("refund reimburse repay")},
    {*stems_of("payment pay charge card settle")},
    {*stems_of("transfer send move wire pay payment")},
    {*stems_of("delete remove erase")},
    {*stems_of("book reserve")},
    {*stems_of("reschedule move change rebook book")},
    {*stems_of("cancel terminate")},
    {*stems_of("exchange swap replace")},
    {*stems_of("address ship deliver shipping")},
    {*stems_of("baggage bag luggage")},
]
# In a name such as `order_cancel`, one of these is the verb, wherever it stands.
_VERBS = {*stems_of("cancel refund return exchange update edit delete book transfer add close pay")}
# Each of these phrases is read as the words beside it.
_PHRASES = {
    r"\b(?:transfer|connect|hand|pass|put)\w* (?:you|this|it|the \w+) (?:over|on|through|to|with)\b"
    r"(?! hold| (?:your|the) (?:\w+ )?(?:account|card))"
    r"|\b(?:transfer|connect)\w* you\b|\bescalat\w+|\bbe transferred\b": _HANDOFF,
    r"\b(?:send|put|pay|give|get)\b(?=.{0,40}(?:money back|\bback (?:to|on)\b))": "refund",
    r"\bcredit(?= (?:you|it|the|\W?\d))": "refund",
    r"\bsend(?= (?:\w+ ){0,3}back\b)": "return",
    r"\bend(?= your\b)|\bcall(?= (?:\w+ ){0,2}off\b)": "cancel",
    r"\b(send|ship|deliver)(?= (?:[\w#]+ ){0,3}to\b)|\b(use)\b": r"update address \1\2",
    r"\b(?:instead of|rather than) [^,.?]*": "",
    # These speak about an act, and offer none.
    r"\b\w+ (?:policy|policies|status|history|window|eligibility|terms|receipt)\b": "policy",
}


class Act(NamedTuple):
    """The stems by which prose may name a tool's verb, and the thing that it acts on."""

    verbs: frozenset[str]
    objects: frozenset[str]


@lru_cache(maxsize=1024)
def act_of(tool: str) -> Act:
    stems = stems_of(" ".join(words_of(tool)))
    if stems[:2] == ["transfer", "to"] and _PEOPLE.isdisjoint(stems):  # A desk, or an account.
        return Act(frozenset({"transfer", "mov", _HANDOFF}), frozenset(stems[2:][-1:]))
    if stems == ["transfer"]:  # Of the customer, or of money.
        return Act(_like("transfer") | {_HANDOFF}, frozenset())
    if not _PEOPLE.isdisjoint(stems) and stems[0] not in UPDATES | {"creat", "delet", "add"}:
        return Act(frozenset({_HANDOFF, *_PEOPLE}), frozenset())
    own = [each for each in stems if each not in FILLER or each in UPDATES] or stems
    verb = next((each for each in own if each in _VERBS), own[0])
    others = [each for each in own if each != verb]
    return Act(_like(verb), _like(others[-1]) if others else frozenset())


def is_alike(tool: str, other: str) -> bool:
    first, second = act_of(tool), act_of(other)
    return bool(first.verbs & second.verbs and first.objects & second.objects)


def _like(stem: str) -> frozenset[str]:
    return frozenset(next((each for each in _SYNONYMS if stem in each), {stem}))


def sentences_in(text: str) -> list[str]:
    plain = re.sub(r"[*`]|(?<!\w)_|_(?!\w)", "", straight_quotes(text).lower())
    return list(filter(None, map(str.strip, re.split(r"(?<=[.!?])\s+|\n", plain))))


@lru_cache(maxsize=4096)
def plain_stems(words: str) -> tuple[str, ...]:
    for phrase, plain in _PHRASES.items():
        words = re.sub(phrase, plain, words)
    return tuple(stems_of(words))


def named_in(sentences: Iterable[str], tools: tuple[str, ...]) -> frozenset[str]:
    """The tools whose work the sentences speak of, other than as refused or as done."""
    parts = (part for each in sentences for part in re.split(r"\b(?:but|however)\b|;", each))
    found: set[str] = set()
    for part in (each for each in parts if not DENIES.search(each)):
        stems = plain_stems(part)
        with_verb = [tool for tool in tools if not act_of(tool).verbs.isdisjoint(stems)]
        if IS_DONE.search(part) and "?" not in part:
            with_verb = [each for each in with_verb if participles(each).isdisjoint(words_of(part))]
        for tool in with_verb:
            # Of `update_address` and `update_payment`, "update the address" names only the first.
            verbs, objects = act_of(tool)
            alike = [each for each in with_verb if act_of(each).verbs == verbs]
            places = (at for at, each in enumerate(stems) if each in verbs)
            near = {each for at in places for each in stems[max(0, at - 2) : at + NEAR]}
            if not objects.isdisjoint(stems) or not any(act_of(e).objects & near for e in alike):
                found.add(tool)
    return frozenset(found)
