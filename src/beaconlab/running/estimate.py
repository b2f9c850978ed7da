"""Estimates calls, tokens and cost in advance, without calling a model.

Each request counts its whole conversation, and is priced with the provider's prompt caching.
`tests/running/test_long_trials.py` holds the estimate close to what a run then records.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from beaconlab.agents.caching import Caching, caching_of, needs_asking
from beaconlab.agents.model import Model
from beaconlab.core.messages import Usage
from beaconlab.running.sampling import REMARK_TOKENS, RequestSize, SampledTrial
from beaconlab.running.tokens import density
from beaconlab.study.spec import Limits

# For estimates that have no conversation to measure.
CHARACTERS_PER_TOKEN = 3.6
OUTPUT_TOKENS_PER_CALL = 150
METHOD = (
    f"Assumes the oracle's turns and tool results, {REMARK_TOKENS} more output tokens a turn, and "
    "that the provider's prompt cache never misses. "
    "A model that reasons at length can cost several times as much."
)
LONG_PROMPT = 20_000  # From this many tokens, the lack of caching deserves a warning.


class CostEstimate(NamedTuple):
    model: str
    trials: int
    calls: int
    input_tokens: int  # Cached tokens included.
    output_tokens: int
    cost: float | None  # None where the price is unknown.
    cached_tokens: int = 0
    uncached_cost: float | None = None  # The cost with no prompt caching.

    def totals(self) -> dict[str, float | None]:
        return {name: v for name, v in self._asdict().items() if name not in ("model", "trials")}


class Forecast(NamedTuple):
    """What a study would take on one model."""

    typical: CostEstimate
    stepwise: CostEstimate  # If the model makes one tool call a turn.
    longest_request: int  # In tokens, for either way of working, if no limit ended the trial.
    warnings: list[str]


# How often a request is made, who answers it, and its usage.
Repeated = tuple[float, Model, Usage]


def add_up(model: Model, trials: int, requests: Sequence[Repeated]) -> CostEstimate:
    # Each request is priced by itself, because some prices rise with a prompt's length.
    def cost(is_cached: bool) -> float | None:
        whole = 0.0
        for times, speaker, usage in requests:
            billed = usage if is_cached else Usage(usage.input_tokens, usage.output_tokens)
            if (each := speaker.cost(billed)) is None:
                return None
            whole += times * each
        return whole

    def tokens(field: str) -> int:
        paid = (each for each in requests if each[1].provider != "baseline")
        return round(sum(times * getattr(usage, field) for times, _, usage in paid))

    calls = round(sum(times for times, _, _ in requests))
    read, written, cached = map(tokens, ("input_tokens", "output_tokens", "cached_tokens"))
    return CostEstimate(model.id, trials, calls, read, written, cost(True), cached, cost(False))


def total(estimates: Sequence[CostEstimate]) -> CostEstimate:
    _, *columns = zip(*estimates, strict=True)
    return CostEstimate._make(["all", *(None if None in each else sum(each) for each in columns)])


def forecast(sample: Sequence[SampledTrial], model: Model, limits: Limits) -> Forecast:
    trials = round(sum(each.weight for each in sample))

    def priced(played: Sequence[list[RequestSize]]) -> CostEstimate:
        requests = [
            (trial.weight, *request)
            for trial, sizes in zip(sample, played, strict=True)
            for request in _answered(sizes, model, limits)
        ]
        return add_up(model, trials, requests)

    typical = stepwise = priced([each.typical for each in sample])
    if any(each.stepwise != each.typical for each in sample):
        stepwise = priced([each.stepwise for each in sample])
    longest = _longest(
        [each.stepwise for each in sample] + [each.typical for each in sample], model
    )
    warnings = [w for each in model.participants() for w in _model_warnings(sample, each)]
    return Forecast(typical, stepwise, longest, warnings)


def limit_warnings(sample: Sequence[SampledTrial], limits: Limits) -> list[str]:
    """Say which of the study's limits would cut a flawless agent's trials short."""
    warnings = []
    ways = [each.typical for each in sample], [each.stepwise for each in sample]
    turns = [max(map(len, way)) for way in ways]
    tokens = [max(sum(r.input + r.output for r in trial) for trial in way) for way in ways]
    checks = (("turns", limits.turns, turns), ("tokens", limits.tokens, tokens))
    for unit, allowed, (typical, stepwise) in checks:
        if allowed and max(typical, stepwise) > allowed:
            need = _need(typical, stepwise, allowed)
            warnings.append(
                f"A trial may take {allowed:,} {unit}, but {need}. Trials that "
                f"reach the limit are invalid. Raise --max-{unit}."
            )
    return warnings


def _answered(
    sizes: Sequence[RequestSize], model: Model, limits: Limits
) -> Iterator[tuple[Model, Usage]]:
    """The requests of one trial, until a limit or the context window would end it."""
    speakers = {seat: model.for_speaker(seat) for seat in {each.speaker for each in sizes}}
    traits = {
        seat: (density(each.name), each.context_window(), each.caching())
        for seat, each in speakers.items()
    }
    used = 0
    for size in sizes[: limits.turns]:
        scale, window, caching = traits[size.speaker]
        counts = size.input, size.output, size.sent_before, size.prompt
        read, written, sent_before, prompt = (round(each * scale) for each in counts)
        if (window and read > window) or (limits.tokens and used >= limits.tokens):
            return
        used += read + written
        yield speakers[size.speaker], caching.applied(Usage(read, written), sent_before, prompt)


def _longest(trials: Sequence[list[RequestSize]], model: Model) -> int:
    return round(max(size.input for each in trials for size in each) * density(model.name))


def _model_warnings(sample: Sequence[SampledTrial], model: Model) -> Iterator[str]:
    typical = _longest([each.typical for each in sample], model)
    stepwise = _longest([each.stepwise for each in sample], model)
    if (window := model.context_window()) and max(typical, stepwise) > window:
        yield (
            f"The context window of {model.name} holds {window:,} tokens, but "
            f"{_need(typical, stepwise, window)}. Trials that overflow it are invalid, and are "
            "priced up to there."
        )
    is_uncached = needs_asking(model.name) and caching_of(model.name, model.parameters) == Caching()
    if model.hosted and is_uncached and typical >= LONG_PROMPT:
        yield (
            f"Requests to {model.name} do not ask for prompt caching, so each is priced in full. "
            "Beacon asks through anthropic/, bedrock/ and openrouter/, unless `cache` is false."
        )


def _need(typical: int, stepwise: int, allowed: int) -> str:
    slow = f"an agent that makes one call a turn needs up to {stepwise:,}"
    if typical <= allowed:
        return slow
    flawless = f"a flawless agent needs up to {typical:,}"
    return f"{flawless}, and {slow}" if stepwise > typical else flawless
