"""One forward pass over the new tokens of several conversations.

The tokens are concatenated into one sequence without padding ("packed"), and a custom attention
function keeps the conversations apart. So one pass can prefill a prompt for one conversation and
decode a token for another.

The methods of transformers 5.27 are slower on a CPU. `DynamicCache` takes one request at a time,
batched `generate` processes each prompt in full, and continuous batching gave no reply in minutes.
That also takes no logits processor, which the grammar needs. The figures in docs/measurements.md
are the CPU time to replay the first four turns of 12 recorded trials, once, in bfloat16 on one
thread, without the cost of the grammar.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, DynamicCache, PreTrainedModel

from beaconlab.agents.local.cache import Prefix

PACKED_ATTENTION = "beacon_packed"


@dataclass(frozen=True)
class TokenSpan:
    """The new tokens of one conversation, and the cached prefix that they follow."""

    prefix: Prefix
    tokens: list[int]
    images: Mapping[str, torch.Tensor]  # The processor's output.


class ModelRunner:
    """Runs forward passes, packed if the model allows. `check_stop` raises to abort a pass."""

    def __init__(
        self, model: PreTrainedModel, check_stop: Callable[[], None], may_pack: bool = True
    ) -> None:
        self._model = model
        self._check_stop = check_stop
        self._packed = may_pack and _can_pack(model)
        if self._packed:
            AttentionInterface.register(PACKED_ATTENTION, _packed_attention)
            model.set_attn_implementation(PACKED_ATTENTION)

    def __call__(self, spans: Sequence[TokenSpan]) -> torch.Tensor:
        """Extend each prefix by its span, and return the logits after each, on the CPU."""
        if self._packed:
            logits = self._run_packed(spans)
        else:
            logits = torch.stack([self._run_unpacked(span) for span in spans])
        for span in spans:
            span.prefix.tokens += span.tokens
        return logits.float().cpu()

    def _run_packed(self, spans: Sequence[TokenSpan]) -> torch.Tensor:
        positions = [len(s.prefix.tokens) + i for s in spans for i in range(len(s.tokens))]
        ends = self._tensor(list(accumulate(len(span.tokens) for span in spans)))
        logits: torch.Tensor = self._model(
            input_ids=self._tensor([token for span in spans for token in span.tokens])[None],
            position_ids=self._tensor(positions)[None],
            logits_to_keep=ends - 1,
            use_cache=False,
            spans=spans,
            check_stop=self._check_stop,
        ).logits
        return logits[0]

    def _run_unpacked(self, span: TokenSpan) -> torch.Tensor:
        if span.prefix.native is None:
            span.prefix.native = DynamicCache(config=self._model.config)
        # transformers renamed its cache argument during version 5, so use whichever name it takes.
        accepted = inspect.signature(self._model.forward).parameters
        cache = {"cache" if "cache" in accepted else "past_key_values": span.prefix.native}
        self._check_stop()
        logits: torch.Tensor = self._model(
            input_ids=self._tensor(span.tokens)[None],
            logits_to_keep=1,
            use_cache=True,
            **cache,
            **span.images,
        ).logits
        return logits[0, -1]

    def _tensor(self, numbers: list[int]) -> torch.Tensor:
        return torch.tensor(numbers, device=self._model.device)


def _can_pack(model: PreTrainedModel) -> bool:
    """Whether all layers use standard attention, and RoPE does not vary with sequence length."""
    config = model.config.get_text_config()
    layers = set(getattr(config, "layer_types", None) or ())
    rope = getattr(config, "rope_parameters", None) or {}
    return (
        model.is_backend_compatible()  # type: ignore[no-untyped-call]
        and model.config._attn_implementation == "sdpa"
        and layers <= {"full_attention", "sliding_attention"}
        and not getattr(config, "attn_logit_softcapping", None)
        and rope.get("rope_type") not in {"dynamic", "longrope"}
    )


def _packed_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    spans: Sequence[TokenSpan],
    check_stop: Callable[[], None],
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """An attention function for transformers, in which each span sees only its own prefix."""
    check_stop()
    lengths = [len(span.tokens) for span in spans]
    pieces = (states[0].split_with_sizes(lengths, dim=1) for states in (query, key, value))
    outputs = []
    for span, queries, new_keys, new_values in zip(spans, *pieces, strict=True):
        keys, values = span.prefix.write(module.layer_idx, new_keys, new_values)
        outputs.append(_attend(queries, keys, values, scaling, sliding_window))
    return torch.cat(outputs)[None], None


def _attend(
    queries: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    scale: float | None,
    window: int | None,
) -> torch.Tensor:
    """Causal attention. Inputs are (heads, tokens, width); the output is (tokens, heads, width)."""
    heads, new, width = queries.shape
    key_heads, total, _ = keys.shape
    visible = queries.new_ones(new, total, dtype=torch.bool).tril_(total - new)
    if window is not None:
        visible.triu_(total - new - window + 1)
    # Grouped-query attention: stack the query heads that share a key head, to avoid copying keys.
    output = scaled_dot_product_attention(
        queries.reshape(1, key_heads, -1, width),
        keys[None],
        values[None],
        attn_mask=visible.repeat(heads // key_heads, 1),
        scale=scale,
    )
    return output.reshape(heads, new, -1).transpose(0, 1)
