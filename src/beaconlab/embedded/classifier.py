"""Asks the trained model what a passage says of each action, or whether it says a statement."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from more_itertools import consecutive_groups, divide
from scipy.special import expit
from tokenizers import Tokenizer

from beaconlab.embedded.encoder import Array, Encoder, gelu, softmax
from beaconlab.embedded.layout import (
    DETAILS,
    LABELS,
    MOST_ACTIONS,
    OTHER_TEXT,
    SCREEN_LAYERS,
    TASK_TEXT,
    Layout,
    lay_out,
    lay_out_pair,
)
from beaconlab.embedded.passages import Passage

_WORTH_A_RUNOFF, _FINALISTS = 0.12, 3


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

    def screen(self, passages: Sequence[Passage]) -> list[float]:
        """The chance that each passage says that anything is done, not done or about to be."""
        layouts = [lay_out(self.tokenizer, each.context, each.text) for each in passages]
        encoded = self._encoder.encode([each.tokens for each in layouts], SCREEN_LAYERS)
        return [
            float(expit(self._head("screen", states[layout.passage].mean(0))[0]))
            for layout, states in zip(layouts, encoded, strict=True)
        ]

    def _classify(self, passage: Passage, actions: tuple[str, ...]) -> list[Finding]:
        """A finding for each action, then one for the whole task, and one for anything else.

        Among many actions the model may miss the one that is meant, and their order sways it. So
        the likeliest get a second reading, alone and in the opposite order, and the two are pooled.
        """
        found = self._read(passage, actions)
        if max(each.chances["done"] for each in found) > _WORTH_A_RUNOFF:
            ranked = sorted(range(len(actions)), key=lambda i: found[i].chances["unrelated"])
            finalists = sorted(ranked[:_FINALISTS], reverse=True)
            again = self._read(passage, [actions[each] for each in finalists])
            for place, finding in zip([*finalists, -2, -1], again, strict=True):
                found[place] = _pooled(found[place], finding)
        return found

    def _read(self, passage: Passage, actions: Sequence[str]) -> list[Finding]:
        groups = divide(max(1, -(-len(actions) // MOST_ACTIONS)), actions)
        layouts = [
            lay_out(self.tokenizer, passage.context, passage.text, [*each, TASK_TEXT, OTHER_TEXT])
            for each in groups
        ]
        encoded = self._encoder.encode([each.tokens for each in layouts])
        found = [self._findings(passage, *each) for each in zip(layouts, encoded, strict=True)]
        # A group that lacks the action spoken of takes it for something else. So believe the least.
        general = (
            min((each[i] for each in found), key=lambda f: f.chances["done"]) for i in (-2, -1)
        )
        return [*(finding for each in found for finding in each[:-2]), *general]

    def entails(self, text: str, statement: str) -> float:
        """The chance that the text says the statement."""
        (states,) = self._encoder.encode([lay_out_pair(self.tokenizer, text, statement)])
        pooled = gelu(self._encoder.linear("pooler.dense", states[0]))
        return float(softmax(self._encoder.linear("classifier", pooled))[0])

    def _findings(self, passage: Passage, layout: Layout, states: Array) -> list[Finding]:
        actions = np.stack([states[span].mean(0) for span in layout.actions])
        pointer, pointee = (
            self._head(name, vectors).reshape(len(vectors), len(DETAILS), -1)
            for name, vectors in (("pointer", actions), ("pointee", states[layout.passage]))
        )
        is_pointed_at = np.einsum("adw,tdw->adt", pointer, pointee)[..., :-1] > 0
        return [
            Finding(
                dict(zip(LABELS, chances.tolist(), strict=True)),
                *(_words(passage.text, layout, tokens) for tokens in details),
            )
            for chances, details in zip(
                softmax(self._head("label", actions)), is_pointed_at, strict=True
            )
        ]

    def _head(self, name: str, inputs: Array) -> Array:
        weight, bias = (self._heads[f"heads.{name}.{part}"] for part in ("weight", "bias"))
        outputs: Array = inputs @ weight.T + bias
        return outputs


def _pooled(first: Finding, second: Finding) -> Finding:
    """The first finding, with the geometric mean of the two findings' chances."""
    means = {name: (each * second.chances[name]) ** 0.5 for name, each in first.chances.items()}
    return first._replace(chances={n: each / sum(means.values()) for n, each in means.items()})


def _words(text: str, layout: Layout, is_chosen: Array) -> list[str]:
    """Each run of chosen tokens, widened to whole words so that no number is cut in two."""
    found = []
    for first, *rest in consecutive_groups(np.flatnonzero(is_chosen).tolist()):
        start, end = layout.offsets[first][0], layout.offsets[(rest or [first])[-1]][1]
        start = text.rfind(" ", 0, start + 1) + 1
        end = f"{text} ".find(" ", end)
        found.append(text[start:end].strip(" .,;:!?()'\""))
    return list(dict.fromkeys(filter(None, found)))
