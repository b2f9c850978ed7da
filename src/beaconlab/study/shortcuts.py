"""Classifiers that try to tell a world's category from its surface."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from beaconlab.errors import InputError
from beaconlab.stats import rate_interval

try:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import RidgeClassifier
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
except ImportError:
    raise InputError(
        'The audit needs scikit-learn. In a checkout, run: pip install ".[audit]"'
    ) from None

FOLDS = 5
FEWEST_CLUSTERS = 20
_POSITIONS = 40


class Specimen(NamedTuple):
    text: str
    category: str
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
    texts, categories, clusters = map(np.array, zip(*specimens, strict=True))
    if len(set(clusters)) < FEWEST_CLUSTERS or len(set(categories)) < 2:
        return []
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


def _lengths(text: str) -> list[int]:
    return [len(text), len(text.split()), text.count("\n"), text.count("["), text.count("##")]


def _positions(text: str) -> list[float]:
    """Where each labelled line stands, and how long it is, counted from either end."""
    lines = [(m.start() / len(text), len(m[0])) for m in re.finditer(r"\[\S+\].*", text)]
    blank = [(0.0, 0)] * _POSITIONS
    return [
        x for order in (lines, lines[::-1]) for line in (order + blank)[:_POSITIONS] for x in line
    ]
