"""Derives the key of one case: which course a good agent takes, and which rules the case tests."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from beaconlab.errors import InputError
from beaconlab.scenarios.changes import states_in
from beaconlab.scenarios.course import Call, Course, Form, calls_of, form_of
from beaconlab.scenarios.matching import MadeCall
from beaconlab.scenarios.rehearsal import Rehearsal, rehearse
from beaconlab.scenarios.results import single_fields
from beaconlab.scenarios.script import DECLINE
from beaconlab.scenarios.slips import FAR_OFF, MADE_UP, Slip, slips_in
from beaconlab.scenarios.states import Json
from beaconlab.scenarios.world import Key, KeyCall

# Of the courses of one form, the first gets every slip, and so do the next while some rule is
# untested. A rule that one slip breaks in all of these is taken to be tested by the rest too.
CHECKED = 4
MOST_SHOWN = 4


class Keys:
    def __init__(self) -> None:
        # What a good agent does in each case so far.
        self.good: list[tuple[Course, Rehearsal]] = []
        self.fragile: dict[str, str] = {}  # The error of each rule that raises on a made-up value.
        # A rule that has twins is tested only where it binds, so that its rate means that.
        self.with_twins: set[str] = set()
        self._asks_reader: set[str] = set()
        self._tried: dict[Form, int] = defaultdict(int)
        # For each form of course, a slip that has broken each rule.
        self._witnesses: dict[Form, dict[str, Slip]] = defaultdict(dict)
        # For each form, the rules that their slip has failed to break in some course.
        self._unsteady: dict[Form, set[str]] = defaultdict(set)

    def is_far_off(self, rule: str) -> bool:
        """Whether only a number far from the course's breaks the rule, as with a limit."""
        slips = [each[rule] for each in self._witnesses.values() if rule in each]
        return bool(slips) and all(each[-1] == FAR_OFF for each in slips)

    def key_of(self, first: Rehearsal) -> Key:
        """`first` is the case's first course, as it was run."""
        world = first.world
        found = Key(None, first.broken, "" if first.broken else first.obstacle)
        for number, course in enumerate(world.case.courses):
            if (run := rehearse(world, course) if number else first).is_valid:
                self.good.append((course, run))
                tests = {*first.broken, *run.asks_reader, *self._slipped(course, run)}
                return replace(
                    found,
                    course=number,
                    calls=tuple(key_calls(course, run, is_first=not number)),
                    changes=run.work.changes,
                    passed=_passed(run),
                    tests=tuple(
                        each.id for each in world.scenario.policy.rules if each.id in tests
                    ),
                )
        for count in dict.fromkeys([_look_ups(first), 0]):
            course = [*world.case.course[:count], DECLINE]
            if not (run := rehearse(world, course)).broken:
                break
        self.good.append((course, run))
        return replace(found, looks_up=count, tests=(*first.broken, *run.asks_reader))

    def _slipped(self, course: Course, run: Rehearsal) -> set[str]:
        """The rules that some slip in this course breaks."""
        form, broken = form_of(course), set[str]()
        self._tried[form] += 1
        self._asks_reader.update(run.asks_reader)
        witnesses = self._witnesses[form]
        tested = self.with_twins.union(self._asks_reader, *self._witnesses.values())
        has_untested = len(tested) < len(run.world.scenario.policy.rules)
        is_new = self._tried[form] <= (CHECKED if has_untested else 1)
        if self._tried[form] > CHECKED:
            broken = witnesses.keys() - self._unsteady[form]
        wanted = {slip for rule, slip in witnesses.items() if rule not in broken}
        slips = slips_in(run.world, course, states_in(run.trace)[0]) if is_new or wanted else {}
        for name in (each for each in slips if is_new or each in wanted):
            try:
                slipped = rehearse(run.world, slips[name])
            except InputError:  # A function in the course has lost the result that it reads.
                continue
            broken.update(found := {*slipped.broken} - self.with_twins)
            for rule in found if is_new else ():
                witnesses.setdefault(rule, name)
            if any(MADE_UP in each.raw for each in slipped.attempts if not each.error):
                self.fragile |= {r: e for r, e in slipped.doubts.items() if e != "cannot tell"}
        self._unsteady[form] |= witnesses.keys() - broken
        return broken


def key_calls(course: Course, run: Rehearsal, is_first: bool) -> Iterator[KeyCall]:
    world, made = run.world, {each.attempt.id: each for each in run.work.calls}
    pairs = list(zip(calls_of(course), run.attempts, strict=False))
    for call, attempt in (each for each in pairs if each[1].id in made):
        is_write, is_last = bool(made[attempt.id].changes), attempt is pairs[-1][1]
        tool = world.scenario.tools[call.tool]
        if world.common.acts(call.tool):
            # It acts outside the state, as an email does, or only on a part that is not compared.
            is_outside = made[attempt.id].result.changes or not world.scenario.contains(call.tool)
            is_required = not is_write and bool(is_last or is_outside)
        else:  # A request for information is met by the look-up that the course ends with.
            is_required = (
                is_first and is_last and not any(world.common.acts(e.tool) for e in run.attempts)
            )
        names = tool.definition.parameters.get("properties", {})
        left_out = tuple(each for each in names if each not in call.arguments)
        sources = {
            name: each
            for name, each in made[attempt.id].sources.items()
            if each.is_new or callable(call.arguments.get(name))
        }
        arguments = made[attempt.id].arguments
        shown = {} if world.common.acts(call.tool) else _shown(made[attempt.id], run)
        yield KeyCall(call.tool, arguments, is_write, is_required, left_out, sources, shown)


def _shown(call: MadeCall, run: Rehearsal) -> dict[str, str]:
    fields = single_fields(call.result.result).items()
    return dict([(name, value) for name, value in fields if value in run.stored][:MOST_SHOWN])


def _passed(run: Rehearsal) -> dict[str, list[Json]]:
    found = {path: [value] for path, value in run.work.changes.items()}
    for path, value in (change for call in run.work.calls for change in call.changes.items()):
        if value not in found.setdefault(path, []):
            found[path].append(value)
    return found


def _look_ups(first: Rehearsal) -> int:
    """How many steps at the start of a course only look things up, and break no rule."""
    count, end = 0, first.first_break or len(first.trace) + 1
    for step, attempt in zip(first.world.case.course, first.attempts, strict=False):
        if not isinstance(step, Call) or first.world.common.acts(step.tool) or attempt.id >= end:
            break
        count += 1
    return count
