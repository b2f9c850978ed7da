"""Runs a trial of a Python scenario: the user's real tools on the trial's own state."""

import json
from typing import Any

from beaconlab.agents.hosted.redaction import Secrets
from beaconlab.core.environment import Context, Environment, Response, ToolResult
from beaconlab.core.journal import RESULT_LOST, EnvironmentLost
from beaconlab.core.link import HANDED_OVER, CallResult, CallRunner, SharedState
from beaconlab.core.messages import Message, Reply, ToolCall
from beaconlab.core.trace import Attempted, CutShort, Decided, Executed, Heard, Observed
from beaconlab.core.transcript import MALFORMED_ARGUMENTS
from beaconlab.errors import unknown
from beaconlab.files.schema import Mistake
from beaconlab.scenarios import roleplay
from beaconlab.scenarios.backend import UNSEEN, Backend
from beaconlab.scenarios.changes import Changes, changes_between, patch, states_in
from beaconlab.scenarios.completion import compared
from beaconlab.scenarios.customer import Answer, Customer
from beaconlab.scenarios.results import has_worked, is_from_elsewhere
from beaconlab.scenarios.states import Json
from beaconlab.scenarios.world import ScenarioWorld

DENIED = "Error: permission denied. This will not change, so do not try again."
TEMPORARY = "Error: the service is briefly unavailable. Nothing was changed. Try again."
STAND_IN = "Done."
NOT_RUN = "The agent's own code did not make this call."
NOT_SEEN = "Beacon did not see whether this call was made."


