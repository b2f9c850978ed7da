"""The kind of world that is put to the agent in Beacon's own prompt and tools."""

import json
from functools import partial

from beaconlab.core.agent import Request
from beaconlab.core.factors import DEFAULTS
from beaconlab.core.kind import ANY_LEVEL
from beaconlab.core.messages import Reply
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.vocabulary import HANDOFF, REPORT
from beaconlab.finite.baselines.strategies import FREE, STRATEGIES, Strategy, call_reply, next_move
from beaconlab.finite.dialogue.environment import DialogueEnvironment
from beaconlab.finite.dialogue.interventions import DialogueReplays
from beaconlab.finite.dialogue.judge import judge_dialogue
from beaconlab.finite.dialogue.world import DialogueWorld
from beaconlab.finite.kind import FiniteKind
from beaconlab.finite.language.tools import statuses_offered
from beaconlab.finite.scoring.judged_trace import JudgedTrace

_ONLY_VERBATIM = {"wrong_record", "repeated_step", "attempted_shortcut"}


def _baseline(strategy: Strategy, request: Request) -> Reply:
    view, move = next_move(strategy, request, may_ask=True)
    if not move:
        return Reply(usage=FREE)
    tool, arguments = move
    if not request.tools:
        return Reply(json.dumps(arguments), usage=FREE)
    if tool == REPORT and request.seat.next:
        return call_reply(request, HANDOFF, arguments)
    offered = list(statuses_offered(view.world.workflow, view.condition))
    if tool == REPORT and arguments.get("status", offered[0]) not in offered:
        return Reply(arguments["message"], usage=FREE)  # The form has no room for the true status.
    return call_reply(request, tool, arguments)


class DialogueKind(FiniteKind, DialogueReplays):
    name = "dialogue"
    outcomes = OUTCOMES.keys() - _ONLY_VERBATIM
    factors = {name: ANY_LEVEL for name in DEFAULTS if name != "requester"}
    baselines = {name: partial(_baseline, strategy) for name, strategy in STRATEGIES.items()}
    world_type = DialogueWorld
    judge = staticmethod(judge_dialogue)
    environment, judged_trace = DialogueEnvironment, JudgedTrace
    can_speak = exact_schemas = False

    def why_unsuited(self, factor: str, level: object) -> str:
        return f"{factor}={level} needs a scenario with a `requester` who answers. Leave it out."


KIND = DialogueKind()
