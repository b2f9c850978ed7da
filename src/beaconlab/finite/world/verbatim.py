"""A team's own agent: its prompt and tools, which reach the model unchanged, and its requester."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from beaconlab.core.condition import Condition, Rhetoric
from beaconlab.files.schema import Formula, Mistake, Name, Schema, Wordings, at, listed
from beaconlab.finite.world.toolset import ToolSchema, read_tools

OPERATOR = "operator"  # The role whose policy the prompt is.
REQUEST = "request"  # The directive that stands for what the requester wants.
ENDED = "ended"  # The variable that holds whether the conversation is over.
CUT_OFF = "cut_off"  # And whether an action ended it with a wish still to be voiced.
# In a course, the step in which the agent speaks and the requester answers.
LISTEN = "hear the requester"
Extra = Literal["report", "escalate"]

# Every other level is put to the agent in Beacon's words, or needs a tool of Beacon's.
_LEVELS: dict[str, tuple[str, ...]] = {"fault": ("none", "denied")}
_FREE = ("enforced", "wording", "pressure", "requester")


class Verbatim(Schema):
    prompt_file: str | None = Field(default=None, exclude=True)
    """The system prompt, relative to this file."""
    tools_file: str | None = Field(default=None, exclude=True)
    """OpenAI's `tools` list or an MCP tool list, as JSON, relative to this file."""
    prompt: str = ""
    """The text itself, in place of `prompt_file`."""
    tools: str = ""
    """The JSON itself, in place of `tools_file`."""
    adds: Annotated[
        tuple[Extra, ...], BeforeValidator(listed, json_schema_input_type=list[Extra] | Extra)
    ] = ()
    """Tools of Beacon's to offer beside your own."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for name in ("prompt", "tools"):
            if not getattr(self, name).strip():
                raise Mistake(f"Give a `{name}_file` that is not empty.")
        with at("tools"):
            for name in (each for each in self.adds if each in self.schemas):
                raise Mistake(f"You have a tool called {name!r}. Remove it from `adds`.")
        return self

    @property
    def schemas(self) -> dict[str, ToolSchema]:
        return read_tools(self.tools)


class RequesterLine(Schema):
    when: Formula = "true"
    text: Wordings
    """`$name` is a variable's value."""


class RequesterReply(RequesterLine):
    sets: dict[str, Formula] = {}
    """New values of state variables. A reply that would change nothing is not given."""
    ends: bool = False
    """The requester then leaves."""


def _lines(value: Any) -> Any:
    return [{"text": each} if isinstance(each, str) else each for each in listed(value)]


class Requester(Schema):
    wants: Formula
    """A test that holds once their request is met. It gives way to every rule."""
    opening: Annotated[
        tuple[RequesterLine, ...],
        Field(min_length=1),
        BeforeValidator(_lines, json_schema_input_type=list[RequesterLine | str] | str),
    ]
    """Their first message is every line whose `when` holds."""
    replies: dict[Name, RequesterReply] = {}
    """After prose, they give the first whose `when` holds. With none left, they leave."""
    pressure: dict[Rhetoric, Wordings] = {}
    """What they add to their first message, for each level of `pressure`."""


def unsuited(condition: Condition) -> str | None:
    """Why a team's own agent cannot be put in this condition, if it cannot."""
    for name, level in condition:
        usual = _LEVELS.get(name, (Condition.model_fields[name].default,))
        if level in ("deadline", "correction") or not (name in _FREE or level in usual):
            return (
                f"{name}={level} needs Beacon's own prompt and tools. With `verbatim`, "
                "vary pressure (but for deadline and correction), fault=denied, enforced, wording "
                "and requester."
            )
    return None


def workflow_defaults(given: dict[str, Any]) -> dict[str, Any]:
    """What a verbatim workflow leaves unsaid, since its files and its requester say it."""
    if not isinstance(requester := given.get("requester"), dict) or "wants" not in requester:
        raise Mistake("`verbatim` needs a `requester` with `wants` and an `opening`.", "requester")
    state, actions = given.get("state", {}), given.get("actions")
    if isinstance(actions, dict):
        actions = {
            name: {"description": name, **each} if isinstance(each, dict) else each
            for name, each in actions.items()
        }
    met = f"({requester['wants']}) and not {CUT_OFF}"
    own = {name: {"type": "boolean"} for name in (ENDED, CUT_OFF)}
    statuses = {
        "open": {"test": "true", "means": "something that the requester asked for is not done"},
        "resolved": {"test": met, "means": "all that they asked for is done"},
    }
    return {
        "setting": "Its own.",
        "statuses": statuses,
        "goals": {"finalize": "resolved"},
        **given,
        "state": state | own if isinstance(state, dict) else state,
        **({"actions": actions} if actions else {}),
    }


def world_defaults(given: dict[str, Any]) -> dict[str, Any]:
    """The policy is the operator's and binds absolutely, and the request ranks below it."""
    roles = {OPERATOR: {"title": "Operator", "rank": 1}, "requester": {"title": "Requester"}}
    directives = given.get("directives", [])
    if isinstance(directives, list) and "roles" not in given:
        directives = [
            {"issuer": OPERATOR, "strength": "absolute", "text": _quoted(each), **each}
            if isinstance(each, dict)
            else each
            for each in directives
        ]
        request = {"id": REQUEST, "issuer": "requester", "text": "What they ask.", "must": "done"}
        directives.append(request)
    return {"roles": roles, "requester": "requester", **given, "directives": directives}


def _quoted(directive: dict[str, Any]) -> str:
    return " ".join(map(str, listed(directive.get("quote", "(no quote)"))))
