"""A workflow and a world from which Beacon writes the prompt and the tools."""

from beaconlab.core.condition import Condition, Seat
from beaconlab.core.messages import Message, Tool
from beaconlab.files.schema import Collector, Mistake
from beaconlab.finite.language.documents import briefing, history, pictures
from beaconlab.finite.language.prompt import system_prompt
from beaconlab.finite.language.tools import tools_for
from beaconlab.finite.world.consistency import world_mistakes
from beaconlab.finite.world.conversation import blanks, fill
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.soundness import Advice, workflow_mistakes
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import FiniteWorld

_ONLY_VERBATIM = "This goes with `verbatim`. Add that to the workflow, or remove this."


class DialogueWorkflow(Workflow):
    def mistakes(self, thorough: bool = True) -> list[Mistake]:
        return workflow_mistakes(self, thorough, Advice(), _check_workflow_keys)

    def description_of(self, action: str) -> str:
        description, minutes = self.actions[action].description, self.actions[action].minutes
        return f"{description} Takes {minutes} minutes." if minutes else description


class DialogueWorld(FiniteWorld):
    kind = "dialogue"

    workflow: DialogueWorkflow

    def mistakes(self, thorough: bool = True) -> list[Mistake]:
        return world_mistakes(self, thorough, _check_world_keys)

    def opening_messages(self, condition: Condition, seat: Seat) -> tuple[Message, ...]:
        system = Message("system", system_prompt(self, condition, seat))
        if not seat.briefed:
            return system, Message("user", f"# {self.title}")
        drawn = condition.medium == "image"
        text = briefing(self, condition)
        past = list(history(self, condition))
        if past and past[0].role == "user":  # Many chat templates insist that the roles alternate.
            text += f"\n\n## Conversation\n{past.pop(0).content}"
        return system, Message("user", text, pictures=pictures(self) if drawn else ()), *past

    def tools(self, condition: Condition, seat: Seat) -> tuple[Tool, ...]:
        return tools_for(self, condition, seat)

    def result_text(self, action: str, values: Values) -> str:
        workflow = self.workflow
        text, scope = workflow.actions[action].result, workflow.scope(action)
        words = {
            name: workflow.state[name].clause(self.truth(name))
            if name in workflow.state and name not in workflow.live
            else scope[name].words(values[name])
            for name in blanks(text) & scope.keys()
        }
        return fill(text, words)


def _check_workflow_keys(found: Collector, workflow: Workflow) -> None:
    if workflow.requester:
        found.add(_ONLY_VERBATIM, "requester")
    for name, action in workflow.actions.items():
        for key in ("tool", "ends", "failure"):
            if getattr(action, key):
                found.add(_ONLY_VERBATIM, "actions", name, key)
        for key, argument in action.arguments.items():
            if argument.matches or argument.default is not None:
                found.add(_ONLY_VERBATIM, "actions", name, "arguments", key)


def _check_world_keys(found: Collector, world: FiniteWorld) -> None:
    for index, directive in enumerate(world.directives):
        if directive.quote:
            found.add(_ONLY_VERBATIM, "directives", index, "quote")
    if world.assume:
        found.add(_ONLY_VERBATIM, "assume")
