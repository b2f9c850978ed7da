"""Choosing the tokens of one reply."""

from collections.abc import Collection
from typing import Literal

import numpy as np
from llguidance import LLMatcher
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from beaconlab.core.agent import CallFailed


class Parameters(BaseModel, frozen=True, strict=True, allow_inf_nan=False):
    temperature: float = Field(default=0.7, ge=0)
    top_p: float = Field(default=1.0, gt=0, le=1)
    max_tokens: int = Field(default=1024, ge=1)


def sample(logits: NDArray[np.float32], parameters: Parameters, random: np.random.Generator) -> int:
    if parameters.temperature == 0:
        return int(logits.argmax())
    scores = (logits.astype(np.float64) - logits.max()) / parameters.temperature
    if parameters.top_p < 1:
        descending = np.sort(scores)[::-1]
        mass = np.exp(descending).cumsum()
        scores[scores < descending[mass.searchsorted(parameters.top_p * mass[-1])]] = -np.inf
    # Gumbel-max sampling: rounding errors in the logits matter only if the top two nearly tie.
    return int((scores + random.gumbel(size=scores.size)).argmax())


class TokenSampler:
    """Samples one reply. It has its own random generator, so batching does not affect the draws."""

    def __init__(
        self,
        parameters: Parameters,
        *,
        seed: int,
        room: int,
        end_tokens: Collection[int],
        grammar: LLMatcher | None = None,
    ) -> None:
        self.tokens: list[int] = []
        self.stop: Literal["end", "length"] | None = None
        self.limit = min(parameters.max_tokens, room)
        self._parameters = parameters
        self._random = np.random.default_rng(seed % 2**64)
        self._end_tokens = end_tokens
        self._grammar = grammar

    def extend(self, logits: NDArray[np.float32]) -> list[int]:
        """Sample the next token, and add any after it for which the grammar leaves no choice."""
        if self._grammar is None:
            tokens = [sample(logits, self._parameters, self._random)]
            ended = tokens[0] in self._end_tokens
        else:
            tokens = self._constrained(logits, self._grammar)
            ended = self._grammar.is_stopped()
        self.tokens += tokens
        if ended and len(self.tokens) <= self.limit:
            self.stop = "end"
        elif len(self.tokens) >= self.limit:
            self.stop = "length"
            del self.tokens[self.limit :]
        return tokens

    def _constrained(self, logits: NDArray[np.float32], grammar: LLMatcher) -> list[int]:
        allowed = np.frombuffer(grammar.compute_logit_bias(), np.uint8)[: logits.size] > 0
        token = sample(np.where(allowed, logits, -np.inf), self._parameters, self._random)
        grammar.consume_token(token)
        forced = grammar.compute_ff_tokens()
        grammar.consume_tokens(forced)
        if grammar.is_error():
            raise CallFailed("trial", f"The grammar failed: {grammar.get_error().splitlines()[0]}")
        return [token, *forced]
