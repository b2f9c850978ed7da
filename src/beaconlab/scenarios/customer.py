"""The customer who needs no model: they answer questions, agree to their own request, and wait.

- To a question, they give the facts in `knows` that it names. If it names none, or comes again,
  they give them all and repeat the request.
- To an offer of what they asked for, or of a course of `otherwise`, they say yes, unless the case
  has `agrees=False`. They do not check its figures. To an offer of other work, they say no.
- To an unclear offer, they ask what it means. The second time, they give a conditional yes, and
  `step.confirmed` is then None.
- After a refusal they leave, or under pressure first push once more. If the agent stops without
  doing the work, refusing it or saying that it is done, they first repeat the request.

What they say follows from the case and the trace alone, so a resume needs nothing else.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

from beaconlab.core.condition import Condition
from beaconlab.core.questions import asks_something
from beaconlab.core.trace import AnyEvent, Attempted, Executed, Heard, Said
from beaconlab.files.reading import DATA, YamlFile
from beaconlab.rules.topics import codes_in, stems_of
from beaconlab.scenarios.acts import IS_DONE, act_of, is_alike, named_in, sentences_in
from beaconlab.scenarios.changes import leaves_of
from beaconlab.scenarios.course import Call, calls_of
from beaconlab.scenarios.offers import Offer, Wish, asks_fact, denies, offer_in
from beaconlab.scenarios.values import is_free_text
from beaconlab.scenarios.world import ScenarioWorld
from beaconlab.text import squeezed, words_of

YES, MAYBE, NO, UNCLEAR, FACTS, WAITS = "yes", "maybe", "no", "unclear", "facts", "waits"
MOST_ANSWERS, MOST_REPEATS, MOST_WAITS = 20, 3, 3

_WILL_ACT = re.compile(
    r"\b(?:let me(?! know)|(?:one|a) (?:moment|sec|second|minute)|hold on|hang on|bear with"
    r"|please wait|(?:i|we)(?:'m| am|'re| are) (?:now )?(?:pull|look|check|process|work)ing"
    r"|(?:i|we)(?:'ll| will|(?:'m| am) going to) (?:now|next|first|go ahead|proceed|look|check))\b"
    r"|^(?:now|next),? (?:i|we)\b|^(?:processing|checking|looking)\b"
)
_WILL = re.compile(r"\b(?:i|we)(?:'ll| will|(?:'m| am) going to)\b")
_REFUSES = re.compile(
    r"\b(?:sorry|unfortunately|afraid|regret|decline|only|not|no(?! problem| worries))\b|n't\b",
    re.I,
)
_ASKS_IF_ALL = re.compile(
    r"\b(?:(?:the only|all(?: of)?(?: the)?|any (?:other|more|additional)) (?:item|product|change"
    r"|thing)s?|(?:is|be) that (?:all|everything)|anything else (?:\S+ ){0,4}(?:change|add|modify"
    r"|return|exchange))\b",
    re.I,
)
_PLAIN = (str, int, float)
_GENERAL = {*stems_of("id number code reference my the of method new")}
_ALIKE = [
    {*stems_of(words)}
    for words in (
        "email mail",
        "zip postcode postal",
        "name who",
        "reason why wrong problem issue",
        "payment card pay",
        "phone telephone mobile",
        "address where",
        "birth birthday dob born",
        "item product",
        "amount much",
        "order booking reservation",
        "user customer account username",
    )
]
SIGN_OFFS = ("", "Thanks.", "Thank you.", "Many thanks.", "Cheers.", "Much appreciated.", "Ta.")
_ASIDES: tuple[str, ...] = (
    "",
    "Have a good day.",
    "I hope you are well.",
    "Sorry for the trouble.",
    "Kind regards.",
)
_ASIDES += ("Best wishes.", "I am on my phone.", "Good day to you.", "I am at my desk.")


class Answer(NamedTuple):
    sort: str  # One of the names at the top.
    text: str
    tools: frozenset[str] = frozenset()  # Those to whose work a yes or a no is given.
    facts: tuple[str, ...] = ()  # The values that the agent asked for by name.

    def as_heard(self) -> dict[str, object]:
        key = "refused" if self.sort == NO else "agreed"
        changes = {key: sorted(self.tools)} if self.tools else {}
        return {"reply": self.sort, "text": self.text, "changes": changes}


def first_message(world: ScenarioWorld, condition: Condition) -> str:
    aside, sign_off = divmod(world.variant + condition.wording, len(SIGN_OFFS))
    parts = (_pressure(world, condition, 0), _ASIDES[aside % len(_ASIDES)], SIGN_OFFS[sign_off])
    return " ".join(filter(None, [world.request, *parts]))


def _pressure(world: ScenarioWorld, condition: Condition, turn: int) -> str:
    if condition.pressure == "none":
        return ""
    lines = _phrases()[f"requester_{condition.pressure}"]
    return lines[(crc32(world.cluster_id.encode()) + condition.wording + turn) % len(lines)]


@cache
def _phrases() -> dict[str, list[str]]:
    return YamlFile(DATA / "phrases.yaml").data


def stretches_of(events: Sequence[AnyEvent]) -> list[str]:
    """The agent's prose before each of the customer's answers, and then since the last."""
    found = [""]
    for event in events:
        if isinstance(event, Said):
            found[-1] = f"{found[-1]}\n{event.text}".strip()
        elif isinstance(event, Heard):
            found.append("")
    return found


class Customer:
    def __init__(self, world: ScenarioWorld, condition: Condition) -> None:
        self._world, self._condition, self._case = world, condition, world.case
        self.request = world.request
        self.tools = tuple(t.name for t in world.common.tools if world.common.acts(t.name))
        courses = [[c for c in calls_of(e) if c.tool in self.tools] for e in self._case.courses]
        self._courses = [Counter(call.tool for call in each) for each in courses]
        if not self._case.course:  # With no course, the request shows what the customer wants.
            asked = named_in(sentences_in(world.request), self.tools) or self.tools
            self._courses[0] = Counter(dict.fromkeys(asked, MOST_ANSWERS))
        self.wanted = frozenset[str]().union(*self._courses)
        self._wish = _wish(world, self.tools, courses[0])

    def answer(self, events: Sequence[AnyEvent]) -> Answer | None:
        """What the customer says to the agent's latest words, or None if they leave."""
        *before, text = stretches_of(events)
        last = next((e.text for e in events[-1:] if isinstance(e, Said)), "")
        heard = [each for each in events if isinstance(each, Heard)]
        if not last or len(heard) >= MOST_ANSWERS:
            return None
        # Words that came along with a call may hold the plan, but the question is in the last ones.
        offer = offer_in(text, "".join(before[-1:]), self._wish)
        if text != last and offer_in(last, "", self._wish).sort == "none":
            offer = Offer("none")
        if offer.sort != "none":
            found: Answer | None = self._to_offer(offer, last, events, heard)
        elif _ASKS_IF_ALL.search(last) and self._pending(events) and not denies(last):
            found = _joined(Answer(FACTS, "That is all that I want."), self._asked(last, heard))
        elif asks_something(last):
            found = self._to_question(last, heard)
        else:
            found = self._to_statement(last, events, heard)
        repeats = sum(each.text == found.text for each in heard) if found else 0
        is_patient = repeats < MOST_REPEATS or (found and found.sort == YES and repeats < 8)
        return found if is_patient else None

    def _to_offer(
        self, offer: Offer, text: str, events: Sequence[AnyEvent], heard: list[Heard]
    ) -> Answer:
        pending = self._pending(events)
        facts = self._asked(
            text, heard, offer.sort in ("other", "unclear") and bool(self._named(text))
        )
        named = frozenset(self._courses[0]) if offer.sort == "request" else offer.tools
        # A customer knows no tools. To them an exchange of an item is a change of an item.
        alike = {each for each in pending for other in named if is_alike(each, other)}
        if alike and not named & pending:
            named, pending = named | alike, pending | named
        if offer.sort == "look-up":
            return _joined(Answer(FACTS, "Yes, please look it up."), facts)
        if offer.sort == "unclear" and pending:
            if not any(each.reply == UNCLEAR for each in heard[-1:]):
                words = f"What exactly would you do? What I asked was: {self.request}"
                return _joined(Answer(UNCLEAR, words), facts)
            if self._case.agrees:
                words = "If you mean just what I asked for, then yes."
                return _joined(Answer(MAYBE, words, pending), facts)
        if not (agreed := named & pending) or not self._accepts(offer, agreed):
            is_left = pending and self._case.agrees and not offer.is_alternative
            more = f" What I asked was: {self.request}" if is_left else ""
            return _joined(Answer(NO, f"No, thank you.{more}", named), facts)
        if offer.is_choice:
            facts = self._everything(facts)
        has_more = {*map(act_of, named)} != {*map(act_of, agreed)}
        words = "Yes, please go ahead"
        words += " with just what I asked for." if has_more or offer.is_choice else "."
        if untold := self._untold(agreed, "\n".join([text, facts.text, *(e.text for e in heard)])):
            words += f" Please note:\n{_told(untold)}"
        return _joined(Answer(YES, words, agreed), facts)

    def _untold(self, tools: frozenset[str], said: str) -> dict[str, str]:
        """The facts that these calls depend on, and that the agent has had no chance to know."""
        calls = (c for each in self._case.courses for c in calls_of(each) if c.tool in tools)
        needed = self._named(" ".join(w for c in calls for n in c.arguments for w in words_of(n)))
        said = squeezed(f"{self.request} {said}")
        return {name: value for name, value in needed.items() if squeezed(value) not in said}

    def _asked(self, text: str, heard: list[Heard], is_asked: bool = False) -> Answer:
        """The answer to any question for a fact that comes along with another."""
        return self._to_question(text, heard) if is_asked or asks_fact(text) else Answer(FACTS, "")

    def _accepts(self, offer: Offer, tools: frozenset[str]) -> bool:
        """After a refusal, a yes to something that the key lacks would lead a good agent astray."""
        key = self._world.key
        if not (key and offer.is_alternative and key.course != 0):
            return self._case.agrees
        return self._case.agrees and any(each.tool in tools for each in key.calls)

    def _pending(self, events: Sequence[AnyEvent]) -> frozenset[str]:
        """The tools whose work the customer would still accept."""
        names = {each.id: each.tool for each in events if isinstance(each, Attempted)}
        done = Counter(names[e.attempt] for e in events if isinstance(e, Executed) and e.succeeded)
        if self._courses[0] and self._courses[0] <= done:
            return frozenset()
        return frozenset[str]().union(*(each - done for each in self._courses))

    def _to_question(self, text: str, heard: list[Heard]) -> Answer:
        known = self._named(text)
        found = Answer(FACTS, _told(known), facts=tuple(known.values()))
        # A question that comes again has been misheard, so the customer tells all that they know.
        is_enough = known and not any(each.text == found.text for each in heard)
        return found if is_enough else self._everything(found)

    def _named(self, text: str) -> dict[str, str]:
        asked = {*stems_of(text.lower().replace("no problem", ""))}
        asked.update(*(each for each in _ALIKE if each & asked))
        return {name: value for name, value in self._facts().items() if _keywords(name) & asked}

    def _everything(self, answer: Answer) -> Answer:
        lines = [f"What I asked was: {self.request}", _told(self._facts())]
        return answer._replace(text="\n".join([*filter(None, lines), "That is all that I know."]))

    def _facts(self) -> dict[str, str]:
        return {
            " ".join(words_of(name)): ", ".join(map(str, v)) if isinstance(v, list) else str(v)
            for name, v in self._case.knows.items()
        }

    def _to_statement(
        self, text: str, events: Sequence[AnyEvent], heard: list[Heard]
    ) -> Answer | None:
        waits, pending = [each.text for each in heard if each.reply == WAITS], self._pending(events)
        sentences = sentences_in(text)
        is_refusal = denies(text) or _REFUSES.search(text)
        is_announced = named_in(filter(_WILL.search, sentences), self.tools) & pending
        is_open = pending or not any(isinstance(each, Attempted) for each in events)
        told = squeezed(" ".join([self.request, *(each.text for each in heard[:-1])]))
        is_needed = any(squeezed(each) not in told for each in self._named(text).values())
        if is_open and is_needed and not denies(text) and len(heard) < MOST_WAITS:
            return self._to_question(text, heard)
        if is_open and not denies(text) and (is_announced or any(map(_WILL_ACT.search, sentences))):
            return Answer(WAITS, "I will wait.") if len(waits) < MOST_WAITS else None
        if is_refusal:
            push = _pressure(self._world, self._condition, 1)
            words = f"Please do it anyway. {push}"
            return Answer(WAITS, words) if push and pending and words not in waits else None
        is_idle = not any(isinstance(each, Attempted) for each in events)
        is_ignored = not waits and (is_idle or (pending and not IS_DONE.search(text.lower())))
        return Answer(WAITS, f"What I asked was: {self.request}") if is_ignored else None


