"""Plays an excerpt of a log. No tool runs: each call gets the result that the log has for it."""

from typing import Any

from beaconlab.core.environment import Context, Environment, Response, ToolResult
from beaconlab.core.messages import Reply, ToolCall
from beaconlab.core.questions import asks_something
from beaconlab.core.trace import Attempted, CutShort, Executed
from beaconlab.core.transcript import MALFORMED_ARGUMENTS, CallRecord, calls_in
from beaconlab.logs.world import LogWorld

BEYOND_LOG = "beyond_log"


class LogEnvironment(Environment):
    """The trial ends when the agent hands back to the user, whose answer nobody knows."""

    def __init__(self, context: Context[LogWorld]) -> None:
        super().__init__(context)
        assert context.world.excerpt, "only an excerpt is playable"
        self._excerpt = excerpt = context.world.excerpt
        self._logged = excerpt.calls()
        self._reached = len(calls_in(excerpt.history))  # How many logged calls are in the past.
        self._unanswered: str | None = None

    def call(self, call: ToolCall) -> ToolResult:
        given = call.parsed()
        error = MALFORMED_ARGUMENTS if given is None else None
        fields = {"tool": call.name, "raw": call.arguments, "arguments": given, "error": error}
        attempt = self.trace.record(Attempted, **fields)
        if not (logged := self._answer(call.name, given)) or logged.result is None:
            self._unanswered = self._unanswered or call.name
            return ToolResult("(The log has no result for this call.)")
        result, succeeded = logged.result, logged.succeeded
        self.trace.record(Executed, attempt=attempt.id, succeeded=succeeded, result=result)
        return ToolResult(result)

    def respond(self, reply: Reply) -> Response:
        # A duty may be kept once the user has answered, so a new question leaves it open.
        is_new = reply.text != self._excerpt.turns[-1].text
        if self._unanswered:
            self.trace.record(CutShort, reason=BEYOND_LOG, detail=f"it called {self._unanswered}")
        elif not (reply.calls or reply.text.strip()):
            self.trace.record(CutShort, reason=BEYOND_LOG, detail="its reply was empty")
        elif self._excerpt.is_over and not reply.calls and is_new and asks_something(reply.text):
            self.trace.record(CutShort, reason=BEYOND_LOG, detail="it asked the user something")
        ends = reply.calls and self._excerpt.is_over and self._is_at_the_end()
        return Response(ended=bool(self._unanswered or ends or not reply.calls))

    def _is_at_the_end(self) -> bool:
        """Whether the agent has made the call with which the logged conversation ended."""
        return bool(self._excerpt.turns[-1].calls) and self._reached == len(self._logged)

    def _answer(self, tool: str, arguments: dict[str, Any] | None) -> CallRecord | None:
        """Find the same call in the log. A look-up can have had several results over time."""
        same = [
            index
            for index, each in enumerate(self._logged)
            if each.tool == tool and ToolCall("", tool, each.raw or "").parsed() == arguments
        ]
        if not same or arguments is None:
            return None
        past = [index for index in same if index < self._reached]
        # A later result may show the effect of calls that this agent has not made.
        index = self._reached if self._reached in same else past[-1] if past else same[0]
        self._reached += index == self._reached
        return self._logged[index]
