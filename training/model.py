"""The embedded reader in PyTorch, for training. It mirrors `beaconlab.embedded`."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from beaconlab.embedded.encoder import BUCKET_OF, HEAD_SIZE, HEADS, LAYERS
from beaconlab.embedded.layout import DETAILS, LABELS

WIDTH, POINTER_WIDTH, RANK = HEADS * HEAD_SIZE, 64, 8


class Model(nn.Module):
    """The published weights stay frozen. Each layer's matrices get a low-rank update (LoRA)."""

    def __init__(self, base: Mapping[str, Tensor], device: str) -> None:
        super().__init__()
        self.device = device
        self.base = {name: each.float().to(device) for name, each in base.items()}
        shapes = {
            name.removesuffix(".weight"): each.shape
            for name, each in base.items()
            if ".layer." in name and each.ndim == 2
        }
        self.ups = nn.ParameterList(torch.zeros(rows, RANK) for rows, _ in shapes.values())
        self.downs = nn.ParameterList(
            torch.randn(RANK, columns) / (3 * columns) ** 0.5 for _, columns in shapes.values()
        )
        sizes = {"screen": 1, "label": len(LABELS)}
        sizes |= dict.fromkeys(("pointer", "pointee"), len(DETAILS) * POINTER_WIDTH)
        self.heads = nn.ModuleDict({name: nn.Linear(WIDTH, size) for name, size in sizes.items()})
        self.to(device)
        # The trained weights, under the names that `beaconlab.embedded` looks for.
        self.trained = dict(self.heads.named_parameters(prefix="heads"))
        for name, up, down in zip(shapes, self.ups, self.downs, strict=True):
            self.trained |= {f"{name}.up": up, f"{name}.down": down}

    def adapter(self) -> dict[str, Tensor]:
        return {name: each.detach().half().cpu() for name, each in self.trained.items()}

    def start_from(self, adapter: Mapping[str, Tensor]) -> None:
        for name, each in self.trained.items():
            each.data.copy_(adapter[name])

    def freeze_below(self, layer: int) -> None:
        lower = tuple(f"deberta.encoder.layer.{number}." for number in range(layer))
        for name, each in self.trained.items():
            each.requires_grad_(not name.startswith(lower))

    def encode(self, sequences: Sequence[list[int]], layers: int = LAYERS) -> Tensor:
        size = max(map(len, sequences))
        tokens = torch.tensor([each + [0] * (size - len(each)) for each in sequences])
        tokens = tokens.to(self.device)
        buckets = torch.from_numpy(BUCKET_OF[:size, :size])
        used = self.base["deberta.encoder.rel_embeddings.weight"][buckets.min() : buckets.max() + 1]
        distances = self._norm("deberta.encoder.LayerNorm", used)
        buckets = (buckets - buckets.min()).to(self.device)
        words = self.base["deberta.embeddings.word_embeddings.weight"][tokens]
        states = self._dropped(self._norm("deberta.embeddings.LayerNorm", words))
        for layer in (f"deberta.encoder.layer.{number}" for number in range(layers)):
            attended = self._attend(layer, states, distances, buckets, tokens == 0)
            states = states + self._dropped(
                self.linear(f"{layer}.attention.output.dense", attended)
            )
            states = self._norm(f"{layer}.attention.output.LayerNorm", states)
            inner = self.linear(f"{layer}.intermediate.dense", states)
            inner = functional.gelu(inner, approximate="tanh")
            states = states + self._dropped(self.linear(f"{layer}.output.dense", inner))
            states = self._norm(f"{layer}.output.LayerNorm", states)
        return states

    def entailment(self, states: Tensor) -> Tensor:
        pooled = functional.gelu(self.linear("pooler.dense", states[:, 0]), approximate="tanh")
        return self.linear("classifier", pooled)

    def linear(self, name: str, inputs: Tensor) -> Tensor:
        outputs = functional.linear(inputs, self.base[f"{name}.weight"], self.base[f"{name}.bias"])
        if f"{name}.up" not in self.trained:
            return outputs
        return outputs + inputs @ self.trained[f"{name}.down"].T @ self.trained[f"{name}.up"].T

    def _attend(
        self, layer: str, states: Tensor, distances: Tensor, buckets: Tensor, padding: Tensor
    ) -> Tensor:
        def by_head(name: str, inputs: Tensor) -> Tensor:
            projected = self.linear(f"{layer}.attention.self.{name}_proj", inputs)
            return projected.unflatten(-1, (HEADS, -1)).transpose(-2, -3)

        query, key, value = (by_head(name, states) for name in ("query", "key", "value"))
        query_at, key_at = (by_head(name, distances).mT for name in ("query", "key"))
        buckets = buckets.expand(*query.shape[:2], -1, -1)
        scores = query @ key.mT + (query @ key_at).gather(-1, buckets)
        scores = (scores + (key @ query_at).gather(-1, buckets.mT).mT) / (3 * HEAD_SIZE) ** 0.5
        shares = scores.masked_fill(padding[:, None, None], -1e4).softmax(-1)
        return (self._dropped(shares) @ value).transpose(1, 2).flatten(2)

    def _norm(self, name: str, inputs: Tensor) -> Tensor:
        weight, bias = self.base[f"{name}.weight"], self.base[f"{name}.bias"]
        return functional.layer_norm(inputs, [WIDTH], weight, bias, 1e-7)

    def _dropped(self, inputs: Tensor) -> Tensor:
        # On a CPU, drawing the random numbers would take much of the time.
        return functional.dropout(inputs, 0.1, self.training and self.device != "cpu")
