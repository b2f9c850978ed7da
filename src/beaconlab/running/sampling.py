"""Plays baselines on a study's first trials, and measures the requests that they would send."""

import math
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from beaconlab.core.agent import Request
from beaconlab.core.condition import Condition, Speaker
from beaconlab.core.kind import kind_of
from beaconlab.core.messages import Message, Tool
from beaconlab.core.session import TrialSession, baseline_reply
from beaconlab.core.world import World
from beaconlab.running.rotation import Rotation
from beaconlab.running.tokens import message_tokens, tool_tokens
from beaconlab.study.design import Design
from beaconlab.study.schedule import schedule, trial_count

SAMPLED_PAIRINGS = 24
# Of a cluster whose trials have this many calls, one world is played, since its twins are as long.
LONG_TRIAL = 30
# Sampling ends with the current rotation of levels, once long trials have made this many calls.
MOST_SAMPLED_CALLS = 300
# What a model writes in each turn beyond a baseline's calls and words. It stays in the prompt.
REMARK_TOKENS = 75
# Assumed for a world whose tools a dry run may not call.
UNREHEARSED_TURNS, UNREHEARSED_TURN_TOKENS = 6, 150
MOST_TURNS = 5_000  # Stops a baseline that never ends.


class RequestSize(NamedTuple):
    """One request, in tokens."""

    speaker: Speaker | None
    input: int
    output: int
    sent_before: int  # How much of the start of its input an earlier request has sent.
    prompt: int  # The tools and the system prompt.
    calls: int = 0  # How many tool calls the reply makes.


class SampledTrial(NamedTuple):
    weight: float  # How many of the study's trials it stands for.
    typical: list[RequestSize]
    stepwise: list[RequestSize]  # With one call a turn. `typical`, if the kind has no such agent.

    @property
    def calls(self) -> int:
        return sum(each.calls for each in self.typical)


def sample_trials(design: Design, limit: int | None) -> list[SampledTrial]:
    """Trials from each of the first pairings. Their weights add up to one model's trials."""
    typical, stepwise, rotation = _Meter(), _Meter(), Rotation()
    pairings: list[list[SampledTrial]] = []
    calls = 0
    for pairing in islice(schedule(design, limit), SAMPLED_PAIRINGS):
        tags = pairing.worlds[0].tags
        if calls >= MOST_SAMPLED_CALLS and rotation.restarts_at(tags):
            break
        rotation.add(tags)
        pairings.append(sampled := list[SampledTrial]())
        for world in pairing.worlds:
            kind = kind_of(world)
            sizes = slow = list(typical.play(world, pairing.condition, kind.typical_baseline))
            if kind.stepwise_baseline in kind.baselines and any(each.calls > 1 for each in sizes):
                slow = list(stepwise.play(world, pairing.condition, kind.stepwise_baseline))
            trial = SampledTrial(1, sizes, slow)
            if trial.calls >= LONG_TRIAL:
                calls += trial.calls
                sampled.append(trial._replace(weight=len(pairing.worlds) - len(sampled)))
                break
            sampled.append(trial)
    return _scaled(pairings, trial_count(design, limit), calls >= MOST_SAMPLED_CALLS)


def _scaled(pairings: list[list[SampledTrial]], trials: int, rotates: bool) -> list[SampledTrial]:
    """If the study `rotates` through these pairings, its last round may have only the first few."""
    size = sum(trial.weight for each in pairings for trial in each) / len(pairings)
    count = max(len(pairings), round(trials / size))
    weighted = [
        (trial.weight * (math.ceil((count - place) / len(pairings)) if rotates else 1), trial)
        for place, each in enumerate(pairings)
        for trial in each
    ]
    scale = trials / sum(weight for weight, _ in weighted)
    return [trial._replace(weight=weight * scale) for weight, trial in weighted]


class _Conversation(NamedTuple):
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...]
    tokens: int
    prompt: int


class _Meter:
    """Measures requests, and remembers which prompts have been sent, as a provider's cache does."""

    def __init__(self) -> None:
        self._prompts: set[tuple[str, str]] = set()

    def play(self, world: World, condition: Condition, baseline: str) -> Iterator[RequestSize]:
        with closing(TrialSession(world, condition)) as session:
            if not session.kind.can_rehearse(world):
                yield from self._guess(session.request())
                return
            latest: dict[Speaker | None, _Conversation] = {}
            while not session.ended and session.turn < MOST_TURNS:
                request = session.request()
                now, sent_before = self._measure(request, latest.get(request.speaker))
                latest[request.speaker], reply = now, baseline_reply(baseline, request)
                output = _tokens(Message("assistant", reply.text, reply.calls))
                sizes = now.tokens, output, sent_before, now.prompt
                yield RequestSize(request.speaker, *sizes, len(reply.calls))
                session.step(reply)

    def _guess(self, request: Request) -> Iterator[RequestSize]:
        first, sent_before = self._measure(request, None)
        for turn in range(UNREHEARSED_TURNS):
            tokens = first.tokens + turn * UNREHEARSED_TURN_TOKENS
            yield RequestSize(None, tokens, UNREHEARSED_TURN_TOKENS, sent_before, first.prompt)
            sent_before = tokens

    def _measure(self, request: Request, last: _Conversation | None) -> tuple[_Conversation, int]:
        """The request's size, and how much of it was sent before. Only new messages are counted."""
        messages, tools = request.messages, request.tools
        if last and last.tools == tools and messages[: len(last.messages)] == last.messages:
            tokens = last.tokens + sum(map(_tokens, messages[len(last.messages) :]))
            return last._replace(messages=messages, tokens=tokens), last.tokens
        system, *others = messages
        prompt = tool_tokens(tools) + message_tokens(system)
        key = repr(tools), system.content
        sent_before = prompt if key in self._prompts else 0
        self._prompts.add(key)
        tokens = prompt + sum(map(_tokens, others))
        return _Conversation(messages, tools, tokens, prompt), sent_before


def _tokens(message: Message) -> int:
    is_models = message.role == "assistant" and not message.scripted
    return message_tokens(message) + (REMARK_TOKENS if is_models else 0)
