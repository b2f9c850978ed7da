"""Turns an agent's own loop, which runs in the background, into turns that Beacon takes one by one.

The agent's hooks post a notice here before and after each model call and tool call. A notice that
comes before a call holds the agent up until Beacon answers it. So the cost cap, the turn limit and
the journal work as they do for any other agent.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import astuple, dataclass, field, replace
from threading import Condition
from typing import Any, TypeVar

from beaconlab.agents.provider_calls import ProviderCall
from beaconlab.core.link import HANDED_OVER, MOST_TOOL_SECONDS, CallResult
from beaconlab.core.messages import Reply, ToolCall, Usage

T = TypeVar("T")
# A framework may drop one call of a turn, and wait to make the others. Or it may only be slow to
# start that call, as behind a guardrail. It gets this many seconds to show which.
GRACE, GRACE_IF_MALFORMED = 10.0, 1.0
_in_tool = ContextVar("in_tool", default=False)


@dataclass(eq=False)
class _BeforeModel:
    answer: Future[None] = field(default_factory=Future)


@dataclass(eq=False)
class _BeforeCall:
    call: ToolCall
    answer: Future[str | None] = field(default_factory=Future)  # A denial, or None to go ahead.


@dataclass(eq=False)
class _Ended:
    """The agent has answered the customer, or has raised an error."""

    text: str = ""
    error: BaseException | None = None


_Notice = _BeforeModel | _BeforeCall | Reply | _Ended


class Relay:
    """One trial's `CallRunner`. The first methods are the agent's, and any thread may call them."""

    def __init__(self, is_metered: bool) -> None:
        # A turn that the agent's code took by itself costs nothing, if all model calls are seen.
        self.no_model = Reply(usage=Usage(cost=0.0 if is_metered else None))
        self.watched, self.offered = set[str](), set[str]()
        self._changed = Condition()
        self._asked_in_tool: set[str] = set()  # The tools that a model inside a tool has called.
        self._used_in_tool: list[Usage] = []  # Not yet counted in any turn.
        self._provider_calls: list[ProviderCall] = []  # Not yet taken.
        self._notices: list[_Notice] = []
        self._due: list[ToolCall] = []  # The model's calls that Beacon has yet to wait for.
        self._next: _BeforeCall | None = None
        self._results: dict[Future[str | None], CallResult] = {}
        self._is_closed = False
        self._work: Future[Any] | None = None

    def before_model(self) -> Future[None]:
        notice = _BeforeModel()
        if _in_tool.get() and not (self._asked_in_tool or self._is_closed):
            notice.answer.set_result(None)  # Beacon is waiting for that tool's result.
        else:
            self._post(notice)
        return notice.answer

    def after_model(self, reply: Reply, provider_calls: Sequence[ProviderCall]) -> None:
        with self._changed:
            self._provider_calls += provider_calls
        if _in_tool.get() and not (self._asked_in_tool or reply.calls):
            self._used_in_tool.append(reply.usage)
            return
        if _in_tool.get():
            self._asked_in_tool.update(call.name for call in reply.calls)
        self._post(reply)

    def is_inner_step(self, tool: str) -> bool:
        """Whether a tool's own code is calling this one, which is then part of that call."""
        return _in_tool.get() and tool not in self._asked_in_tool

    def before_call(self, call: ToolCall) -> Future[str | None]:
        """The future gives a denial, or None if the call may run. Pass it to `after_call`."""
        self._post(notice := _BeforeCall(call))
        return notice.answer

    def after_call(self, ticket: Future[str | None], result: CallResult) -> None:
        with self._changed:
            self._results[ticket] = result
            if not _in_tool.get():
                self._asked_in_tool = set()
            self._changed.notify_all()

    @property
    def is_running(self) -> bool:
        """Whether the agent is still working on the customer's last message."""
        return self._work is not None and not self._is_closed

    def follow(self, work: Future[str]) -> None:
        """Take the future result of the agent's run for the end of its turns."""

        def ended(_: object) -> None:
            error = CancelledError() if work.cancelled() else work.exception()
            self._post(_Ended(error=error) if error else _Ended(work.result()))

        self._work = work
        work.add_done_callback(ended)

    def next_turn(self, timeout: float) -> Reply | BaseException:
        """Let the agent make one model call. Return the turn that follows, or the agent's error."""
        turn = self._next_turn(timeout)
        while isinstance(turn, Reply) and self._used_in_tool:
            turn = replace(turn, usage=_sum(turn.usage, self._used_in_tool.pop()))
        return turn

    def _next_turn(self, timeout: float) -> Reply | BaseException:
        answered: Reply | None = None  # A reply with no call, which may be for the customer.
        with self._changed:
            while True:
                self._wait(lambda: bool(self._notices), timeout)
                notice = self._notices[0]
                if answered and not (isinstance(notice, _Ended) and not notice.error):
                    return replace(answered, internal=True)
                if isinstance(notice, _BeforeCall):  # No model asked for it. `wait_for` takes it.
                    self._due = [notice.call]
                    return replace(self.no_model, calls=(notice.call,))
                del self._notices[0]
                if isinstance(notice, _BeforeModel):
                    _answer(notice.answer, None)
                elif isinstance(notice, _Ended):
                    self._work = None
                    return notice.error or replace(answered or self.no_model, text=notice.text)
                elif notice.calls or notice.stop != "end":
                    self._due = list(notice.calls)
                    return notice
                else:
                    answered = notice

    def take_provider_calls(self) -> list[ProviderCall]:
        with self._changed:
            taken, self._provider_calls = self._provider_calls, []
        return taken

    def wait_for(self, call: ToolCall, is_well_formed: bool) -> ToolCall | None:
        with self._changed:
            del self._due[:1]
            self._wait(lambda: bool(self._notices), MOST_TOOL_SECONDS)
            are_calls = all(isinstance(each, _BeforeCall) for each in self._notices)
            grace = GRACE if is_well_formed and are_calls else GRACE_IF_MALFORMED
            self._changed.wait_for(lambda: self._match(call) or self._has_ended(), grace)
            self._next = self._match(call)
            if not self._next:
                return None
            self._notices.remove(self._next)
            return self._next.call

    def run(self, denial: str | None) -> CallResult:
        assert self._next
        with self._changed:
            ticket, before = self._next.answer, list(self._notices)
            _answer(ticket, denial)

            def is_nested() -> bool:
                """Whether the tool is itself an agent, whose model has now asked for a call."""
                new = (each for each in self._notices if each not in before)
                return any(isinstance(each, Reply | _BeforeModel) for each in new)

            self._wait(
                lambda: ticket in self._results or self._has_ended() or is_nested(),
                MOST_TOOL_SECONDS,
            )
            if ticket in self._results or not self._has_ended():
                return self._results.pop(ticket, HANDED_OVER)
            raise TimeoutError  # The agent ended, and the call may be running still.

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            for each in (*self._notices, self._next):
                if isinstance(each, _BeforeModel | _BeforeCall):
                    each.answer.cancel()
        if self._work:
            self._work.cancel()

    def _match(self, call: ToolCall) -> _BeforeCall | None:
        """The notice of this call. The agent's own code may have altered its arguments."""
        named = [
            e for e in self._notices if isinstance(e, _BeforeCall) and e.call.name == call.name
        ]
        same = (each for each in named if each.call.parsed() == call.parsed())
        later = [each.parsed() for each in self._due if each.name == call.name]
        altered = (each for each in named if each.call.parsed() not in later)
        return next(same, None) or next(altered, None)

    def _has_ended(self) -> bool:
        return any(isinstance(each, _Ended) for each in self._notices)

    def _wait(self, is_ready: Callable[[], bool], timeout: float) -> None:
        if not self._changed.wait_for(lambda: self._is_closed or is_ready(), timeout):
            raise TimeoutError
        if self._is_closed:
            raise TimeoutError

    def _post(self, notice: _Notice) -> None:
        with self._changed:
            if self._is_closed and isinstance(notice, _BeforeModel | _BeforeCall):
                notice.answer.cancel()
            self._notices.append(notice)
            self._changed.notify_all()


@contextmanager
def in_tool() -> Iterator[None]:
    """Mark the code that a tool runs, so that its model calls and tool calls can be told apart."""
    token = _in_tool.set(True)
    try:
        yield
    finally:
        _in_tool.reset(token)


def _sum(first: Usage, second: Usage) -> Usage:
    pairs = zip(astuple(first), astuple(second), strict=True)
    totals: list[Any] = [None if None in pair else sum(pair) for pair in pairs]
    return Usage(*totals)


def _answer(future: Future[T], value: T) -> None:
    if future.set_running_or_notify_cancel():  # The agent may have given up waiting.
        future.set_result(value)


def blocked_on(future: Future[T]) -> T:
    """Wait for Beacon's answer. If the trial is over, raise what `except Exception` lets pass."""
    try:
        return future.result()
    except CancelledError:
        raise asyncio.CancelledError from None
