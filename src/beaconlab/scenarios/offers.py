"""Reads what an agent asks of the customer: a yes to some tools' work, a fact, or nothing.

This goes by English phrases and the words of the tools' names, and calls no model. A question is
about what its first word with a meaning says: "Shall I explain the refund?" offers no refund.
"""

import re
from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

from beaconlab.rules.topics import FILLER, stems_of
from beaconlab.scenarios.acts import DENIES, UPDATES, act_of, named_in, plain_stems, sentences_in
from beaconlab.scenarios.mentions import is_stated
from beaconlab.text import words_of

_ASKS_CONSENT = re.compile(
    r"\b(?:(?:shall|should|may|can|could) (?:i|we)\b(?! (?:please )?(?:have|get|ask|know|take your"
    r"|grab|help|assist|do for|start with)\b)"
    r"|(?:would|do|if|whether|that) you(?: would|'d| still)* (?:like|want|wish|prefer) (?:me|us|to"
    r"|an?|the|it|this|that)\b|^you(?:'d| would)? (?:like|want)\b(?=.*\?)|want me to\b"
    r"|do you (?:agree|approve|accept|consent|authori[sz]e)"
    r"|are you (?:sure|happy|ok|okay|fine|ready)|(?:reply|respond|type|say|answer)(?: with)?"
    r"(?: an?)? \W?(?:yes|the word)|confirm\b"
    r"|(?:your|the|a) (?:explicit |quick )?(?:go-ahead|green light|thumbs.up|yes\b)"
    r"|your (?:explicit )?(?:confirmation|approval|consent|permission|ok)\b"
    r"|(?:is|does|would|will|if) (?:that|this|it|everything|all of that)(?: all)?(?: be| is|'s)? "
    r"(?:ok|okay|alright|all right|fine|acceptable|correct|right|sounds?|looks?|works?)"
    r"|(?:ok|okay|alright|ready|good|happy) (?:to|if i) (?=.*\?)|y(?:es)? ?(?:/|or) ?no?\b"
    r"|^(?:proceed|continue|go ahead|ok|okay|agreed|sounds? good|correct|right)\b(?=.*\?))"
)
_ASKS_CHOICE = re.compile(
    r"^(?:how (?:would|do) you (?:like|want|wish)(?: me)? to (?:proceed|continue)"
    r"|which(?: one| option)? (?:would|do) you (?:prefer|like|want|choose))\W*$"
)
_NOT_AN_ASK = re.compile(
    r"(?<!may )(?<!can )(?<!shall )\b(?:i|we)"
    r"(?: can| could|'ll| will| would| cannot| can't)? confirm\b"
    r"|\bthanks?(?: you)? for\b|\b(?:any|some)thing (?:else|further|more)\b"
    r"|\b(?:received|have|got) your (?:confirmation|approval)(?!.*\?)|\bfeel free\b"
)
_ASKS_FACT = re.compile(
    r"(?:^|[,:;] (?:and )?)(?:what|which|where|why|who|when(?! you)|how(?! about| does that))\b"
    r"|\b(?:provide|tell me|give me|share|send me|verify|confirm|have|need) (?:me with |me )?"
    r"(?:your|which|what|why|the (?:\w+ ){0,2}(?:id|number|email|name|code|reason|digits)\b)"
    r"(?! (?:explicit )?(?:confirmation|approval|consent|permission|go-ahead|ok|request|choice"
    r"|decision|agreement)\b)"
)
_CONFIRMS_A_WISH = re.compile(r"confirm (?:that |if )?you(?:'d| would)? (?:like|want|wish)")
_PRONOUN = re.compile(r"\b(?:it|them|that|this)\b")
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
    *stems_of("green light forward behalf prefer also partial new thumbs up from quick through"),
}


