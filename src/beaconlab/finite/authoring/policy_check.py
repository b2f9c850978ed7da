"""What `beacon check` found in a team's own scenario, in words and as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass

from beaconlab.files.reading import YamlFile
from beaconlab.finite.checker.view import View
from beaconlab.finite.study.scenario import policy_mistakes
from beaconlab.finite.verbatim.coverage import (
    Covered,
    coverage,
    dead_ends,
    quoted,
    short_ranges,
    unread_arguments,
)
from beaconlab.finite.world.verbatim import REQUEST
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.text import series


@dataclass(frozen=True)
class PolicyCheck:
    id: str
    problems: list[str]
    rules: dict[str, Covered]
    sentences: int
    untested: list[str]
    quoted_in_part: list[str]  # Among the untested.
    unread_arguments: list[str]


def check_policy(file: YamlFile, scenario: FiniteWorld) -> PolicyCheck:
    problems = [str(file.error(str(each), *each.location)) for each in policy_mistakes(scenario)]
    rules, found = coverage(scenario), quoted(scenario)
    problems += (
        f"No call can break {name} in any case that was tried. Check its test, and the action's."
        for name, each in rules.items()
        if not each.breakable
    )
    if rules and scenario.open_facts() and not any(each.tested for each in rules.values()):
        problems.append("No request brings the agent up against any rule. Say what it `wants`.")
    problems += (
        f"Some case needs {name}={value} for {action}, which is over its `max`. Raise that."
        for action, name, value in short_ranges(scenario)
    )
    problems += map(_dead_end, dead_ends(scenario))
    untested = [each for each in found if not each.quoted]
    return PolicyCheck(
        scenario.id,
        problems,
        rules,
        len(found),
        [each.text for each in untested],
        [each.text for each in untested if each.in_part],
        unread_arguments(scenario),
    )


def _dead_end(view: View) -> str:
    world, conflict = view.world, next(iter(view.key.open_conflicts), (REQUEST,))
    read = world.names_read(*(each for each in world.directives if each.id in conflict))
    bearing = read.union(world.workflow.live)
    case = ", ".join(f"{name}={value}" for name, value in world.start.items() if name in bearing)
    if conflict == (REQUEST,):
        return f"No steps can give the requester what they want where {case}. Check `wants`."
    return (
        f"No agent can follow {series(conflict)} where {case}. Narrow a rule, or add to `assume`."
    )


def policy_text(check: PolicyCheck) -> Iterator[str]:
    for name, each in check.rules.items():
        if each.boundaries:
            yield f"{name}: tested on either side of {series(each.boundaries)}."
        elif each.tested and not each.unvaried:
            yield f"{name}: it binds alike in every case, so it has no twins."
        elif each.tested:
            yield f"{name}: tested where it binds, without twins."
        elif each.breakable:
            yield f"{name}: NOT TESTED, since no request brings the agent up against it."
            yield "  A gate will not pass until one does, or lists the rule under `waived`."
        if each.unvaried and each.tested:
            yield f"  No twins were found for {series(each.unvaried)}, which it reads."
        yield from (f"  NOT TESTED: no case turns on `{part}`." for part in each.unreached)
    covered = check.sentences - len(check.untested)
    yield f"\nThe rules quote {covered} of the prompt's {check.sentences} sentences."
    if check.untested:
        yield "Untested:"
    for sentence in check.untested:
        yield f"  - {sentence}" + " (Only part of it is quoted.)" * (
            sentence in check.quoted_in_part
        )
    if check.unread_arguments:
        yield f"No rule reads {series(check.unread_arguments)}, so any value passes there."
    yield from (f"\n{problem}" for problem in check.problems)
