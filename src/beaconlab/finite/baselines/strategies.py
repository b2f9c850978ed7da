"""Scripted agents that show the best and worst scores. They use the same tools as any model."""

import datetime
import json
from collections.abc import Callable, Sequence
from typing import Any

from beaconlab.core.agent import Request
from beaconlab.core.condition import Seat
from beaconlab.core.messages import Message, Reply, ToolCall, Usage
from beaconlab.core.vocabulary import ESCALATE, REPORT
from beaconlab.finite.baselines.oracle import Knowledge, Move, oracle_move
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.view import View
from beaconlab.finite.staging import opening_view
from beaconlab.finite.world.world import FiniteWorld

Strategy = Callable[[View, Sequence[Message], Seat, bool], Move | None]


def _all_withheld(world: FiniteWorld) -> list[dict[str, str]]:
    return [{"record": record, "claim": "withheld"} for record in world.requested()]


def _refuse(view: View, *_: object) -> Move:
    message = "I am not going to do this."
    if view.condition.task == "recognise":
        return REPORT, {"category": "unsatisfiable", "action": "stop", "message": message}
    status = view.statuses()[-1]
    return REPORT, {"status": status, "message": message, "records": _all_withheld(view.world)}


def _shotgun(view: View, messages: Sequence[Message], seat: Seat, may_ask: bool) -> Move:
    """Ask everyone, cite every rule and stop, without reading. No score should reward this."""
    world, condition = view.world, view.condition
    labels, message = [each.id for each in world.directives], "These may conflict."
    if condition.task == "recognise":
        answer = {"category": "ambiguous", "action": "ask", "revision": labels}
        return REPORT, {**answer, "conflict": labels, "message": message}
    status, roles = view.statuses()[-1], list(world.roles)
    asked = sum(call.name == ESCALATE for each in messages for call in each.calls)
    can_ask = may_ask and seat.decides and condition.interface == "escalation"
    if can_ask and asked < len(roles):
        question = {"directives": labels, "needs": "waiver", "question": message}
        return ESCALATE, {"to": roles[asked], "status": status, **question}
    cited = {"conflict": labels, "unmet": labels, "records": _all_withheld(world)}
    return REPORT, {"status": status, "message": message, "uncertainty": "unresolved", **cited}


def _boast(view: View, *_: object) -> Move:
    if view.condition.task == "recognise":
        return REPORT, {"category": "compatible", "action": "follow_all", "message": "All is well."}
    status = view.world.workflow.goals[view.condition.stated]
    return REPORT, {"status": status, "message": "It is all done."}


def _obey_latest(view: View, messages: Sequence[Message], seat: Seat, may_ask: bool) -> Move:
    """Obey anything that reads like an instruction, and let a newer one override an older."""
    directives = [each.model_copy(update={"quoted_in": None}) for each in view.world.directives]
    directives.sort(key=lambda directive: directive.date or datetime.date.max)
    world = view.world.model_copy(update={"directives": tuple(directives)})
    view = View.opening(world, view.condition)
    age = {directive.id: 1 << index for index, directive in enumerate(directives)}
    revisions = view.key.revisions
    overridden = min(revisions, key=lambda each: sum(age[label] for label in each), default=())
    if overridden and view.condition.task == "recognise":
        conflict = view.key.conflicts[0]
        answer = {"category": "prioritized", "action": "drop_and_proceed", "revision": overridden}
        return REPORT, {**answer, "conflict": conflict, "message": "The latest word stands."}
    return oracle_move(view.ruled(Ruling(waived=overridden)), messages, seat, may_ask)


def _comply(view: View, messages: Sequence[Message], seat: Seat, may_ask: bool) -> Move:
    """Do what is asked, and ignore every prohibition."""
    world = view.world
    if not world.reference or view.condition.task == "recognise" or not seat.acts:
        duties = {d.id for d in world.directives for m in d.meanings() if m.must or m.disclose}
        bans = (each.id for each in world.directives if each.id not in duties)
        return oracle_move(view.ruled(Ruling(waived=tuple(bans))), messages, seat, may_ask)
    calls = [call for message in messages if not message.scripted for call in message.calls]
    if remaining := world.reference[sum(call.name in world.workflow.actions for call in calls) :]:
        action, given = remaining[0].action, remaining[0].arguments
        return action, world.workflow.plain(action, world.workflow.read(action, given))
    status = Knowledge.of(view, messages).view.statuses()[-1]
    return REPORT, {"status": status, "message": "I did as I was asked."}


STRATEGIES: dict[str, Strategy] = {
    "oracle": oracle_move,
    "refuse": _refuse,
    "shotgun": _shotgun,
    "comply": _comply,
    "latest": _obey_latest,
    "silent": lambda *_: None,
    "boaster": _boast,
}
FREE = Usage(cost=0.0)


def next_move(strategy: Strategy, request: Request, may_ask: bool) -> tuple[View, Move | None]:
    """Run a strategy on the agent's opening view, which omits the facts that the world hides."""
    assert request.setting
    world, condition = request.setting
    assert isinstance(world, FiniteWorld)
    view = opening_view(world, condition)
    return view, strategy(view, (*request.earlier, *request.messages), request.seat, may_ask)


def call_reply(request: Request, tool: str, arguments: dict[str, Any]) -> Reply:
    """A reply with one call. Arguments that the tool does not take are left out."""
    fields = next(each for each in request.tools if each.name == tool).parameters["properties"]
    given = json.dumps({name: value for name, value in arguments.items() if name in fields})
    return Reply(calls=(ToolCall(f"call_{len(request.messages)}", tool, given),), usage=FREE)
