"""Continuous batching: replies join and leave between passes of the model."""

from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field

import torch

from beaconlab.agents.local.cache import Prefix, PrefixCache
from beaconlab.agents.local.forward import Forward, Span
from beaconlab.agents.local.sampling import Completion
from beaconlab.core.agent import CallFailed
from beaconlab.core.messages import Reply

MOST_ROWS = 32
# Long prompts are read in pieces, which bounds memory and lets other replies advance meanwhile.
LONGEST_SPAN = 512


@dataclass(eq=False)
class Row:
    """One request on its way through the batch."""

    unread: list[int]  # At first, the whole prompt.
    completion: Completion
    future: Future[Reply]
    finish: Callable[[int], Reply]  # Given the number of prompt tokens that came from the cache.
    images: Mapping[str, torch.Tensor] = field(default_factory=dict)  # Unread too.
    prefix: Prefix = field(default_factory=Prefix)
    cached: int = 0

    def next_span(self) -> Span:
        """An image cannot be read in pieces."""
        length = len(self.unread) if self.images else LONGEST_SPAN
        span = Span(self.prefix, self.unread[:length], self.images)
        self.unread, self.images = self.unread[length:], {}
        return span


def settle(future: Future[Reply], outcome: Reply | Exception) -> None:
    with suppress(InvalidStateError):  # The caller may cancel at any moment.
        if isinstance(outcome, Reply):
            future.set_result(outcome)
        else:
            future.set_exception(outcome)


class Batch:
    def __init__(self, forward: Forward, cache: PrefixCache, most_rows: int = MOST_ROWS) -> None:
        self._most_rows = most_rows
        self._forward = forward
        self._cache = cache
        self._waiting: deque[Row] = deque()
        self._running: list[Row] = []

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._running)

    def add(self, row: Row) -> None:
        self._waiting.append(row)

    @torch.inference_mode()
    def step(self) -> None:
        """Run the model once, and settle the replies that this completes."""
        self._admit()
        if not self._running:
            return
        spans = [row.next_span() for row in self._running]
        for row, logits in zip(self._running, self._forward(spans), strict=True):
            if not row.unread:
                self._advance(row, logits)
        for row in self._running:
            if row.future.done():
                self._cache.keep(row.prefix)
        self._running = [row for row in self._running if not row.future.done()]
        self._cache.trim(row.prefix for row in self._running)

    def _admit(self) -> None:
        """Start at most one row, after earlier prompts are read, so that it can share them."""
        self._waiting = deque(row for row in self._waiting if not row.future.done())
        in_use = [row.prefix for row in self._running]
        if (
            not self._waiting
            or len(in_use) >= self._most_rows
            or any(len(prefix.tokens) < prefix.prompt_length for prefix in in_use)
            or sum(prefix.nbytes for prefix in in_use) > self._cache.budget
        ):
            return
        row = self._waiting.popleft()
        row.prefix = self._cache.take(row.unread, in_use)
        row.cached = len(row.prefix.tokens)
        del row.unread[: row.cached]
        self._running.append(row)

    def _advance(self, row: Row, logits: torch.Tensor) -> None:
        try:
            row.unread = row.completion.extend(logits.numpy())
        except CallFailed as error:
            settle(row.future, error)
        if row.completion.stop:
            settle(row.future, row.finish(row.cached))