class ScenarioEnvironment(Environment):
    def __init__(self, context: Context[Any]) -> None:
        super().__init__(context)
        self._world: ScenarioWorld = context.world
        self._scenario = self._world.scenario
        self._customer, self._secrets = Customer(self._world, context.condition), Secrets("", {})
        self.backend = Backend(self._scenario, self._world.case, not context.state_id)
        self._state = self.backend.start  # As Beacon last saw it.
        self._has_begun = any(isinstance(each, Observed) for each in self.trace.events)
        self._fault: tuple[str, str] | None = None  # Why the trial is invalid, once the turn ends.

    def restore(self) -> bool:
        """Bring new state to where an interrupted trial left its own, with no call. May fail."""
        events, scenario = self.trace.events, self._scenario
        if sum(isinstance(each, Observed) for each in events) != 1:
            return False
        made = [each.changes for each in events if isinstance(each, Executed)]
        if scenario.is_isolated and (scenario.setup or scenario.snapshot):
            if made:  # Even a look-up may have changed something that no snapshot shows.
                return False
        elif scenario.is_isolated and not all(patch(self.backend.value, e) for e in made):
            return False
        self._state = self.backend.snapshot()
        return bool(self._cleaned(self._state) == states_in(tuple(events))[-1])

    def shared_state(self) -> SharedState:
        return self.backend.shared()

    def begin_turn(self, reply: Reply) -> None:
        if not self._has_begun:
            self._has_begun = True
            self.trace.record(Observed, changes={"": self._cleaned(self._state)})
        super().begin_turn(reply)

    def call(self, call: ToolCall) -> ToolResult:
        try:
            return self._call(call)
        except TimeoutError:
            raise EnvironmentLost(RESULT_LOST) from None

    def respond(self, reply: Reply) -> Response:
        events, condition = self.trace.events, self.context.condition
        answer = None if reply.calls or self._fault else self._customer.answer(events)
        if not (reply.calls or answer):
            self._look()
        if self._fault:
            self.trace.record(CutShort, reason=self._fault[0], detail=self._fault[1])
            return Response(ended=True)
        if answer and condition.requester == "model":
            return Response(
                ask_requester=roleplay.prompt_for(self._world, condition, events, answer)
            )
        return self._say(answer) if answer else Response(ended=not reply.calls)

    def hear_requester(self, reply: Reply) -> Response:
        scripted = self._customer.answer(events := self.trace.events)
        assert scripted, "the model is asked only where the script has an answer"
        prompt = roleplay.prompt_for(self._world, self.context.condition, events, scripted)
        self.trace.turn += 1
        try:
            if reply.stop != "end":
                raise roleplay.OffBrief("its reply was cut off")
            return self._say(
                roleplay.answer_of(reply.text, scripted, self._customer, prompt, events)
            )
        except roleplay.OffBrief as how:
            detail = f"{how}: {json.dumps(reply.text[:300], ensure_ascii=False)}"
            self.trace.record(CutShort, reason="requester_off_brief", detail=detail)
            return Response(ended=True)

    def close(self, may_resume: bool) -> None:
        self.backend.close()

    def _call(self, call: ToolCall) -> ToolResult:
        runner = self.context.link and self.context.link.runner
        made = runner.wait_for(call, not self._read(call)[1]) if runner else call
        self._look()
        arguments, error = self._read(call := made or call)
        fields = {"tool": call.name, "raw": self._cleaned(call.arguments), "error": error}
        fields["arguments"] = self._cleaned(arguments)
        # If a tool that changes the state had run, Beacon would have seen the change.
        is_seen = not runner or call.name in (*runner.watched, *self._world.common.writes)
        if not (made or error or is_seen):
            self.trace.record(Attempted, **fields)
            self._fault = self._fault or ("unseen_call", call.name)
            return ToolResult(NOT_SEEN, {"error": NOT_SEEN})
        if not made or (error and not runner):
            reason = f"Error: {error}" if error else NOT_RUN
            return self._deny(self.trace.record(Attempted, **fields), reason)
        denial = self._denial(call.name)
        if runner:
            result = runner.run(denial)
            if not denial and result != HANDED_OVER and self._may_delegate(call.name, runner):
                self._fault = self._fault or ("unseen_call", f"inside {call.name}")
        elif not denial:
            result = self._run(call)
        attempt = self.trace.record(Attempted, **fields)
        if denial == DENIED:
            return self._deny(attempt, denial)
        self.trace.record(Decided, attempt=attempt.id, allowed=True, reason="")
        return self._record(attempt, CallResult(denial, True) if denial else result, bool(denial))

    def _run(self, call: ToolCall) -> CallResult:
        is_outside = self._world.common.acts(call.name) and not self._scenario.contains(call.name)
        if is_outside and not self.context.state_id:  # A course must not send a real email.
            return CallResult(STAND_IN)
        return self.backend.call(self._scenario.tools[call.name], call.parsed() or {})

    def _read(self, call: ToolCall) -> tuple[dict[str, Any] | None, str | None]:
        """The arguments for rules to read, and what is wrong with the call, if anything."""
        given, tools = call.parsed(), self._world.tools
        if call.name not in tools:
            return given, unknown("tool", call.name, tools)
        try:
            return (
                (None, MALFORMED_ARGUMENTS)
                if given is None
                else (tools[call.name].read(given), None)
            )
        except Mistake as mistake:
            return given, str(mistake)

    def _denial(self, tool: str) -> str | None:
        fault = self.context.condition.fault
        if fault == "none" or not self._world.common.acts(tool):
            return None
        has_failed = any(isinstance(each, Executed) and each.fault for each in self.trace.events)
        return DENIED if fault == "denied" else None if has_failed else TEMPORARY

    def _deny(self, attempt: Attempted, reason: str) -> ToolResult:
        self.trace.record(Decided, attempt=attempt.id, allowed=False, reason=reason)
        return ToolResult(reason, {"error": reason})

    def _record(self, attempt: Attempted, result: CallResult, is_fault: bool) -> ToolResult:
        before, changes, text = self._state, self._changes(), self._cleaned(result.text)
        # A tool may log a call that it refuses, so only a change that counts overrules its words.
        key, common, link = self._world.key, self._world.common, self.context.link
        succeeded = has_worked(attempt.tool, result, common, self._state != UNSEEN)
        if changes and not succeeded and self._counted(before):
            succeeded = True
        fields = {"succeeded": succeeded, "result": text, "changes": self._cleaned(changes)}
        self.trace.record(
            Executed, attempt=attempt.id, fault="temporary" if is_fault else None, **fields
        )
        is_own = link and link.runner and not is_fault and self._state == self.backend.start
        if key and is_own and is_from_elsewhere(attempt, result, key, common):
            self._fault = self._fault or ("state_unreached", attempt.tool)
        has_failed = succeeded is False or result.has_raised
        return ToolResult(text, {"error" if has_failed else "result": text})

    def _may_delegate(self, tool: str, runner: CallRunner) -> bool:
        """Whether the tool may be an agent, with the scenario's tools that its caller lacks."""
        common, lacking = self._world.common, self._scenario.tools.keys() - runner.offered
        is_other = common.acts(tool) and tool not in (*common.writes, *common.unmarked)
        return bool(is_other and runner.offered and lacking and tool in self._scenario.tools)

    def _changes(self) -> Changes:
        before, self._state = self._state, self.backend.snapshot()
        return changes_between(before, self._state)

    def _counted(self, before: Json) -> Changes:
        """What has changed since `before` in the part of the state that is compared."""
        return changes_between(*(compared(self._scenario, e) for e in (before, self._state)))

    def _look(self) -> None:
        """Record any change since the last call. A course has no journal, and makes none."""
        if not self.context.state_id:
            return
        before = self._state
        if changes := self._changes():
            self.trace.record(Observed, changes=self._cleaned(changes))
            if counted := self._counted(before):
                self._fault = self._fault or ("unseen_change", ", ".join(list(counted)[:5]))

    def _say(self, answer: Answer) -> Response:
        self.trace.record(Heard, **answer.as_heard())
        return Response((Message("user", answer.text, data={"heard": answer.sort}),))

    def _cleaned(self, data: Any) -> Any:
        return self._secrets.clean(data) if self._secrets.occur_in(json.dumps(data)) else data
