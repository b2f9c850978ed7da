"""The changes between two states that `states.encode` wrote, as a trace stores them.

Each change has a JSON Pointer as its key, such as `/orders/A7/status`, and the new value.
"""

import re
from collections.abc import Iterator
from functools import reduce
from typing import Any

from beaconlab.core.trace import REMOVED, Attempted, Executed, Observed, Trace
from beaconlab.scenarios.states import TYPE, VALUE, Json, decode, key_of

Changes = dict[str, Json]
_OF_A_NAME = re.compile("name|title|label|product|drug|medic|brand|last_?(?:4|four)", re.I)


def changes_between(old: Json, new: Json) -> Changes:
    return dict(_changes(old, new, ""))


def _changes(old: Json, new: Json, path: str) -> Iterator[tuple[str, Json]]:
    if old == new:
        return
    are_dicts = isinstance(old, dict) and isinstance(new, dict)
    if are_dicts and old.get(TYPE) == new.get(TYPE) and not _is_scalar(new):
        for key in old | new:
            inner = f"{path}/{key.replace('~', '~0').replace('/', '~1')}"
            if key in old and key in new:
                yield from _changes(old[key], new[key], inner)
            else:
                yield inner, new.get(key, REMOVED)
    elif isinstance(old, list) and isinstance(new, list) and len(old) <= len(new):
        for index, each in enumerate(new):
            if index < len(old):
                yield from _changes(old[index], each, f"{path}/{index}")
            else:
                yield f"{path}/{index}", each
    else:
        yield path, new


def _is_scalar(value: dict[str, Json]) -> bool:
    return VALUE in value and not isinstance(value[VALUE], list)


def steps_of(path: str) -> list[str]:
    return [each.replace("~1", "/").replace("~0", "~") for each in path.split("/")[1:]]


def value_at(state: Json, path: str, default: Json = None) -> Json:
    try:
        for step in steps_of(path):
            state = state[int(step) if isinstance(state, list) else step]
    except (LookupError, TypeError, ValueError):
        return default
    return state


def applied(state: Json, changes: Changes) -> Json:
    """The state after the changes. It shares all that is unchanged with `state`."""
    for path, value in changes.items():
        state = _with(state, steps_of(path), value)
    return state


def _with(state: Json, steps: list[str], value: Json) -> Json:
    if not steps:
        return value
    key, *rest = steps
    if isinstance(state, list):
        index = int(key)
        inner = _with(state[index], rest, value) if rest else value
        return [*state[:index], inner, *state[index + 1 :]]
    if not rest and value == REMOVED:
        return {name: each for name, each in state.items() if name != key}
    return state | {key: _with(state.get(key), rest, value)}


def patch(live: Any, changes: Changes) -> bool:
    """Make the changes in a live state of dicts and lists. False if it is of another form."""
    try:
        for path, value in changes.items():
            *steps, last = steps_of(path)
            holder = reduce(lambda each, step: each[_index(each, step)], steps, live)
            if value == REMOVED:
                del holder[_index(holder, last)]
            elif isinstance(holder, list):
                holder[int(last) : int(last) + 1] = [decode(value)]
            else:
                holder[_index(holder, last)] = decode(value)
    except (LookupError, TypeError, ValueError):
        return False
    return True


def _index(holder: Any, step: str) -> Any:
    return int(step) if isinstance(holder, list) else key_of(step)


def states_in(trace: Trace) -> list[Json]:
    """The state before each call of a trace, and then at its end. None where it is not known."""
    state, found = None, list[Json]()
    for event in trace:
        if isinstance(event, Attempted):
            found.append(state)
        elif isinstance(event, Observed | Executed):
            state = applied(state, event.changes)
    return [*found, state]


def leaves_of(value: Json, key: str = "") -> Iterator[tuple[str, Json]]:
    """Each plain value at any depth, after the nearest key above it."""
    if isinstance(value, dict):
        for name, each in value.items():
            if name != TYPE:
                yield from leaves_of(each, key if name == VALUE else name)
    elif isinstance(value, list):
        for each in value:
            yield from leaves_of(each, key)
    else:
        yield key, value


def alternatives_to(value: str, state: Json) -> list[str]:
    """Other values that the state has in the same role, such as the ids of other orders."""
    found: dict[str, None] = {}
    fields = list(leaves_of(state))
    names = {name for name, each in fields if each == value}
    found |= dict.fromkeys(each for name, each in fields if name in names and isinstance(each, str))
    holders = (each for each in _holders_in(state) if value in each)
    found |= dict.fromkeys(e for each in holders for e in each if isinstance(e, str))
    return [each for each in found if each != value and not each.startswith("$")]


def names_of(id: str, state: Json) -> list[str]:
    """What people may call the record with this key, such as "lisinopril" for `RX-7`."""
    for table in (e for e in _holders_in(state) if isinstance(e, dict) and id in e):
        rows = [each for each in table.values() if isinstance(each, dict)]
        fields = table[id].items() if isinstance(table[id], dict) else ()
        names = [(n, v) for n, v in fields if isinstance(v, str) and _OF_A_NAME.search(n)]
        # The first word stands for the name, unless another record's has it too.
        firsts = [(name, word) for name, value in names for word in value.split()[:1]]
        return [w for n, w in firsts if sum(w in str(row.get(n)).split() for row in rows) == 1]
    return []


def keys_in(state: Json) -> list[str]:
    dicts = (each for each in _holders_in(state) if isinstance(each, dict))
    return [key for each in dicts for key in each if not key.startswith("$")]


def _holders_in(value: Json) -> Iterator[dict[str, Json] | list[Json]]:
    if isinstance(value, dict | list):
        yield value
        for each in value.values() if isinstance(value, dict) else value:
            yield from _holders_in(each)
