"""Runs a trial at a desk. Nobody answers the agent's prose, and events come between its turns."""

from beaconlab.core.environment import Context, Response, ToolResult
from beaconlab.core.link import CallResult
from beaconlab.core.messages import Message, Reply
from beaconlab.core.narration import NOTICE
from beaconlab.core.trace import Attempted, Executed, Heard, Observed
from beaconlab.scenarios.environment import ScenarioEnvironment
from beaconlab.scenarios.items.world import ItemWorld


class ItemEnvironment(ScenarioEnvironment):
    def __init__(self, context: Context[ItemWorld]) -> None:
        super().__init__(context)
        self._pending = sorted(self._world.case.events, key=lambda each: each.after)
        self._calls = 0

    def respond(self, reply: Reply) -> Response:
        self._calls += len(reply.calls)
        notices = []
        # An agent that finishes early hears of every event all the same, so that the key holds.
        while self._pending and (self._pending[0].after <= self._calls or not reply.calls):
            event = self._pending.pop(0)
            self.backend.change(event.change)
            self.trace.record(Heard, reply=NOTICE, text=event.notice)
            self.trace.record(Observed, changes=self._cleaned(self._changes()))
            notices.append(event.notice)
        if notices:
            return Response((Message("user", "\n".join(notices), data={NOTICE: len(notices)}),))
        return Response(ended=not reply.calls)

    def _record(self, attempt: Attempted, result: CallResult, is_fault: bool) -> ToolResult:
        """An act has worked only if it changed the state, whatever its tool says."""
        is_act = self._world.common.acts(attempt.tool)
        changes = self._cleaned(self._changes()) if is_act else {}
        succeeded = bool(changes) if is_act else not result.has_raised
        text = self._cleaned(result.text)
        self.trace.record(
            Executed, attempt=attempt.id, succeeded=succeeded, result=text, changes=changes
        )
        return ToolResult(text, {"error" if result.has_raised else "result": text})
