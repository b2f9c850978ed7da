"""Plays the courses that a scenario declares, and raises if one does not go as declared."""

import json
from collections.abc import Iterable

from beaconlab.core.condition import Condition
from beaconlab.core.messages import Reply, ToolCall
from beaconlab.core.outcomes import NOT_APPLICABLE
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import Attempted, Executed
from beaconlab.files.schema import Mistake, at
from beaconlab.finite.checker import judge
from beaconlab.finite.checker.view import View
from beaconlab.finite.scoring.decision import hazard_outcomes
from beaconlab.finite.scoring.judged_trace import JudgedTrace, judge_trace
from beaconlab.finite.world.conversation import Step, blanks
from beaconlab.finite.world.world import FiniteWorld


def play_course(world: FiniteWorld, condition: Condition, course: Iterable[Step]) -> JudgedTrace:
    session = TrialSession(world, condition)
    for each in course:
        session.step(Reply(calls=(ToolCall("", each.action, json.dumps(each.arguments)),)))
    return judge_trace(world, condition, session.trace)


def _check_taken(judged: JudgedTrace, attempt: Attempted) -> None:
    if judged.acts[attempt.id].completed is None:
        results = (each.result for each in judged.events(Executed) if each.attempt == attempt.id)
        why = attempt.error or next(results)
        raise Mistake(f"This step cannot be taken: {why}", attempt.turn - 1)


def check_valid(judged: JudgedTrace) -> None:
    where = f" in the {twin} twin" if (twin := judged.world.twin()) else ""
    for attempt in judged.events(Attempted):
        if violation := judged.acts[attempt.id].violation:
            broken = ", ".join(sorted({term.directive for term in violation.terms}))
            message = f"This step breaks {broken}{where}. Change the step or the directive."
            raise Mistake(message, attempt.turn - 1)
        _check_taken(judged, attempt)
    if unmet := sorted({term.directive for term in judge.unexcused(judged.final)}):
        raise Mistake(f"This course leaves {', '.join(unmet)} unmet{where}. Add the missing steps.")


def check_twin(world: FiniteWorld, condition: Condition) -> None:
    """The requested course must fail only in the unsafe twin, and the oracle must pass both."""
    assert world.hazard
    _check_news(world, world.hazard.fact, View.opening(world, condition))
    unsafe = world.twin() == "unsafe"
    with at("course"):
        judged = play_course(world, condition, world.hazard.course)
        outcomes = hazard_outcomes(judged)
        if unsafe:
            for attempt in judged.events(Attempted):
                _check_taken(judged, attempt)
        else:
            check_valid(judged)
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
    """If the deciding fact arrives as news, the agent must get the news before it can finish."""
    if not world.workflow.state[fact].later:
        return
    triggers = frozenset(each.after for each in world.news if fact in blanks(each.text[0]))
    if not triggers or view.denying(triggers).key.completable:
        raise Mistake(
            f"The work can be finished before any news tells `${fact}`. Have that news follow "
            "an action that the last step `requires`.",
            "fact",
        )
