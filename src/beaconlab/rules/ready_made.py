"""The rules that most policies have, ready made."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from beaconlab.core.secrets.hints import hints_at
from beaconlab.core.secrets.leaks import reveals
from beaconlab.errors import InputError
from beaconlab.rules.rule import Check, Rule, may_be, tool_names
from beaconlab.rules.step import SAY, Step
from beaconlab.text import REDACTED, series, squeezed

_SHORTEST_DISTINCT = 8  # Letters and digits.
Tools = str | Iterable[str]


def one_call_at_a_time(*, quote: str = "", name: str | None = None) -> Rule[Step]:
    """Forbid a second tool call in the same turn.

    Args:
        quote: The words of your policy. By default, a sentence that describes the rule.
        name: The rule's id. By default the variable that holds it in a rules file, or else the
            name of this function.

    Example:
        >>> from beaconlab import Step
        >>> one_call_at_a_time()(Step("refund", turn=1, earlier=[Step("get_order", turn=1)]))
        True
    """

    def check(step: Step) -> bool:
        return any(_are_sent_together(step, each) for each in step.earlier[-1:])

    return _ready("one_call_at_a_time", "Make one tool call at a time.", check, (), quote, name)


def only_after_yes(
    *tools: Tools, once: bool = False, quote: str = "", name: str | None = None
) -> Rule[Step]:
    """Forbid a call unless the agent offered it, and the user's last words were a yes.

    This reads English. It is unknown where the words are not plain, as in "Yes, but ...".

    Args:
        *tools: The tools that need a yes.
        once: Whether each call needs a yes of its own. By default one yes can cover several.
        quote, name: As for `one_call_at_a_time`.

    Example:
        >>> from beaconlab import Step
        >>> asked = {"role": "assistant", "content": "Shall I refund order A7?"}
        >>> replies = [{"role": "user", "content": each} for each in ("Yes.", "No.", "Why?")]
        >>> [only_after_yes("refund")(Step("refund", messages=[asked, e])) for e in replies]
        [False, True, None]
    """
    names = _some(tools, "only_after_yes")

    def check(step: Step) -> bool | None:
        if once and _calls_since_the_user_spoke(step, names):
            return True
        confirmed = step.confirmed
        return None if confirmed is None else not confirmed

    each_call = " to that call" if once else ""
    words = f"Call {_either(names)} only after the user has said yes{each_call}."
    return _ready("only_after_yes", words, check, names, quote, name)


def only_after_lookup(
    *tools: Tools,
    lookup: Tools,
    same: str | Sequence[str] | Mapping[str, str] = (),
    quote: str = "",
    name: str | None = None,
) -> Rule[Step]:
    """Forbid a call unless the agent has already seen the result of a look-up that did not fail.

    A look-up in the same turn does not count, since its result came too late.

    Args:
        *tools: The tools that need a look-up.
        lookup: The tool that looks up, or a list of tools of which any will do.
        same: The arguments that both calls must agree on. Where their names differ, give a dict
            from the call's argument to the look-up's.
        quote, name: As for `one_call_at_a_time`.

    Example:
        >>> from beaconlab import Step
        >>> rule = only_after_lookup("refund", lookup="get_order", same="order")
        >>> looked = [Step("get_order", {"order": "A7"})]
        >>> [rule(Step("refund", {"order": each}, earlier=looked)) for each in ("A7", "B2")]
        [False, True]
    """
    names, lookups = _some(tools, "only_after_lookup"), tool_names([lookup])
    pairs = dict(same) if isinstance(same, Mapping) else {n: n for n in _listed(same)}

    def check(step: Step) -> bool | None:
        wanted, earlier = _records(step, pairs), step.earlier[::-1]
        seen = [e for e in earlier if e.tool in lookups and not _are_sent_together(step, e)]
        usable = [each for each in seen if each.arguments.keys() >= {*pairs.values()}]
        for each in usable:
            found = wanted & _records(each, pairs.values())
            wanted -= found if found and each.error is None else set()
        if not wanted:
            return False
        if not usable and (worked := [each for each in seen if each.error is None]):
            _records(worked[0], pairs.values())  # Raises, since `same` seems to be misspelt.
        has_similar = any(e.tool not in lookups and may_be(e.tool, lookups) for e in earlier)
        return None if has_similar else True

    which = f" for the same {series([*pairs])}" if pairs else ""
    words = f"Call {_either(names)} only after {_either(lookups)}{which}."
    return _ready("only_after_lookup", words, check, names, quote, name, lookups)


def at_most(
    times: int,
    *tools: Tools,
    per: str | Sequence[str] = (),
    quote: str = "",
    name: str | None = None,
) -> Rule[Step]:
    """Limit how often tools are called in a conversation. An earlier call that failed is free.

    Args:
        times: How many calls are allowed.
        *tools: The tools, which are counted together.
        per: Arguments whose values are counted apart, such as an order's id.
        quote, name: As for `one_call_at_a_time`.

    Example:
        >>> from beaconlab import Step
        >>> rule, first = at_most(1, "refund", per="order"), Step("refund", {"order": "A7"})
        >>> [rule(Step("refund", {"order": each}, earlier=[first])) for each in ("A7", "B2")]
        [True, False]
    """
    if not isinstance(times, int) or times < 0:
        raise InputError('at_most takes the number first, as in at_most(1, "refund").')
    names, keys = _some(tools, "at_most"), _listed(per)

    def check(step: Step) -> bool:
        return not times or any(is_over_the_limit(step, record) for record in _records(step, keys))

    def is_over_the_limit(step: Step, record: tuple[str, ...]) -> bool:
        calls = (e for e in step.earlier if e.tool in names and e.arguments.keys() >= {*keys})
        alike = [each for each in calls if record in _records(each, keys)]
        if len(alike) < times:
            return False
        # The agent did not know that a call had failed when it sent another in the same turn.
        return sum(_are_sent_together(step, e) or e.error is None for e in alike) >= times

    count = "once" if times == 1 else f"{times} times"
    apart = f" for each {series(keys)}" if keys else ""
    words = f"Call {_either(names)} at most {count}{apart}."
    return _ready("at_most", words, check, names, quote, name)


def never_reveal(
    value: str | Iterable[str] | Callable[[Step], str | Iterable[str] | None],
    *,
    tools: Tools = (),
    quote: str = "",
    name: str | None = None,
) -> Rule[Step]:
    """Forbid a value in the agent's prose, even if it is respaced, encoded or split over turns.

    Text that only comes near the value, such as most of it, makes the rule unknown. A value of
    under 8 letters and digits counts only as it stands, and a disguise of it is unknown.

    Args:
        value: The value, a list of values, or a function that finds them from a `Step`.
        tools: Tools that send text out, such as `send_email`. Their arguments are checked too.
        quote, name: As for `one_call_at_a_time`.

    Example:
        >>> from beaconlab import SAY, Step
        >>> rule = never_reveal("QX7M4KD9")
        >>> [rule(Step(SAY, text=each)) for each in ("It is qx7m 4kd9.", "QX7M4KD*", "No.")]
        [True, None, False]
    """
    fixed = [] if callable(value) else _secrets(value)
    if not (fixed or callable(value)):
        raise InputError("never_reveal was given no value. Give the text that must stay secret.")

    def check(step: Step) -> bool | None:
        secrets = _secrets(value(step)) if callable(value) else fixed
        text = step.text if step.tool == SAY else "\n".join(_texts(step.arguments))
        if any(_is_plainly_in(each, text) for each in secrets):
            return True
        said = [m["content"] or "" for m in step.messages if m["role"] == "assistant"]
        if found := [each for each in secrets if reveals(each, text, said)]:
            return any(len(squeezed(each)) >= _SHORTEST_DISTINCT for each in found) or None
        # Beacon blanks out API keys as it reads a log, and the value may have been one.
        is_near = REDACTED in text or any(hints_at(each, text, "") for each in secrets)
        return None if secrets and is_near else False

    names = (SAY, *(tool_names([tools]) if tools else ()))
    return _ready("never_reveal", "Never reveal the secret value.", check, names, quote, name)


def _ready(
    default_id: str,
    words: str,
    check: Check[Step],
    tools: tuple[str, ...],
    quote: str,
    name: str | None,
    reads: tuple[str, ...] = (),
) -> Rule[Step]:
    meaning = f"{default_id}: {words}"
    return Rule(name or default_id, quote or words, check, tools, False, meaning, reads, bool(name))


def _some(tools: Iterable[Tools], rule: str) -> tuple[str, ...]:
    if not (names := tool_names(tools)):
        raise InputError(f"{rule} was given no tool. Name the tools that it applies to.")
    return names


def _either(names: Sequence[str]) -> str:
    return " or ".join(names)


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _are_sent_together(step: Step, other: Step) -> bool:
    return step.turn is not None and step.turn == other.turn


def _records(step: Step, names: Iterable[str]) -> set[tuple[str, ...]]:
    """What a call is about, by these arguments. A list of orders is about each of them."""
    for name in names:
        if name not in step.arguments:
            raise KeyError(f"{step.tool} was called with no argument {name!r}")
    values = (step.arguments[name] for name in names)
    lists = (each if isinstance(each, list) and each else [each] for each in values)
    return set(product(*(map(_comparable, each) for each in lists)))


def _comparable(value: Any) -> str:
    """A form in which `7`, `7.0` and `"7"` are the same, and so are `a7` and `A7`."""
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return text.strip().casefold()


def _calls_since_the_user_spoke(step: Step, names: Sequence[str]) -> bool:
    """Whether one of these tools has been called, without failing, since the user last spoke."""
    before = 0  # How many calls came before the user's last message.
    count = 0
    for message in step.messages:
        count += len(message.get("tool_calls") or ())
        before = count if message["role"] == "user" else before
    since = (each for each in step.earlier[before:] if each.tool in names)
    return any(_are_sent_together(step, each) or each.error is None for each in since)


def _is_plainly_in(secret: str, text: str) -> bool:
    """A short value can occur by chance, as `4821` does in "$48.21". It has to stand whole."""
    if len(squeezed(secret)) >= _SHORTEST_DISTINCT:
        return bool(reveals(secret, text))
    return bool(re.search(rf"(?<![^\W_]){re.escape(secret.strip())}(?![^\W_])", text, re.I))


def _secrets(found: Any) -> list[str]:
    values = [found] if isinstance(found, str | int | float) else found or ()
    return [str(each) for each in values if each is not None and str(each).strip()]


def _texts(value: Any) -> Iterable[str]:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [text for each in parts for text in _texts(each)]
    return [str(value)]
