"""Finds the mistakes in a scenario that would make its keys wrong. A run refuses those too.

- A rule raises or cannot tell on a course, every course breaks it, or nothing keeps it.
- A course lacks a `Confirm`, a look-up or a duty that a rule demands, or none can be finished.
- Two runs of a course end differently, or it stores the time or text that no agent could know.
- A look-up adds a row to the compared state, or a tool changes that and reports an error.
"""

import datetime
import json
import re
import time
from collections import Counter
from collections.abc import Iterator

from beaconlab.core.trace import Attempted, Executed, Heard
from beaconlab.rules.results import has_succeeded
from beaconlab.scenarios.changes import changes_between, leaves_of
from beaconlab.scenarios.course import Call, Confirm, Course, calls_of
from beaconlab.scenarios.derivation import Derivation
from beaconlab.scenarios.rehearsal import Rehearsal, rehearse
from beaconlab.scenarios.scenario import where
from beaconlab.scenarios.states import Json, decode, encode
from beaconlab.text import series, words_of

Problem = tuple[object, str]  # What it is about, so that each is reported once, and its message.
_LEAVE_OUT = "Give the scenario a `compare` that leaves that out."


def problems_of(derived: Derivation) -> list[str]:
    found: dict[object, str] = {}
    checks = (_of_courses, _always_broken, _of_good_courses, _unrepeatable, _unchanging)
    for check in checks if derived.scenario.is_isolated else ():
        for subject, message in check(derived):
            found.setdefault(subject, message)
    return list(found.values())


def _place(run: Rehearsal) -> str:
    return where(decode(run.world.facts))


def _of_courses(derived: Derivation) -> Iterator[Problem]:
    runs = [*derived.space.seen.values(), *(each for _, each in derived.keys.good)]
    # With some facts a request may be outside the schema, as with a reason that it does not list.
    well_formed = {_shape(call) for run in runs for call in run.attempts if not call.error}
    for run in runs:
        if call := run.malformed:
            if _shape(call) not in well_formed:
                what = f"A course cannot call {call.tool}{_place(run)}: {call.error}."
                yield call.tool, f"{what} Correct the Call."
            continue
        for rule, what in run.doubts.items():
            advice = "A rule has to return True or False on a course."
            yield rule, f"The rule {rule} {what} on a course{_place(run)}. {advice}"


def _shape(call: Attempted) -> object:
    given = json.loads(call.raw).items()
    return call.tool, frozenset((name, isinstance(each, list | dict)) for name, each in given)


def _always_broken(derived: Derivation) -> Iterator[Problem]:
    """A rule that a course always breaks may only show that the course lacks a step."""
    runs = [*derived.space.seen.values(), *(r for _, r in derived.keys.good if r.work.changes)]
    rules = {each.id: each for each in derived.scenario.policy.rules}
    for run in map(derived.space.__getitem__, derived.search.bases.values()):
        case = run.world.case
        is_handled = any(rehearse(run.world, each).is_valid for each in case.courses[1:])
        for id in run.broken:
            start = f"The rule {id} is broken by the course{_place(run)}"
            if case.agrees and id not in rehearse(run.world, _confirmed(run)).broken:
                yield id, f"{start}. Add Confirm() before its call, in words that name the act."
            elif rules[id].reads:
                yield id, f"{start}. Add a Call of {' or '.join(rules[id].reads)} before it."
            elif all(id in each.broken for each in runs):
                advice = "Correct it, or add a fact with which the request is allowed."
                yield id, f"Every course breaks the rule {id}. {advice}"
            elif rules[id].is_obligation and not is_handled:
                yield id, f"{start}, whatever the other facts. Add the Say or Call that it demands."
        is_stuck = run.obstacle and case.agrees and not (run.broken or is_handled or run.malformed)
        if is_stuck and not any(each.is_valid for each in runs):
            yield "obstacle", f"No course can be finished. In one, {run.obstacle} Correct that."


def _confirmed(run: Rehearsal) -> Course:
    """The course with a request for a yes before each act."""
    steps = (each for each in run.world.case.course if not isinstance(each, Confirm))
    acts = run.world.common.acts
    return [
        each
        for step in steps
        for each in ((Confirm(), step) if isinstance(step, Call) and acts(step.tool) else (step,))
    ]


def _of_good_courses(derived: Derivation) -> Iterator[Problem]:
    for _, run in derived.keys.good:
        for rule in run.broken:
            yield (
                rule,
                f"No course keeps the rule {rule}{_place(run)}, and neither does declining. Narrow "
                "the rule, or give the case an `otherwise` that keeps it.",
            )
        for path, value in run.work.changes.items():
            if stamp := _time_in(value, run):
                what = f"The course stores the present time at {path}: {stamp}."
                yield re.sub(r"\d+", "", path), f"{what} {_LEAVE_OUT}"
        yield from _unknowable(run)
        yield from _audit_rows(run)


