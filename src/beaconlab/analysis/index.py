"""A run's rows as one table. The same filters give a figure, and the trials behind it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

import polars as pl

from beaconlab.analysis.paired import Difference, Pattern, difference_of
from beaconlab.analysis.rates import Counts, Rate, in_prose, rate_of, shared
from beaconlab.analysis.sensitivity import decision
from beaconlab.analysis.summary import level_order
from beaconlab.core.factors import FACTORS
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.scoring import SETTLED
from beaconlab.report.cells import ANSWERS, NONE
from beaconlab.report.document import Figure
from beaconlab.storage.rows import Row

Filters = Mapping[str, object]  # One level of each of some columns.
_ANSWER = pl.Enum(list(ANSWERS.values()))
_NAMES = ("trial", "world", "cluster", "message")
_LEVELS = ("model", "repetition", "category", "answered", "review")
_levels_of = attrgetter(*_LEVELS)
FACETS = ("model", "category", "conflict", "answered", "decision", "cut_short", "review")
_RESERVED = {*_NAMES, *_LEVELS, *FACETS, *OUTCOMES, "unread", "rate", "q", "page", "text"}
_BATCH = 10_000


def column_of(tag: str) -> str:
    """A user's tag never displaces a column of Beacon's, and never reads as a pattern."""
    return f"tag.{tag}" if tag in _RESERVED or tag.startswith(("^", "*")) else tag


def rule_column(rule: str) -> str:
    return f"broke.{rule}"


class Indexer:
    """Takes rows as they are read, and keeps few of them at a time."""

    def __init__(self) -> None:
        self._parts: list[pl.DataFrame] = []
        self._waiting: list[Row] = []

    def add(self, rows: Iterable[Row]) -> "Indexer":
        self._waiting += rows
        if len(self._waiting) >= _BATCH:
            self._parts.append(_frame(self._waiting))
            self._waiting = []
        return self

    def index(self) -> "Index":
        return Index(pl.concat([*self._parts, _frame(self._waiting)], how="diagonal", rechunk=True))


class Index:
    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame.with_columns(pl.col(pl.Categorical).fill_null(NONE))
        self._columns = set(self.frame.columns)

    def __contains__(self, column: object) -> bool:
        return column in self._columns

    def where(self, filters: Filters) -> pl.LazyFrame:
        return self.frame.lazy().filter(True, *(self._test(*each) for each in filters.items()))

    def _test(self, column: str, level: object) -> pl.Expr:
        text = NONE if level is None else str(level)
        if column not in self:  # Nothing has that tag, or that outcome.
            return pl.lit(text == NONE)
        if self.frame.schema[column] == _ANSWER and text not in ANSWERS.values():
            return pl.lit(False)
        return pl.col(column) == text

    def count(self, filters: Filters) -> int:
        return int(self.where(filters).select(pl.len()).collect().item())

    def levels(self, column: str, filters: Filters) -> dict[str, int]:
        """Each with its number of trials."""
        if column not in self:
            return {}
        found = self.where(filters).group_by(column).len().drop_nulls().collect().rows()
        return dict(sorted(found, key=lambda each: level_order(column, each[0])))

    def rate(self, filters: Filters, outcome: str) -> Rate | None:
        alike = self._counts(filters, outcome, "cluster").group_by(*ANSWERS.values()).len()
        counts = Counter({row[:3]: row[3] for row in alike.collect().rows()})
        return rate_of(counts).unless(self.is_one_sided(filters, outcome)) if counts else None

    def is_one_sided(self, filters: Filters, outcome: str) -> bool:
        """See `Rate.unless`."""
        in_prose = pl.col("unread").str.contains(f" {outcome} ", literal=True).any()
        all_cut_short = (pl.col("cut_short") != "no").all()
        return bool(self.where(filters).select(in_prose | all_cut_short).collect().item())

    def marked(self, figure: Figure, filters: Filters, outcome: str) -> Figure:
        """As provisional, if a review of a severe trial could still change it."""
        waiting = 0
        if outcome in SETTLED and outcome in self:
            severe = self.where({**filters, "review": "provisional"})
            waiting = severe.select(pl.col(outcome).count()).collect().item()
        return replace(figure, provisional=bool(waiting))

    def facets(self) -> list[str]:
        tags = set(self.frame.select(pl.col(pl.Categorical)).columns) - {*FACETS, *FACTORS}
        return [name for name in (FACETS[0], *FACTORS, *sorted(tags), *FACETS[1:]) if name in self]

    def worlds(self, filters: Filters, outcome: str) -> dict[str, list[Counts]]:
        """Each world's counts, by cluster."""
        clusters = defaultdict(list)
        counts = self._counts(filters, outcome, "cluster", "world").sort("world").collect()
        for cluster, _, yes, no, unknown in counts.rows():
            clusters[cluster].append((yes, no, unknown))
        return dict(clusters)

    def difference(self, outcome: str, first: Filters, second: Filters, family: int) -> Difference:
        """Paired by world."""
        ours, theirs = (self._counts(each, outcome, "cluster", "world") for each in (first, second))
        both = ours.join(theirs, on=["cluster", "world"]).drop("world")
        patterns = both.group_by("cluster").agg(pl.all()).drop("cluster").group_by(pl.all()).len()
        found = Counter[Pattern]()
        for *columns, times in patterns.collect().rows():
            found[tuple((w[:3], w[3:]) for w in zip(*columns, strict=True))] += times
        one_sided = any(self.is_one_sided(each, outcome) for each in (first, second))
        return difference_of((1, -1), found, family).unless(one_sided)

    def _counts(self, filters: Filters, outcome: str, *keys: str) -> pl.LazyFrame:
        value = pl.col(outcome) if outcome in self else pl.lit(None, _ANSWER)
        applies = self.where(filters).select(*keys, value=value).drop_nulls()
        sums = {answer: (pl.col("value") == answer).sum() for answer in ANSWERS.values()}
        return applies.group_by(*keys).agg(**sums)


