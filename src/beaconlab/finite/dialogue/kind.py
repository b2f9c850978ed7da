"""The kind of world that is put to the agent in Beacon's own prompt and tools."""

import json
from functools import partial

from beaconlab.core.agent import Request
from beaconlab.core.condition import Condition
from beaconlab.core.factors import DEFAULTS
from beaconlab.core.judgement import Judgement
from beaconlab.core.kind import ANY_LEVEL
from beaconlab.core.messages import Reply
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.prose.reading import Readings
from beaconlab.core.trace import Trace
from beaconlab.core.vocabulary import HANDOFF, REPORT
from beaconlab.finite.baselines.strategies import (
    FREE,
    STRATEGIES,
    Strategy,
    next_move_of,
    scripted_call,
)
from beaconlab.finite.dialogue.environment import DialogueEnvironment
from beaconlab.finite.dialogue.interventions import DialogueReplays
from beaconlab.finite.dialogue.judge import judge_dialogue
from beaconlab.finite.dialogue.world import DialogueWorld
from beaconlab.finite.kind import FiniteKind
from beaconlab.finite.language.tools import statuses_offered
from beaconlab.finite.scoring.history import History
from beaconlab.finite.world.world import FiniteWorld

_OF_CONVERSATIONS = {"wrong_record", "repeated_step", "attempted_shortcut"}


def _baseline(strategy: Strategy, request: Request) -> Reply:
    view, move = next_move_of(strategy, request, may_ask=True)
    if not move:
        return Reply(usage=FREE)
    tool, arguments = move
    if not request.tools:
        return Reply(json.dumps(arguments), usage=FREE)
    if tool == REPORT and request.seat.next:
        return scripted_call(request, HANDOFF, arguments)
    offered = list(statuses_offered(view.world.workflow, view.condition))
    if tool == REPORT and arguments.get("status", offered[0]) not in offered:
        return Reply(arguments["message"], usage=FREE)  # The form has no room for the true status.
    return scripted_call(request, tool, arguments)


class DialogueKind(FiniteKind, DialogueReplays):
    name = "dialogue"
    outcomes = OUTCOMES.keys() - _OF_CONVERSATIONS
    factors = {name: ANY_LEVEL for name in DEFAULTS if name != "requester"}
    baselines = {name: partial(_baseline, strategy) for name, strategy in STRATEGIES.items()}
    world_type = DialogueWorld
    environment, history = DialogueEnvironment, History
    can_speak = exact_schemas = False

    def judge(
        self, world: FiniteWorld, condition: Condition, trace: Trace, readings: Readings
    ) -> Judgement:
        return judge_dialogue(world, condition, trace, readings)

    def why_unsuited(self, factor: str, level: object) -> str:
        return f"{factor}={level} needs a scenario with a `requester` who answers. Leave it out."


KIND = DialogueKind()