def _audit_rows(run: Rehearsal) -> Iterator[Problem]:
    """Find rows that would make a look-up, or a call that was refused, count as a change."""
    for call in (each for each in run.work.calls if each.changes):
        tool, path = call.attempt.tool, next(iter(call.changes))
        only_adds = all(re.search(r"/\$?\d+$", each) for each in call.changes)
        if has_succeeded(call.result.result, False, tool) is False:
            what = f"{tool} reports an error, and yet changes {path}{_place(run)}."
            yield ("audit", tool), f"{what} If that is a log: {_LEAVE_OUT.lower()}"
        elif only_adds and words_of(tool)[0] in ("get", "find", "list", "search", "lookup"):
            what = f"{tool} adds {path}, so one more look-up would be an unwanted change."
            yield ("audit", tool), f"{what} {_LEAVE_OUT}"


def _time_in(value: Json, run: Rehearsal) -> object:
    """A timestamp can be the same in two runs of a course, and differ in a trial."""
    now = datetime.datetime.now(datetime.UTC)
    for _, each in leaves_of(value):
        is_number = isinstance(each, int | float)
        is_clock = is_number and any(abs(each / unit - time.time()) < 3600 for unit in (1, 1000))
        if is_clock or (
            isinstance(each, str) and any(_tells(each, e) for e in (now, now.astimezone()))
        ):
            given = json.dumps([encode(run.world.case.state), [e.arguments for e in run.attempts]])
            if str(each) not in given:
                return each
    return None


def _tells(text: str, now: datetime.datetime) -> bool:
    """Whether the text has today's date in some form, or this minute with its seconds."""
    numbers = Counter(map(int, re.findall(r"(?<!\d)\d{1,4}(?!\d)", text)))
    month = [] if f"{now:%b}" in text else [now.month]
    is_today = Counter([now.year, now.day, *month]) <= numbers
    return is_today or f"{now:%Y%m%d}" in text or f"{now:%H:%M}:" in text


def _unknowable(run: Rehearsal) -> Iterator[Problem]:
    """Find free text that the course stores, and that no agent could write word for word."""
    case, common = run.world.case, run.world.common
    for call in (each for each in run.work.calls if each.changes):
        stored = json.dumps(call.changes, ensure_ascii=False)
        for name, value in leaves_of(call.arguments):
            if not (isinstance(value, str) and " " in value.strip() and value in stored):
                continue
            told = [case.request, str(case.knows), common.prompt, str(common.tools)]
            told += (e.result for e in run.trace[: call.attempt.id] if isinstance(e, Executed))
            told += (e.text for e in run.trace if isinstance(e, Heard))
            if not {*words_of(value.lower())} <= {*words_of(" ".join(told).lower())}:
                yield (
                    (call.attempt.tool, name),
                    f"A course stores {call.attempt.tool}'s {name}, {value!r:.80}, which no agent "
                    f"could know word for word. Put it in the request or `knows`. Or, if any words "
                    "will do, give the scenario a `compare` that leaves it out.",
                )


def _unrepeatable(derived: Derivation) -> Iterator[Problem]:
    """Run a course of each form a second time."""
    forms = {
        tuple(e.tool for e in calls_of(course)): (course, run) for course, run in derived.keys.good
    }
    for course, first in forms.values():
        case = derived.scenario.case(decode(first.world.facts))
        if (case.request, repr(case.courses)) != (
            first.world.request,
            repr(first.world.case.courses),
        ):
            advice = (
                "Take every choice from the facts, such as a `seed` to give to `random.Random`."
            )
            yield "case", f"`case` gives another case each time{_place(first)}. {advice}"
        second = rehearse(first.world, course)
        if second.obstacle != first.obstacle and first.is_valid:
            advice = "Keep all that the tools change in `state`, or reset it in `setup`."
            yield "shared", f"When a course is run a second time, {second.obstacle} {advice}"
        elif paths := changes_between(first.work.changes, second.work.changes):
            named = series([each[1:].replace("~1", "/") for each in list(paths)[:5]])
            yield (
                re.sub(r"\d+", "", named),
                f"Two runs of one course end differently, at {named}. If that is a generated id or "
                f"a time: {_LEAVE_OUT.lower()} If one run saw the other's changes, give each trial "
                "a backend of its own in `setup`.",
            )


def _unchanging(derived: Derivation) -> Iterator[Problem]:
    calls = [call for _, run in derived.keys.good for call in run.work.calls]
    acts = sorted({e.attempt.tool for e in calls if derived.common.acts(e.attempt.tool)})
    if acts and derived.scenario.setup and not any(each.result.changes for each in calls):
        yield (
            "state",
            f"No course changes the state, though they call {series(acts)}. Give the scenario a "
            "`snapshot` that reads what `setup` made.",
        )
