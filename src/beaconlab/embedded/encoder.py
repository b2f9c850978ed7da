"""Runs DeBERTa v3, the text encoder of the embedded reader, in NumPy.

PyTorch would add gigabytes to an installation and seconds to each start, for this one forward
pass. A test checks the result against Transformers. The model is described in He and others,
"DeBERTa: Decoding-enhanced BERT with Disentangled Attention".
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
LAYERS, HEADS, HEAD_SIZE = 12, 12, 64
LONGEST = 320  # Tokens in a sequence.
_BUCKETS, _FARTHEST = 256, 512  # From the model's configuration.
_WORDS = "deberta.embeddings.word_embeddings.weight"


class Encoder:
    """`weights` has the names of the model's file. `adapter` holds LoRA updates to add to them."""

    def __init__(self, weights: Mapping[str, Array], adapter: Mapping[str, Array]) -> None:
        self._words = weights[_WORDS]  # Half of the model, of which few rows are ever used.
        self._weights = {n: each.astype(np.float32) for n, each in weights.items() if n != _WORDS}
        for name in (each.removesuffix(".up") for each in adapter if each.endswith(".up")):
            up, down = (adapter[f"{name}.{part}"].astype(np.float32) for part in ("up", "down"))
            self._weights[f"{name}.weight"] += up @ down
        distances = self._weights["deberta.encoder.rel_embeddings.weight"]
        distances = self._norm("deberta.encoder.LayerNorm", distances)
        self._distances = {
            name: _by_head(self.linear(name, distances))
            for layer in range(LAYERS)
            for name in (f"{_layer(layer)}.attention.self.{each}_proj" for each in ("query", "key"))
        }

    def encode(self, sequences: Sequence[Sequence[int]], layers: int = LAYERS) -> list[Array]:
        """Return a vector for each token of each sequence, as it stands after `layers` layers."""
        if not sequences:
            return []
        # The sequences are laid end to end, since one large product is faster than many small ones.
        ends = np.cumsum([len(each) for each in sequences])[:-1]
        words = self._words[np.concatenate(sequences)].astype(np.float32)
        states = self._norm("deberta.embeddings.LayerNorm", words)
        for layer in map(_layer, range(layers)):
            names = (f"{layer}.attention.self.{each}_proj" for each in ("query", "key", "value"))
            parts = zip(*(np.split(self.linear(name, states), ends) for name in names), strict=True)
            attended = np.concatenate([self._attend(layer, *each) for each in parts])
            states += self.linear(f"{layer}.attention.output.dense", attended)
            states = self._norm(f"{layer}.attention.output.LayerNorm", states)
            inner = gelu(self.linear(f"{layer}.intermediate.dense", states))
            states += self.linear(f"{layer}.output.dense", inner)
            states = self._norm(f"{layer}.output.LayerNorm", states)
        return np.split(states, ends)

    def linear(self, name: str, inputs: Array) -> Array:
        outputs: Array = inputs @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _norm(self, name: str, inputs: Array) -> Array:
        centred = inputs - inputs.mean(-1, keepdims=True)
        centred /= np.sqrt((centred * centred).mean(-1, keepdims=True) + 1e-7)
        scaled: Array = centred * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return scaled

    def _attend(self, layer: str, *projected: Array) -> Array:
        """Attention in one sequence. A score adds word to word, word to distance, and back."""
        query, key, value = map(_by_head, projected)
        size = query.shape[1]
        buckets = BUCKET_OF[:size, :size]
        used = slice(buckets.min(), buckets.max() + 1)
        buckets, places = buckets - used.start, np.arange(size)
        query_at, key_at = (
            self._distances[f"{layer}.attention.self.{each}_proj"][:, used].swapaxes(1, 2)
            for each in ("query", "key")
        )
        scores = query @ key.swapaxes(1, 2)
        scores += (query @ key_at)[:, places[:, None], buckets]
        scores += (key @ query_at)[:, places[None, :], buckets]
        scores /= (3 * HEAD_SIZE) ** 0.5
        attended: Array = (softmax(scores) @ value).swapaxes(0, 1).reshape(size, -1)
        return attended


def softmax(scores: Array) -> Array:
    powers: Array = np.exp(scores - scores.max(-1, keepdims=True))
    powers /= powers.sum(-1, keepdims=True)
    return powers


def gelu(inputs: Array) -> Array:
    """The usual approximation by tanh, which NumPy computes far faster than the exact form."""
    gate: Array = np.tanh(inputs * (0.7978846 + 0.0356774 * inputs * inputs))
    gate += 1
    gate *= inputs
    gate *= 0.5
    return gate


def _layer(number: int) -> str:
    return f"deberta.encoder.layer.{number}"


def _by_head(vectors: Array) -> Array:
    return np.ascontiguousarray(vectors.reshape(-1, HEADS, HEAD_SIZE).swapaxes(0, 1))


def _buckets() -> Array:
    """For each two places, the row of their distance. Far ones share rows, on a log scale."""
    distance = np.subtract.outer(np.arange(LONGEST), np.arange(LONGEST))
    near = _BUCKETS // 2
    share = np.log(np.maximum(abs(distance), near) / near) / np.log((_FARTHEST - 1) / near)
    far = np.sign(distance) * (np.ceil(share * (near - 1)) + near)
    rows: Array = np.where(abs(distance) <= near, distance, far).astype(int) + _BUCKETS
    return rows


BUCKET_OF = _buckets()
