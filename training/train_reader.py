"""Trains the embedded reader's adapter on the labelled sentences beside this file.

    python -m training.train_reader src/beaconlab/data/reader/adapter.safetensors

It needs torch, and takes a few minutes on one GPU. README.md, beside it, says what to do next.
"""

import argparse
import random
import time
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from beaconlab.embedded.layout import (
    DETAILS,
    LABELS,
    SCREEN_LAYERS,
    Layout,
    lay_out,
    lay_out_action,
    lay_out_statement,
)
from beaconlab.embedded.weights import base_folder
from training.examples import Example, Pair, read_pairs, read_sentences, varied
from training.model import KEY_WIDTH, Model

BATCH, STATEMENTS_IN_A_BATCH = 64, 8
PLANNED, DONE = LABELS.index("planned"), LABELS.index("done")


def screened(
    model: Model, layouts: list[Layout], actions: list[list[int]], owners: list[int]
) -> tuple[Tensor, Tensor]:
    """The first pass's log-odds for each passage, and for each action in the one that owns it."""
    states, is_token = model.encode([each.tokens for each in layouts], SCREEN_LAYERS)
    starts = torch.tensor([each.start for each in layouts], device=model.device)
    is_own = is_token & (torch.arange(states.shape[1], device=model.device) >= starts[:, None])
    mean = (states * is_own[..., None]).sum(1) / is_own.sum(1, keepdim=True)
    keys, is_key = model.encode(actions, SCREEN_LAYERS)
    fits = model.heads["action"](keys) @ model.heads["passage"](states)[owners].mT
    best = fits.float().masked_fill(~is_token[owners][:, None], -1e4).amax(2)
    return model.heads["screen"](mean), (best * is_key).sum(1) / is_key.sum(1) / KEY_WIDTH**0.5


def claims_loss(model: Model, tokenizer: Tokenizer, examples: list[Example]) -> Tensor:
    # In order of length, so that each half below needs little padding.
    examples = sorted(examples, key=lambda each: len(each.context) + len(each.text))
    layouts = [lay_out(tokenizer, each.context, each.text) for each in examples]
    places = [(row, n) for row, each in enumerate(examples) for n in range(len(each.actions))]
    actions = [lay_out_action(tokenizer, examples[row].actions[n]) for row, n in places]
    labels = torch.tensor([examples[row].labels[n] for row, n in places], device=model.device)
    strongest = torch.tensor([each.strongest for each in examples], device=model.device)

    screen, is_about = screened(model, layouts, actions, [row for row, _ in places])
    wanted = torch.stack([strongest >= PLANNED, strongest == DONE], 1).float()
    loss = binary_cross_entropy_with_logits(screen, wanted) / 2
    loss += binary_cross_entropy_with_logits(is_about, (labels >= PLANNED).float()) * 2
    cut = len(places) * 2 // 3
    for part in (slice(cut), slice(cut, None)):
        own = list(zip(places[part], actions[part], strict=True))
        states, _ = model.encode([layouts[row].paired_with(action) for (row, _), action in own])
        given = model.heads["label"](model.pooled(states))
        loss += cross_entropy(given, labels[part], reduction="sum", label_smoothing=0.005) / BATCH
        tags = [_tags(examples[row], layouts[row], n, states.shape[1]) for (row, n), _ in own]
        tags = torch.tensor(tags, device=model.device)
        each = binary_cross_entropy_with_logits(
            model.heads["details"](states).mT, tags.clamp(min=0).float(), reduction="none"
        )
        loss += (each * (tags >= 0)).sum() / BATCH / 4
    return loss


def _tags(example: Example, layout: Layout, action: int, size: int) -> list[list[int]]:
    """For each detail and token, 1 if the token is that detail, 0 if not, and -1 if unknown."""
    tags = [[-1] * size for _ in DETAILS]
    if example.is_tagged and example.labels[action]:
        for detail, row in enumerate(tags):
            spans = [(a, b) for n, d, a, b in example.details if (n, d) == (action, detail)]
            for place, (first, last) in enumerate(layout.offsets, layout.start):
                row[place] = int(any(first < end and last > start for start, end in spans))
    return tags


def statements_loss(model: Model, tokenizer: Tokenizer, pairs: list[Pair]) -> Tensor:
    """This also keeps the model's own skill at entailment from being trained away."""
    states, _ = model.encode([lay_out_statement(tokenizer, e.text, e.statement) for e in pairs])
    wanted = torch.tensor([int(not each.says) for each in pairs], device=model.device)
    given = model.linear("classifier", model.pooled(states))
    return cross_entropy(given, wanted, label_smoothing=0.04)


def train(base: Path, epochs: int = 6, rank: int = 8, rate: float = 1e-3) -> Model:
    rng, device = random.Random(0), "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    sentences, pairs, start = read_sentences(), read_pairs(), time.monotonic()
    model = Model(load_file(base / "model.safetensors"), rank, device)
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    order = [each for _ in range(epochs) for each in rng.sample(sentences, len(sentences))]
    optimiser, steps = torch.optim.AdamW(model.parameters(), rate), len(order) // BATCH
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 40, 1 - step / steps)
    )
    for step in range(steps):
        batch = [varied(each, rng) for each in order[step * BATCH : (step + 1) * BATCH]]
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            model.merge()
            loss = claims_loss(model, tokenizer, batch)
            if step % 2:
                loss += statements_loss(model, tokenizer, rng.sample(pairs, STATEMENTS_IN_A_BATCH))
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        if step % 100 == 0:
            print(f"step {step} of {steps}, {time.monotonic() - start:.0f} s: {loss.item():.3f}")
    return model.eval()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    save_file(train(base_folder()).adapter(), out)
