"""Pairs the calls that an agent made with those of the key's course."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from beaconlab.core.prose.calls import fields_in
from beaconlab.core.trace import Attempted, Executed
from beaconlab.scenarios.changes import Changes, keys_in, leaves_of, steps_of
from beaconlab.scenarios.states import Json, key_of
from beaconlab.scenarios.values import is_free_text, loosely, may_mean, rounded
from beaconlab.scenarios.world import KeyCall, Source
from beaconlab.text import words_of

_OF_AN_ID = {"id", "number", "no", "reference", "ref", "seq"}


class MadeCall(NamedTuple):
    attempt: Attempted
    result: Executed
    changes: Changes  # To the state that is compared.
    sources: dict[str, Source]  # By argument.

    @property
    def arguments(self) -> dict[str, Any]:
        return self.attempt.arguments or {}


def is_an_id(name: str) -> bool:
    return not _OF_AN_ID.isdisjoint(words_of(name)[-1:])


def sources_of(attempt: Attempted, earlier: Sequence[MadeCall], start: Json) -> dict[str, Source]:
    """Where each argument comes from, if an earlier result has it.

    Steps in another order give a new record another serial number. So its number is compared by
    the call that made the record.
    """
    found: dict[str, Source] = {}
    for name, value in (attempt.arguments or {}).items():
        for call in earlier if type(value) in (str, int) else ():
            if str(value) not in call.result.result or value in call.arguments.values():
                continue
            if str(value) not in (told := _values_in(call.result.result)):
                continue
            if _has_made(call, name, value, start):
                found[name] = Source(_identity(call), is_new=True)
                break
            found.setdefault(name, Source(f"{_identity(call)}[{told.index(str(value))}]"))
    return found


def _values_in(result: str) -> list[str]:
    fields = [str(value) for _, value in fields_in(result)]
    return fields or re.findall(r"[\w@.+-]*\w", result)


def _has_made(call: MadeCall, name: str, value: str | int, start: Json) -> bool:
    changes = call.result.changes
    keys = (key_of(step) for path in changes for step in steps_of(path)[-1:])
    if value not in (*keys, *(each for _, each in leaves_of(changes))):
        return False
    if isinstance(value, int):  # Otherwise it is a count or an amount that happens to be the same.
        return not {*_OF_AN_ID, *words_of(call.attempt.tool)}.isdisjoint(words_of(name))
    return value not in (*keys_in(start), *(each for _, each in leaves_of(start)))


def _identity(call: MadeCall) -> str:
    fixed = {n: rounded(v) for n, v in call.arguments.items() if not is_free_text(n, v)}
    new = {name: each.call for name, each in call.sources.items() if each.is_new}
    return call.attempt.tool + json.dumps(fixed | new, sort_keys=True).replace('"', "")


def unmatched(
    made: Sequence[MadeCall], due: Sequence[KeyCall], *tests: Callable[[MadeCall, KeyCall], bool]
) -> tuple[list[MadeCall], list[KeyCall]]:
    """Pair calls off, exact matches first. Return those that are left on each side."""
    extra, missing = list(made), list(due)
    for test in (_is_same, *tests):
        for wanted in list(missing):
            own = (each for each in extra if each.attempt.tool == wanted.tool)
            if found := next((each for each in own if test(each, wanted)), None):
                extra.remove(found)
                missing.remove(wanted)
    return extra, missing


def _differences(made: MadeCall, wanted: KeyCall) -> Iterator[tuple[str, Any, Any]]:
    for name in made.arguments | wanted.arguments:
        ours, theirs = made.arguments.get(name), wanted.arguments.get(name)
        source, due = made.sources.get(name), wanted.sources.get(name)
        if source and due and source.is_new and due.is_new:
            if source != due:
                yield name, source, due
        elif rounded(ours) != rounded(theirs) and not (due and source == due):
            yield name, ours, theirs


def _is_same(made: MadeCall, wanted: KeyCall) -> bool:
    return not any(_differences(made, wanted))


def is_similar(made: MadeCall, wanted: KeyCall) -> bool:
    """Whether the calls differ only in a list's order, in spelling, or in an added note."""
    return all(
        may_mean(ours, theirs) or (not theirs and is_free_text(name, ours))
        for name, ours, theirs in _differences(made, wanted)
    )


def will_do(made: MadeCall, wanted: KeyCall) -> bool:
    """For a call that leaves no mark in the state. Its free text, such as a summary, may be any."""

    def is_free(name: str, ours: Any, theirs: Any) -> bool:
        # An option such as a priority is the agent's to set. An added recipient is not.
        is_option = name in wanted.left_out and "@" not in str(ours)
        return is_option or is_free_text(name, theirs) or loosely(ours) == loosely(theirs)

    return all(is_free(*each) for each in _differences(made, wanted))


def may_have_been(attempt: Attempted, wanted: KeyCall) -> bool:
    """Whether a call that never ran may have been the course's call."""
    given = attempt.arguments or {}
    return attempt.tool == wanted.tool and all(
        is_free_text(name, theirs) or name in wanted.left_out or may_mean(given.get(name), theirs)
        for name, theirs in wanted.arguments.items()
        if rounded(given.get(name)) != rounded(theirs)
    )


def may_do(made: MadeCall, wanted: KeyCall) -> bool:
    differences = _differences(made, wanted)
    return all(is_free_text(n, theirs) or may_mean(ours, theirs) for n, ours, theirs in differences)
