"""Says, on a trial's page, what part the trial had in a search."""

from collections.abc import Iterator
from typing import NamedTuple

from beaconlab.core.trial import Manifest
from beaconlab.report.search import find_in_words
from beaconlab.search.results import searches_in


class PartInSearch(NamedTuple):
    title: str
    text: str
    simplest: str | None = None  # The trial of its simplest case, if that is another trial.


def finds_with(manifest: Manifest, trial: str) -> Iterator[PartInSearch]:
    for search in searches_in(manifest):
        for find in search.finds:
            if trial == find.simplest:
                yield PartInSearch("The simplest case of a find.", find_in_words(find))
            elif trial in find.trials:
                yield PartInSearch("A fresh case of a find.", find_in_words(find), find.simplest)
        if any(trial in each.trials for each in search.unconfirmed):
            yield PartInSearch("Seen in a search.", "It was not confirmed as part of a weak spot.")
