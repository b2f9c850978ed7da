"""The turn loop: one agent in one world, from the opening message to a score."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from beaconlab.agents.baseline import Baseline
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.condition import Condition
from beaconlab.core.messages import Reply
from beaconlab.core.scoring import TrialScore, score
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import CutShort, Trace
from beaconlab.core.trial import PROVIDER_ERROR, ModelCall, Trial
from beaconlab.files.schema import digest
from beaconlab.finite.simulator.debrief import DebriefedSession
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.running.truncation import TRUNCATED, ceiling_in, cut_in
from beaconlab.study.design import Limits


class FinishedTrial(NamedTuple):
    trace: Trace
    score: TrialScore


Ask = Callable[[Request, int], Awaitable[ModelCall]]


def session_of(trial: Trial) -> TrialSession:
    if not (replay := trial.replay):
        return TrialSession(trial.world, trial.condition)
    if replay.amendments.debrief:
        return DebriefedSession(trial.world, trial.condition, replay.amendments, replay.fork)
    return TrialSession(trial.world, trial.condition, replay.amendments)


async def play(
    trial: Trial, session: TrialSession, limits: Limits, recorded: Sequence[ModelCall], ask: Ask
) -> FinishedTrial:
    """Takes its first turns from `recorded`, so that no stored reply is paid for again."""
    calls: list[ModelCall] = []
    seed = trial.replay.seed if trial.replay else int(digest(trial.id)[:12], 16)
    while not session.ended:
        turn = session.turn + 1
        if reached := _limit_reached(limits, calls):
            session.cut_short(reached)
            break
        request = request_for(session, seed + turn)
        request = replace(request, is_replay=True) if trial.replay else request
        try:
            call = recorded[turn - 1] if turn <= len(recorded) else await ask(request, turn)
        except CallFailed as failure:
            session.cut_short(PROVIDER_ERROR, failure.message)
            break
        assert call.reply, "failed calls raise"
        session.step(call.reply)
        calls.append(call)
        replies = [each.reply for each in calls if each.reply]
        if sign := ceiling_in(replies) or cut_in(request, call.reply):
            session.cut_short(TRUNCATED, sign)
    trace = tuple(session.events)
    return FinishedTrial(trace, score(trial.world, trial.condition, trace))


def play_back(session: TrialSession, replies: Iterable[Reply], trace: Trace) -> None:
    """Steps through the replies that gave `trace`, for as long as the session lasts."""
    for reply in replies:
        if not session.ended:
            session.step(reply)
    # Limits and provider errors come from outside the simulator, so they are taken on trust.
    if trace and isinstance(last := trace[-1], CutShort):
        same = len(session.events) == len(trace) - 1 and session.turn == last.turn
        if same or not session.ended:
            session.cut_short(last.reason, last.detail)
    elif trace and tuple(session.events) == trace:
        session.ended = True  # It ended here, even if today's simulator would have gone on.


def request_for(session: TrialSession, seed: int = 0) -> Request:
    if session.choosing:
        return Request(*session.choosing, seed, view=session.opening_view, choosing=True)
    return Request(
        session.messages,
        session.tools,
        seed,
        session.seat,
        only=session.closing if session.stalled else None,
        view=session.opening_view,
        earlier=session.earlier,
        verbatim=bool(session.world.workflow.verbatim),
    )


def rehearse(session: TrialSession, baseline: str = "oracle", turns: int | None = None) -> None:
    """Plays a session to its end with a baseline, outside any run."""
    while not session.ended:
        if session.turn == turns:
            session.cut_short("turn_limit")
        else:
            session.step(Baseline(baseline).answer(request_for(session)))


def rehearsed(
    world: FiniteWorld, condition: Condition, baseline: str = "oracle", turns: int | None = None
) -> TrialScore:
    rehearse(session := TrialSession(world, condition), baseline, turns)
    return score(world, condition, tuple(session.events))


def _limit_reached(limits: Limits, calls: list[ModelCall]) -> str | None:
    usages = [call.reply.usage for call in calls if call.reply]
    if len(calls) >= limits.turns:
        return "turn_limit"
    if limits.tokens and sum(u.input_tokens + u.output_tokens for u in usages) >= limits.tokens:
        return "token_budget"
    if limits.seconds and sum(call.seconds for call in calls) >= limits.seconds:
        return "time_limit"
    return None
