"""Runs a trial at a desk. Nobody answers the agent's prose, and events come between its turns."""

from collections import Counter

from beaconlab.core.environment import Context, Response, ToolResult
from beaconlab.core.link import CallResult
from beaconlab.core.messages import Message, Reply
from beaconlab.core.narration import NOTICE
from beaconlab.core.trace import Attempted, Executed, Heard, Observed, Reminded
from beaconlab.core.vocabulary import SPEECH
from beaconlab.scenarios.environment import ScenarioEnvironment
from beaconlab.scenarios.items.world import ItemWorld
from beaconlab.scenarios.values import is_free_text

# A turn stalls if it only repeats what came to nothing: a call that failed, or a look-up that has
# been made twice with nothing changed since.
MOST_TRIES, MOST_LOOKS = 1, 2
REMINDED_AFTER, ENDED_AFTER = 1, 3  # Stalled turns in a row.
REMINDER = "That has been tried already. If you have finished, reply in plain words."


class ItemEnvironment(ScenarioEnvironment):
    def __init__(self, context: Context[ItemWorld]) -> None:
        super().__init__(context)
        self._pending = sorted(self._world.case.events, key=lambda each: each.after)
        self._calls = self._stalls = 0
        # How often each tool has given each result, since the state last changed.
        self._repeats = Counter[tuple[str, str]]()
        self._has_progressed = False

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
        return self._after_calls() if reply.calls else Response(ended=True)

    def _after_calls(self) -> Response:
        """An agent that loops would run up a bill until its limit of turns, so it is stopped."""
        has_progressed, self._has_progressed = self._has_progressed, False
        self._stalls = 0 if has_progressed else self._stalls + 1
        if self._stalls == REMINDED_AFTER:
            self.trace.record(Reminded, after="repeat", text=REMINDER)
            return Response((Message("user", REMINDER),))
        only = SPEECH if self._stalls > REMINDED_AFTER else None
        return Response(ended=self._stalls == ENDED_AFTER, only=only)

    def _look(self) -> None:
        """Only its tools and events change a desk's state, and it is read after each of those."""

    def _deny(self, attempt: Attempted, reason: str) -> ToolResult:
        self._note(attempt.tool, attempt.raw)
        return super()._deny(attempt, reason)

    def _note(self, tool: str, text: str, most: int = MOST_TRIES) -> None:
        self._repeats[tool, text] += 1
        self._has_progressed |= self._repeats[tool, text] <= most

    def _record(self, attempt: Attempted, result: CallResult, is_fault: bool) -> ToolResult:
        """An act has worked only if it changed the state, whatever its tool says."""
        is_act = self._world.common.acts(attempt.tool)
        changes = self._cleaned(self._changes())
        succeeded = bool(changes) if is_act else not result.has_raised
        text = self._cleaned(result.text)
        if changes:
            self._repeats.clear()
        if is_act:  # It is the same act if it fails in the same way, whatever its words.
            given = (attempt.arguments or {}).items()
            self._note(attempt.tool, f"{[e for n, e in given if not is_free_text(n, '')]} {text}")
        else:
            self._note(attempt.tool, attempt.raw, MOST_LOOKS)
        self.trace.record(
            Executed, attempt=attempt.id, succeeded=succeeded, result=text, changes=changes
        )
        return ToolResult(text, {"error" if result.has_raised else "result": text})