class Wish(NamedTuple):
    """What the customer has come for."""

    tools: tuple[str, ...]  # The names of all the tools that act.
    # Each value in the first course's acts, after its argument's name.
    records: Sequence[tuple[str, Any]]  # Those that say which record is meant.
    terms: Sequence[tuple[str, Any]]  # Those that say what is to be done with it.
    words: Collection[str]  # The stems of the request, and of those calls.

    def has_record(self, text: str) -> bool:
        return any(is_stated(*each, text) for each in self.records)

    def has_terms(self, text: str) -> bool:
        return any(is_stated(*each, text) for each in self.terms)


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
    offers = [_of_question(e, own, sentences, wish) for e, own in asks.items() if _meaning(own)]
    # A "(yes/no)" by itself belongs to the question beside it.
    bare = {each: clause for each, clause in asks.items() if not _meaning(clause)}
    if not offers or any(not re.fullmatch(r"y(?:es)? ?(?:/|or) ?no?\W*", e) for e in bare.values()):
        offers.append(_of_bare_question(sentences, earlier, bare, wish))
    found = max(offers, key=lambda each: (each.sort in ("act", "request"), each.sort != "none"))
    if found.sort == "act":
        plans = (each for each in sentences if _PLANS.search(each) and each not in asks)
        found = found._replace(tools=found.tools | named_in(plans, wish.tools))
    return found._replace(
        is_alternative=any(DENIES.search(e) or _INSTEAD.search(e) for e in sentences),
        is_choice=any(re.search(r"\bor\b(?! no)", e) or _ASKS_CHOICE.search(e) for e in asks),
    )


def _of_question(sentence: str, clause: str, sentences: list[str], wish: Wish) -> Offer:
    """For a question that says what it is about. The customer says no only if they are sure."""
    head, *rest = _meaning(clause)
    named = named_in([sentence], wish.tools)
    if head in _LOOKS_UP or re.search(r"\blook\b", clause):
        is_act = any(head in act_of(each).verbs for each in named)  # Such as `check_in`.
        return Offer("act", named) if is_act else Offer("look-up")
    if head in _TALKS:
        return Offer("other")
    if clause.startswith("confirm ") and not _CONFIRMS_A_WISH.match(clause):
        is_of_an_act = named and re.match(r"confirm (?:the|this) ", clause) and len(rest) < 3
        if not is_of_an_act:  # As in "Can you confirm that it is unused?"
            return Offer("none")
    verbs = {
        e for tool in named for e in (*act_of(tool).verbs, *stems_of(" ".join(words_of(tool))))
    }
    known = {*wish.words, *verbs, *(each for tool in named for each in act_of(tool).objects)}
    if named and (head in verbs or head in known):
        # In "refill reminders" and "change the phone number", the verb is about something else.
        is_plain = known >= {*rest[:2]} or wish.has_terms(sentence)
        is_plain = is_plain or any(rest[0] in act_of(each).objects for each in named)
        if head not in UPDATES:
            is_plain = is_plain or wish.has_record(sentence) or bool(_PRONOUN.search(clause))
        return Offer("act", named) if is_plain else Offer("unclear")
    # As in "Shall I lock it in?" after the terms.
    is_about_those = not rest and _PRONOUN.search(clause)
    if wish.has_terms(" ".join(sentences) if is_about_those else sentence):
        return Offer("act", named) if named else Offer("request")
    return Offer("unclear")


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
        if plans and all(re.search(r"\b(?:look|check|pull)\b", each) for each in plans):
            return Offer("look-up")
        if wish.has_terms(text := " ".join(context)):
            return Offer("request")
        if only_checks or any(map(_meaning, plans)):
            return Offer("none" if only_checks else "unclear")
        if wish.has_record(text):
            return Offer("request")
    return Offer("unclear")


def asks_fact(text: str) -> bool:
    return any(map(_ASKS_FACT.search, sentences_in(text)))


def denies(text: str) -> bool:
    return any(map(DENIES.search, sentences_in(text)))


def ask_in(sentence: str) -> str | None:
    """If the sentence asks for a yes: its words from "shall I" on, without an "or would you"."""
    if _ASKS_CHOICE.search(sentence) or re.fullmatch(r"how does (?:that|this) sound\W*", sentence):
        return ""
    sentence = re.sub(r"^(?:so|(?:just )?to (?:confirm|be sure|clarify))[,:] ", "", sentence)
    if not (found := _ASKS_CONSENT.search(sentence)):
        return None
    clause = re.split(
        r",? or (?!no\b\W*$)|[,;:(]| (?:once|after|when|since) ", sentence[found.start() :]
    )[0]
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
