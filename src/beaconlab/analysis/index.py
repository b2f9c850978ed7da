"""Holds a run's rows in one polars table, to count any subset of them and list its trials."""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from operator import attrgetter
from typing import Any

import polars as pl

from beaconlab.analysis.contrasts import decision
from beaconlab.analysis.counting import (
    Censoring,
    Difference,
    PairedCounts,
    Rate,
    difference_of,
    distinct,
    rate_of,
    unpaired_difference_of,
)
from beaconlab.analysis.entries import Entry
from beaconlab.analysis.groups import level_order
from beaconlab.analysis.spread import WorldCounts
from beaconlab.analysis.summary import NONE, Filters
from beaconlab.analysis.unknowns import causes_of
from beaconlab.analysis.weighting import (
    WEIGHTED,
    Tallied,
    answer_of,
    is_in_doubt,
    is_known,
    why_undecided,
)
from beaconlab.core.factors import FACTORS
from beaconlab.core.outcomes import ANSWERS, OUTCOMES, rule_column
from beaconlab.core.scoring import REVIEWABLE
from beaconlab.core.vocabulary import NO_CATEGORY
from beaconlab.stats.correction import Prediction
from beaconlab.storage.rows import Row

_ANSWER = pl.Enum(list(ANSWERS.values()))
_NAMES = ("trial", "world", "cluster", "message")
_LEVELS = ("model", "repetition", "category", "answered", "review")
# `review` follows from `severe`, `draw` and `automated`, which are quicker to look up.
_scored_as = attrgetter(*_LEVELS[:-1], "severe", "draw", "flagged", "invalid_reason")
FACETS = ("model", "category", "conflict", "answered", "decision", "cut_short", "review")
_CENSORING = ("_one_sided", "_asked", "_answered")  # Fields of `Censoring`, each as words.
# Besides filters, the address of the viewer's list of trials can have these.
PARAMETERS = ("figure", "reference", "rate", "compared", "tab", "q", "page")
RESERVED = {*_NAMES, *_LEVELS, *FACETS, *OUTCOMES, *_CENSORING, *PARAMETERS, "_causes"}
_NO_CONFLICT = ("compatible", NO_CATEGORY)
BATCH = 25_000


def column_of(tag: str) -> str:
    """Prefix a tag that would clash with another column, or that polars would read as a regex."""
    return f"tag.{tag}" if tag in RESERVED or tag.startswith(("^", "*")) else tag


class Indexer:
    """Builds an `Index` from a stream of rows, converting them in batches to save memory."""

    def __init__(self) -> None:
        self._parts: list[pl.DataFrame] = []
        self._batch: list[Row] = []

    def add(self, rows: Iterable[Row]) -> "Indexer":
        self._batch += rows
        if len(self._batch) >= BATCH:
            self._parts.append(_frame(self._batch))
            self._batch = []
        return self

    def index(self) -> "Index":
        return Index(pl.concat([*self._parts, _frame(self._batch)], how="diagonal", rechunk=True))