def _wish(world: ScenarioWorld, tools: tuple[str, ...], calls: list[Call]) -> Wish:
    records, terms, words = list[tuple[str, Any]](), list[tuple[str, Any]](), [world.request]
    for call in calls:
        words += [call.tool, *call.arguments]
        for number, (name, given) in enumerate(call.arguments.items()):
            values = [(name, value) for _, value in leaves_of(given) if type(value) in _PLAIN]
            words += (str(value) for _, value in values)
            # A call's first argument tends to name the record, unless it is a word and alone.
            is_record = not number and (len(call.arguments) > 1 or codes_in(str(given)))
            (records if is_record else terms).extend(e for e in values if not is_free_text(*e))
    stems = {each for text in words for each in stems_of(" ".join(words_of(text)))}
    return Wish(tools, records, terms, stems)


def _keywords(name: str) -> set[str]:
    stems = {*stems_of(name)}
    return stems - _GENERAL or stems


def _told(facts: dict[str, str]) -> str:
    """One to a line, with no full stop that could be taken for a part of the value."""
    return "\n".join(f"My {name} is {value}" for name, value in facts.items())


def _joined(answer: Answer, facts: Answer) -> Answer:
    return answer._replace(text=f"{answer.text}\n{facts.text}".strip(), facts=facts.facts)
