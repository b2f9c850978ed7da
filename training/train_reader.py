"""Trains the embedded reader's adapter on the labelled sentences beside this file.

    pip install peft
    python -m training.train_reader src/beaconlab/data/reader/adapter.safetensors

It takes minutes on one GPU, and hours on a CPU. README.md, beside it, says what to do next.
"""

import argparse
import random
from pathlib import Path

import torch
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import AutoModelForSequenceClassification, get_linear_schedule_with_warmup

from beaconlab.embedded.layout import DETAILS, LABELS, SCREEN_LAYERS, lay_out, lay_out_pair
from beaconlab.embedded.weights import base_folder
from training.examples import Example, Pair, Sentence, read_pairs, read_sentences, varied

WIDTH, POINTER_WIDTH, BATCH = 768, 64, 64
ADAPTED = ["query_proj", "key_proj", "value_proj", "dense"]


class Model(nn.Module):
    def __init__(self, base: Path, rank: int) -> None:
        super().__init__()
        whole = AutoModelForSequenceClassification.from_pretrained(
            base, dtype=torch.float32, hidden_act="gelu_pytorch_tanh"
        ).requires_grad_(False)
        self.deberta, self.entailment = whole.deberta, nn.Sequential(whole.pooler, whole.classifier)
        lora = LoraConfig(r=rank, lora_alpha=rank, lora_dropout=0.1, target_modules=ADAPTED)
        inject_adapter_in_model(lora, self.deberta)
        self.heads = nn.ModuleDict(
            {
                "screen": nn.Linear(WIDTH, 1),
                "label": nn.Linear(WIDTH, len(LABELS)),
                "pointer": nn.Linear(WIDTH, len(DETAILS) * POINTER_WIDTH),
                "pointee": nn.Linear(WIDTH, len(DETAILS) * POINTER_WIDTH),
            }
        )

    def loss(self, tokenizer: Tokenizer, examples: list[Example]) -> Tensor:
        alone = [lay_out(tokenizer, each.context, each.text) for each in examples]
        whole = [lay_out(tokenizer, e.context, e.text, e.actions) for e in examples]
        lower, states = (
            self._encode([e.tokens for e in alone])[SCREEN_LAYERS],
            self._encode([e.tokens for e in whole])[-1],
        )
        size, most = states.shape[1], max(len(each.actions) for each in examples)
        in_passage = torch.zeros(lower.shape[:2])
        in_action = torch.zeros(len(examples), most, size)
        labels = torch.full((len(examples), most), -100)
        details = torch.zeros(len(examples), most, len(DETAILS), size)
        is_tagged = torch.zeros_like(details, dtype=torch.bool)
        for row, (example, layout) in enumerate(zip(examples, whole, strict=True)):
            in_passage[row, layout.passage] = 1 / (layout.passage.stop - layout.passage.start)
            labels[row, : len(example.labels)] = torch.tensor(example.labels)
            for column, span in enumerate(layout.actions):
                in_action[row, column, span] = 1 / (span.stop - span.start)
                is_tagged[row, column, :, layout.passage] = example.is_tagged
            for column, detail, start, end in example.details:
                for place, (first, last) in enumerate(layout.offsets, layout.passage.start):
                    details[row, column, detail, place] += first < end and last > start

        device = states.device
        actions = in_action.to(device) @ states
        screened = self.heads["screen"]((in_passage.to(device)[:, None] @ lower)[:, 0])[:, 0]
        has_claim = (labels >= LABELS.index("planned")).any(1).float().to(device)
        pointer, pointee = (
            self.heads[name](vectors).unflatten(-1, (len(DETAILS), -1))
            for name, vectors in (("pointer", actions), ("pointee", states))
        )
        pointed = torch.einsum("badw,btdw->badt", pointer, pointee) / POINTER_WIDTH
        wanted, is_tagged = details.clamp(max=1).to(device), is_tagged.to(device)
        given = self.heads["label"](actions).flatten(0, 1)
        return (
            4 * cross_entropy(given, labels.flatten().to(device), label_smoothing=0.01)
            + binary_cross_entropy_with_logits(screened, has_claim)
            + binary_cross_entropy_with_logits(
                pointed[is_tagged], wanted[is_tagged], reduction="sum"
            )
            / (2 * BATCH)
        )

    def statement_loss(self, tokenizer: Tokenizer, pairs: list[Pair]) -> Tensor:
        """This also keeps the model's own skill at entailment from being trained away."""
        states = self._encode([lay_out_pair(tokenizer, e.text, e.statement) for e in pairs])[-1]
        wanted = torch.tensor([int(not each.says) for each in pairs], device=states.device)
        return cross_entropy(self.entailment(states), wanted, label_smoothing=0.04)

    def adapter(self) -> dict[str, Tensor]:
        """The trained weights, under the names that `beaconlab.embedded` looks for."""
        trained = ((name, each) for name, each in self.named_parameters() if each.requires_grad)
        return {
            name.replace("lora_A.default.weight", "down").replace(
                "lora_B.default.weight", "up"
            ): each.detach().half().cpu()
            for name, each in trained
        }

    def _encode(self, sequences: list[list[int]]) -> tuple[Tensor, ...]:
        rows = list(map(torch.tensor, sequences))
        tokens = nn.utils.rnn.pad_sequence(rows, batch_first=True).to(self.deberta.device)
        output = self.deberta(tokens, attention_mask=tokens != 0, output_hidden_states=True)
        return tuple(output.hidden_states)


def train(
    sentences: list[Sentence],
    pairs: list[Pair],
    base: Path,
    epochs: int = 12,
    rank: int = 8,
    rate: float = 1e-3,
) -> dict[str, Tensor]:
    rng, device = random.Random(0), "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    model, tokenizer = Model(base, rank).to(device), Tokenizer.from_file(f"{base}/tokenizer.json")
    trained = [each for each in model.parameters() if each.requires_grad]
    optimiser, steps = torch.optim.AdamW(trained, rate), epochs * len(sentences) // BATCH
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 16, steps)
    order = [each for _ in range(epochs) for each in rng.sample(sentences, len(sentences))]
    model.train()
    for step in range(steps):
        batch = [varied(each, sentences, rng) for each in order[step * BATCH :][:BATCH]]
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            loss = model.loss(tokenizer, batch)
            loss += model.statement_loss(tokenizer, rng.sample(pairs, BATCH // 8)) / 2
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(trained, 1)
        optimiser.step()
        schedule.step()
        if step % 100 == 0:
            print(f"step {step} of {steps}: loss {loss.item():.3f}", flush=True)
    return model.adapter()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    save_file(train(read_sentences(), read_pairs(), base_folder()), parser.parse_args().out)
