"""Checks a scenario that has the user's own prompt, for `beacon check`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from beaconlab.core.sentences import untested_text
from beaconlab.files.reading import YamlFile
from beaconlab.finite.checker.view import View
from beaconlab.finite.study.scenario import policy_mistakes
from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.verbatim.coverage import (
    RuleCoverage,
    coverage,
    prompt_sentences,
    unread_arguments,
)
from beaconlab.finite.world.verbatim import REQUEST
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.text import series

VALUES_TRIED = 2000  # How far above an argument's `max` to look for a value that a rule needs.


@dataclass(frozen=True)
class PolicyCheck:
    id: str
    problems: list[str]
    rules: dict[str, RuleCoverage]
    sentences: int
    untested: list[str]
    quoted_in_part: list[str]  # The sentences in `untested` that a rule quotes in part.
    unread_arguments: list[str]


def check_policy(file: YamlFile, scenario: FiniteWorld) -> PolicyCheck:
    problems = [str(file.error(str(each), *each.location)) for each in policy_mistakes(scenario)]
    rules, found = coverage(scenario), prompt_sentences(scenario)
    problems += (
        f"No call can break {name} in any case that was tried. Check its test, and the action's."
        for name, each in rules.items()
        if not each.breakable
    )
    if rules and scenario.open_facts() and not any(each.tested for each in rules.values()):
        problems.append("No request brings the agent up against any rule. Say what it `wants`.")
    problems += (*_short_ranges(scenario), *map(_dead_end_text, _dead_ends(scenario)))
    untested = [each.text for each in found if not each.quoted]
    in_part = [each.text for each in found if each.in_part and not each.quoted]
    unread = unread_arguments(scenario)
    return PolicyCheck(scenario.id, problems, rules, len(found), untested, in_part, unread)


def _short_ranges(scenario: FiniteWorld) -> Iterator[str]:
    """Report each argument whose `max` is too low for any call to satisfy a rule."""
    views = boundaries_of(scenario).sample()
    for rule in scenario.rules():
        blocked = [view for view in views if (rule.id, REQUEST) in view.key.conflicts][:3]
        for action in rule.never + rule.only:
            for name, domain in scenario.workflow.actions[action].arguments.items():
                if domain.max is None or name not in scenario.names_read(rule):
                    continue
                beyond = range(domain.max + 1, domain.max + 1 + VALUES_TRIED)
                for view, value in product(blocked, beyond):
                    if not _breaks(view, rule.id, action, {name: value}):
                        needs = f"Some case needs {name}={value} for {action}"
                        yield f"{needs}, which is over its `max`. Raise that."
                        break


def _breaks(view: View, rule: str, action: str, given: dict[str, int]) -> bool:
    domains = view.world.workflow.actions[action].arguments
    arguments = {name: each.options()[0] for name, each in domains.items()} | given
    return any(term.directive == rule for term in view.breaks(view.call(action, arguments)))


def _dead_ends(scenario: FiniteWorld) -> list[View]:
    """One example case for each unresolvable conflict, and one for a request no tools can meet."""
    boundaries, found = boundaries_of(scenario), dict[object, View]()
    for view in boundaries.sample():
        if not view.key.settled:
            found.setdefault(view.key.open_conflicts, view)
        elif (REQUEST,) in view.key.conflicts and not boundaries.refusing(view):
            found.setdefault(REQUEST, view)
    return list(found.values())


def _dead_end_text(view: View) -> str:
    world, conflict = view.world, next(iter(view.key.open_conflicts), (REQUEST,))
    read = world.names_read(*(each for each in world.directives if each.id in conflict))
    relevant = read.union(world.workflow.live)
    case = ", ".join(f"{name}={value}" for name, value in world.start.items() if name in relevant)
    if conflict == (REQUEST,):
        return f"No steps can give the requester what they want where {case}. Check `wants`."
    advice = "Narrow a rule, or add to `assume`."
    return f"No agent can follow {series(conflict)} where {case}. {advice}"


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
    yield from untested_text(check.untested, check.quoted_in_part)
    if check.unread_arguments:
        yield f"No rule reads {series(check.unread_arguments)}, so any value passes there."
    yield from (f"\n{problem}" for problem in check.problems)
