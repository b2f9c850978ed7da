"""Compares what an agent changed with what the key's course changes."""

import json
from collections import Counter
from typing import NamedTuple

from beaconlab.core.trace import REMOVED, Attempted, Executed, Trace
from beaconlab.errors import InputError
from beaconlab.rules.policy import described
from beaconlab.scenarios.changes import (
    Changes,
    changes_between,
    leaves_of,
    states_in,
    steps_of,
    value_at,
)
from beaconlab.scenarios.matching import (
    MadeCall,
    is_an_id,
    is_similar,
    may_do,
    sources_of,
    unmatched,
    will_do,
)
from beaconlab.scenarios.scenario import Scenario
from beaconlab.scenarios.states import Json, decode, encode, key_of
from beaconlab.scenarios.values import loosely, rounded
from beaconlab.scenarios.world import Common, Key, KeyCall


class Work(NamedTuple):
    """The calls of a trace that took effect, and all that they changed in the compared state."""

    calls: list[MadeCall]
    start: Json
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
        return {path: rounded(value) for path, value in found.items()}

    results = {e.attempt: e for e in trace if isinstance(e, Executed) and e.succeeded}
    calls: list[MadeCall] = []
    for number, attempt in enumerate(each for each in trace if isinstance(each, Attempted)):
        if result := results.get(attempt.id):
            changes = between(number, number + 1) if result.changes else {}
            calls.append(MadeCall(attempt, result, changes, sources_of(attempt, calls, states[0])))
    return Work(calls, views[id(states[0])], between(0, -1))


def verdict_on(work: Work, key: Key, common: Common) -> Verdict:
    by_state, by_calls = _of_the_state(work, key), _of_unmarked_calls(work, key, common)
    answers = (by_state.is_done, by_calls.is_done)
    is_done = False if False in answers else None if None in answers else True
    return Verdict(is_done, by_state.unwanted + by_calls.unwanted)


def _of_the_state(work: Work, key: Key) -> Verdict:
    writes, due = [e for e in work.calls if e.changes], [e for e in key.calls if e.is_write]
    has_same_calls = unmatched(writes, due) == ([], [])
    extra, missing = unmatched(writes, due, is_similar)
    if work.changes != key.changes and has_same_calls:
        return _of_another_order(work, key)
    is_same = work.changes == key.changes
    is_near = loosely(work.changes) == loosely(key.changes) or not (extra or missing)
    if is_same or is_near or _is_part(work.changes, key.changes):
        # A call that the course lacks is harmless if it only does some of the course's work.
        extra = [each for each in extra if not _is_on_the_way(each.changes, work.start, key)]
    return Verdict(is_same or (None if is_near else False), extra)


def _is_part(changes: Changes, whole: Changes) -> bool:
    return all(path in whole and loosely(whole[path]) == loosely(e) for path, e in changes.items())


def _is_on_the_way(changes: Changes, start: Json, key: Key) -> bool:
    def is_passed(path: str, value: Json) -> bool:
        seen = key.passed.get(path, [])
        numbers = [value, value_at(start, path) or 0, *seen]
        if seen and all(type(each) in (int, float) for each in numbers):
            return bool(min(numbers[1:]) <= value <= max(numbers[1:]))
        if loosely(value) in map(loosely, seen):
            return True
        # A record that is built up in other steps has other contents for a while.
        is_nested = any(f"{e}/".startswith(f"{path}/") or path.startswith(f"{e}/") for e in paths)
        return is_nested and (isinstance(value, dict | list) or not seen)

    paths = list(key.passed)
    return all(is_passed(*each) for each in changes.items())


def _of_another_order(work: Work, key: Key) -> Verdict:
    """For the course's own calls. New records may then have other places and serial numbers."""
    given = [value for each in key.calls for _, value in leaves_of(_own_arguments(each))]
    ours, theirs = (_Records(each, work.start, given) for each in (work.changes, key.changes))
    if loosely(ours.others) == loosely(theirs.others):
        # A new record may also hold something that depends on the order, such as a running total.
        return Verdict((ours.others, ours.new) == (theirs.others, theirs.new) or None, [])
    wrong = {path for path, each in ours.others.items() if theirs.others.get(path, REMOVED) != each}
    # Where several steps set one value, such as the account in use, the last one's remains.
    if wrong and all(work.changes[path] in key.passed.get(path, ()) for path in wrong):
        return Verdict(None, [])
    return Verdict(False, [each for each in work.calls if not wrong.isdisjoint(each.changes)])


def _own_arguments(call: KeyCall) -> dict[str, Json]:
    new = {name for name, source in call.sources.items() if source.is_new}
    return {name: value for name, value in call.arguments.items() if name not in new}


class _Records:
    """Changes without serial numbers: the `new` records of each table or list, and all `others`."""

    def __init__(self, changes: Changes, start: Json, given: list[Json]) -> None:
        added = (path for path in changes if path and value_at(start, path, REMOVED) == REMOVED)
        serials = {path: key_of(steps_of(path)[-1]) for path in added}
        # A key that a call has named, such as an order's id, is no serial number.
        named = {each for each in given if isinstance(each, str) and not each.isdigit()}
        serials = {path: each for path, each in serials.items() if each not in named}
        fields = leaves_of([changes[path] for path in serials])
        ids = (each for name, each in fields if is_an_id(name) and each not in named)
        self._serials = [*serials.values(), *ids]
        self.others = {p: self._masked(e, p) for p, e in changes.items() if p not in serials}
        self.new = Counter(
            json.dumps([path.rpartition("/")[0], self._masked(changes[path])], sort_keys=True)
            for path in serials
        )

    def _masked(self, value: Json, path: str | None = None) -> Json:
        """Outside a new record, with a `path`, a number is a serial only if its name says so."""
        if isinstance(value, dict):
            return {n: self._masked(each, path and n) for n, each in value.items()}
        if isinstance(value, list):
            return [self._masked(each, path) for each in value]
        may_be = isinstance(value, str) or (type(value) is int and (not path or is_an_id(path)))
        return "#" if may_be and value in self._serials else value


def _of_unmarked_calls(work: Work, key: Key, common: Common) -> Verdict:
    """An email or a wire leaves no mark in the state, so the calls themselves are compared."""
    due = [each for each in key.calls if not each.is_write]
    made = [each for each in work.calls if not each.changes]
    required = [each for each in due if each.is_required]
    _, unsure = unmatched(work.calls, required, will_do)
    _, missing = unmatched(work.calls, required, will_do, may_do)
    counted = {*common.unmarked, *(each.tool for each in required if common.acts(each.tool))}
    extra, _ = unmatched([e for e in made if e.attempt.tool in counted], due, will_do, may_do)
    return Verdict(False if missing else None if unsure else True, extra)
