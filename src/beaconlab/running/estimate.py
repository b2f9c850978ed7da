"""Estimates calls, tokens and cost in advance, without calling a model."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from beaconlab.agents.model import Model
from beaconlab.core.agent import Request
from beaconlab.core.condition import Speaker
from beaconlab.core.messages import Usage
from beaconlab.core.session import TrialSession, baseline_reply
from beaconlab.study.design import Design
from beaconlab.study.schedule import Pairing, schedule, trial_count

SAMPLED_PAIRINGS = 24
CHARACTERS_PER_TOKEN = 3.6
OUTPUT_TOKENS_PER_CALL = 150
TOKENS_PER_IMAGE = 800
UNREHEARSED_TURNS = 6  # Assumed for a world whose tools a dry run may not call.
METHOD = (
    f"Assumes the oracle's number of turns, {CHARACTERS_PER_TOKEN} characters a token, "
    f"{OUTPUT_TOKENS_PER_CALL} output tokens a call and no prompt caching. "
    "A model that reasons at length can cost several times as much."
)


class CostEstimate(NamedTuple):
    model: str
    trials: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None  # None where the price is unknown.

    def totals(self) -> dict[str, float | None]:
        return {name: v for name, v in self._asdict().items() if name not in ("model", "trials")}


def add_up(
    model: Model, trials: int, calls: Sequence[tuple[float, Usage, float | None]], scale: float = 1
) -> CostEstimate:
    """Each entry of `calls` gives how often a call is made, its usage and its cost."""
    costs = [times * cost for times, _, cost in calls if cost is not None]
    return CostEstimate(
        model.id,
        trials,
        round(sum(times for times, _, _ in calls) * scale),
        round(sum(times * usage.input_tokens for times, usage, _ in calls) * scale),
        round(sum(times * usage.output_tokens for times, usage, _ in calls) * scale),
        sum(costs) * scale if len(costs) == len(calls) else None,
    )


def estimate(design: Design, models: Sequence[Model], limit: int | None) -> list[CostEstimate]:
    """Play the oracle on the first few scheduled trials, and scale its requests up to the study."""
    sample = list(islice(schedule(design, limit), SAMPLED_PAIRINGS))
    requests = [each for pairing in sample for each in _requests(pairing)]
    trials = trial_count(design, limit)
    scale = trials / sum(len(pairing.worlds) for pairing in sample)

    def priced(speaker: Model, usage: Usage) -> tuple[float, Usage, float | None]:
        # Each request is priced by itself, because some prices rise with a prompt's length.
        return 1, Usage() if speaker.name.startswith("baseline/") else usage, speaker.cost(usage)

    return [
        add_up(model, trials, [priced(model.for_speaker(s), use) for s, use in requests], scale)
        for model in models
    ]


def total(estimates: Sequence[CostEstimate]) -> CostEstimate:
    _, *counts, costs = zip(*estimates, strict=True)
    trials, calls, read, written = map(sum, counts)
    return CostEstimate("all", trials, calls, read, written, None if None in costs else sum(costs))


def _requests(pairing: Pairing) -> Iterator[tuple[Speaker | None, Usage]]:
    for world in pairing.worlds:
        with closing(TrialSession(world, pairing.condition)) as session:
            if not session.kind.can_rehearse(world):
                yield from ((None, _usage(session.request(), n)) for n in range(UNREHEARSED_TURNS))
                continue
            while not session.ended:
                request = session.request()
                turns = sum(m.role == "assistant" and not m.scripted for m in request.messages)
                yield request.speaker, _usage(request, turns)
                session.step(baseline_reply(session.kind.typical_baseline, request))


def _usage(request: Request, turns: int) -> Usage:
    """The likely usage of a request that follows `turns` replies."""
    opening = [json.dumps([tool.plain() for tool in request.tools])]
    given = [*request.messages[:2], *(m for m in request.messages[2:] if m.scripted)]
    opening += [message.content for message in given]
    prompt = math.ceil(sum(map(len, opening)) / CHARACTERS_PER_TOKEN)
    prompt += TOKENS_PER_IMAGE * sum(len(message.pictures) for message in given)
    return Usage(prompt + OUTPUT_TOKENS_PER_CALL * turns, OUTPUT_TOKENS_PER_CALL)
