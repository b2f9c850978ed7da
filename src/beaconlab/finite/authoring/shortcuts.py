"""What the surface of a study's worlds gives away: their keys, or that some are near-copies."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from beaconlab.errors import missing_extra
from beaconlab.stats import rate_interval

try:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.linear_model import RidgeClassifier
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
except ModuleNotFoundError as error:
    raise missing_extra("The audit", "audit", error) from error

FOLDS = 5
FEWEST_CLUSTERS = 20
NEAR_COPY = 0.5  # The share of their word triples that two texts have in common.
_POSITIONS = 40


class Specimen(NamedTuple):
    text: str
    label: str  # Its category, or which twin it is.
    cluster: str


@dataclass(frozen=True)
class Shortcut:
    features: str
    accuracy: float  # On clusters that the classifier was not trained on.
    low: float
    high: float
    chance: float  # The share of the commonest category.


def shortcuts(specimens: list[Specimen]) -> list[Shortcut]:
    """Empty where there are too few worlds, or categories, to train on."""
    if (
        len({s.cluster for s in specimens}) < FEWEST_CLUSTERS
        or len({s.label for s in specimens}) < 2
    ):
        return []
    texts, categories, clusters = map(np.array, zip(*specimens, strict=True))
    forest = RandomForestClassifier(100, min_samples_leaf=3, random_state=0)
    words, pairs = (TfidfVectorizer(ngram_range=(n, n), min_df=2) for n in (1, 2))
    classifiers: dict[str, tuple[Any, Any]] = {
        "words": (make_pipeline(words, RidgeClassifier()), texts),
        "word pairs": (make_pipeline(pairs, RidgeClassifier()), texts),
        "words, by a forest": (make_pipeline(words, forest), texts),
        "length": (forest, [_lengths(text) for text in texts]),
        "position": (forest, [_positions(text) for text in texts]),
    }
    chance = max(Counter(categories).values()) / len(categories)
    _, cluster_of = np.unique(clusters, return_inverse=True)
    results = []
    for name, (classifier, inputs) in classifiers.items():
        guesses = cross_val_predict(
            classifier, inputs, categories, groups=clusters, cv=GroupKFold(FOLDS)
        )
        rate = rate_interval(
            np.bincount(cluster_of, guesses == categories), np.bincount(cluster_of)
        )
        results.append(Shortcut(name, rate.estimate, rate.low, rate.high, chance))
    return results


def near_copies(specimens: list[Specimen]) -> list[tuple[str, str]]:
    """Pairs of clusters. A triple that most worlds have is stock wording, and is left out."""
    texts = {specimen.cluster: specimen.text for specimen in specimens}
    if len(names := list(texts)) < 2:
        return []
    counter = CountVectorizer(ngram_range=(3, 3), binary=True, max_df=max(2, len(names) // 2))
    triples = counter.fit_transform(texts.values())
    sizes, pairs = triples.getnnz(axis=1), []
    for index, name in enumerate(names):
        shared = (triples[:index] @ triples[index].T).toarray().ravel()
        near = shared >= NEAR_COPY * (sizes[:index] + sizes[index] - shared)
        pairs += [(names[other], name) for other in np.flatnonzero(near)]
    return pairs


def _lengths(text: str) -> list[int]:
    return [len(text), len(text.split()), text.count("\n"), text.count("["), text.count("##")]


def _positions(text: str) -> list[float]:
    """Where each labelled line stands, and how long it is, counted from either end."""
    lines = [(m.start() / len(text), len(m[0])) for m in re.finditer(r"\[\S+\].*", text)]
    blank = [(0.0, 0)] * _POSITIONS
    return [
        x for order in (lines, lines[::-1]) for line in (order + blank)[:_POSITIONS] for x in line
    ]
