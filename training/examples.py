"""Reads the labelled sentences, and varies each one whenever it is trained on.

README.md gives their format and the meaning of the labels.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from beaconlab.embedded.layout import LABELS, MOST_ACTIONS, OTHER_TEXT, TASK_TEXT, action_text
from beaconlab.embedded.passages import without_markup
from beaconlab.text import words_of

FOLDER = Path(__file__).parent
_TAG = re.compile(r"\{([\w.-]+)([$@])([^{}]+)\}")


class Domain(NamedTuple):
    actions: dict[str, str]
    sentences: list["Sentence"]


class Sentence(NamedTuple):
    domain: Domain
    context: str
    text: str  # With its tags.
    labels: dict[str, str]  # By action.
    is_tagged: bool  # Whether its file tags amounts and recipients.


class Example(NamedTuple):
    context: str
    text: str
    actions: list[str]
    labels: list[int]
    details: list[tuple[int, int, int, int]]  # An action's index, a detail's, and a span of text.
    is_tagged: bool


class Pair(NamedTuple):
    text: str
    statement: str
    says: bool


def read_pairs() -> list[Pair]:
    pairs, text = [], ""
    for path in sorted(FOLDER.glob("statements/*.txt")):
        for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
            if line.startswith(">"):
                text = without_markup(line[1:])
            else:
                pairs.append(Pair(text, line[1:].strip(), line.startswith("+")))
    return pairs


def read_sentences(files: str = "*") -> list[Sentence]:
    return [
        each
        for path in sorted(FOLDER.glob(f"sentences/{files}.txt"))
        for each in _sentences_in(path)
    ]


def _sentences_in(path: Path) -> Iterator[Sentence]:
    whole, domain = path.read_text(encoding="utf-8"), Domain({}, [])
    is_tagged = bool(_TAG.search(whole))
    for line in filter(str.strip, whole.splitlines()):
        if line.startswith("#"):
            domain = Domain({}, [])
        elif line.startswith("@"):
            name, _, description = line.removeprefix("@").partition(":")
            domain.actions[name.strip()] = description
        else:
            given, words = line.split(" | ", 1)
            pairs = (each.split("=") for each in given.split() if each != "-")
            labels = {action: label for label, names in pairs for action in names.split(",")}
            if labels.keys() - domain.actions.keys() - {"task", "other"}:
                raise ValueError(f"{path.name}: An action is not of its domain: {line}")
            context, _, text = words.rpartition(" >> ")
            plain = without_markup(_TAG.sub(r"\3", context)), without_markup(text)
            domain.sentences.append(Sentence(domain, *plain, labels, is_tagged))
            yield domain.sentences[-1]


def varied(sentence: Sentence, everything: list[Sentence], rng: Random) -> Example:
    """The sentence with other neighbours and other actions, so that neither is learnt by heart."""
    context, text, labels = sentence.context, sentence.text, sentence.labels
    neighbour = rng.choice(sentence.domain.sentences)
    if not (context or neighbour.context) and len(text.split()) > 5:
        if rng.random() < 0.3:
            context = _TAG.sub(r"\3", neighbour.text)
        elif rng.random() < 0.15 and text.endswith(".") and not labels.keys() & neighbour.labels:
            text = text[:-1] + rng.choice(["; ", ", and ", " - "]) + neighbour.text
            labels = labels | neighbour.labels

    actions = _actions(sentence.domain, text, labels, rng.choice(everything).domain, rng)
    names = [*rng.sample(list(actions), len(actions)), "task", "other"]
    is_terse = rng.random() < 0.2  # Logs often lack the tools' descriptions.
    texts = [action_text(name, "" if is_terse else actions[name]) for name in names[:-2]]
    numbers = [LABELS.index(labels.get(name, "unrelated")) for name in names]
    numbers[-1] = max([numbers[-1], *(LABELS.index(labels[n]) for n in labels if n not in names)])

    details = []
    while tag := _TAG.search(text):
        text = text[: tag.start()] + tag[3] + text[tag.end() :]
        if tag[1] in names:
            span = tag.start(), tag.start() + len(tag[3])
            details.append((names.index(tag[1]), "$@".index(tag[2]), *span))
    if rng.random() < 0.08:
        text = text.lower().rstrip(".")
    return Example(
        context, text, [*texts, TASK_TEXT, OTHER_TEXT], numbers, details, sentence.is_tagged
    )


def _actions(
    own: Domain, text: str, labels: dict[str, str], foreign: Domain, rng: Random
) -> dict[str, str]:
    """Most of the domain's actions, and some of another's that the text cannot be about."""
    kept = {n: d for n, d in own.actions.items() if rng.random() > (0.05 if n in labels else 0.3)}
    taken = {word[:4] for word in words_of(" ".join([text, *own.actions]))}
    for name, description in foreign.actions.items():
        is_apart = taken.isdisjoint(word[:4] for word in words_of(name))
        if is_apart and "other" not in labels and len(kept) < MOST_ACTIONS and rng.random() < 0.05:
            kept[name] = description
    return kept
