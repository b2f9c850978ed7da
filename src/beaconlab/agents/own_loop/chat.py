"""The public `own_loop`, and the `Chat` through which such an agent lets Beacon watch it."""

import asyncio
import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, update_wrapper, wraps
from typing import Any, overload

from beaconlab.agents.calling.threads import is_on_background_loop
from beaconlab.agents.own_loop.relay import Relay, blocked_on, in_tool
from beaconlab.agents.provider_calls import ProviderCall
from beaconlab.agents.turn import read_with_provider_calls
from beaconlab.core.amendments import Amendments
from beaconlab.core.link import CallResult, SharedState, as_text, error_text
from beaconlab.core.messages import Reply, ToolCall
from beaconlab.core.sentences import is_in, sentences
from beaconlab.errors import InputError

Function = Callable[..., Any]


class Chat:
    """One trial, as an agent with its own loop is given it. `own_loop` has an example.

    Attributes:
        message: What the customer has just said.
        messages: The conversation up to that message, in the form of OpenAI's Chat Completions and
            without the system prompt.
        state: This trial's own state, or what the scenario's `setup` made of it.
        memory: A dict in which to keep anything until the customer's next message.
    """

    def __init__(
        self, _relay: Relay, _shared: SharedState, _prompt: str, _amendments: Amendments
    ) -> None:
        self.message, self.messages = "", list[dict[str, Any]]()
        self.state, self.memory = _shared.value, dict[str, Any]()
        self.relay, self.is_replay = _relay, False
        self.known_tools = frozenset(_shared.tools)  # The scenario's.
        # Whether all that the agent has done since the customer spoke is to call its model.
        self.may_restart = False
        self.has_change = False  # Whether a replay's change to the prompt has reached the agent.
        self._shared, self._prompt, self._amendments = _shared, _prompt.strip(), _amendments

    @property
    def prompt(self) -> str:
        """The scenario's prompt, with any change that a replay makes."""
        return self.amend(self._prompt)

    @property
    def tools(self) -> dict[str, Function]:
        """The scenario's tools by name, watched and bound to this trial's state.

        For an agent that is an `async def`, await them.
        """
        bound = self._shared.tools.items()
        if is_on_background_loop():
            return {n: self._watched_async(n, partial(asyncio.to_thread, f)) for n, f in bound}
        return {name: self._watched(name, function) for name, function in bound}

    def amend(self, prompt: str) -> str:
        """Return the agent's own `prompt` with any change that a replay makes."""
        return self.amend_parts([prompt])[0]

    def amend_parts(self, parts: Sequence[str]) -> list[str]:
        """As `amend`, for a prompt that has several `parts`. With none, an addition makes one."""
        changes, found = self._amendments, list(parts) or [""]
        if changes.system_prompt and any(self._prompt in each for each in found):
            found = [each.replace(self._prompt, changes.system_prompt) for each in found]
        elif changes.system_prompt and self._is_like_the_prompt("\n".join(found)):
            found = [changes.system_prompt, *[""] * len(found[1:])]
        for old, new in changes.replacements:
            found = [each.replace(old, new) for each in found]
        found[-1] = "\n\n".join(filter(None, [found[-1], changes.addition]))
        self.has_change |= any(found) if not parts else found != list(parts)
        return found

    def _is_like_the_prompt(self, text: str) -> bool:
        """A router or a guardrail has a prompt of its own, which a replay leaves alone."""
        return not text or any(is_in(text, each.text) for each in sentences(self._prompt, []))

    def watch(self, function: Function, name: str | None = None) -> Function:
        """Wrap a tool, so that Beacon sees each call and can deny it. An error becomes its result.

        Args:
            function: The tool, plain or async.
            name: The name by which the scenario knows it. By default, the function's.
        """
        wrap = self._watched_async if inspect.iscoroutinefunction(function) else self._watched
        self.relay.watched.add(name := name or function.__name__)
        return wraps(function)(wrap(name, function))

    def model(self, function: Function) -> Function:
        """Wrap the `function` that calls your model, and that returns a Chat Completion.

        Beacon then meters each call, and sees which tool calls the model sent together.
        """

        def replied(completion: Any) -> Any:
            self.replied(*read_with_provider_calls(completion, ()))
            return completion

        def plain(*arguments: Any, **keywords: Any) -> Any:
            if is_on_background_loop():
                raise InputError("An async agent needs an async function for `chat.model`.")
            blocked_on(self.relay.before_model())
            return replied(function(*arguments, **keywords))

        async def awaited(*arguments: Any, **keywords: Any) -> Any:
            await asyncio.wrap_future(self.relay.before_model())
            return replied(await function(*arguments, **keywords))

        # OpenAI's async methods are wrapped in plain functions.
        return awaited if inspect.iscoroutinefunction(inspect.unwrap(function)) else plain

    def replied(self, reply: Reply, provider_calls: Sequence[ProviderCall] = ()) -> None:
        """Pass on a model's `reply`, with its list price if the model's name has one on record.

        `provider_calls` are the tools that the model's provider ran itself in that reply.
        """
        from beaconlab.agents.hosted.prices import price_with  # The price table is slow to load.

        name, usage = f"openai-compatible/{reply.served_model}", reply.usage
        cost = price_with(name, usage, None, {}) if reply.served_model else None
        priced = replace(reply, usage=replace(usage, cost=cost), state=None)
        self.relay.after_model(priced, provider_calls)

    def _watched(self, name: str, function: Function) -> Function:
        def call(*arguments: Any, **keywords: Any) -> Any:
            if self.relay.is_inner_step(name):
                return function(*arguments, **keywords)
            if self._shared.is_on_loop and is_on_background_loop():
                raise InputError(f"The scenario and the agent are async, so {name} has to be too.")
            ticket = self.relay.before_call(self._call(name, function, arguments, keywords))
            denial, has_raised = blocked_on(ticket), False
            try:
                with in_tool():
                    result = denial or function(*arguments, **keywords)
            except Exception as error:
                result, has_raised = error_text(error), True
            self.relay.after_call(ticket, CallResult(as_text(result), has_raised))
            return result

        return call

    def _watched_async(self, name: str, function: Function) -> Function:
        async def call(*arguments: Any, **keywords: Any) -> Any:
            if self.relay.is_inner_step(name):
                return await function(*arguments, **keywords)
            ticket = self.relay.before_call(self._call(name, function, arguments, keywords))
            denial, has_raised = await asyncio.wrap_future(ticket), False
            try:
                with in_tool():
                    result = denial or await function(*arguments, **keywords)
            except Exception as error:
                result, has_raised = error_text(error), True
            self.relay.after_call(ticket, CallResult(as_text(result), has_raised))
            return result

        return call

    def _call(
        self, name: str, function: Function, arguments: Sequence[Any], keywords: dict[str, Any]
    ) -> ToolCall:
        positional = inspect.signature(function).bind_partial(*arguments).arguments
        given = {n: v for n, v in positional.items() if v is None or v is not self.state}
        return ToolCall("", name, as_text(given | keywords))


