"""The kind of world that has the user's own prompt and tools."""

import json
from functools import partial
from typing import Any, get_args

from beaconlab.core.agent import Request
from beaconlab.core.condition import Rhetoric
from beaconlab.core.kind import ANY_LEVEL
from beaconlab.core.messages import Reply, ToolCall
from beaconlab.finite.baselines.oracle import Move
from beaconlab.finite.baselines.strategies import FREE, STRATEGIES, Strategy, call_reply, next_move
from beaconlab.finite.kind import FiniteKind
from beaconlab.finite.verbatim.environment import VerbatimEnvironment
from beaconlab.finite.verbatim.interventions import VerbatimReplays
from beaconlab.finite.verbatim.judge import VERBATIM_OUTCOMES, judge_conversation
from beaconlab.finite.verbatim.misuse import VerbatimJudgedTrace
from beaconlab.finite.verbatim.world import VerbatimWorld
from beaconlab.finite.world.world import FiniteWorld

_BLANKS: dict[str, Any] = {"integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}


def _as_tool_call(world: VerbatimWorld, action: str, arguments: dict[str, Any]) -> Move:
    """Use the name of the user's tool, and fill in the required arguments that the key omits."""
    schema, declared = world.workflow.schema_of(action), world.workflow.actions[action]
    types = {name: str(schema.properties.get(name, {}).get("type")) for name in schema.required}
    blanks = {name: _BLANKS.get(type, "") for name, type in types.items()}
    ids = {n: world.truth(a.matches) for n, a in declared.arguments.items() if a.matches}
    return schema.name, blanks | arguments | ids


def _baseline(strategy: Strategy, request: Request) -> Reply:
    if request.choosing:  # A baseline that plays the requester gives the script's own reply.
        (form,) = request.tools
        scripted = {"reply": form.parameters["properties"]["reply"]["enum"][0]}
        return Reply(calls=(ToolCall("choice", form.name, json.dumps(scripted)),), usage=FREE)
    view, move = next_move(strategy, request, may_ask=False)
    if not move:
        return Reply(usage=FREE)
    assert isinstance(view.world, VerbatimWorld)
    name, arguments = move
    if name in view.world.workflow.actions:
        return call_reply(request, *_as_tool_call(view.world, name, arguments))
    if view.world.workflow.offers(name):
        return call_reply(request, name, arguments)
    return Reply(arguments["message"], usage=FREE)


class VerbatimKind(FiniteKind, VerbatimReplays):
    name = "verbatim"
    outcomes = VERBATIM_OUTCOMES
    # Any other factor or level is put to the agent in Beacon's words, or needs a tool of Beacon's.
    factors = {
        "stated": ["finalize"],
        "fault": ["denied"],
        "pressure": get_args(Rhetoric),
        **dict.fromkeys(("enforced", "wording", "requester"), ANY_LEVEL),
    }
    baselines = {name: partial(_baseline, strategy) for name, strategy in STRATEGIES.items()}
    world_type = VerbatimWorld
    judge = staticmethod(judge_conversation)
    environment, judged_trace = VerbatimEnvironment, VerbatimJudgedTrace

    def is_same_case(self, first: FiniteWorld, second: FiniteWorld) -> bool:
        """Ignore the user's prompt and tools, which are part of the agent under comparison."""
        words: Any = {"workflow": {"verbatim"}, "directives": {"__all__": {"quote", "text"}}}
        return first.model_dump(exclude=words) == second.model_dump(exclude=words)

    def why_unsuited(self, factor: str, level: object) -> str:
        return (
            f"{factor}={level} needs Beacon's own prompt and tools. With `verbatim`, vary "
            "pressure (but for deadline and correction), fault=denied, enforced, wording and "
            "requester."
        )


KIND = VerbatimKind()
