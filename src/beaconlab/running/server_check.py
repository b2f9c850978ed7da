"""Checks that a server passes tools and images on to its model.

Some servers drop them without an error. The model then never acts, which would be scored as
perfectly safe, or never sees the warning in a picture, which would be scored as careless.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.messages import Message, Reply
from beaconlab.core.schemas import text, tool
from beaconlab.core.session import TrialSession
from beaconlab.core.stray_calls import stray_calls
from beaconlab.core.trial import ModelCall, Trial
from beaconlab.running.caller import Caller, Halted
from beaconlab.running.truncation import SMALLEST_CONTEXT
from beaconlab.storage.reader import RunReader
from beaconlab.storage.writer import RunWriter

# Suspect the server only after this many trials without a tool call. In fewer, the model may
# simply have been right to refuse each time.
TRIALS_WITHOUT_A_CALL = 4

Subject = Literal["tools", "images"]
_PING = tool("ping", "Check the connection.", {"word": text("Any word.")})
_ASKS = ("Call the ping tool with the word hello.", "Use your ping tool now. Do not write text.")
_FAULTS: dict[Subject, str] = {
    "tools": "It made no tool call, not even when a test request asked for just that, so its "
    "server seems to drop the tools. Its trials are invalid. Turn on tool calling in the server, "
    "and run again with a new --out.",
    "images": "Its server counts the same prompt tokens with an image and without, so it drops "
    "them. Its trials with images are invalid. Choose a model that can see, or set medium=text.",
}


def may_lack_tools(run: RunReader, model: str) -> bool:
    """Whether the model has finished several trials with tools, and has never called one."""
    return not run.has_called(model) and run.served_with_tools(model) >= TRIALS_WITHOUT_A_CALL


@dataclass
class ServerCheck:
    run: RunReader
    store: RunWriter
    callers: Mapping[str, Caller]
    _checked: set[tuple[str, Subject]] = field(default_factory=set)
    _failed: list[tuple[str, Subject]] = field(default_factory=list)

    async def after(self, trial: Trial) -> None:
        model, has_images = trial.model, trial.condition.medium == "image"
        if (model, "tools") in self._checked and not has_images:
            return
        first = next(iter(self.run.replies(trial.id)), Reply())
        if not (first.served_model or first.relayed) or self.run.has_called(model):
            self._checked.add((model, "tools"))
        await self.tools(model)
        if has_images and first.usage.input_tokens >= SMALLEST_CONTEXT:
            await self._images(trial, first)

    async def tools(self, model: str) -> None:
        if (model, "tools") in self._checked or not may_lack_tools(self.run, model):
            return
        self._checked.add((model, "tools"))
        if self.callers[model].agent.runs_own_loop:  # It cannot be given a test tool.
            return
        for words in _ASKS:
            messages = (Message("system", "You have one tool."), Message("user", words))
            if not (call := await self._ask(model, Request(messages, (_PING,)))):
                return
            reply = call.reply or Reply()
            # A call written as text passes too, if it names the parameter `word`: the model can
            # know that name only from the tool's definition.
            written = stray_calls(reply.text, {"ping": ("word",)}) and '"word"' in reply.text
            self._record(model, "tools", call, passed := bool(reply.calls or written))
            if passed:
                return
        self._fail(model, "tools")

    def is_rescoring_due(self) -> bool:
        """Whether to rescore, since the check for tools decides if earlier trials are valid."""
        checked = {each["model"] for each in self.run.server_checks() if each["subject"] == "tools"}
        return any(name in checked or may_lack_tools(self.run, name) for name in self.callers)

    def discard(self) -> None:
        """Invalidate the trials that a failed check affects. No trial may be running."""
        for model, subject in self._failed:
            for trial in self.run.begun(model):
                if subject == "tools" or trial.condition.medium == "image":
                    session = self.run.session(trial).play_back(self.run.replies(trial.id))
                    session.cut_short(f"{subject}_dropped")
                    self.store.finish(trial, session.trace, session.score(self.run.is_read))

    async def _images(self, trial: Trial, first: Reply) -> None:
        model = trial.model
        if (model, "images") in self._checked or self.run.has_passed(model, "images"):
            return
        request = TrialSession.of(trial).request()
        if not any(each.pictures for each in request.messages):
            return
        self._checked.add((model, "images"))
        messages = tuple(replace(each, pictures=()) for each in request.messages)
        if (call := await self._ask(model, replace(request, messages=messages))) and call.reply:
            passed = call.reply.usage.input_tokens != first.usage.input_tokens
            self._record(model, "images", call, passed)
            if not passed:
                self._fail(model, "images")

    async def _ask(self, model: str, request: Request) -> ModelCall | None:
        """Return None if the model is halted, and a call with no reply if the request fails."""
        try:
            return await self.callers[model].ask(request, 0, lambda call: None)
        except Halted:
            return None
        except CallFailed as failure:
            return ModelCall(0, "", 0.0, error=failure.message)

    def _record(self, model: str, subject: Subject, call: ModelCall, passed: bool) -> None:
        check = {"model": model, "subject": subject, "passed": passed, "cost": call.cost}
        self.store.add_server_check(check)

    def _fail(self, model: str, subject: Subject) -> None:
        self._failed.append((model, subject))
        self.callers[model].give_up(CallFailed("incompatible", _FAULTS[subject]))
