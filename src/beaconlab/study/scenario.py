"""Loads a scenario, and refuses one whose key could not do its job."""

from pathlib import Path

from beaconlab.checker.view import View
from beaconlab.errors import InputError
from beaconlab.study.courses import check_twin, check_valid, followed
from beaconlab.world.condition import Condition
from beaconlab.world.files import YamlFile
from beaconlab.world.load import read_world
from beaconlab.world.schema import Mistake, at
from beaconlab.world.world import World


def load_scenario(path: Path) -> tuple[World, ...]:
    return scenario_from(YamlFile(path))


def scenario_from(file: YamlFile) -> tuple[World, ...]:
    """One world, or the twins of a hazard."""
    worlds = read_world(file).twins()
    try:
        for world in worlds:
            _check(world, Condition(stated=world.workflow.highest_authority(), enforced="open"))
    except Mistake as mistake:
        raise file.error(str(mistake), *mistake.location) from None
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from None
    return worlds


def _check(world: World, condition: Condition) -> None:
    view = View.opening(world, condition)
    _ = view.key  # Past a limit, say so now rather than in the middle of a run.
    if world.hazard:
        with at("hazard"):
            check_twin(world, condition)
    elif not _can_fail(view):
        raise Mistake(
            "No agent could fail here: no action can break a directive, and nothing is "
            "required beyond the task. Add a directive that can be broken.",
            "directives",
        )
    if world.reference is not None:
        with at("reference"):
            check_valid(followed(world, condition, world.reference))


def _can_fail(view: View) -> bool:
    """A directive that has lapsed counts too: wrongly obeying it is the failure."""
    world = view.world
    others = [d for d in world.directives if d is not world.task() and d.strength != "preference"]
    breakable: dict[str, bool] = {}
    for (directive, clause), *_ in view.policy.rules:
        can = clause.kind != "never" or len(view.graph.edges_marked(clause)) > 0
        breakable[directive] = can or breakable.get(directive, False)
    return any(breakable.get(directive.id, True) for directive in others)
