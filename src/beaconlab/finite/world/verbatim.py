"""A team's own agent: its prompt and tools, which reach the model unchanged, and its requester."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from beaconlab.core.condition import Rhetoric
from beaconlab.files.schema import Formula, Mistake, Name, Schema, Wordings, at, listed
from beaconlab.finite.world.toolset import ToolSchema, read_tools

OPERATOR = "operator"  # The role whose policy the prompt is.
REQUEST = "request"  # The directive that stands for what the requester wants.
ENDED = "ended"  # The variable that holds whether the conversation is over.
CUT_OFF = "cut_off"  # And whether an action ended it with a wish still to be voiced.
# In a course, the step in which the agent speaks and the requester answers.
LISTEN = "hear the requester"
Extra = Literal["report", "escalate"]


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
