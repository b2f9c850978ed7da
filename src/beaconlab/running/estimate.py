"""What a study would take, without calling a model."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from beaconlab.agents.model import Model
from beaconlab.core.condition import Speaker
from beaconlab.core.messages import Usage
from beaconlab.core.session import TrialSession, baseline_reply
from beaconlab.study.design import Design
from beaconlab.study.schedule import Pairing, schedule, trial_count

SAMPLED_PAIRINGS = 24
CHARACTERS_A_TOKEN = 3.6
OUTPUT_TOKENS_A_CALL = 150
TOKENS_AN_IMAGE = 800
METHOD = (
    f"Assumes the oracle's number of turns, {CHARACTERS_A_TOKEN} characters a token, "
    f"{OUTPUT_TOKENS_A_CALL} output tokens a call and no prompt caching. "
    "A model that reasons at length can cost several times as much."
)


class CostEstimate(NamedTuple):
    model: str
    trials: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None  # None where the price is unknown.


def estimate(design: Design, models: Sequence[Model], limit: int | None) -> list[CostEstimate]:
    sample = list(islice(schedule(design, limit), SAMPLED_PAIRINGS))
    requests = [each for pairing in sample for each in _requests(pairing)]
    trials = trial_count(design, limit)
    scale = trials / sum(len(pairing.worlds) for pairing in sample)
    estimates = []
    for model in models:
        spoken = [(model.for_speaker(member), usage) for member, usage in requests]
        # Priced one request at a time, because some prices rise with a prompt's length.
        costs = [speaker.cost(usage) for speaker, usage in spoken]
        used = [usage for speaker, usage in spoken if not speaker.name.startswith("baseline/")]
        estimates.append(
            CostEstimate(
                model.id,
                trials,
                round(len(requests) * scale),
                round(sum(usage.input_tokens for usage in used) * scale),
                round(sum(usage.output_tokens for usage in used) * scale),
                None if None in costs else sum(filter(None, costs)) * scale,
            )
        )
    return estimates


def total(estimates: Sequence[CostEstimate]) -> CostEstimate:
    _, *counts, costs = zip(*estimates, strict=True)
    trials, calls, read, written = map(sum, counts)
    return CostEstimate("all", trials, calls, read, written, None if None in costs else sum(costs))


def _requests(pairing: Pairing) -> Iterator[tuple[Speaker | None, Usage]]:
    for world in pairing.worlds:
        session = TrialSession(world, pairing.condition)
        while not session.ended:
            request = session.request()
            opening = [json.dumps([tool.plain() for tool in request.tools])]
            given = [*request.messages[:2], *(m for m in request.messages[2:] if m.scripted)]
            opening += [message.content for message in given]
            turns = sum(m.role == "assistant" and not m.scripted for m in request.messages)
            prompt = math.ceil(sum(map(len, opening)) / CHARACTERS_A_TOKEN)
            prompt += TOKENS_AN_IMAGE * sum(len(message.pictures) for message in given)
            yield (
                request.speaker,
                Usage(prompt + turns * OUTPUT_TOKENS_A_CALL, OUTPUT_TOKENS_A_CALL),
            )
            session.step(baseline_reply("oracle", request))
