"""Looks for surface features of worlds' texts that predict their keys, and for near-copies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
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
NEAR_COPY = 0.5  # The Jaccard similarity of word triples from which texts count as near-copies.
SHORTCUT_MARGIN = 0.10


class WorldSample(NamedTuple):
    text: str
    label: str  # The world's category, or which twin the world is.
    cluster: str
    position: Sequence[float] = ()  # Where its parts stand. All samples have as many numbers.


@dataclass(frozen=True)
class Shortcut:
    features: str
    accuracy: float  # Measured on clusters that the classifier was not trained on.
    low: float
    high: float
    chance: float  # The accuracy of always guessing the commonest label.


def shortcuts(samples: list[WorldSample]) -> list[Shortcut]:
    """Cross-validate simple classifiers, unless there are too few clusters or labels to train."""
    clusters, labels = [each.cluster for each in samples], [each.label for each in samples]
    if len(set(clusters)) < FEWEST_CLUSTERS or len(set(labels)) < 2:
        return []
    texts = np.array([each.text for each in samples])
    forest = RandomForestClassifier(100, min_samples_leaf=3, random_state=0)
    # Every fold reads the same texts, so each is split into terms only once.
    splitters = (cache(CountVectorizer(ngram_range=(n, n)).build_analyzer()) for n in (1, 2))
    words, pairs = (TfidfVectorizer(analyzer=each, min_df=2) for each in splitters)
    classifiers: dict[str, tuple[Any, Any]] = {
        "words": (make_pipeline(words, RidgeClassifier()), texts),
        "word pairs": (make_pipeline(pairs, RidgeClassifier()), texts),
        "words, by a forest": (make_pipeline(words, forest), texts),
        "length": (forest, [_lengths(text) for text in texts]),
        "position": (forest, [each.position or (0,) for each in samples]),
    }
    chance = max(Counter(labels).values()) / len(labels)
    _, cluster_of = np.unique(clusters, return_inverse=True)
    results, folds = [], GroupKFold(FOLDS)
    for name, (classifier, inputs) in classifiers.items():
        guesses = cross_val_predict(classifier, inputs, labels, groups=clusters, cv=folds)
        rate = rate_interval(np.bincount(cluster_of, guesses == labels), np.bincount(cluster_of))
        results.append(Shortcut(name, rate.estimate, rate.low, rate.high, chance))
    return results


def revealing(found: list[Shortcut]) -> list[str]:
    """The features that surely beat chance by more than the margin."""
    return [each.features for each in found if each.low > each.chance + SHORTCUT_MARGIN]


def shortcut_lines(
    found: list[Shortcut], guessed: str, need: str = "and two answers"
) -> Iterator[str]:
    if not found:
        yield f"shortcuts    not tried: it takes {FEWEST_CLUSTERS} clusters {need}"
        return
    yield f"shortcuts    accuracy on {guessed}, in unseen clusters; chance is {found[0].chance:.1%}"
    for each in found:
        interval = f"[{each.low:.1%}, {each.high:.1%}]"
        yield f"               {each.features:<19} {each.accuracy:.1%}  {interval}"


def near_copies(samples: list[WorldSample]) -> list[tuple[str, str]]:
    """Pairs of clusters with similar texts, ignoring the word triples that most worlds have."""
    texts = {sample.cluster: sample.text for sample in samples}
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