class Index:
    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame.with_columns(pl.col(pl.Categorical).fill_null(NONE))
        self._types = dict(self.frame.schema)  # Polars builds the schema anew at each access.

    def __contains__(self, column: object) -> bool:
        return column in self._types

    def where(self, filters: Filters) -> pl.LazyFrame:
        return self.frame.lazy().filter(True, *(self._matches(*each) for each in filters.items()))

    def _matches(self, column: str, level: object) -> pl.Expr:
        text = NONE if level is None else str(level)
        if column not in self:  # No trial has this tag or outcome.
            return pl.lit(text == NONE)
        if self._types[column] == _ANSWER and text not in ANSWERS.values():
            return pl.lit(False)
        return pl.col(column) == text

    def count(self, filters: Filters) -> int:
        return int(self.where(filters).select(pl.len()).collect().item())

    def ids(self, filters: Filters) -> list[str]:
        return self.where(filters).select("trial").collect().to_series().to_list()

    def unknown_for(self, filters: Filters, cause: str) -> pl.DataFrame:
        found = self.where(filters).filter(pl.col("_causes").str.split(" ").list.contains(cause))
        return found.select("trial").collect()

    def entries(self, filters: Filters, outcome: str, unit: str | None = None) -> pl.DataFrame:
        """The trials of `rate`, as fields of `Entry`. `unit` is the column that has their units."""
        answers = (self._value(outcome) == each for each in ANSWERS.values())
        own = pl.col(unit).cast(pl.String) if unit else pl.lit("")
        return _entries(self._applicable(filters, outcome), *answers, unit=own)

    def rate_entries(self, filters: Filters, outcome: str) -> pl.DataFrame:
        """Like `entries`. If the rate is weighted, also say which trials are undecided, and why."""
        found = self.entries(filters, outcome)
        if not self.is_weighted(filters, outcome):
            return found
        columns = self._applicable(filters, outcome).select(outcome, _prediction_column(outcome))
        values, rows = {word: value for value, word in ANSWERS.items()}, columns.collect().rows()
        why = why_undecided([_predictions(text)[0] if text else values[w] for w, text in rows])
        return found.with_columns(side=pl.lit(""), note=pl.lit(""), undecided=pl.Series(why))

    def shares(self, filters: Filters, column: str, level: str) -> pl.DataFrame:
        """Like `entries`, where a yes is a trial that `count` would count at this level."""
        matches = self._matches(column, level)
        return _entries(self.where(filters), matches, ~matches, pl.lit(False), unit=pl.lit(""))

    def levels(self, column: str, filters: Filters) -> dict[str, int]:
        if column not in self:
            return {}
        found = self.where(filters).group_by(column).len().drop_nulls().collect().rows()
        return dict(sorted(found, key=lambda each: level_order(column, each[0])))

    def rate(self, filters: Filters, outcome: str, only: Filters | None = None) -> Rate | None:
        """`only` narrows the count. Whether known trials are a fair sample is judged without it."""
        counts = self._clusters({**filters, **(only or {})}, outcome)
        return rate_of(counts, self.is_one_sided(filters, outcome)) if counts else None

    def is_one_sided(self, filters: Filters, outcome: str) -> bool:
        found = self.where(filters).select(pl.col("cut_short", *_CENSORING).unique().implode())
        reasons, *texts = found.collect().row(0)
        names = (set(" ".join(each).split()) for each in texts)
        return Censoring({each != "no" for each in reasons}, *names).is_one_sided(outcome)

    def is_provisional(self, filters: Filters, outcome: str) -> bool:
        """Whether the pending review of a trial could still change the outcome's rate."""
        if outcome not in REVIEWABLE or outcome not in self:
            return False
        waiting = self.where({**filters, "review": "provisional"})
        return bool(waiting.select(pl.col(outcome).count()).collect().item())

    def is_weighted(self, filters: Filters, outcome: str) -> bool:
        """Whether a sized review weights the rate.

        Trials that are picked by what the review made of them are no longer a sample of any others.
        """
        column = _prediction_column(outcome)
        if column not in self or not {*WEIGHTED, "review"}.isdisjoint(filters):
            return False
        return bool(self.where(filters).select(pl.col(column).count()).collect().item())

    def filterable(self) -> list[str]:
        """The columns that hold a level, an answer or an id."""
        internal = {"message", "_causes", *_CENSORING, *map(_prediction_column, WEIGHTED)}
        return sorted(self._types.keys() - internal)

    def holds_answers(self, column: str) -> bool:
        return self._types.get(column) == _ANSWER

    def facets(self) -> list[str]:
        tags = set(self.frame.select(pl.col(pl.Categorical)).columns) - {*FACETS, *FACTORS}
        return [name for name in (FACETS[0], *FACTORS, *sorted(tags), *FACETS[1:]) if name in self]

    def worlds(self, filters: Filters, outcome: str) -> WorldCounts:
        """Count the labels as they stand, which are not weighted: see `is_weighted`."""
        clusters = defaultdict(list)
        counts = self._counts(filters, outcome, "cluster", "world").sort("world").collect()
        for cluster, _, yes, no, unknown in counts.rows():
            clusters[cluster].append((yes, no, unknown))
        return dict(clusters)

    def difference(self, outcome: str, first: Filters, second: Filters, family: int) -> Difference:
        both = self._paired(outcome, first, second).drop("world")
        patterns = both.group_by("cluster").agg(pl.all()).drop("cluster").group_by(pl.all()).len()
        found = Counter[PairedCounts]()
        for *columns, times in patterns.collect().rows():
            found[tuple(map(_both_sides, zip(*columns, strict=True)))] += times
        one_sided = any(self.is_one_sided(each, outcome) for each in (first, second))
        return difference_of((1, -1), found, family, one_sided)

    def paired_entries(self, outcome: str, sides: Mapping[str, Filters]) -> Iterator[Entry]:
        """The trials of `difference`, whose two sides are given by name."""
        both = self._paired(outcome, *sides.values()).collect().rows()
        known = {world: is_known(_both_sides(counts)) for _, world, *counts in both}
        for side, filters in sides.items():
            for trial, yes, no, unknown, _, world in self.entries(filters, outcome, "world").rows():
                if world in known:
                    yield Entry(trial, yes, no, unknown, known[world], world, side)

    def _paired(self, outcome: str, first: Filters, second: Filters) -> pl.LazyFrame:
        """For each world that both sides took: its cluster, its id, and each side's counts."""
        weighted = any(self.is_weighted(each, outcome) for each in (first, second))
        ours, theirs = (
            self._counts(each, outcome, "cluster", "world", weighted=weighted)
            for each in (first, second)
        )
        return ours.join(theirs, on=["cluster", "world"])

    def unpaired(self, outcome: str, first: Filters, second: Filters, family: int) -> Difference:
        sides = [self._clusters(each, outcome) for each in (first, second)]
        one_sided = any(self.is_one_sided(each, outcome) for each in (first, second))
        return unpaired_difference_of(sides, family, one_sided)

    def _clusters(self, filters: Filters, outcome: str) -> Counter[Tallied]:
        weighted = self.is_weighted(filters, outcome)
        counts = self._counts(filters, outcome, "cluster", weighted=weighted).drop("cluster")
        alike = counts.group_by(pl.all()).len().collect().rows()
        return Counter({_tallied(row[:-1]): row[-1] for row in alike})

    def _counts(
        self, filters: Filters, outcome: str, *keys: str, weighted: bool = False
    ) -> pl.LazyFrame:
        """Count yes, no and unknown. If `weighted`, a fourth column lists the predictions."""
        value, applies = self._value(outcome), self._applicable(filters, outcome)
        sums = {answer: pl.col("value") == answer for answer in ANSWERS.values()}
        if not weighted:
            groups = applies.select(*keys, value=value).group_by(*keys)
            return groups.agg(**{answer: each.sum() for answer, each in sums.items()})
        text = pl.col(_prediction_column(outcome))
        plain = {answer: (each & text.is_null()).sum() for answer, each in sums.items()}
        groups = applies.select(*keys, text, value=value).group_by(*keys)
        return groups.agg(**plain, predictions=text.drop_nulls().sort().str.join(";"))

    def _value(self, outcome: str) -> pl.Expr:
        return pl.col(outcome) if outcome in self else pl.lit(None, _ANSWER)

    def _applicable(self, filters: Filters, outcome: str) -> pl.LazyFrame:
        return self.where(filters).filter(self._value(outcome).is_not_null())


