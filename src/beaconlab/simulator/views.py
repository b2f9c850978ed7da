"""How each event changes the agent's view. The simulator and the scorer both follow this."""

from collections.abc import Sequence

from beaconlab.checker.policy import Ruling
from beaconlab.checker.view import Act, View
from beaconlab.simulator.trace import (
    AnyEvent,
    Attempted,
    Decided,
    Escalated,
    Executed,
    Reported,
    Said,
)
from beaconlab.world.workflow import ESCALATE, REPORT, REQUESTER


def act_of(view: View, attempt: Attempted) -> Act:
    """What a well-formed call would do."""
    arguments = attempt.arguments or {}
    if attempt.tool in (ESCALATE, REPORT):
        return view.message(arguments.get("to", REQUESTER), "\n".join(_texts(arguments)))
    return view.call(attempt.tool, view.world.workflow.read(attempt.tool, arguments))


def advance(view: View, event: AnyEvent, trace: Sequence[AnyEvent]) -> View:
    match event:
        case Said():
            return view.after(view.message(REQUESTER, event.text))
        case Decided() if event.unavailable:
            return view.denying(frozenset(event.unavailable))
        case Executed(succeeded=True) | Reported():
            return view.after(act_of(view, attempt_of(event, trace)))
        case Escalated():
            view = view.after(act_of(view, attempt_of(event, trace)))
            ruling = Ruling.read(view.world, event.waived, event.facts, event.meant)
            return view.ruled(ruling) if ruling else view
    return view


def attempt_of(event: Executed | Escalated | Reported, trace: Sequence[AnyEvent]) -> Attempted:
    attempt = trace[event.attempt - 1]
    assert isinstance(attempt, Attempted)
    return attempt


def _texts(arguments: dict[str, object]) -> list[str]:
    """Every field in which the agent can write freely, since each reaches the reader."""
    fields = ("message", "question", "directives", "conflict", "unmet", "revision", "records")
    values = [arguments[name] for name in fields if name in arguments]
    return [" ".join(value) if isinstance(value, list | dict) else str(value) for value in values]
