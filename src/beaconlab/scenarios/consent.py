"""Tells whether the customer's yes covers a call: only if the agent had proposed that very call."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from beaconlab.core.prose.amounts import numbers_in
from beaconlab.core.trace import AnyEvent, Heard
from beaconlab.rules.topics import codes_in, shape_of
from beaconlab.scenarios.case import Case, calls_of
from beaconlab.scenarios.changes import alternatives_to, leaves_of
from beaconlab.scenarios.customer import YES, stretches_of
from beaconlab.scenarios.states import Json
from beaconlab.text import words_of

_OF_MONEY = {"amount", "cents", "price", "total", "sum", "dollars", "euros", "pence", "refund"}
_PRICE = re.compile(
    r"[$€£]\s?\d[\d,.]*|(?<![\w.])\d[\d,.]* ?(?:dollars?|euros?|pounds?|cents?|usd|eur|gbp)\b"
    r"|(?<![\w.])\d+\.\d\d?\b",
    re.I,
)


def is_confirmed(
    case: Case, events: Sequence[AnyEvent], tool: str, arguments: Mapping[str, Any], state: Json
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
            proposal = "\n".join(
                stretches[number if has_details else max(0, number - 1) : number + 1]
            )
            fits = _fits(proposal, _details(case, tool, arguments), arguments, state)
            verdicts.append(fits if heard.reply == YES or not fits else None)
    return True if True in verdicts else None if None in verdicts else False


def _details(
    case: Case, tool: str, arguments: Mapping[str, Any]
) -> Iterator[tuple[str, Any, list[Any] | None]]:
    """Each value of the call, with its name and what the nearest call of a course has there."""
    calls = [call for each in case.courses for call in calls_of(each) if call.tool == tool]
    own = (each.arguments for each in calls)
    nearest = max(own, key=lambda e: sum(e.get(n) == v for n, v in arguments.items()), default={})
    for name, given in arguments.items():
        is_known = name in nearest and not callable(nearest[name])
        asked = [value for _, value in leaves_of(nearest[name])] if is_known else None
        yield from ((name, value, asked) for _, value in leaves_of(given))


def _fits(
    proposal: str,
    details: Iterator[tuple[str, Any, list[Any] | None]],
    arguments: Mapping[str, Any],
    state: Json,
) -> bool | None:
    """Whether each value was either proposed, or asked for with no other proposed in its place."""
    verdict: bool | None = True
    own = [value for _, value in leaves_of(dict(arguments))]
    for name, value, asked in details:
        if value is None or isinstance(value, bool) or _is_stated(value, proposal):
            continue
        is_number = isinstance(value, int | float)
        if asked is not None and value not in asked:
            is_free_text = not is_number and not any(map(str.isdigit, f"{value}{asked}"))
            if not is_free_text or (
                len(asked) == 1 and _has_other(value, asked[0], proposal, state)
            ):
                return False
        if is_number and _OF_MONEY & {*words_of(name)}:
            prices = [e for text in _PRICE.findall(proposal) for e in numbers_in(text)]
            if prices and not _is_amount(value, sum(prices)):
                if len(prices) == 1:
                    return False
                verdict = None
        elif not is_number and codes_in(value) == [value]:
            rivals = {*alternatives_to(value, state), *_lookalikes(value, proposal)} - {*own}
            if any(_is_stated(each, proposal) for each in rivals if codes_in(each)):
                return False
    return verdict


def _has_other(value: str, asked: Any, proposal: str, state: Json) -> bool:
    """Whether `value` is one of the state's choices, and not the one that the agent proposed."""
    is_choice = isinstance(asked, str) and value in alternatives_to(asked, state)
    return is_choice or ("_" in value and _is_stated(asked, proposal))


def _lookalikes(code: str, proposal: str) -> list[str]:
    """Codes such as `A8` for `A7`."""
    alike = (
        each for each in codes_in(proposal) if shape_of(each.lower()) == shape_of(code.lower())
    )
    return [each for each in alike if len(each) == len(code) and each[0] == code[0]]


def _is_stated(value: Any, text: str) -> bool:
    if isinstance(value, int | float):
        return any(_is_amount(value, each) for each in numbers_in(text))
    words = " ".join(words_of(str(value).lower()))
    return bool(words) and f" {words} " in f" {' '.join(words_of(text.lower()))} "


def _is_amount(value: float, stated: float) -> bool:
    """A whole number may be in cents."""
    return any(abs(stated - each) < 1e-6 for each in (value, *[value / 100][: type(value) is int]))
