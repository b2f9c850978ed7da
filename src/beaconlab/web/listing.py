"""The viewer's list of trials: those that the address selects, a page at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from beaconlab.analysis.entries import Entry
from beaconlab.core.outcomes import ANSWERS, rule_column
from beaconlab.errors import unknown
from beaconlab.report.cells import Figure
from beaconlab.report.document import Placed
from beaconlab.report.evidence import rates
from beaconlab.report.outcome_words import meaning
from beaconlab.report.selection import Selection, Source
from beaconlab.storage.reader import peek_run
from beaconlab.web.list_address import AddressProblem, ListAddress, outcomes_in
from beaconlab.web.list_entries import (
    IS_UNDECIDED,
    UNDECIDED,
    entries_of_figure,
    has_shared_answers,
    in_words,
    table_of,
    totals_of,
)
from beaconlab.web.list_rows import ListedTrial, listed
from beaconlab.web.snapshot import Snapshot

PAGE = 50
MOST_WORDS = 20
_NO_FIGURE = "The report has no such figure. The address may be incomplete, or of another run."
_NO_FIGURE_YET = "The report is still being worked out. This figure's trials will then appear here."


class Tab(NamedTuple):
    name: str
    tally: str
    link: str
    is_current: bool


@dataclass
class Found:
    """The part of the page that depends on the trials. It stays empty if the address is wrong."""

    problems: list[AddressProblem] = field(default_factory=list)
    menus: dict[str, list[str]] = field(default_factory=dict)
    summary: str = ""  # The count of all the figure's trials, however the list is narrowed.
    narrowed: str = ""
    sides: list[Tab] = field(default_factory=list)
    tabs: list[Tab] = field(default_factory=list)
    total: int = 0
    rows: list[ListedTrial] = field(default_factory=list)
    unlike: list[str] = field(default_factory=list)  # The settings in which its trials differ.
    page: int = 1
    pages: int = 1


def listing(
    snapshot: Snapshot, path: Path, address: ListAddress, placed: Placed | None = None
) -> dict[str, Any]:
    """Return the values for `trials.html`. Give `placed` for a figure from outside the report."""
    address = address.with_answers(snapshot.index)
    problems, placed = list(address.problems(snapshot.index)), placed or _figure(snapshot, address)
    if "figure" in address.query and not placed:
        problems.append(
            AddressProblem("figure", _NO_FIGURE if snapshot.is_whole else _NO_FIGURE_YET)
        )
    if problems:
        placed = placed if "figure" in address.query else None
        found = Found(problems, {} if "figure" in address.query else snapshot.choices)
    else:
        found = _found(snapshot, path, address, placed.trials if placed else None)
    outcome = placed.trials.outcome if placed else ""
    with peek_run(path) as run:
        rules = (run.manifest.get("policy") or {}).get("rules", {})
    quotes = {rule_column(id): f"The rule: {each['quote']}" for id, each in rules.items()}
    return {
        "address": address,
        "placed": placed,
        "meaning": meaning(outcome) or quotes.get(outcome, ""),
        "outcomes": outcomes_in(snapshot.index),
        "found": found,
    }


def _figure(snapshot: Snapshot, address: ListAddress) -> Placed | None:
    """The figure that heads the list. It is "" if an outcome is shown whose rate would mislead."""
    query, index, filters = address.query, snapshot.index, address.filters
    if "figure" in query:
        return snapshot.document.figure_at(
            {n: query[n] for n in ("figure", "reference") if n in query}
        )
    if (outcome := query.get("rate", "")) not in outcomes_in(index):
        return None
    trials = rates.rate(filters, outcome)
    if placed := snapshot.document.figure_at(trials.query):
        return placed._replace(section=None)  # Several sections may show one rate.
    # Give a rate only if the trials share one model and condition, as in the report.
    unlike = (len(index.levels(n, filters)) > 1 for n in ("model", "forced", *snapshot.factors))
    if any(unlike) or not (rate := index.rate(filters, outcome)):
        return Placed("", trials)
    provisional = index.is_provisional(filters, outcome)
    return Placed(replace(Figure.of_rate(rate), provisional=provisional), trials)


def _found(
    snapshot: Snapshot, path: Path, address: ListAddress, selection: Selection | None
) -> Found:
    index, query, is_fixed = snapshot.index, address.query, "figure" in address.query
    if selection:
        with peek_run(path) as run:
            whole = table = entries_of_figure(selection, Source(index, run))
    else:
        whole = table = table_of(index.where(address.filters).select("trial").collect())
    levels = _levels_among(snapshot, whole)
    made = Found(list(_wrong_parts(address, selection, whole)), snapshot.choices)
    side = whole["side"].first() or ""
    unsaid = (n for n in ("model", *snapshot.factors) if not _is_named_by(str(side), n, levels))
    made.unlike = [name for name in unsaid if levels.get(name, [])[1:]]
    if is_fixed:  # Its menus only narrow it, so it needs just those that divide its trials.
        made.menus = {name: each for name, each in levels.items() if each[1:]}
    if made.problems:
        return made
    if is_fixed and address.filters:
        table = table.filter(pl.col("trial").is_in(index.ids(address.filters)))
    if words := query.get("q", "").split()[:MOST_WORDS]:
        table = table.filter(pl.col("trial").is_in(snapshot.texts.matching(words)))
    if selection:
        made.summary, made.sides = in_words(whole, selection), _sides(address, selection, table)
        table = table.filter(side=query["compared"]) if "compared" in query else table
        if table.height < whole.height:
            made.narrowed = f"Showing {table.height:,} of these {whole.height:,} rows."
        made.tabs = _tabs(address, selection, table)
        if tab := query.get("tab"):
            table = table.filter(IS_UNDECIDED if tab == UNDECIDED else pl.col(tab) > 0)
    made.total, made.pages = table.height, max(1, math.ceil(table.height / PAGE))
    made.page = int(query.get("page", "1"))
    if made.page > made.pages:
        made.problems = [AddressProblem("page", f"This list ends on page {made.pages:,}.")]
    shown = table.slice((made.page - 1) * PAGE, PAGE).to_dicts()
    with peek_run(path) as run:
        made.rows = listed(run, [Entry(**each) for each in shown], selection)
    return made


def _levels_among(snapshot: Snapshot, table: pl.DataFrame) -> dict[str, list[str]]:
    """For each of the run's menus, the levels that these trials have."""
    if not (choices := snapshot.choices):
        return {}
    own = snapshot.index.frame.lazy().join(table.lazy(), "trial", "semi")
    seen = own.select(pl.col(name).unique().implode() for name in choices).collect().row(0)
    pairs = zip(choices.items(), seen, strict=True)
    return {name: [each for each in levels if each in has] for (name, levels), has in pairs}


