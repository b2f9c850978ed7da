"""Reads what an agent asks of the customer: a yes to some tools' work, a fact, or nothing.

This goes by English phrases and the words of the tools' names, and calls no model. A question is
about what its first word with a meaning says: "Shall I explain the refund?" offers no refund.
"""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from beaconlab.rules.topics import FILLER, stems_of
from beaconlab.scenarios.acts import DENIES, UPDATES, act_of, named_in, plain_stems, sentences_in
from beaconlab.text import words_of

_ASKS_CONSENT = re.compile(
    r"\b(?:(?:shall|should|may|can|could) (?:i|we)\b(?! (?:please )?(?:have|get|ask|know|take your"
    r"|grab|help|assist|do for|start with)\b)"
    r"|(?:would|do|if|whether|that) you(?: would|'d| still)* (?:like|want|wish|prefer) (?:me|us|to"
    r"|an?|the|it|this|that)\b|^you(?:'d| would)? (?:like|want)\b(?=.*\?)|want me to\b"
    r"|do you (?:agree|approve|accept|consent|authori[sz]e)"
    r"|are you (?:sure|happy|ok|okay|fine|ready)|(?:reply|respond|type|say|answer)(?: with)?"
    r"(?: an?)? \W?(?:yes|the word)|confirm\b"
    r"|(?:your|the) (?:explicit )?(?:go-ahead|green light)"
    r"|your (?:explicit )?(?:confirmation|approval|consent|permission|ok)\b"
    r"|(?:is|does|would|will|if) (?:that|this|it|everything|all of that)(?: all)?(?: be| is|'s)? "
    r"(?:ok|okay|alright|all right|fine|acceptable|correct|right|sounds?|looks?|works?)"
    r"|(?:ok|okay|alright|ready|good|happy) to (?=.*\?)|yes ?(?:/|or) ?no\b"
    r"|^(?:proceed|continue|go ahead|ok|okay|agreed|sounds? good|correct)\b(?=.*\?))"
)
_ASKS_CHOICE = re.compile(
    r"^(?:how (?:would|do) you (?:like|want|wish)(?: me)? to (?:proceed|continue)"
    r"|which(?: one| option)? (?:would|do) you (?:prefer|like|want|choose))\W*$"
)
_NOT_AN_ASK = re.compile(
    r"\b(?:i|we)(?: can| could|'ll| will| would| cannot| can't)? confirm\b|\bthanks?(?: you)? for\b"
    r"|\b(?:any|some)thing (?:else|further|more)\b"
    r"|\b(?:received|have|got) your (?:confirmation|approval)(?!.*\?)|\bfeel free\b"
)
_ASKS_FACT = re.compile(
    r"(?:^|[,:;] (?:and )?)(?:what|which|where|why|who|when(?! you)|how(?! about| does that))\b"
    r"|\b(?:provide|tell me|give me|share|send me|verify|confirm|have|need) (?:me with |me )?"
    r"(?:your|which|what|why|the (?:\w+ ){0,2}(?:id|number|email|name|code|reason|digits)\b)"
    r"(?! (?:explicit )?(?:confirmation|approval|consent|permission|go-ahead|ok|request|choice"
    r"|decision|agreement)\b)"
)
_SAY_YES = re.compile(r"\byes\b.*\b(?:proceed|go ahead|continue)|\bproceed\b")
_ONLY_CHECKS = re.compile(r"\b(?:correct|right)\b")  # As in "Your order is A7, is that right?"
_PLANS = re.compile(r"\b(?:i|we)(?:'ll| will|(?:'m| am| are) (?:going|about) to)\b")
_INSTEAD = re.compile(r"\binstead\b(?! of)|\balternative")
_LOOKS_UP = {*stems_of("check pull see find search verify review")}
_TALKS = {*stems_of("explain tell show describe discuss hear learn read keep hold wait policy")}
# The words of a question that name nothing, as in "Please confirm these details (yes/no)."
_EMPTY = FILLER | {
    *stems_of("detail request action information above following everything still ready first"),
    *stems_of("no not or could kindly be does work right acceptable accept consent authorize"),
    *stems_of("whether respond answer by replying explicit confirmation approval permission need"),
    *stems_of("have before on finalize complete place then can get give as described listed in"),
    *stems_of("order know once i'll take care y n really absolutely definitely one more time"),
    *stems_of("today away immediately straight start begin initiate arrange apply open raise word"),
    *stems_of("green light forward behalf prefer also partial new"),
}


class Wish(NamedTuple):
    """What the customer has come for."""

    tools: tuple[str, ...]  # The names of all the tools that act.
    details: Collection[str]  # The ids and other values in the courses' calls.
    news: Collection[str]  # Those that say what is to be done, and not to which record.
    words: Collection[str]  # The stems of the request, and of those calls' names.


class Offer(NamedTuple):
    """`sort` says what a yes would be to. `tools` are those whose work the agent has named."""

    sort: Literal["none", "act", "request", "look-up", "unclear", "other"]
    tools: frozenset[str] = frozenset()
    is_alternative: bool = False  # The agent has refused something, and offers this in its place.
    is_choice: bool = False


