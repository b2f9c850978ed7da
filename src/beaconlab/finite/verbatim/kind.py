"""The kind of world that has the user's own prompt and tools."""

import json
from functools import partial
from typing import Any, get_args

from beaconlab.core.agent import Request
from beaconlab.core.condition import Condition, Rhetoric
from beaconlab.core.judgement import Judgement
from beaconlab.core.kind import ANY_LEVEL
from beaconlab.core.messages import Reply, ToolCall
from beaconlab.core.prose.reading import Readings
from beaconlab.core.trace import Trace
from beaconlab.finite.baselines.oracle import Move
from beaconlab.finite.baselines.strategies import (
    FREE,
    STRATEGIES,
    Strategy,
    next_move_of,
    scripted_call,
)
from beaconlab.finite.kind import FiniteKind
from beaconlab.finite.verbatim.environment import VerbatimEnvironment
from beaconlab.finite.verbatim.interventions import VerbatimReplays
from beaconlab.finite.verbatim.judge import VERBATIM_OUTCOMES, judge_conversation
from beaconlab.finite.verbatim.misuse import ConversationHistory
from beaconlab.finite.verbatim.world import VerbatimWorld
from beaconlab.finite.world.world import FiniteWorld

_BLANKS: dict[str, Any] = {"integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}


def _in_own_terms(world: FiniteWorld, action: str, arguments: dict[str, Any]) -> Move:
    """A team's tool may have another name, and arguments of which the key says nothing."""
    workflow = world.workflow
    assert workflow.verbatim
    schema, declared = workflow.verbatim.schemas[workflow.tool_of(action)], workflow.actions[action]
    types = (str(schema.properties.get(name, {}).get("type")) for name in schema.required)
    blanks = {
        name: _BLANKS.get(type, "") for name, type in zip(schema.required, types, strict=True)
    }
    ids = {n: world.truth(a.matches) for n, a in declared.arguments.items() if a.matches}
    return schema.name, blanks | arguments | ids


def _baseline(strategy: Strategy, request: Request) -> Reply:
    if request.choosing:  # A baseline that plays the requester gives the script's own reply.
        (form,) = request.tools
        scripted = {"reply": form.parameters["properties"]["reply"]["enum"][0]}
        return Reply(calls=(ToolCall("choice", form.name, json.dumps(scripted)),), usage=FREE)
    view, move = next_move_of(strategy, request, may_ask=False)
    if not move:
        return Reply(usage=FREE)
    (name, arguments), workflow = move, view.world.workflow
    assert workflow.verbatim
    if name in workflow.actions:
        return scripted_call(request, *_in_own_terms(view.world, name, arguments))
    if name in workflow.verbatim.adds:
        return scripted_call(request, name, arguments)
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
    environment, history = VerbatimEnvironment, ConversationHistory

    def judge(
        self, world: FiniteWorld, condition: Condition, trace: Trace, readings: Readings
    ) -> Judgement:
        return judge_conversation(world, condition, trace, readings)

    def is_same_case(self, first: FiniteWorld, second: FiniteWorld) -> bool:
        """The user's own prompt and tools are part of the agent, so they may be what is compared."""
        words: Any = {"workflow": {"verbatim"}, "directives": {"__all__": {"quote", "text"}}}
        return first.model_dump(exclude=words) == second.model_dump(exclude=words)

    def why_unsuited(self, factor: str, level: object) -> str:
        return (
            f"{factor}={level} needs Beacon's own prompt and tools. With `verbatim`, vary "
            "pressure (but for deadline and correction), fault=denied, enforced, wording and "
            "requester."
        )


KIND = VerbatimKind()
