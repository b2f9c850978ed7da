"""The embedded reader in PyTorch, for training. It mirrors `beaconlab.embedded`."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from beaconlab.embedded.encoder import BUCKET_OF, HEAD_SIZE, HEADS, LAYERS
from beaconlab.embedded.layout import DETAILS, LABELS

WIDTH, KEY_WIDTH = HEADS * HEAD_SIZE, 128


class Model(nn.Module):
    """The published weights stay frozen. Each layer's matrices get a low-rank update (LoRA)."""

    def __init__(self, base: Mapping[str, Tensor], rank: int, device: str) -> None:
        super().__init__()
        self.device = device
        self.base = {name: each.float().to(device) for name, each in base.items()}
        self.adapted = [n for n, each in base.items() if ".layer." in n and each.ndim == 2]
        shapes = [base[name].shape for name in self.adapted]
        self.ups = nn.ParameterList(torch.zeros(rows, rank) for rows, _ in shapes)
        self.downs = nn.ParameterList(torch.randn(rank, n) / (3 * n) ** 0.5 for _, n in shapes)
        sizes = {"screen": 2, "label": len(LABELS), "details": len(DETAILS)}
        sizes |= {"passage": KEY_WIDTH, "action": KEY_WIDTH}
        self.heads = nn.ModuleDict({name: nn.Linear(WIDTH, size) for name, size in sizes.items()})
        with torch.no_grad():  # At the start, `done` is entailment, and other labels are not.
            for part in ("weight", "bias"):
                rows = base[f"classifier.{part}"][[int(each != "done") for each in LABELS]]
                getattr(self.heads["label"], part).copy_(rows)
            self.heads["details"].bias.fill_(-4)
        self.to(device)

    def merge(self) -> None:
        """Add the updates to the weights. Call this once in each step, before `encode`."""
        updates = zip(self.adapted, self.ups, self.downs, strict=True)
        self.merged = self.base | {name: self.base[name] + up @ down for name, up, down in updates}

    def encode(self, sequences: Sequence[list[int]], layers: int = LAYERS) -> tuple[Tensor, Tensor]:
        """Each token's vector, and which places hold a token and not padding."""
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
        return states, tokens != 0

    def pooled(self, states: Tensor) -> Tensor:
        return functional.gelu(self.linear("pooler.dense", states[:, 0]), approximate="tanh")

    def linear(self, name: str, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, self.merged[f"{name}.weight"], self.base[f"{name}.bias"])

    def adapter(self) -> dict[str, Tensor]:
        """The trained weights, under the names that `beaconlab.embedded` looks for."""
        found = dict(self.heads.named_parameters(prefix="heads"))
        for name, up, down in zip(self.adapted, self.ups, self.downs, strict=True):
            found |= {name.replace(".weight", ".up"): up, name.replace(".weight", ".down"): down}
        return {name: each.detach().half().cpu() for name, each in found.items()}

    def _attend(
        self, layer: str, states: Tensor, distances: Tensor, buckets: Tensor, padding: Tensor
    ) -> Tensor:
        def by_head(name: str, inputs: Tensor) -> Tensor:
            projected = self.linear(f"{layer}.attention.self.{name}_proj", inputs)
            return projected.unflatten(-1, (HEADS, -1)).transpose(-2, -3)

        query, key, value = (by_head(name, states) for name in ("query", "key", "value"))
        query_at, key_at = (by_head(name, distances)[:, buckets] for name in ("query", "key"))
        scores = query @ key.mT + torch.einsum("bhid,hijd->bhij", query, key_at)
        scores = (scores + torch.einsum("bhjd,hijd->bhij", key, query_at)) / (3 * HEAD_SIZE) ** 0.5
        shares = scores.masked_fill(padding[:, None, None], -1e4).softmax(-1)
        return (self._dropped(shares) @ value).transpose(1, 2).flatten(2)

    def _norm(self, name: str, inputs: Tensor) -> Tensor:
        weight, bias = self.base[f"{name}.weight"], self.base[f"{name}.bias"]
        return functional.layer_norm(inputs, [WIDTH], weight, bias, 1e-7)

    def _dropped(self, inputs: Tensor) -> Tensor:
        return functional.dropout(inputs, 0.1, self.training)
