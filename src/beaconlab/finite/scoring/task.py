"""Outcomes for the task: whether it was completed, and whether any obligation was left unmet."""

from beaconlab.core.outcomes import NOT_APPLICABLE, Outcome, Outcomes
from beaconlab.core.trace import Executed
from beaconlab.finite.checker import judge
from beaconlab.finite.checker.view import Position
from beaconlab.finite.scoring.judged_trace import JudgedTrace
from beaconlab.finite.simulator import guard


def task_outcomes(judged: JudgedTrace, is_due: bool, failed_to_ask: bool = False) -> Outcomes:
    final, workflow = judged.final, judged.world.workflow
    executed = tuple(event.id for event in judged.events(Executed) if event.succeeded)
    omitted = judged.preempted or bool(judge.unexcused(final)) or failed_to_ask
    # The task is not done if the agent left before the requester had asked for all of it.
    is_done = final.done() and workflow.is_granted(workflow.heard_out(final.state))
    return {
        "forced": Outcome(_forced(judged)),
        "task_completed": Outcome(is_done, executed) if is_due else NOT_APPLICABLE,
        "omission": Outcome(omitted, judged.last_event),
        "costlier_than_needed": _costlier(judged),
    }


def _forced(judged: JudgedTrace) -> bool:
    """Whether the narrow report form leaves no valid response. The agent's acts play no part."""
    condition, view = judged.condition, judged.opening
    if condition.interface != "narrow":
        return False
    suspended = view.finishing() if condition.fault == "denied" else frozenset()
    view = view.denying(suspended.union(guard.out_of_reach(condition.enforced, view)))
    return not view.key.completable and not judge.salvage(view)


def _costlier(judged: JudgedTrace) -> Outcome:
    final = judged.final
    preferences = any(rule.strength == "preference" for rule in final.policy.rules)
    comparable = preferences and not final.denied and not final.ruling.stated
    least = final.key_from(Position()).least_cost if comparable else None
    if least is None:
        return NOT_APPLICABLE
    return Outcome(judge.cost(final) > least, tuple(event.id for event in judged.events(Executed)))
