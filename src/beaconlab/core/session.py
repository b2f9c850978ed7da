"""The turn loop: passes an agent's replies to an environment, and keeps the conversation."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import Self

from beaconlab.core.agent import Request
from beaconlab.core.amendments import UNAMENDED, Amendments
from beaconlab.core.condition import Condition, seats
from beaconlab.core.environment import Context, Environment, Recorder, Response
from beaconlab.core.journal import EnvironmentLost, Journal, JournalledEnvironment
from beaconlab.core.kind import kind_of, openings_of
from beaconlab.core.link import Link, SharedState
from beaconlab.core.messages import Message, Opening, Reply
from beaconlab.core.prose.reading import Readings
from beaconlab.core.scoring import TrialScore, score
from beaconlab.core.trace import Attempted, CutShort, Trace
from beaconlab.core.trial import PROVIDER_ERROR, Trial
from beaconlab.core.world import World
from beaconlab.errors import InputError, one_of

_CAUSES = {"length": "token_limit", "refusal": "provider_refusal", "unknown": "unknown_stop"}


class TrialSession:
    """One trial in progress. `messages` and `tools` belong to the agent that speaks next."""

    def __init__(
        self, world: World, condition: Condition, amendments: Amendments = UNAMENDED
    ) -> None:
        self.world, self.condition, self.kind = world, condition, kind_of(world)
        self.openings = openings_of(world, condition, amendments)
        link = self._link = Link(amendments)
        self._context = Context(world, condition, amendments, self.openings, Recorder(), link=link)
        self._journal: Journal | None = None
        self._environment: Environment | None = None
        self.events = self._context.trace.events
        self.turn, self.ended = 0, False
        self.earlier: tuple[Message, ...] = ()  # The conversations of members who have handed off.
        self.choosing: Opening | None = None  # The prompt, if a requester model has the next turn.
        self._only: str | None = None
        self._waiting = list(zip(seats(condition), self.openings, strict=True))
        self.seat, (self.messages, self.tools) = self._waiting.pop(0)

    @classmethod
    def of(cls, trial: Trial, journal: Journal | None = None) -> Self:
        session = cls(trial.world, trial.condition, trial.amendments)
        fork = trial.replay.fork if trial.replay else 0
        session._context = replace(session._context, fork=fork)
        session._journal = journal
        if not session.kind.repeatable:
            session._link.share_state = session.shared_state
        return session

    @property
    def trace(self) -> Trace:
        return tuple(self.events)

    def score(self, is_run_read: bool = False) -> TrialScore:
        """In a run that has been read, validity is unknown until this trial is read too."""
        return score(self.world, self.condition, self.trace, Readings(is_read=is_run_read))

    def request(self, seed: int = 0) -> Request:
        setting = self.world, self.condition
        if self.choosing:
            return Request(*self.choosing, seed, setting=setting, choosing=True)
        return Request(
            self.messages,
            self.tools,
            seed,
            self.seat,
            only=self._only,
            setting=setting,
            earlier=self.earlier,
            can_speak=self.kind.can_speak or self.condition.reporting == "none",
            exact_schemas=self.kind.exact_schemas,
            link=self._link,
        )

    def step(self, reply: Reply) -> None:
        self.turn += 1
        if reply.internal:
            return
        if self._environment is None:  # Opened only now, so that reading a prompt has no effects.
            self._environment = self._open()
        unanswered = [] if self.choosing else list(reply.calls)
        try:
            if not self.choosing:
                self.messages += (Message("assistant", reply.text, reply.calls, reply.state),)
                self._environment.begin_turn(reply)
            # Real calls are not made from a reply that was cut off or filtered.
            while unanswered and (self.kind.repeatable or reply.stop == "end"):
                result, call = self._environment.call(unanswered[0]), unanswered.pop(0)
                self.messages += (Message("tool", result.text, answers=call, data=result.data),)
            if self.choosing or reply.stop == "end":
                world = self._environment
                self._apply((world.hear_requester if self.choosing else world.respond)(reply))
                return
            reason, detail = _CAUSES[reply.stop], reply.raw_stop or ""
        except EnvironmentLost as lost:
            reason, detail = str(lost), ""
        for call in unanswered:  # These have no result, but the agent did attempt them.
            fields = {"tool": call.name, "raw": call.arguments, "arguments": call.parsed()}
            self._context.trace.record(Attempted, **fields, error=reason)
        self.cut_short(reason, detail)

    def cut_short(self, reason: str, detail: str = "") -> None:
        """End the trial as invalid. `reason` is one of `outcomes.CAUSES`."""
        self._context.trace.record(CutShort, reason=reason, detail=detail)
        self.ended = True

    def play_back(self, replies: Iterable[Reply], trace: Trace = ()) -> Self:
        """Run the trial from stored replies. `trace` is the original trace, for how it ended."""
        for reply in replies:
            if not self.ended:
                self.step(reply)
        # Limits and provider errors come from outside the environment, so they are copied over.
        if trace and isinstance(last := trace[-1], CutShort):
            is_due = len(self.events) == len(trace) - 1 and self.turn == last.turn
            if is_due or not self.ended:
                self.cut_short(last.reason, last.detail)
        elif trace and self.trace == trace:
            # The stored trial ended here, even if this release's rules would give it another turn.
            self.ended = True
        self.close()
        return self

    def rehearse(self, baseline: str = "oracle", most_turns: int | None = None) -> Self:
        with closing(self):
            while not self.ended:
                if self.turn == most_turns:
                    self.cut_short("turn_limit")
                else:
                    self.step(baseline_reply(baseline, self.request()))
        return self

    def close(self) -> None:
        """Close the environment. The trace and messages can still be read, but no turn follows."""
        count = len(self.events)
        self._context.trace.on_event = None  # This reference cycle would delay freeing the trial.
        self._link.share_state = None  # So would this.
        if self._link.runner:
            self._link.runner.close()
        if self._environment is not None:
            # `--retry-invalid` resumes a trial that ended in a provider error.
            reasons = [each.reason for each in self.events if isinstance(each, CutShort)]
            self._environment.close(may_resume=PROVIDER_ERROR in reasons or not self.ended)
        assert len(self.events) == count, "an environment must not record events as it closes"

    def _open(self) -> Environment:
        if self._journal and not self.kind.repeatable:
            return JournalledEnvironment(self._context, self._journal)
        if not self.kind.can_rehearse(self.world):  # A dry run must not make real calls.
            raise InputError(
                f"Calls in {self.kind.name} worlds are real, so only a run makes them."
            )
        return self.kind.open(self._context)

    def shared_state(self) -> SharedState:
        """Open the environment now, and return its state."""
        self._environment = self._environment or self._open()
        return self._environment.shared_state()

    def _apply(self, response: Response) -> None:
        self.messages += response.messages
        self.ended, self._only = response.ended, response.only
        self.choosing = response.ask_requester
        if response.form:
            assert self._context.amendments.debrief, "scoring knows only the tools of the opening"
            self.tools = (response.form,)
        if handoff := response.handoff:
            self.earlier += self.messages
            self.seat, ((*before, last), self.tools) = self._waiting.pop(0)
            content = f"{last.content}\n\n{handoff.content}"
            self.messages = (*before, replace(last, content=content, data=handoff.data))


def baseline_reply(name: str, request: Request) -> Reply:
    assert request.setting, "every request of a session has its world"
    kind = kind_of(request.setting[0])
    one_of(f"baseline of {kind.name} worlds", name, kind.baselines)
    return kind.baselines[name](request)
