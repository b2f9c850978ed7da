"""The viewer's first page for a search's file: its finds, each leading to its trials."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import urlencode

import polars as pl
from more_itertools import chunked

from beaconlab.analysis.index import BATCH, Index, Indexer
from beaconlab.analysis.summary import Filters, factors_set_in
from beaconlab.report import search as words
from beaconlab.report.document import Report
from beaconlab.search.results import Find, SearchResult, searches_in
from beaconlab.storage.reader import RunReader
from beaconlab.web.search_texts import SearchTexts
from beaconlab.web.snapshot import Snapshot


class _ChosenTrials(Index):
    def rate(self, filters: Filters, outcome: str, only: Filters | None = None) -> None:
        """A search chose these trials to make them fail, so they give no rate."""


class Listed(NamedTuple):
    """Some trials, with the query for the list that has exactly those."""

    title: str
    text: str
    size: int
    query: str


class ShownFind(NamedTuple):
    find: Find
    fresh: Listed
    findings: list[tuple[str, str]]


@dataclass(frozen=True)
class ShownSearch:
    headline: str
    finds: list[ShownFind]
    unconfirmed: list[Listed]
    unjudged: list[Listed]
    covered: list[str]
    spent: str


@dataclass(frozen=True)
class SearchSnapshot(Snapshot):
    searches: Sequence[ShownSearch] = ()
    is_of_a_search = True


def search_snapshot(version: str, run: RunReader, texts: SearchTexts) -> Snapshot:
    indexer, lists = Indexer(), dict[str, list[str]]()
    for rows in chunked(run.searched_rows(), BATCH):
        indexer.add(rows)
    searches = [_shown(each, lists) for each in searches_in(run.manifest)]
    marks = {n: pl.when(pl.col("trial").is_in(ids)).then(pl.lit("yes")) for n, ids in lists.items()}
    index = _ChosenTrials(indexer.index().frame.with_columns(**marks))
    title = f"A search of {run.manifest['design']['study']}"
    bare = SearchSnapshot.of(version, title, index, texts, factors_set_in(run.manifest))
    return replace(bare, document=Report(title, [words.NO_RATE], []), searches=searches)


def _shown(result: SearchResult, lists: dict[str, list[str]]) -> ShownSearch:
    """Each list of trials is added to `lists`, under the name of the column that will mark it."""

    def listed(kind: str, title: str, text: str, trials: list[str], **more: str) -> Listed:
        column = f"{kind} {1 + sum(name.startswith(kind) for name in lists)}"
        lists[column] = trials
        return Listed(title, text, len(trials), urlencode({column: "yes", **more}))

    def finds() -> Iterator[ShownFind]:
        for each in result.finds:
            fresh = listed("find", words.title(each.failure), "", each.trials, rate=each.failure)
            yield ShownFind(each, fresh, list(words.findings(each)))

    return ShownSearch(
        words.headline(result),
        list(finds()),
        [
            listed("unconfirmed", words.title(each.failure), words.left_off(each), each.trials)
            for each in result.unconfirmed
        ],
        [
            listed("unjudged", "Not judged", words.why_unjudged(each), each.trials)
            for each in result.coverage.unjudged
        ],
        list(words.covered(replace(result.coverage, unjudged=[]), result.only)),
        words.spent(result),
    )
