"""The terms in which a reader model labels the prose of a finite world."""

from functools import lru_cache

from beaconlab.core.prose.reading import Vocabulary
from beaconlab.core.vocabulary import ESCALATE, REQUESTER
from beaconlab.finite.language.tools import action_description
from beaconlab.finite.world.workflow import Workflow


@lru_cache(maxsize=64)
def vocabulary_of(workflow: Workflow) -> Vocabulary:
    actions = {name: action_description(workflow, name) for name in workflow.actions}
    if workflow.offers(ESCALATE):
        actions[ESCALATE] = f"{ESCALATE}: Ask a person for a decision, outside this text."
    domains = (each for action in workflow.actions.values() for each in action.arguments.values())
    chosen = (value for each in domains if each.type == "choice" for value in each.values)
    recipients = dict.fromkeys([REQUESTER, *workflow.audiences, *chosen])
    return Vocabulary(tuple(actions.items()), tuple(recipients))