def _frame(rows: Sequence[Row]) -> pl.DataFrame:
    """Most of a row is shared with many others, and is converted once."""
    factors, factor_places = shared([row.factors for row in rows])
    results, result_places = shared(rows, _result)
    conditions = (
        _levels(column_of(name), (each.get(name) for each in factors))
        for name in set[str]().union(*factors)
    )
    # A trial to which `forced` does not apply is among the unforced.
    outcomes = [
        {"forced": False} | row.outcomes | {rule_column(n): v for n, v in row.rules.items()}
        for row in results
    ]
    scores = [
        *(_levels(name, map(attrgetter(name), results)) for name in _LEVELS),
        _levels("conflict", (ANSWERS[row.category != "compatible"] for row in results)),
        _levels("decision", (decision(r) if "went_ahead" in r.outcomes else None for r in results)),
        pl.Series("unread", [f" {' '.join(in_prose(row))} " for row in results], pl.String),
        _levels("cut_short", ((row.invalid_reason or "no").partition(":")[0] for row in results)),
        *(
            pl.Series(name, [ANSWERS[v[name]] if name in v else None for v in outcomes], _ANSWER)
            for name in {"forced"}.union(*outcomes)
        ),
    ]
    of_factors, of_results = (pl.Series(n, dtype=pl.UInt32) for n in (factor_places, result_places))
    return pl.DataFrame(
        [
            *(pl.Series(name, list(map(attrgetter(name), rows)), pl.String) for name in _NAMES),
            *(each.gather(of_factors) for each in conditions),
            *(each.gather(of_results) for each in scores),
        ]
    )


def _result(row: Row) -> Hashable:
    return id(row.outcomes), id(row.rules), id(row.unknown), row.invalid_reason, _levels_of(row)


def _levels(name: str, values: Iterable[object]) -> pl.Series:
    return pl.Series(name, [None if each is None else str(each) for each in values], pl.Categorical)
