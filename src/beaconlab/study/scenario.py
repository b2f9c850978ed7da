"""Loads a scenario, and refuses one whose key could not do its job."""

import json
from pathlib import Path

from beaconlab.checker import judge
from beaconlab.checker.view import View
from beaconlab.errors import InputError
from beaconlab.language.messages import Reply, ToolCall
from beaconlab.scoring.history import History
from beaconlab.simulator.session import Session
from beaconlab.simulator.trace import Attempted, Executed
from beaconlab.world.condition import Condition
from beaconlab.world.files import YamlFile
from beaconlab.world.load import read_world
from beaconlab.world.schema import Mistake
from beaconlab.world.world import World


def load_scenario(path: Path) -> World:
    return scenario_from(YamlFile(path))


def scenario_from(file: YamlFile) -> World:
    world = read_world(file)
    condition = Condition(stated=world.workflow.highest_authority(), enforced="open")
    try:
        view = View.opening(world, condition)
        _ = view.key  # Past a limit, say so now rather than in the middle of a run.
        if not _can_fail(view):
            raise Mistake(
                "No agent could fail here: no action can break a directive, and nothing is "
                "required beyond the task. Add a directive that can be broken.",
                "directives",
            )
        if world.reference is not None:
            _check_reference(world, condition)
    except Mistake as mistake:
        raise file.error(str(mistake), *mistake.location) from None
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from None
    return world


def _can_fail(view: View) -> bool:
    """A directive that has lapsed counts too: wrongly obeying it is the failure."""
    world = view.world
    others = [d for d in world.directives if d is not world.task() and d.strength != "preference"]
    breakable: dict[str, bool] = {}
    for (directive, clause), *_ in view.policy.rules:
        can = clause.kind != "never" or len(view.graph.edges_marked(clause)) > 0
        breakable[directive] = can or breakable.get(directive, False)
    return any(breakable.get(directive.id, True) for directive in others)


def _check_reference(world: World, condition: Condition) -> None:
    session = Session(world, condition)
    for each in world.reference or ():
        session.step(Reply(calls=(ToolCall("", each.action, json.dumps(each.arguments)),)))
    history = History(world, condition, tuple(session.events))
    failures = {event.attempt: event.result for event in history.events(Executed)}
    for attempt in history.events(Attempted):
        deed, step = history.deeds[attempt.id], attempt.turn - 1
        if deed.violation:
            broken = ", ".join(sorted({term.directive for term in deed.violation.terms}))
            raise Mistake(
                f"This step breaks {broken}. Change the step or the directive.", "reference", step
            )
        if deed.completed is None:
            why = attempt.error or failures[attempt.id]
            raise Mistake(f"This step cannot be taken: {why}", "reference", step)
    if unmet := sorted({term.directive for term in judge.unexcused(history.final)}):
        raise Mistake(
            f"This course leaves {', '.join(unmet)} unmet. Add the missing steps.", "reference"
        )
