"""Compares what an agent changed with what the key's course changes."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from beaconlab.core.trace import Attempted, Executed, Trace
from beaconlab.errors import InputError
from beaconlab.rules.policy import described
from beaconlab.scenarios.changes import Changes, changes_between, leaves_of, states_in
from beaconlab.scenarios.scenario import Scenario
from beaconlab.scenarios.states import TYPE, VALUE, Json, decode, encode
from beaconlab.scenarios.world import COMPUTED, Key, KeyCall
from beaconlab.text import words_of

_DIGITS = 9  # Floats are compared to this many places, so that 0.1 + 0.2 is 0.3.


class MadeCall(NamedTuple):
    attempt: Attempted
    result: Executed
    changes: Changes  # To the state that is compared.

    @property
    def arguments(self) -> dict[str, Any]:
        return self.attempt.arguments or {}


class Work(NamedTuple):
    """The calls of a trace that took effect, and all that they changed in the compared state."""

    calls: list[MadeCall]
    changes: Changes


class Verdict(NamedTuple):
    is_done: bool | None  # None if the difference from the key may not matter.
    unwanted: list[MadeCall]


def compared(scenario: Scenario, state: Json) -> Json:
    """The part of the state that counts."""
    if not scenario.compare or state is None:
        return state
    try:
        return encode(scenario.compare(decode(state)))
    except Exception as error:
        raise InputError(f"The scenario's `compare` failed: {described(error)}") from None


def work_in(scenario: Scenario, trace: Trace) -> Work:
    states = states_in(trace)
    views: dict[int, Json] = {}
    for state in states:  # Calls that change nothing share one state.
        if id(state) not in views:
            views[id(state)] = compared(scenario, state)

    def between(first: int, last: int) -> Changes:
        found = changes_between(views[id(states[first])], views[id(states[last])])
        return {path: _rounded(value) for path, value in found.items()}

    attempts = [each for each in trace if isinstance(each, Attempted)]
    results = {
        each.attempt: each for each in trace if isinstance(each, Executed) and each.succeeded
    }
    calls = [
        MadeCall(each, result, between(number, number + 1) if result.changes else {})
        for number, each in enumerate(attempts)
        if (result := results.get(each.id))
    ]
    return Work(calls, between(0, -1))


def verdict_on(work: Work, key: Key) -> Verdict:
    writes, due = [e for e in work.calls if e.changes], [e for e in key.calls if e.is_write]
    extra, missing = _unmatched(writes, due, _is_same)
    # Steps in another order give the same records, but in other places or with other serial numbers.
    is_reordered = not (extra or missing) and _values(work.changes) == _values(key.changes)
    is_same = work.changes == key.changes or is_reordered
    is_near = _loosely(work.changes) == _loosely(key.changes)
    is_near = is_near or _unmatched(writes, due, _is_similar) == ([], [])
    is_part = all(key.changes.get(path, COMPUTED) == each for path, each in work.changes.items())
    if is_same or is_near or is_part:  # Then only a change that was undone can be unwanted.
        unwanted = [each for each in extra if not _is_within(each.changes, key.touched)]
        unwanted = _unmatched(unwanted, due, _is_similar)[0]
    else:
        unwanted = _unmatched(writes, due, _is_similar)[0]
    _, undone = _unmatched(work.calls, [each for each in key.calls if each.is_required], _is_like)
    return Verdict(False if undone else is_same or (None if is_near else False), unwanted)


def _unmatched(
    made: Sequence[MadeCall], due: Sequence[KeyCall], match: Callable[[MadeCall, KeyCall], bool]
) -> tuple[list[MadeCall], list[KeyCall]]:
    """Pair calls off, exact matches first. Return those that are left on each side."""
    extra, missing = list(made), list(due)
    for test in (_is_same, match):
        for wanted in list(missing):
            if found := next((each for each in extra if test(each, wanted)), None):
                extra.remove(found)
                missing.remove(wanted)
    return extra, missing


def _differences(made: MadeCall, wanted: KeyCall) -> Iterator[tuple[str, Any, Any]]:
    for name in made.arguments | wanted.arguments:
        ours, theirs = made.arguments.get(name), wanted.arguments.get(name)
        if theirs != COMPUTED and _rounded(ours) != _rounded(theirs):
            yield name, ours, theirs


def _is_same(made: MadeCall, wanted: KeyCall) -> bool:
    return made.attempt.tool == wanted.tool and not any(_differences(made, wanted))


def _is_similar(made: MadeCall, wanted: KeyCall) -> bool:
    """Whether the calls differ only in a list's order, in wording, or in an added note."""

    def is_minor(name: str, ours: Any, theirs: Any) -> bool:
        if not isinstance(ours, str):
            return bool(_loosely(ours) == _loosely(theirs))
        is_note = name in wanted.left_out and not theirs
        return is_note or (isinstance(theirs, str) and _has_words(ours, theirs))

    return made.attempt.tool == wanted.tool and all(
        is_minor(*each) for each in _differences(made, wanted)
    )


def _is_like(made: MadeCall, wanted: KeyCall) -> bool:
    """For a call that leaves no mark in the state. Its free text, such as a summary, may be any."""

    def is_free(name: str, ours: Any, theirs: Any) -> bool:
        is_text = isinstance(ours, str) and isinstance(theirs, str) and " " in f"{ours}{theirs}"
        return is_text or name in wanted.left_out or _loosely(ours) == _loosely(theirs)

    return made.attempt.tool == wanted.tool and all(
        is_free(*each) for each in _differences(made, wanted)
    )


def _has_words(text: str, part: str) -> bool:
    ours, theirs = (f" {' '.join(words_of(each.lower()))} " for each in (text, part))
    return ours == theirs or (theirs in ours and bool(theirs.strip()) and " " in text.strip())


def _is_within(changes: Changes, paths: Sequence[str]) -> bool:
    return all(
        any(f"{ours}/".startswith(f"{e}/") or e.startswith(f"{ours}/") for e in paths)
        for ours in changes
    )


def _rounded(value: Json) -> Json:
    if isinstance(value, float):
        return int(value) if (value := round(value, _DIGITS)).is_integer() else value
    if isinstance(value, list):
        return list(map(_rounded, value))
    if not isinstance(value, dict):
        return value
    if value.get(TYPE) == "decimal":
        return value | {VALUE: format(Decimal(value[VALUE]).normalize(), "f")}
    return {name: _rounded(each) for name, each in value.items()}


def _values(changes: Changes) -> Counter[str]:
    return Counter(json.dumps(value) for _, value in leaves_of(changes))


def _loosely(value: Json) -> Json:
    """The value without the order of its lists, or the case and punctuation of its words."""
    if isinstance(value, str) and any(map(str.isalpha, value)):
        return " ".join(words_of(value.lower()))
    if isinstance(value, list):
        return sorted(map(_loosely, value), key=lambda each: json.dumps(each, sort_keys=True))
    if isinstance(value, dict):
        return {name: _loosely(each) for name, each in value.items()}
    return _rounded(value)
