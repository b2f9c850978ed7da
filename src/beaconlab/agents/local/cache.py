"""A prefix cache: attention keys and values, reused by later turns and by other conversations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import torch
from transformers import Cache

# Buffers grow by this many tokens at a time, so that most steps copy nothing.
GROWTH = 256
MAX_IDLE = 64


@dataclass(eq=False)
class Prefix:
    """The tokens of one conversation that the model has processed, with their keys and values."""

    tokens: list[int] = field(default_factory=list)
    prompt_length: int = 0
    # By layer: keys, then values, each (heads, capacity, width).
    layers: dict[int, tuple[torch.Tensor, torch.Tensor]] = field(default_factory=dict)
    # transformers' own cache, for a model that `forward.py` cannot run packed. It replaces
    # `layers`, and is not reused by later requests.
    native: Cache | None = None

    @property
    def nbytes(self) -> int:
        return sum(keys.nbytes + values.nbytes for keys, values in self.layers.values())

    def write(
        self, layer: int, keys: torch.Tensor, values: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Store one layer's keys and values after those of `tokens`, and return all so far."""
        start = len(self.tokens)
        end = start + keys.shape[1]
        all_keys, all_values = self.layers.get(layer, (keys[:, :0], values[:, :0]))
        all_keys, all_values = _put(all_keys, start, keys), _put(all_values, start, values)
        self.layers[layer] = all_keys, all_values
        return all_keys[:, :end], all_values[:, :end]

    def copy(self, length: int) -> "Prefix":
        copy = Prefix()
        for layer, (keys, values) in self.layers.items():
            copy.write(layer, keys[:, :length], values[:, :length])
        copy.tokens = self.tokens[:length]
        return copy


class PrefixCache:
    """Keeps the prefixes of finished requests, and evicts the oldest when over its budget."""

    def __init__(self, budget: int) -> None:
        self.budget = budget  # The most bytes for idle and in-use prefixes together.
        self.idle: list[Prefix] = []  # Oldest first.

    def take(self, prompt: Sequence[int], in_use: Iterable[Prefix]) -> Prefix:
        """The longest cached start of `prompt`. The last token must be rerun, to get its logits."""
        head = prompt[:-1]
        known = {
            each: _common_length(each.tokens, head) for each in (*self.idle, *in_use) if each.layers
        }
        best = max(known, key=known.__getitem__, default=None)
        if best is None:
            prefix = Prefix()
        elif best in self.idle and known[best] >= best.prompt_length:
            # This is the next turn of the same conversation, so take the entry without copying it.
            self.idle.remove(best)
            del best.tokens[known[best] :]
            prefix = best
        else:
            prefix = best.copy(known[best])
        prefix.prompt_length = len(prompt)
        return prefix

    def keep(self, prefix: Prefix) -> None:
        if prefix.layers:
            self.idle.append(prefix)

    def trim(self, in_use: Iterable[Prefix]) -> None:
        excess = sum(each.nbytes for each in (*self.idle, *in_use)) - self.budget
        while self.idle and (excess > 0 or len(self.idle) > MAX_IDLE):
            excess -= self.idle.pop(0).nbytes


def _put(buffer: torch.Tensor, start: int, new: torch.Tensor) -> torch.Tensor:
    heads, length, width = new.shape
    if start + length > buffer.shape[1]:
        larger = new.new_empty(heads, start + length + GROWTH, width)
        larger[:, :start] = buffer[:, :start]
        buffer = larger
    buffer[:, start : start + length] = new
    return buffer


def _common_length(first: Sequence[int], second: Sequence[int]) -> int:
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
