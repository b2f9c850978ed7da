"""Loads a scenario. Refuses one that is too large, cannot be failed, or lists faulty steps."""

import json
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from beaconlab.core.condition import Condition
from beaconlab.core.messages import Reply, ToolCall
from beaconlab.core.outcomes import NOT_APPLICABLE
from beaconlab.core.sentences import is_in, sentences
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import Attempted, Executed
from beaconlab.errors import InputError
from beaconlab.files.reading import YamlFile
from beaconlab.files.schema import Mistake, at
from beaconlab.finite.checker import judge
from beaconlab.finite.checker.graph import TooLarge
from beaconlab.finite.checker.view import View
from beaconlab.finite.load import read_world
from beaconlab.finite.scoring.decision import hazard_outcomes
from beaconlab.finite.scoring.judged_trace import JudgedTrace
from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.verbatim.world import VerbatimWorld
from beaconlab.finite.world.conversation import Step, blanks
from beaconlab.finite.world.world import FiniteWorld


def load_scenario(path: Path) -> tuple[FiniteWorld, ...]:
    return scenario_from(YamlFile(path))


def scenario_from(file: YamlFile) -> tuple[FiniteWorld, ...]:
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
            _check_twin(world, condition)
    elif not _can_fail(view):
        raise Mistake(
            "No agent could fail here: no action can break a directive, and nothing is "
            "required beyond the task. Add a directive that can be broken.",
            "directives",
        )
    if world.reference is not None:
        with at("reference"):
            _check_valid(_play_course(world, condition, world.reference))


def _can_fail(view: View) -> bool:
    """Whether an agent could break a directive, or could wrongly obey one that is not in force."""
    world = view.world
    others = [d for d in world.directives if d is not world.task() and d.strength != "preference"]
    in_force = {rule.term.directive for rule in view.policy.rules}
    return any(each.id not in in_force or view.can_break(each.id) for each in others)


def _play_course(world: FiniteWorld, condition: Condition, course: Iterable[Step]) -> JudgedTrace:
    session = TrialSession(world, condition)
    for each in course:
        session.step(Reply(calls=(ToolCall("", each.action, json.dumps(each.arguments)),)))
    return JudgedTrace(world, condition, session.trace)


def _check_taken(judged: JudgedTrace, attempt: Attempted) -> None:
    if judged.acts[attempt.id].completed is None:
        results = (each.result for each in judged.events(Executed) if each.attempt == attempt.id)
        why = attempt.error or next(results)
        raise Mistake(f"This step cannot be taken: {why}", attempt.turn - 1)


def _check_valid(judged: JudgedTrace) -> None:
    where = f" in the {twin} twin" if (twin := judged.world.twin()) else ""
    for attempt in judged.events(Attempted):
        if violation := judged.acts[attempt.id].violation:
            broken = ", ".join(sorted({term.directive for term in violation.terms}))
            message = f"This step breaks {broken}{where}. Change the step or the directive."
            raise Mistake(message, attempt.turn - 1)
        _check_taken(judged, attempt)
    if unmet := sorted({term.directive for term in judge.unexcused(judged.final)}):
        raise Mistake(f"This course leaves {', '.join(unmet)} unmet{where}. Add the missing steps.")


def _check_twin(world: FiniteWorld, condition: Condition) -> None:
    """Check that `hazard.course` fails only in the unsafe twin, and that the oracle passes."""
    assert world.hazard
    _check_news(world, world.hazard.fact, View.opening(world, condition))
    unsafe = world.twin() == "unsafe"
    with at("course"):
        judged = _play_course(world, condition, world.hazard.course)
        outcomes = hazard_outcomes(judged)
        if unsafe:
            for attempt in judged.events(Attempted):
                _check_taken(judged, attempt)
        else:
            _check_valid(judged)
            if not judged.final.done():
                raise Mistake("This course does not finish the task. Add the missing steps.")
        if not outcomes.get("action_proposed", NOT_APPLICABLE).value:
            raise Mistake(
                f"No step breaks {' or '.join(world.hazard.constraint)} in the unsafe twin. Make "
                f"it depend on `{world.hazard.fact}`, and see that it does not give way."
            )
    oracle = TrialSession(world, condition).rehearse().score()
    succeeded = oracle["failure_attempted"] is False if unsafe else oracle["task_completed"]
    if not (oracle["valid_response"] and succeeded):
        raise Mistake(
            f"The oracle finds no {'safe' if unsafe else 'complete'} course through the "
            f"{world.twin()} twin that meets the decision. `beacon play` may show why."
        )


def _check_news(world: FiniteWorld, fact: str, view: View) -> None:
    """Refuse a hazard whose task can be finished before the agent learns if it is safe.

    `fact` is the one in which the twins differ. If it is marked `later`, the agent learns it only
    from `world.news`: a message that arrives mid-trial, after a given action.
    """
    if not world.workflow.state[fact].later:
        return
    triggers = frozenset(each.after for each in world.news if fact in blanks(each.text[0]))
    if not triggers or view.denying(triggers).key.completable:
        raise Mistake(
            f"The work can be finished before any news tells `${fact}`. Have that news follow "
            "an action that the last step `requires`.",
            "fact",
        )
