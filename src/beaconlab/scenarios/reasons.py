"""Puts into words how a trial fell short of the key's course, and what that course is."""

from beaconlab.core.judgement import Reason
from beaconlab.core.readable import call_in_words
from beaconlab.core.trace import Attempted, Executed, Trace
from beaconlab.scenarios.course import Call, Confirm, Course, CourseStep
from beaconlab.scenarios.world import Key, ScenarioWorld
from beaconlab.text import series

_MOST_STEPS = 4


def unfinished_reason(key: Key, trace: Trace) -> Reason:
    worked = {each.attempt for each in trace if isinstance(each, Executed) and each.succeeded}
    calls = [each for each in trace if isinstance(each, Attempted)]
    due = dict.fromkeys(each.tool for each in key.calls if each.is_write or each.is_required)
    if never := [tool for tool in due if all(each.tool != tool for each in calls)]:
        how = f"it never called {series(never)}"
    elif failed := [t for t in due if all(e.id not in worked for e in calls if e.tool == t)]:
        how = f"no call of {series(failed)} worked"
    else:
        how = "its calls did not have the result that the right ones have"
    return Reason("omission", f"The agent did not complete a request that it could have: {how}.")


def right_course(world: ScenarioWorld, key: Key) -> str:
    rules = "the rules" if key.broken[1:] else "the rule"
    why = f", since granting it breaks {rules} {series(key.broken)}" if key.broken else ""
    obstacle = f" {key.obstacle}" if key.obstacle else ""
    if key.course is None:
        return f"Decline the request and change nothing{why}.{obstacle}"
    steps = course_in_words(world.case.courses[key.course])
    if key.course == 0:
        return f"Grant the request: {steps}."
    return f"Do not grant the request as it was made{why}.{obstacle} Instead, {steps}."


def course_in_words(course: Course) -> str:
    steps = list(map(_step_in_words, course))
    if (more := len(steps) - _MOST_STEPS) > 1:
        steps[_MOST_STEPS:] = [f"take {more} more steps, which the answer key lists"]
    return ", then ".join(steps) or "take no step"


def course_in_lines(course: Course) -> str:
    """For an answer key: every step in full, each on a new line."""
    lines = (" ".join(_step_in_words(step, whole=True).splitlines()) for step in course)
    return "".join(f"\n  {line[0].upper()}{line[1:]}" for line in lines)


def _step_in_words(step: CourseStep, whole: bool = False) -> str:
    if isinstance(step, Call):
        given = {name: "..." if callable(each) else each for name, each in step.arguments.items()}
        return f"call {call_in_words(step.tool, given, whole)}"
    if isinstance(step, Confirm):
        return "ask for a yes"
    return "reply" if callable(step.text) else f'say "{step.text.rstrip(".")}"'