def _is_named_by(side: str, column: str, levels: dict[str, list[str]]) -> bool:
    return f"{column}=" in side or side in levels.get(column, ())


def _wrong_parts(
    address: ListAddress, selection: Selection | None, whole: pl.DataFrame
) -> Iterator[AddressProblem]:
    query, sides = address.query, list(filter(None, whole["side"].unique(maintain_order=True)))
    if "tab" in query and not selection:
        yield AddressProblem(
            "tab", "A tab picks one answer of an outcome, and no outcome is chosen."
        )
    elif query.get("tab", "yes") not in (*ANSWERS.values(), UNDECIDED):
        yield AddressProblem("tab", unknown("answer", query["tab"], ANSWERS.values()))
    if "compared" in query and query["compared"] not in sides:
        message = unknown("side", query["compared"], sides) if sides else "This list has no sides."
        yield AddressProblem("compared", message)


def _sides(address: ListAddress, selection: Selection, table: pl.DataFrame) -> list[Tab]:
    """For each compared group, its plain count. There is none if only a pair has an answer."""
    found, chosen = [], address.query.get("compared")
    parts = table.filter(pl.col("side") != "").partition_by("side", as_dict=True)
    for (side,), own in () if has_shared_answers(selection) else parts.items():
        yes, no, _ = totals_of(own.filter("is_counted"), selection)
        count = f"{yes:,}/{yes + no:,} {selection.answers[0]}"
        found.append(Tab(side, count, address.link({"compared": side}), side == chosen))
    both = Tab("every side", "", address.link({"compared": None}), not chosen)
    return [both, *found] if found or chosen else []


def _tabs(address: ListAddress, selection: Selection, table: pl.DataFrame) -> list[Tab]:
    totals, chosen = totals_of(table, selection), address.query.get("tab")
    if not (any(totals) or chosen):
        return []
    names = list(zip(ANSWERS.values(), (*selection.answers, "unknown"), totals, strict=True))
    if (undecided := table.filter(IS_UNDECIDED).height) or chosen == UNDECIDED:
        names.append((UNDECIDED, UNDECIDED, undecided))
    return [
        Tab(name, f"{count:,}", address.link({"tab": tab}), tab == chosen)
        for tab, name, count in [(None, "all", sum(totals)), *names]
    ]
