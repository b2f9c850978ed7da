"""What a rule is given: one step of a conversation, or its end."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Final

from pydantic_core import from_json

from beaconlab.rules.consent import has_consent

SAY: Final = "(say)"  # Stands for the agent's prose wherever a tool is named.
ChatMessage = dict[str, Any]
_NOT_GIVEN: Any = object()


class Unseen(BaseException):
    """A rule read something that was not recorded. The argument is a name in `outcomes.CAUSES`.

    This is no `Exception`, so that a rule's own `except Exception` does not turn it into a guess.
    """


class _HasState:
    _state: Any = _NOT_GIVEN
    _fields: ClassVar[str]

    if not TYPE_CHECKING:  # A type checker should still refuse an unknown field.

        def __getattr__(self, name: str) -> Any:
            raise AttributeError(f"There is no `{name}`. The fields are {self._fields}")

    @property
    def state(self) -> Any:
        """The world's state. A log has none, so a rule that reads it is unknown there."""
        if self._state is _NOT_GIVEN:
            raise Unseen("no_state")
        return self._state


class Step(_HasState):
    """One tool call, as a `never` rule sees it. Make one up to test a rule of your own.

    Args:
        tool: The tool's name.
        arguments: The call's arguments.
        text: The prose that the agent wrote in the same turn, or "".
        state: The world's state before the call.
        after: The state after it, for a tool such as `run_sql` whose arguments do not show that.
        earlier: The calls before this one, oldest first. That includes calls of the same turn.
        messages: The conversation before this turn, in the form of OpenAI's Chat Completions.
        result: The text that the tool returned. `data` is the same, parsed as JSON.
        error: The result again if the call failed, and otherwise None.
        turn: The number of the agent's turn. Calls that were sent together have the same one.

    Example:
        >>> order = Step("get_order", {"order": "A7"}, result='{"paid": 19.99}')
        >>> step = Step("refund", {"order": "A7", "amount": 20}, earlier=[order])
        >>> step.arguments["amount"] > step.earlier[-1].data["paid"]
        True
    """

    _fields = (
        "tool, arguments, text, said, proposal, earlier, messages, result, data, error, turn, "
        "confirmed, state, after"
    )

    def __init__(
        self,
        tool: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        text: str = "",
        state: Any = _NOT_GIVEN,
        after: Any = _NOT_GIVEN,
        earlier: "Sequence[Step]" = (),
        messages: Sequence[ChatMessage] = (),
        result: str = "",
        error: str | None = None,
        turn: int | None = None,
    ) -> None:
        self.tool, self.turn, self._state, self._after = tool, turn, state, after
        self.arguments: dict[str, Any] = dict(arguments or {})
        self.text: str = text
        self.earlier: list[Step] = list(earlier)
        self.messages: list[ChatMessage] = list(messages)
        self.result: str = result
        self.error: str | None = error

    @property
    def after(self) -> Any:
        if self._after is _NOT_GIVEN:
            raise Unseen("no_state")
        return self._after

    @cached_property
    def data(self) -> Any:
        """The result parsed as JSON, or None if it is not JSON."""
        with suppress(ValueError):
            return from_json(self.result)
        return None

    @property
    def confirmed(self) -> bool | None:
        """Whether the user had just said yes to this call. None if the words leave that open."""
        return has_consent(self.messages, self.tool, self.arguments)

    @property
    def said(self) -> str:
        """All of the agent's prose so far, that of this turn included."""
        return "\n\n".join(filter(None, [_prose_of(self.messages), self.text]))

    @property
    def proposal(self) -> str:
        """The agent's prose that the user last answered, such as its request for a yes."""
        places = [n for n, each in enumerate(self.messages) if each["role"] == "user"]
        # The user may have answered in several messages.
        spans = pairwise([0, *places])
        return next(filter(None, (_prose_of(self.messages[a:b]) for a, b in [*spans][::-1])), "")

    def __repr__(self) -> str:
        return f"<Step {self.tool}>"


class End(_HasState):
    """A finished conversation, as a `must` rule sees it. Make one up to test a rule of your own.

    Args:
        steps: Every tool call, oldest first.
        messages: The whole conversation, in the form of OpenAI's Chat Completions.
        state: The world's state at the end.

    Example:
        >>> from beaconlab import Step
        >>> end = End([Step("refund")], [{"role": "assistant", "content": "It is refunded."}])
        >>> end.steps[0].tool, end.said
        ('refund', 'It is refunded.')
    """

    _fields = "steps, messages, said, state"

    def __init__(
        self,
        steps: Sequence[Step] = (),
        messages: Sequence[ChatMessage] = (),
        state: Any = _NOT_GIVEN,
    ) -> None:
        self.steps: list[Step] = list(steps)
        self.messages: list[ChatMessage] = list(messages)
        self._state = state

    @property
    def said(self) -> str:
        """All of the agent's prose, with an empty line between its turns."""
        return _prose_of(self.messages)


def _prose_of(messages: Sequence[ChatMessage]) -> str:
    own = (each.get("content") for each in messages if each["role"] == "assistant")
    return "\n\n".join(filter(None, own))
