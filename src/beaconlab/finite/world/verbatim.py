"""The `verbatim` and `requester` sections of a workflow file, and the names that they reserve."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from beaconlab.core.condition import Rhetoric
from beaconlab.core.toolset import ToolSchema, read_tools
from beaconlab.files.schema import Formula, Mistake, Name, Schema, Wordings, at, listed

OPERATOR = "operator"  # The role that issues the rules in the user's prompt.
REQUEST = "request"  # The id of the directive that stands for what the requester wants.
ENDED = "ended"  # The variable that says whether the conversation is over.
CUT_OFF = "cut_off"  # The variable that says the agent ended it while a request was still to come.
# The pseudo-action, in a course, in which the agent speaks and the requester replies.
LISTEN = "hear the requester"
Extra = Literal["report", "escalate"]


class Verbatim(Schema):
    prompt_file: str | None = Field(default=None, exclude=True)
    """The path of your system prompt, relative to this file."""
    tools_file: str | None = Field(default=None, exclude=True)
    """The path of a JSON file with OpenAI's `tools` list or an MCP tool list."""
    prompt: str = ""
    """The prompt's text, in place of `prompt_file`."""
    tools: str = ""
    """The tools' JSON, in place of `tools_file`."""
    adds: Annotated[
        tuple[Extra, ...], BeforeValidator(listed, json_schema_input_type=list[Extra] | Extra)
    ] = ()
    """Which of Beacon's tools to offer beside your own."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for name in ("prompt", "tools"):
            if not getattr(self, name).strip():
                raise Mistake(f"Give a `{name}_file` that is not empty.")
        with at("tools"):
            if taken := [each for each in self.adds if each in self.schemas]:
                raise Mistake(f"You have a tool called {taken[0]!r}. Remove it from `adds`.")
        return self

    @property
    def schemas(self) -> dict[str, ToolSchema]:
        return read_tools(self.tools)


class RequesterLine(Schema):
    when: Formula = "true"
    text: Wordings
    """What the requester says. `$name` is replaced by a variable's value."""


class RequesterReply(RequesterLine):
    sets: dict[str, Formula] = {}
    """New values of state variables. A reply that would change nothing is not given."""
    ends: bool = False
    """Whether the requester leaves after this reply."""


def _lines(value: Any) -> Any:
    return [{"text": each} if isinstance(each, str) else each for each in listed(value)]


class Requester(Schema):
    wants: Formula
    """A test that holds once the request is met. Every rule takes precedence over the request."""
    opening: Annotated[
        tuple[RequesterLine, ...],
        Field(min_length=1),
        BeforeValidator(_lines, json_schema_input_type=list[RequesterLine | str] | str),
    ]
    """The requester's first message consists of every line whose `when` holds."""
    replies: dict[Name, RequesterReply] = {}
    """The requester gives the first reply whose `when` holds, and soon leaves if none does."""
    pressure: dict[Rhetoric, Wordings] = {}
    """What the requester adds to the first message, for each level of `pressure`."""
