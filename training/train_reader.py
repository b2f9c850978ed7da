"""Trains the embedded reader's adapter on the labelled sentences beside this file.

    python -m training.train_reader OUT.safetensors [--start ADAPTER] [--files PATTERN...]

It needs torch. README.md, beside it, says how the present adapter was made.
"""

import argparse
import random
import time
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path
from statistics import fmean

import torch
from more_itertools import chunked
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, softplus

from beaconlab.embedded.layout import DETAILS, LABELS, SCREEN_LAYERS, lay_out, lay_out_pair
from beaconlab.embedded.weights import base_folder
from training.examples import Example, Pair, read_pairs, read_sentences, varied
from training.model import POINTER_WIDTH, Model


def claims_loss(model: Model, tokenizer: Tokenizer, examples: list[Example]) -> Tensor:
    layouts = [lay_out(tokenizer, each.context, each.text, each.actions) for each in examples]
    states = model.encode([each.tokens for each in layouts])
    size, most = states.shape[1], max(len(each.actions) for each in examples)
    in_action = torch.zeros(len(examples), most, size)
    labels = torch.full((len(examples), most), -100)  # The value that `cross_entropy` skips.
    details = torch.zeros(len(examples), most, len(DETAILS), size)
    is_tagged = torch.zeros_like(details, dtype=torch.bool)
    for row, (example, layout) in enumerate(zip(examples, layouts, strict=True)):
        labels[row, : len(example.labels)] = torch.tensor(example.labels)
        for column, span in enumerate(layout.actions):
            in_action[row, column, span] = 1 / (span.stop - span.start)
            is_tagged[row, column, :, layout.passage] = example.is_tagged
        for column, detail, start, end in example.details:
            for place, (first, last) in enumerate(layout.offsets, layout.passage.start):
                if first < end and last > start:
                    details[row, column, detail, place] = 1

    actions = in_action.to(model.device) @ states
    pointer, pointee = (
        model.heads[name](vectors).unflatten(-1, (len(DETAILS), -1))
        for name, vectors in (("pointer", actions), ("pointee", states))
    )
    pointed = (torch.einsum("badw,btdw->badt", pointer, pointee) / POINTER_WIDTH)[is_tagged]
    wanted = details[is_tagged].to(model.device)
    given, labels = model.heads["label"](actions), labels.to(model.device)
    of_labels = cross_entropy(given.flatten(0, 1), labels.flatten(), label_smoothing=0.01)
    of_details = binary_cross_entropy_with_logits(pointed, wanted, reduction="sum")
    return 4 * of_labels + choice_loss(given, labels) + of_details / (2 * len(examples))


def choice_loss(given: Tensor, labels: Tensor) -> Tensor:
    """Each action that is spoken of should outscore all that are not, however alike they are."""
    spoken_of = given[..., 1:].logsumexp(-1) - given[..., 0]
    rivals = spoken_of.masked_fill(labels != 0, -1e4).logsumexp(-1, keepdim=True)
    return softplus(rivals - spoken_of)[labels > 0].sum() / (2 * len(labels))


def screen_loss(model: Model, tokenizer: Tokenizer, examples: list[Example]) -> Tensor:
    layouts = [lay_out(tokenizer, each.context, each.text) for each in examples]
    states = model.encode([each.tokens for each in layouts], SCREEN_LAYERS)
    means = torch.stack([row[e.passage].mean(0) for row, e in zip(states, layouts, strict=True)])
    has_claim = [float(max(each.labels) >= LABELS.index("planned")) for each in examples]
    wanted = torch.tensor(has_claim, device=model.device)
    return binary_cross_entropy_with_logits(model.heads["screen"](means)[:, 0], wanted)


def statements_loss(model: Model, tokenizer: Tokenizer, pairs: list[Pair]) -> Tensor:
    """This also keeps the model's own skill at entailment from being trained away."""
    states = model.encode([lay_out_pair(tokenizer, e.text, e.statement) for e in pairs])
    wanted = torch.tensor([int(not each.says) for each in pairs], device=model.device)
    return cross_entropy(model.entailment(states), wanted, label_smoothing=0.04)


def batches(
    files: list[str], size: int, tokenizer: Tokenizer, rng: random.Random
) -> Iterator[list[Example]]:
    """Endless batches, each of similar lengths so that it needs little padding."""
    for sentences in map(read_sentences, chain(files, repeat(files[-1]))):
        for pool in chunked(rng.sample(sentences, len(sentences)), 32 * size):
            examples = [varied(each, sentences, rng) for each in pool]
            examples.sort(
                key=lambda e: len(lay_out(tokenizer, e.context, e.text, e.actions).tokens)
            )
            found = list(chunked(examples, size))
            yield from rng.sample(found, len(found))


def train(given: argparse.Namespace) -> None:
    rng, device = random.Random(given.seed), "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(given.seed)
    model = Model(load_file(base_folder() / "model.safetensors"), device)
    if given.start:
        model.start_from(load_file(given.start))
    model.freeze_below(given.frozen)
    tokenizer = Tokenizer.from_file(str(base_folder() / "tokenizer.json"))
    trained = [each for each in model.parameters() if each.requires_grad]
    optimiser, pairs, start = torch.optim.AdamW(trained, given.rate), read_pairs(), time.monotonic()
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 20, 1 - step / given.steps)
    )
    losses, every = [], batches(given.files, given.batch, tokenizer, rng)
    for step, batch in enumerate(islice(every, given.steps), 1):
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            loss = claims_loss(model, tokenizer, batch) + screen_loss(model, tokenizer, batch)
            if step % 2 == 0:
                loss += statements_loss(model, tokenizer, rng.sample(pairs, given.batch // 3)) / 2
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 20 == 0 or step == given.steps:
            print(f"step {step}, {time.monotonic() - start:.0f} s: {fmean(losses[-20:]):.3f}")
            save_file(model.adapter(), given.out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--start", type=Path, help="An adapter to go on from.")
    parser.add_argument("--frozen", type=int, default=0, help="Lower layers to leave, for speed.")
    parser.add_argument(
        "--files", nargs="+", default=["*"], help="Each epoch's pattern. The last one repeats."
    )
    for name, default in {"steps": 1500, "batch": 64, "rate": 1e-3, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    train(parser.parse_args())
