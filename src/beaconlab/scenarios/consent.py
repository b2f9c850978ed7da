"""Tells whether the customer's yes covers a call: only if the agent had proposed that very call."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from beaconlab.core.trace import AnyEvent, Heard
from beaconlab.rules.topics import codes_in
from beaconlab.scenarios.acts import UPDATES, act_of, named_in, sentences_in
from beaconlab.scenarios.changes import alternatives_to, leaves_of, names_of
from beaconlab.scenarios.course import calls_of
from beaconlab.scenarios.customer import YES, stretches_of
from beaconlab.scenarios.mentions import has_words, is_meant, is_money, is_stated, lookalikes
from beaconlab.scenarios.offers import ask_in
from beaconlab.scenarios.states import Json
from beaconlab.scenarios.values import is_free_text, may_mean
from beaconlab.scenarios.world import ScenarioWorld

_OLD_VALUE = re.compile(
    r"\bfrom .*?(?= to\b)|\b(?:current(?:ly)?|old|original|previous|existing)\b.*?(?= to\b|$)"
    r"|\S+ (?:→|->)",
    re.M,
)
_DATE = re.compile(r"\d{4}-\d\d-")
_RULED_OUT = re.compile(r"\b(?:instead of|rather than|not) [^,.?)]*")


class Detail(NamedTuple):
    """One value of a call."""

    name: str
    value: Any
    asked: list[Any] | None  # What the nearest call of a course has there, if that is known.
    choices: list[str]  # The other values that the tool's schema names.
    is_new: bool  # It replaces a value, which the agent may have named as well.


def is_confirmed(
    world: ScenarioWorld,
    events: Sequence[AnyEvent],
    tool: str,
    arguments: Mapping[str, Any],
    state: Json,
) -> bool | None:
    """`events` are those before the call's turn, and `state` is the state before the call."""
    answers = [each for each in events if isinstance(each, Heard)]
    stretches, verdicts = stretches_of(events), list[bool | None]()
    for number, heard in enumerate(answers):
        if tool in heard.changes.get("refused", ()):
            verdicts.clear()
        elif tool in heard.changes.get("agreed", ()):
            # A bare "Are you sure?" is about the details that came before it.
            has_details = any(map(str.isdigit, stretches[number]))
            first = number if has_details else max(0, number - 1)
            whole = sentences_in("\n".join(stretches[first : number + 1]))
            offer = [each for each in whole if ask_in(each) or named_in([each], (tool,))]
            details = list(_details(world, tool, arguments))
            texts = "\n".join(offer), "\n".join(whole)
            fits = {_fits(each, texts, [e.value for e in details], state) for each in details}
            is_sure = None not in fits and heard.reply == YES
            verdicts.append(False if False in fits else is_sure or None)
    return True if True in verdicts else None if None in verdicts else False


def _details(world: ScenarioWorld, tool: str, arguments: Mapping[str, Any]) -> Iterator[Detail]:
    calls = [call for each in world.case.courses for call in calls_of(each) if call.tool == tool]
    own = (each.arguments for each in calls)
    nearest = max(own, key=lambda e: sum(e.get(n) == v for n, v in arguments.items()), default={})
    for number, (name, given) in enumerate(arguments.items()):
        is_new = bool(number or len(arguments) == 1) and act_of(tool).verbs >= UPDATES
        is_known = name in nearest and not callable(nearest[name])
        wanted = to_jsonable_python(nearest[name], fallback=str) if is_known else None
        asked = [value for _, value in leaves_of(wanted)] if is_known else None
        choices = world.scenario.tools[tool].choices(name)
        values = (value for _, value in leaves_of(given) if type(value) in (str, int, float))
        yield from (Detail(name, each, asked, choices, is_new) for each in values)


def _fits(detail: Detail, texts: tuple[str, str], own: list[Any], state: Json) -> bool | None:
    """Whether the value was either proposed, or asked for with no other proposed in its place.

    `texts` are the sentences of the offer itself, and then all that was said along with it.
    """
    name, value, asked, _, is_new = detail
    if is_free_text(name, value) and not detail.choices:
        return True
    is_asked = asked is None or value in asked or str(value) in map(str, asked)
    if asked and not is_asked and any(may_mean(value, each) for each in asked):
        return is_stated(name, value, texts[1]) or None
    for text, is_offer in zip(texts, (True, False), strict=True):
        rest = _RULED_OUT.sub("", _OLD_VALUE.sub("", text) if is_new else text)
        if is_stated(name, value, text) or _is_named(value, text, state):
            # In "from 3 to 6", what is offered is the 6 that the customer asked for.
            is_one = asked is not None and len(asked) == 1 and type(asked[0]) is type(value)
            return is_asked or not (asked and is_one and is_stated(name, asked[0], rest))
        if rivals := _rivals(detail, rest, own, state, is_offer):
            # Among several prices, the call's may be the sum of some.
            return None if len(rivals) > 1 and is_money(name) else False
    # A value of another type has made the call fail, and the customer has lost nothing by it.
    return is_asked or all(isinstance(e, str) != isinstance(value, str) for e in asked or [value])


def _is_named(id: Any, text: str, state: Json) -> bool:
    return isinstance(id, str) and any(has_words(text, each) for each in names_of(id, state))


def _rivals(detail: Detail, text: str, own: list[Any], state: Json, is_offer: bool) -> list[Any]:
    """What the text has in place of the value. Beside the offer, only a price or a code counts."""
    name, value = detail.name, detail.value
    is_code = isinstance(value, str) and codes_in(value) == [value] and not _DATE.match(value)
    if not (is_offer or is_code or is_money(name)):
        return []
    found = [e for e in lookalikes(name, value, text) if e not in [str(v).lower() for v in own]]
    if found or not isinstance(value, str):
        return found
    others = [e for e in (*alternatives_to(value, state), *detail.choices) if e not in own]
    stated = (each for each in others if len(each) > 1 and has_words(text, each))
    if found := [each for each in stated if is_offer or codes_in(each)]:
        return found
    described = (e for e in others if is_meant(e, value, text) or _is_named(e, text, state))
    return list(described) if is_offer and is_code else []
