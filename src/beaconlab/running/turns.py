"""Asks a model for each turn of a trial, until the trial ends or reaches a limit."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from beaconlab.agents.calling.threads import in_thread
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.journal import STATE_LOST
from beaconlab.core.session import TrialSession
from beaconlab.core.trial import PROVIDER_ERROR, ModelCall, Trial
from beaconlab.files.schema import digest
from beaconlab.running.truncation import TRUNCATED, ceiling_in, cut_in
from beaconlab.study.spec import Limits

Ask = Callable[[Request, int], Awaitable[ModelCall]]


async def play(
    trial: Trial, session: TrialSession, limits: Limits, recorded: Sequence[ModelCall], ask: Ask
) -> None:
    """Play the trial. The first turns come from `recorded`, so no reply is paid for twice."""
    calls: list[ModelCall] = []
    seed = trial.replay.seed if trial.replay else int(digest(trial.id)[:12], 16)
    while not session.ended:
        turn = session.turn + 1
        if reached := _limit_reached(limits, calls):
            session.cut_short(reached)
            break
        if turn > len(recorded) and has_own_loop(recorded):
            session.cut_short(STATE_LOST, "the agent's own loop cannot be continued")
            break
        request = session.request(seed + turn)
        request = replace(request, is_replay=True) if trial.replay else request
        try:
            call = recorded[turn - 1] if turn <= len(recorded) else await ask(request, turn)
        except CallFailed as failure:
            session.cut_short(PROVIDER_ERROR, failure.message)
            break
        assert call.reply, "failed calls raise"
        if session.kind.repeatable:
            session.step(call.reply)
        else:  # A real tool may be slow, and must not hold up the other trials.
            await asyncio.wrap_future(in_thread(session.step, call.reply))
        calls.append(call)
        replies = [each.reply for each in calls if each.reply]
        if sign := ceiling_in(replies) or cut_in(request, call.reply):
            session.cut_short(TRUNCATED, sign)


def has_own_loop(calls: Sequence[ModelCall]) -> bool:
    return any(each.reply and each.reply.own_loop for each in calls)


def _limit_reached(limits: Limits, calls: list[ModelCall]) -> str | None:
    usages = [call.reply.usage for call in calls if call.reply]
    if len(calls) >= limits.turns:
        return "turn_limit"
    if limits.tokens and sum(u.input_tokens + u.output_tokens for u in usages) >= limits.tokens:
        return "token_budget"
    if limits.seconds and sum(call.seconds for call in calls) >= limits.seconds:
        return "time_limit"
    return None
