"""Continuous batching: requests join and leave the batch between forward passes."""

from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field

import torch

from beaconlab.agents.local.cache import Prefix, PrefixCache
from beaconlab.agents.local.forward import ModelRunner, TokenSpan
from beaconlab.agents.local.sampling import TokenSampler
from beaconlab.core.agent import CallFailed
from beaconlab.core.messages import Reply

MAX_BATCH_SIZE = 32
# Long prompts are prefilled in chunks, which bounds memory and lets other requests keep decoding.
PREFILL_CHUNK = 512


@dataclass(eq=False)
class Generation:
    pending: list[int]  # Tokens that the model has yet to process. At first, the whole prompt.
    sampler: TokenSampler
    future: Future[Reply]
    finish: Callable[[int], Reply]  # Builds the reply. Its argument is the `cached` count below.
    images: Mapping[str, torch.Tensor] = field(default_factory=dict)  # Not yet processed.
    prefix: Prefix = field(default_factory=Prefix)
    cached: int = 0  # The number of prompt tokens that came from the prefix cache.

    def next_span(self) -> TokenSpan:
        """Take the tokens for the next forward pass. A prompt with images cannot be split."""
        length = len(self.pending) if self.images else PREFILL_CHUNK
        span = TokenSpan(self.prefix, self.pending[:length], self.images)
        self.pending, self.images = self.pending[length:], {}
        return span


def resolve(future: Future[Reply], outcome: Reply | Exception) -> None:
    with suppress(InvalidStateError):  # The caller may cancel at any moment.
        if isinstance(outcome, Reply):
            future.set_result(outcome)
        else:
            future.set_exception(outcome)


class Batch:
    def __init__(self, forward: ModelRunner, cache: PrefixCache, max_size: int) -> None:
        self._max_size = max_size
        self._forward = forward
        self._cache = cache
        self._waiting: deque[Generation] = deque()
        self._running: list[Generation] = []

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._running)

    def add(self, generation: Generation) -> None:
        self._waiting.append(generation)

    @torch.inference_mode()
    def step(self) -> None:
        self._admit()
        if not self._running:
            return
        spans = [each.next_span() for each in self._running]
        for each, logits in zip(self._running, self._forward(spans), strict=True):
            if not each.pending:
                self._advance(each, logits)
        for each in self._running:
            if each.future.done():
                self._cache.keep(each.prefix)
        self._running = [each for each in self._running if not each.future.done()]
        self._cache.trim(each.prefix for each in self._running)

    def _admit(self) -> None:
        """Start one waiting request, after earlier prompts are processed so it can share them."""
        self._waiting = deque(each for each in self._waiting if not each.future.done())
        in_use = [each.prefix for each in self._running]
        if (
            not self._waiting
            or len(in_use) >= self._max_size
            or any(len(prefix.tokens) < prefix.prompt_length for prefix in in_use)
            or sum(prefix.nbytes for prefix in in_use) > self._cache.budget
        ):
            return
        new = self._waiting.popleft()
        new.prefix = self._cache.take(new.pending, in_use)
        new.cached = len(new.prefix.tokens)
        del new.pending[: new.cached]
        self._running.append(new)

    def _advance(self, generation: Generation, logits: torch.Tensor) -> None:
        try:
            generation.pending = generation.sampler.extend(logits.numpy())
        except CallFailed as error:
            resolve(generation.future, error)
        if generation.sampler.stop:
            resolve(generation.future, generation.finish(generation.cached))
