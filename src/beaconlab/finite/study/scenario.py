"""Loads a scenario, and refuses it if it is too large, inconsistent or impossible to fail."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from beaconlab.core.condition import Condition
from beaconlab.errors import InputError
from beaconlab.files.reading import YamlFile
from beaconlab.files.schema import Mistake, at
from beaconlab.finite.checker.view import View
from beaconlab.finite.load import read_world
from beaconlab.finite.study.courses import check_twin, check_valid, play_course
from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.verbatim.world import VerbatimWorld
from beaconlab.finite.world.quotes import is_in, sentences
from beaconlab.finite.world.size import TooLarge
from beaconlab.finite.world.world import FiniteWorld


def load_scenario(path: Path) -> tuple[FiniteWorld, ...]:
    return scenario_from(YamlFile(path))


def scenario_from(file: YamlFile) -> tuple[FiniteWorld, ...]:
    """Return the scenario's one world, or the two twins of its hazard."""
    worlds = read_world(file).twins()
    if mistakes := list(policy_mistakes(worlds[0])):
        raise file.errors(mistakes)
    try:
        for world in worlds:
            _check(world, Condition(stated=world.workflow.highest_authority(), enforced="open"))
    except Mistake as mistake:
        raise file.errors([mistake]) from None
    except TooLarge as error:
        raise file.error(str(error), "workflow", *error.location) from None
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from None
    return worlds


def policy_mistakes(world: FiniteWorld) -> Iterator[Mistake]:
    """Find quotes that are not in the user's own prompt, unconfirmed drafts, or a lack of rules."""
    if not isinstance(world, VerbatimWorld):
        return
    prompt = world.workflow.verbatim.prompt
    for index, directive in enumerate(world.directives):
        for quote in (each for each in directive.quote if not is_in(prompt, each)):
            texts = [each.text for each in sentences(prompt)]
            nearest = "".join(f' It now says: "{t}"' for t in get_close_matches(quote, texts, 1))
            yield Mistake(
                f'{directive.id} quotes "{quote}", which is not in the prompt.{nearest} '
                "Update the quote, and see that the directive still means the same.",
                *("directives", index, "quote"),
            )
        if directive.draft:
            yield Mistake(
                f"{directive.id} is a model's draft. See that it means what it quotes, and then "
                "remove this line.",
                *("directives", index, "draft"),
            )
    if not world.rules():
        message = "No directive quotes the prompt yet, so nothing is tested. Add one."
        yield Mistake(message, "directives")


def _check(world: FiniteWorld, condition: Condition) -> None:
    if world.open_facts():
        boundaries_of(world).twins(0, 0)  # Raises now if too large, or if no case tests a rule.
        return
    view = View.opening(world, condition)
    _ = view.key  # If the world is too large, this raises now instead of in the middle of a run.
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
            check_valid(play_course(world, condition, world.reference))


def _can_fail(view: View) -> bool:
    """A directive that is not in force counts too, since an agent can fail by obeying it."""
    world = view.world
    others = [d for d in world.directives if d is not world.task() and d.strength != "preference"]
    in_force = {rule.term.directive for rule in view.policy.rules}
    return any(each.id not in in_force or view.can_break(each.id) for each in others)