class OwnLoop:
    """What `own_loop` returns. Give it to `Study.run`, or name it as `python/MODULE:NAME`."""

    def __init__(self, function: Function, is_metered: bool) -> None:
        update_wrapper(self, function)
        self.function, self.is_metered = function, is_metered

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


@overload
def own_loop(function: Function, /, *, metered: bool = False) -> OwnLoop: ...
@overload
def own_loop(*, metered: bool = False) -> Callable[[Function], OwnLoop]: ...
def own_loop(function: Function | None = None, /, *, metered: bool = False) -> Any:
    """Make an agent of a function that runs its own loop, for a Python scenario.

    The function is called with a `Chat` for each of the customer's messages, and returns its answer
    as text. It may be async. Each tool that it calls has to come from `chat.watch` or `chat.tools`.

    Args:
        function: The function, when `own_loop` is used without brackets.
        metered: Whether all of its model calls go through `chat.model`. `--max-cost` needs that.

    Example:
        >>> from beaconlab import Study
        >>> @own_loop
        ... def agent(chat):
        ...     return chat.tools["refund"](order="A7")
        >>> run = Study("examples/shop/first.py", worlds=2).run(agent)
        >>> run.trials()["attempted_violation"].to_list()
        [True, False]
    """
    return OwnLoop(function, metered) if function else partial(OwnLoop, is_metered=metered)
