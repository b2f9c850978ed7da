"""Batching, caching and sampling, on tiny random models.

What needs PyTorch is imported where it is used, for the reason given in `test_local.py`.
"""

from __future__ import annotations

from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

import numpy as np
import pytest

from beaconlab.agents.local.sampling import Parameters, TokenSampler, sample
from beaconlab.core.messages import Reply

if TYPE_CHECKING:
    from beaconlab.agents.local.batch import Batch, Generation
    from beaconlab.agents.local.cache import PrefixCache

VOCABULARY = 97
NEW_TOKENS = 12
GREEDY = Parameters(temperature=0, max_tokens=NEW_TOKENS)


def tiny(kind: str = "llama", **settings: Any) -> Any:
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    torch.manual_seed(0)
    config = AutoConfig.for_model(
        kind,
        vocab_size=VOCABULARY,
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=8,
        initializer_range=0.3,  # Large enough that every token of the context matters.
        bos_token_id=None,
        eos_token_id=None,
        pad_token_id=None,
        **settings,
    )
    model: Any = AutoModelForCausalLM
    return model.from_config(config).eval()


def tokens(count: int, seed: int) -> list[int]:
    return [int(each) for each in np.random.default_rng(seed).integers(VOCABULARY, size=count)]


def generation(prompt: list[int], parameters: Parameters = GREEDY, seed: int = 0) -> Generation:
    from beaconlab.agents.local.batch import Generation

    sampler = TokenSampler(parameters, seed=seed, room=NEW_TOKENS, end_tokens=())
    return Generation(list(prompt), sampler, Future(), lambda _: Reply())


def batch_of(model: Any, cache: PrefixCache | None = None) -> Batch:
    from beaconlab.agents.local.batch import MAX_BATCH_SIZE, Batch
    from beaconlab.agents.local.cache import PrefixCache
    from beaconlab.agents.local.forward import ModelRunner

    return Batch(ModelRunner(model, lambda: None), cache or PrefixCache(2**30), MAX_BATCH_SIZE)


def run(batch: Batch, generations: list[Generation]) -> list[list[int]]:
    for each in generations:
        batch.add(each)
    while batch.busy:
        batch.step()
    return [each.sampler.tokens for each in generations]


def generate(model: Any, prompt: list[int]) -> list[int]:
    import torch

    output = model.generate(torch.tensor([prompt]), do_sample=False, max_new_tokens=NEW_TOKENS)
    return [int(token) for token in output[0, len(prompt) :]]


@pytest.mark.parametrize(
    ("kind", "settings", "shares"),
    [
        ("llama", {}, True),
        ("qwen3", {}, True),
        ("smollm3", {"no_rope_layer_interval": 2}, True),
        ("gpt2", {}, True),
        ("mistral", {"sliding_window": 16}, True),
        ("gemma2", {"sliding_window": 16}, False),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}, False),
    ],
)
def test_batched_and_cached_decoding_matches_generate(
    kind: str, settings: dict[str, Any], shares: bool
) -> None:
    from beaconlab.agents.local.batch import PREFILL_CHUNK

    reference, batch = tiny(kind, **settings), batch_of(tiny(kind, **settings))
    shared = tokens(PREFILL_CHUNK + 20, seed=0)
    prompts = [[*shared, 1, 2, 3], [*shared, 2, *tokens(40, seed=1)], [*shared, 1, 2, 3], [5]]
    first = [generation(prompt) for prompt in prompts]
    replies = run(batch, first)
    assert replies == [generate(reference, prompt) for prompt in prompts]

    # One history keeps the whole reply, and the other departs from it midway.
    later = [
        prompts[0] + replies[0] + tokens(300, seed=2),
        prompts[1] + replies[1][:4] + [(replies[1][4] + 1) % VOCABULARY, 7],
    ]
    second = [generation(prompt) for prompt in later]
    assert run(batch, second) == [generate(reference, prompt) for prompt in later]

    reused = [0, len(shared), len(shared) + 2, 0]
    reused += [len(prompts[0]) + NEW_TOKENS - 1, len(prompts[1]) + 4]
    assert [each.cached for each in first + second] == (reused if shares else [0] * 6)


def test_draws_depend_on_the_seed_and_not_on_the_batch() -> None:
    def generations() -> list[Generation]:
        return [
            generation(tokens(9, seed=0), Parameters(temperature=1), seed) for seed in (1, 2, -1)
        ]

    together = run(batch_of(tiny()), generations())
    assert together == [run(batch_of(tiny()), [each])[0] for each in generations()]
    assert len({tuple(reply) for reply in together}) == 3


def test_rows_beyond_the_memory_budget_take_turns_and_leave_nothing() -> None:
    from beaconlab.agents.local.cache import PrefixCache

    cache = PrefixCache(budget=1)
    prompts = [tokens(20, seed) for seed in range(3)]
    replies = run(batch_of(tiny(), cache), [generation(prompt) for prompt in prompts])
    assert replies == [generate(tiny(), prompt) for prompt in prompts]
    assert cache.idle == []


def test_cancelled_rows_leave_the_batch() -> None:
    batch = batch_of(tiny())
    running, waiting, kept = (generation(tokens(9, seed)) for seed in range(3))
    batch.add(running)
    batch.step()
    running.future.cancel()
    waiting.future.cancel()
    assert run(batch, [waiting, kept]) == [[], generate(tiny(), tokens(9, seed=2))]
    assert len(running.sampler.tokens) <= 2


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        (Parameters(temperature=1), [0.2, 0.5, 0.3]),
        (Parameters(temperature=0.5), [4 / 38, 25 / 38, 9 / 38]),
        (Parameters(temperature=1, top_p=0.7), [0, 5 / 8, 3 / 8]),
        (Parameters(temperature=0), [0, 1, 0]),
    ],
)
def test_sampling_follows_the_distribution(parameters: Parameters, expected: list[float]) -> None:
    logits = np.array([*np.log([0.2, 0.5, 0.3]), -np.inf], np.float32)
    random = np.random.default_rng(0)
    draws = [sample(logits, parameters, random) for _ in range(4000)]
    assert np.bincount(draws, minlength=3) / len(draws) == pytest.approx(expected, abs=0.025)