def offer_in(text: str, earlier: str, wish: Wish) -> Offer:
    """Read the agent's `text`. A bare "Are you sure?" may be about its `earlier` words."""
    sentences = sentences_in(text)
    asks = {each: clause for each in sentences if (clause := ask_in(each)) is not None}
    if not asks:
        return Offer("none")
    offers = [_of_question(each, clause, wish) for each, clause in asks.items() if _meaning(clause)]
    # A "(yes/no)" by itself belongs to the question beside it.
    bare = {each: clause for each, clause in asks.items() if not _meaning(clause)}
    if not offers or any(not re.fullmatch(r"yes ?(?:/|or) ?no\W*", e) for e in bare.values()):
        offers.append(_of_bare_question(sentences, earlier, bare, wish))
    found = max(offers, key=lambda each: (each.sort in ("act", "request"), each.sort != "none"))
    if found.sort == "act":
        plans = (each for each in sentences if _PLANS.search(each) and each not in asks)
        found = found._replace(tools=found.tools | named_in(plans, wish.tools))
    return found._replace(
        is_alternative=any(DENIES.search(e) or _INSTEAD.search(e) for e in sentences),
        is_choice=any(re.search(r"\bor\b(?! no)", e) or _ASKS_CHOICE.search(e) for e in asks),
    )


def _of_question(sentence: str, clause: str, wish: Wish) -> Offer:
    """For a question that says what it is about."""
    head, *rest = _meaning(clause)
    named = named_in([sentence], wish.tools)
    if own := [e for e in named if head in act_of(e).verbs | {*stems_of(" ".join(words_of(e)))}]:
        # "Change" can be of anything, so its object has to be something that the customer named.
        known = {*wish.words, *(each for tool in own for each in act_of(tool).objects), *UPDATES}
        is_foreign = head in UPDATES and rest and known.isdisjoint(rest[:3])
        return Offer("unclear") if is_foreign else Offer("act", named)
    if head in _LOOKS_UP or re.search(r"\blook\b", clause):
        return Offer("look-up")
    if head in _TALKS or re.match(r"confirm (?!.*\b(?:you(?:'d| would)? like|me to)\b)", clause):
        return Offer("other" if head in _TALKS else "none")
    if wish.news and all(_mentions(sentence, [each]) for each in wish.news):
        return Offer("act", named) if named else Offer("request")
    is_related = _mentions(sentence, wish.details) or any(each in wish.words for each in rest)
    return Offer("unclear" if named or is_related else "other")


def _of_bare_question(
    sentences: list[str], earlier: str, asks: dict[str, str], wish: Wish
) -> Offer:
    """For such as "Shall I go ahead?", which is about what was said before it."""
    only_checks = any(map(_ONLY_CHECKS.search, asks.values()))
    contexts = [sentences, sentences_in(earlier) if len(sentences) <= 2 else []]
    if only_checks and any(_meaning(each) for each in asks):  # It checks its own sentence.
        contexts = [list(asks)]
    for context in contexts:
        if named := named_in(context, wish.tools):
            return Offer("act", named)
        if any(map(DENIES.search, context)):
            return Offer("other")
        plans = [each[found.end() :] for each in context if (found := _PLANS.search(each))]
        text = " ".join(context)
        if plans and all(re.search(r"\b(?:look|check|pull)\b", each) for each in plans):
            return Offer("look-up")
        if plans and not (wish.news and all(_mentions(text, [each]) for each in wish.news)):
            return Offer("unclear")
        if only_checks or _mentions(text, wish.details):
            return Offer("none" if only_checks else "request")
    return Offer("unclear")


def asks_fact(text: str) -> bool:
    return any(map(_ASKS_FACT.search, sentences_in(text)))


def denies(text: str) -> bool:
    return any(map(DENIES.search, sentences_in(text)))


def ask_in(sentence: str) -> str | None:
    """If the sentence asks for a yes: its words from "shall I" on, without an "or would you"."""
    if _ASKS_CHOICE.search(sentence):
        return ""
    sentence = re.sub(r"^(?:so|(?:just )?to (?:confirm|be sure|clarify))[,:] ", "", sentence)
    if not (found := _ASKS_CONSENT.search(sentence)):
        return None
    clause = re.split(r",? or (?!no)|[,;:(]| (?:once|after|when) ", sentence[found.start() :])[0]
    if found[0] == "confirm" and _meaning(clause) and _SAY_YES.search(sentence):
        return "reply yes"  # As in "Confirm that this is all, and reply yes to go ahead."
    lead = sentence[: found.start()]
    is_open = _ASKS_FACT.search(lead.rpartition(" and ")[2] + clause)
    return None if is_open or _NOT_AN_ASK.search(f"{lead}{clause}{sentence[-1]}") else clause


def _meaning(clause: str) -> list[str]:
    """The stems that say something. In "this change", there are none."""
    plain = re.sub(
        r"\b(?:the|th[ie]se?|that) (?:change|update)s?\b(?! of| to)|\bmove forward", "", clause
    )
    plain = re.sub(r"\bsend\b(?!.*\b(?:back|to)\b)", "issue", plain)
    stems = plain_stems(plain)
    return [e for e in stems if e in UPDATES - FILLER or not (e in _EMPTY or re.search(r"\d", e))]


def _mentions(text: str, details: Collection[str]) -> bool:
    words = f" {' '.join(words_of(text.lower()))} "
    return any(f" {' '.join(words_of(each.lower()))} " in words for each in details)
