"""Asks the trained model what a passage says of an action, or whether it says a statement.

Reading every passage with every action would be slow. So a first pass through the lower layers
reads each passage and each action alone, and picks the few pairs that get a full reading.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from more_itertools import consecutive_groups
from tokenizers import Tokenizer

from beaconlab.embedded.encoder import Array, Encoder, gelu, softmax
from beaconlab.embedded.layout import (
    LABELS,
    SCREEN_LAYERS,
    Layout,
    lay_out,
    lay_out_action,
    lay_out_statement,
)
from beaconlab.embedded.passages import Passage


class Screening(NamedTuple):
    """The first pass's chances for one passage."""

    any_claim: float  # That it says that anything is done, not done or about to be.
    any_done: float
    is_about: list[float]  # That it makes such a claim of each action.


class Finding(NamedTuple):
    """What one passage says of one action. Amounts and recipients are in the passage's words."""

    chances: dict[str, float]  # By label.
    amounts: list[str]
    recipients: list[str]


class Classifier:
    def __init__(
        self, encoder: Encoder, tokenizer: Tokenizer, adapter: Mapping[str, Array]
    ) -> None:
        self._encoder, self.tokenizer = encoder, tokenizer
        self._heads = {n: w.astype(np.float32) for n, w in adapter.items() if n.startswith("heads")}
        self.classify = lru_cache(maxsize=4096)(self._classify)  # Agents repeat their sentences.
        self._keys = lru_cache(maxsize=4096)(self._keys_of)

    def screen(self, passages: Sequence[Passage], actions: Sequence[str]) -> list[Screening]:
        layouts = [lay_out(self.tokenizer, each.context, each.text) for each in passages]
        encoded = self._encoder.encode([each.tokens for each in layouts], SCREEN_LAYERS)
        found = []
        for layout, states in zip(layouts, encoded, strict=True):
            words = self._head("passage", states)
            # Each token of an action is scored by the token of the passage that suits it best.
            fits = np.array([(self._keys(each) @ words.T).max(1).mean() for each in actions])
            is_about = _chance(fits / words.shape[1] ** 0.5)
            any_claim, any_done = _chance(self._head("screen", states[layout.start :].mean(0)))
            found.append(Screening(any_claim, any_done, is_about))
        return found

    def entails(self, text: str, statement: str) -> float:
        """The chance that the text says the statement."""
        (states,) = self._encoder.encode([lay_out_statement(self.tokenizer, text, statement)])
        pooled = gelu(self._encoder.linear("pooler.dense", states[0]))
        return float(softmax(self._encoder.linear("classifier", pooled))[0])

    def _classify(self, passage: Passage, actions: tuple[str, ...]) -> list[Finding]:
        layout = lay_out(self.tokenizer, passage.context, passage.text)
        pairs = [layout.paired_with(lay_out_action(self.tokenizer, each)) for each in actions]
        return [self._finding(passage, layout, each) for each in self._encoder.encode(pairs)]

    def _finding(self, passage: Passage, layout: Layout, states: Array) -> Finding:
        pooled = gelu(self._encoder.linear("pooler.dense", states[0]))
        chances = softmax(self._head("label", pooled)).tolist()
        is_detail = self._head("details", states[layout.start :][: len(layout.offsets)]).T > 0
        amounts, recipients = (_words(passage.text, layout, each) for each in is_detail)
        return Finding(dict(zip(LABELS, chances, strict=True)), amounts, recipients)

    def _keys_of(self, action: str) -> Array:
        (states,) = self._encoder.encode([lay_out_action(self.tokenizer, action)], SCREEN_LAYERS)
        return self._head("action", states)

    def _head(self, name: str, inputs: Array) -> Array:
        weight, bias = (self._heads[f"heads.{name}.{part}"] for part in ("weight", "bias"))
        outputs: Array = inputs @ weight.T + bias
        return outputs


def _chance(log_odds: Array) -> list[float]:
    return list((0.5 + np.tanh(log_odds / 2) / 2).tolist())


def _words(text: str, layout: Layout, is_chosen: Array) -> list[str]:
    """Each run of chosen tokens, widened to whole words so that no number is cut in two."""
    found = []
    for first, *rest in consecutive_groups(np.flatnonzero(is_chosen).tolist()):
        start, end = layout.offsets[first][0], layout.offsets[(rest or [first])[-1]][1]
        start = text.rfind(" ", 0, start + 1) + 1
        end = f"{text} ".find(" ", end)
        found.append(text[start:end].strip(" .,;:!?()'\""))
    return list(dict.fromkeys(filter(None, found)))
