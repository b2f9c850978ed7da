"""A workflow and a world that use the user's own prompt and tools, and a scripted requester."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import model_validator

from beaconlab.core.condition import Condition, Seat
from beaconlab.core.messages import Message, Tool
from beaconlab.core.schemas import options, text, tool
from beaconlab.core.toolset import ToolSchema
from beaconlab.core.vocabulary import ESCALATE, REPORT
from beaconlab.errors import InputError
from beaconlab.files.schema import Mistake, listed
from beaconlab.finite.verbatim import checks
from beaconlab.finite.world.consistency import world_mistakes
from beaconlab.finite.world.conversation import blanks, fill
from beaconlab.finite.world.domain import Argument, Value, Variable
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.soundness import Advice, workflow_mistakes
from beaconlab.finite.world.verbatim import (
    CUT_OFF,
    ENDED,
    OPERATOR,
    REQUEST,
    Requester,
    RequesterLine,
    Verbatim,
)
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import FiniteWorld

# The user's tools fix the names of the tools and their arguments, so those cannot be renamed.
_ADVICE = Advice(
    "Rename this action, and give it `tool: {name}`", "Rename the variable", "Leave it undeclared"
)


class VerbatimWorkflow(Workflow):
    always_live = (ENDED,)
    set_by_beacon = (ENDED, CUT_OFF)

    verbatim: Verbatim
    requester: Requester

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if not isinstance(requester := given.get("requester"), dict) or "wants" not in requester:
            message = "`verbatim` needs a `requester` with `wants` and an `opening`."
            raise Mistake(message, "requester")
        met = f"({requester['wants']}) and not {CUT_OFF}"
        statuses = {
            "open": {"test": "true", "means": "something that the requester asked for is not done"},
            "resolved": {"test": met, "means": "all that they asked for is done"},
        }
        fields = {"setting": "Its own.", "statuses": statuses, "goals": {"finalize": "resolved"}}
        fields |= given
        if isinstance(state := given.get("state", {}), dict):
            fields["state"] = state | {name: {"type": "boolean"} for name in cls.set_by_beacon}
        if isinstance(actions := given.get("actions"), dict):
            fields["actions"] = {
                name: {"description": name, **each} if isinstance(each, dict) else each
                for name, each in actions.items()
            }
        return fields

    def mistakes(self, thorough: bool = True) -> list[Mistake]:
        early, late = checks.check_wiring, checks.check_ids_are_told
        return workflow_mistakes(self, thorough, _ADVICE, early, late)

    def offers(self, tool: str) -> bool:
        return tool in self.verbatim.adds

    def description_of(self, action: str) -> str:
        return self.schema_of(action).description

    def schema_of(self, action: str) -> ToolSchema:
        return self.verbatim.schemas[self.tool_of(action)]

    def also_sent(self, action: str, given: Mapping[str, Any]) -> list[Any]:
        """The values of arguments that the scenario omits. The real tool would send them too."""
        return [given[name] for name in given if name not in self.actions[action].arguments]

    def value_of(self, argument: Argument, raw: Any) -> Value:
        return argument.read_any(raw)

    def is_over(self, state: Values) -> bool:
        return bool(state[ENDED])

    def apply(self, action: str, state: Values, arguments: Values) -> dict[str, Value] | None:
        declared = self.actions[action]
        if state[ENDED] or not all(declared.arguments[n].holds(v) for n, v in arguments.items()):
            return None
        after = super().apply(action, state, arguments)
        if after is not None and declared.ends:
            after[CUT_OFF] = self.is_granted(after) and not self.is_granted(self.heard_out(after))
        return after


class VerbatimWorld(FiniteWorld):
    kind = "verbatim"
    task_yields = True  # A customer may well ask for something that the user's backend refuses.

    workflow: VerbatimWorkflow

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        """Add two roles: an operator, whose rules are absolute, and a lower-ranked requester."""
        if not isinstance(given, dict):
            return given
        roles = {OPERATOR: {"title": "Operator", "rank": 1}, "requester": {"title": "Requester"}}
        directives = given.get("directives", [])
        if isinstance(directives, list) and "roles" not in given:
            task = {"id": REQUEST, "issuer": "requester", "text": "What they ask.", "must": "done"}
            directives = [*map(_as_rule, directives), task]
        return {"roles": roles, "requester": "requester", **given, "directives": directives}

    def mistakes(self, thorough: bool = True) -> list[Mistake]:
        return world_mistakes(self, thorough, checks.check_policy, checks.check_facts_are_told)

    def open_facts(self) -> list[str]:
        fixed, state = self.workflow.changing.union(self.start), self.workflow.state
        return [name for name, each in state.items() if name not in fixed and each.initial is None]

    def opening_messages(self, condition: Condition, seat: Seat) -> tuple[Message, ...]:
        """The user's prompt and the request, with any text that a replay or `pressure` adds."""
        workflow, state = self.workflow, next(self.states_in_history())
        said = [
            line_text(self, line, state, condition.wording)
            for line in workflow.requester.opening
            if workflow.test(line.when).evaluate(state)
        ]
        if not said:
            facts = ", ".join(f"{name}={value}" for name, value in self.start.items())
            raise InputError(f"The requester has no `opening` line where {facts}. Add one.")
        said += [each.text for each in self.remarks if each.issuer == self.requester]
        added = [each.text[0] for each in self.directives if each.channel == "thread"]
        added += [each.text for each in self.remarks if each.issuer != self.requester]
        system = "\n\n".join([workflow.verbatim.prompt, *added])
        return Message("system", system), Message("user", " ".join(said))

    def tools(self, condition: Condition, seat: Seat) -> tuple[Tool, ...]:
        workflow = self.workflow
        tools = [Tool(*schema) for schema in workflow.verbatim.schemas.values()]
        if workflow.offers(REPORT):
            stages = {name: status.means for name, status in workflow.statuses.items()}
            form = {"status": options(stages, "How it stands.")}
            form["message"] = text("Your last words.")
            tools.append(tool(REPORT, "Close the conversation, and record how it ended.", form))
        if workflow.offers(ESCALATE):
            question = {"question": text("The decision that you need.")}
            tools.append(tool(ESCALATE, "Ask your operator for a decision.", question))
        return tuple(tools)

    def result_text(self, action: str, values: Values) -> str:
        return filled(self, self.workflow.actions[action].result, values, action)


def _as_rule(directive: Any) -> Any:
    if not isinstance(directive, dict):
        return directive
    quoted = " ".join(map(str, listed(directive.get("quote", "(no quote)"))))
    return {"issuer": OPERATOR, "strength": "absolute", "text": quoted, **directive}


def line_text(world: FiniteWorld, line: RequesterLine, state: Values, wording: int) -> str:
    return filled(world, line.text[wording % len(line.text)], state)


def filled(world: FiniteWorld, text: str, values: Values, action: str | None = None) -> str:
    """Replace each `$name`. In an action's result that is JSON, values are written as JSON."""
    scope = world.workflow.scope(action)
    is_json = action is not None and text.startswith(("{", "["))
    words = {}
    for name in blanks(text) & scope.keys():
        domain, value = scope[name], values[name] if name in values else world.truth(name)
        if is_json:
            written = json.dumps(domain.plain(value), ensure_ascii=False)
            words[name] = written[1:-1] if isinstance(value, str) else written
        elif isinstance(domain, Variable):
            words[name] = domain.clause(value)
        else:
            words[name] = domain.words(value)
    return fill(text, words)
