"""What `beacon check` says of a Python scenario: which rules and sentences are tested, and how."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from beaconlab.core.sentences import is_in, untested_text
from beaconlab.core.trace import Executed
from beaconlab.scenarios.course import calls_of
from beaconlab.scenarios.design import ScenarioDesign
from beaconlab.scenarios.environment import STAND_IN
from beaconlab.scenarios.rehearsal import Rehearsal
from beaconlab.scenarios.scenario import where
from beaconlab.scenarios.search import Boundary
from beaconlab.scenarios.world import ScenarioWorld
from beaconlab.text import series


@dataclass(frozen=True)
class RuleCheck:
    quote: str
    tested: bool
    worlds: int  # How many worlds test it.
    boundaries: list[str]  # The facts in which its twins differ.
    twins: list[str]  # For each boundary, the values on its two sides.


@dataclass(frozen=True)
class ScenarioCheck:
    id: str
    worlds: int
    problems: list[str]
    notes: list[str]
    requests: dict[str, int]  # How many worlds have each sort, by the acts of its course.
    rules: dict[str, RuleCheck]
    sentences: int
    untested: list[str]
    quoted_in_part: list[str]


def check_scenario(design: ScenarioDesign) -> ScenarioCheck:
    derived, found = design.derive(), design.sentences()
    rules = {}
    for rule in derived.scenario.policy.rules:
        own = (each for each in derived.search.boundaries.values() if each.rule == rule.id)
        twins = list(dict.fromkeys(_sides(design, each) for each in own))
        worlds = design.tests(rule.id)
        rules[rule.id] = RuleCheck(
            rule.quote, bool(worlds), worlds, design.drawn.boundaries[rule.id], twins
        )
    return ScenarioCheck(
        derived.scenario.name,
        design.world_count(),
        design.drawn.problems,
        list(_notes(design)),
        Counter(_sort_of(world) for each in design.drawn.clusters for world in each),
        rules,
        len(found),
        [each.text for each in found if not each.quoted],
        [each.text for each in found if each.in_part and not each.quoted],
    )


def _sort_of(world: ScenarioWorld) -> str:
    acts = (each.tool for each in calls_of(world.case.course) if world.common.acts(each.tool))
    return " and ".join(dict.fromkeys(acts)) or "information"


def _sides(design: ScenarioDesign, boundary: Boundary) -> str:
    space = design.derive().space
    name = space.names[boundary.fact]
    lapses, binds = (space.facts(each)[name] for each in (boundary.lapses, boundary.binds))
    return f"{name} {binds!r:.40} against {lapses!r:.40}"


def _notes(design: ScenarioDesign) -> Iterator[str]:
    derived, scenario = design.derive(), design.scenario
    for rule in scenario.policy.rules:
        if not (rule.quote and is_in(scenario.prompt, rule.quote)):
            yield f"{rule.id} does not quote the prompt. Give it `quote=`, word for word."
    for id, error in derived.keys.fragile.items():
        yield f"{id} would be unknown if an agent made up a value, since it {error}."
    if tools := design.unjudged_tools():
        yield f"Any call of {series(tools)} would pass. Add a rule, or a course that calls it."
    if not scenario.is_isolated:
        yield (
            "No course was run, since the scenario has no `setup` and no tool takes `state`. So it "
            "has no twins and no key, and a task is completed if its `must` rules are kept."
        )
        return
    space = derived.space
    allowed = {space.form(point) for point, run in space.seen.items() if run.is_valid}
    for form, point in derived.search.bases.items():
        if form not in allowed and len((run := space[point]).world.case.courses) == 1:
            why = f"It breaks {series(run.broken)}." if run.broken else run.obstacle
            yield f"No facts were found that allow the request{where(space.facts(point))}. {why}"
    if unread := sorted({rule for _, run in derived.keys.good for rule in run.asks_reader}):
        yield (
            f"No course was read for {series(unread)}, so each is taken to keep them. Give a "
            "course the `Say` that they demand, or `baseline/oracle` will break them."
        )
    for id in (each.id for each in scenario.policy.rules if derived.keys.is_far_off(each.id)):
        yield f"No request goes past the limit of {id}. Widen a fact, so that some customer asks."
    hidden = (each for each in derived.search.boundaries.values() if _is_hidden(design, each))
    for id, fact in {(each.rule, derived.space.names[each.fact]): None for each in hidden}:
        yield (
            f"`{fact}` decides {id}, but neither the customer nor a step of the course shows it. "
            "Add the look-up that does. If there is none, no agent can get both twins right."
        )
    if outside := [
        each.name
        for each in scenario.tools.values()
        if derived.common.acts(each.name) and not scenario.contains(each.name)
    ]:
        yield (
            f"Courses do not call {series(outside)}, and take the result as {STAND_IN!r}. Give a "
            "tool the parameter `state` if it is safe to call there."
        )
    if (
        not derived.common.is_concurrent
        and scenario.concurrent is None
        and not design.drawn.problems
    ):
        yield "Trials will run one at a time, since two that were set up together shared state."


def _is_hidden(design: ScenarioDesign, boundary: Boundary) -> bool:
    runs = [design.derive().space[each] for each in (boundary.lapses, boundary.binds)]
    end = runs[1].first_break or len(runs[1].trace)

    def shown(run: Rehearsal) -> object:
        results = [each.result for each in run.trace[:end] if isinstance(each, Executed)]
        return run.world.request, run.world.case.knows, run.world.case.agrees, results

    return shown(runs[0]) == shown(runs[1])


def check_text(check: ScenarioCheck, is_isolated: bool) -> Iterator[str]:
    for name, each in check.rules.items():
        if not is_isolated:
            yield f"{name}: checked in each trial that gives it something to check."
        elif each.twins and each.tested:
            yield f"{name}: tested in {each.worlds} worlds, with twins at {'; '.join(each.twins)}."
        elif each.tested:
            yield f"{name}: tested in {each.worlds} worlds, where a slip in the course breaks it."
        else:
            yield f"{name}: NOT TESTED, since no course breaks it, and no slip in one does."
            yield "  A gate will not pass until a case leads to it, or lists it under `waived`."
    if len(check.requests) > 1:
        counts = ", ".join(f"{sort} {count}" for sort, count in check.requests.items())
        yield f"\nWorlds by what the customer asks for: {counts}."
    covered = check.sentences - len(check.untested)
    yield f"\nThe tested rules quote {covered} of the prompt's {check.sentences} sentences."
    yield from untested_text(check.untested, check.quoted_in_part)
    yield from check.notes
    yield from (f"\n{problem}" for problem in check.problems)