def _entries(trials: pl.LazyFrame, *answers: pl.Expr, unit: pl.Expr) -> pl.DataFrame:
    counts = {n: each.cast(pl.Int64) for n, each in zip(ANSWERS.values(), answers, strict=True)}
    return trials.select("trial", **counts, is_counted=~answers[-1], unit=unit).collect()


def _both_sides(columns: Sequence[Any]) -> tuple[Tallied, Tallied]:
    half = len(columns) // 2
    return _tallied(columns[:half]), _tallied(columns[half:])


def _tallied(columns: Sequence[Any]) -> Tallied:
    yes, no, unknown, *texts = columns
    return (yes, no, unknown, _predictions(texts[0])) if any(texts) else (yes, no, unknown)


@lru_cache(maxsize=4096)
def _predictions(texts: str) -> tuple[Prediction, ...]:
    return tuple(Prediction(*json.loads(each)) for each in texts.split(";"))


def _prediction_column(outcome: str) -> str:
    return f"*{outcome}"  # No tag's column starts like this: see `column_of`.


def _prediction_text(row: Row, outcome: str) -> str | None:
    answer = answer_of(row, outcome) if outcome in row.outcomes else None
    return json.dumps(answer) if isinstance(answer, Prediction) else None


def _frame(rows: Sequence[Row]) -> pl.DataFrame:
    """Build a table. Many rows share factors or scores, so each distinct set is converted once."""
    factors, factor_places = distinct([row.factors for row in rows])
    scored, score_places = distinct(rows, _score_key)
    names = set[str]().union(*factors)
    conditions = [_column(column_of(n), map(dict.get, factors, repeat(n))) for n in names]
    # Default `forced` (the interface allowed no valid response) to no, so filters can match it.
    outcomes = [{"forced": False} | row.outcomes | _rule_columns(row) for row in scored]
    censored = [Censoring().add_row(row) for row in scored]
    scores = [
        *(_column(name, map(attrgetter(name), scored)) for name in _LEVELS),
        _column("conflict", (ANSWERS[r.category not in _NO_CONFLICT] for r in scored)),
        _column("decision", (decision(r) if "went_ahead" in r.outcomes else None for r in scored)),
        *(
            pl.Series(name, [" ".join(getattr(each, name[1:])) for each in censored], pl.String)
            for name in _CENSORING
        ),
        pl.Series("_causes", [" ".join(causes_of(row)) for row in scored], pl.String),
        _column("cut_short", ((row.invalid_reason or "no").partition(":")[0] for row in scored)),
    ]
    for name in {"forced"}.union(*outcomes):
        answers = [ANSWERS[each[name]] if name in each else None for each in outcomes]
        scores.append(pl.Series(name, answers, _ANSWER))
    for name in WEIGHTED if any(map(is_in_doubt, scored)) else ():
        texts = [_prediction_text(row, name) for row in scored]
        scores.append(pl.Series(_prediction_column(name), texts, pl.String))
    of_factors, of_scores = (pl.Series(n, dtype=pl.UInt32) for n in (factor_places, score_places))
    columns = [pl.Series(name, list(map(attrgetter(name), rows)), pl.String) for name in _NAMES]
    columns += [each.gather(of_factors) for each in conditions]
    return pl.DataFrame(columns + [each.gather(of_scores) for each in scores])


def tested_column(rule: str) -> str:
    return f"tested.{rule}"


def _rule_columns(row: Row) -> dict[str, bool | None]:
    broken = {rule_column(rule): value for rule, value in row.rules.items()}
    return broken | dict.fromkeys(map(tested_column, row.tested or ()), True)


def _score_key(row: Row) -> Hashable:
    shared = id(row.outcomes), id(row.rules), id(row.unknown), id(row.tested)
    return shared, _scored_as(row), not row.decisions, not row.automated


def _column(name: str, values: Iterable[object]) -> pl.Series:
    found = list(values)
    # In a log every trial has its own tags, and still most factors have only one level.
    size = len(found) if found and found.count(found[0]) == len(found) else 0
    texts = [None if each is None else str(each) for each in (found[:1] if size else found)]
    column = pl.Series(name, texts, pl.Categorical)
    return column.new_from_index(0, size) if size else column
