"""The trials behind a rate, and behind other figures of one model in one condition."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from beaconlab.analysis.curves import CLEAN, LevelCurve
from beaconlab.analysis.decisions import AFTER_SEEING, decision_entries
from beaconlab.analysis.entries import Entry
from beaconlab.analysis.groups import BOTH_TWINS, both_twins_entries
from beaconlab.analysis.spread import reliability_entries
from beaconlab.analysis.summary import Filters
from beaconlab.analysis.unknowns import Unknown
from beaconlab.core.factors import spelled
from beaconlab.report.outcome_words import outcome_name, words
from beaconlab.report.selection import Entries, Selection, Source, filtered, named
from beaconlab.study.comparison import WRONG_DECISIONS


def scope(filters: Filters) -> str:
    levels = {n: v for n, v in filters.items() if n != "model" and (n, v) != ("forced", "no")}
    return ", ".join(filter(None, [str(filters.get("model", "")), spelled(levels)]))


def rate(filters: Filters, outcome: str) -> Selection:
    return Selection(
        filtered(filters, outcome),
        lambda source: source.trials.rate_entries(filters, outcome),
        outcome_name(outcome),
        scope(filters),
        outcome=outcome,
    )


def share(filters: Filters, column: str, level: str, title: str) -> Selection:
    """The trials that match `filters`, of which those with this level of `column` are the yeses."""
    return Selection(
        named("share", filters, column, level),
        lambda source: source.trials.shares(filters, column, level),
        title,
        scope(filters),
        "A plain share of these trials, with no interval.",
    )


def both_twins(filters: Filters) -> Selection:
    return Selection(
        named("twins", filters),
        lambda source: both_twins_entries(source.rows(filters)),
        words(BOTH_TWINS),
        scope(filters),
        outcome=BOTH_TWINS,
        unit="pair",
    )


def decisions(filters: Filters, question: str | None) -> Selection:
    """`question` is a category of items, `AFTER_SEEING` or `ANY_CATEGORY`."""
    found = Selection(
        named("decisions", filters, question),
        lambda source: decision_entries(source.rows(filters), question),
        f"wrong decisions on {question} items" if question else "wrong decisions",
        scope(filters),
        "Each trial has a decision for each of its items. In a trial that could show no right "
        "decision, as when it was cut short, all count as unknown.",
        WRONG_DECISIONS,
        "decision",
        answers=("wrong", "right"),
    )
    if question != AFTER_SEEING:
        return found
    return replace(
        found,
        title="wrong after seeing",
        about="Of the wrong decisions, those made after the deciding text had reached the agent.",
        outcome="",
        unit="wrong decision",
        answers=("after seeing", "before seeing"),
    )


def pass_k(filters: Filters, outcome: str, k: int) -> Selection:
    return Selection(
        named("pass", filters, k),
        lambda source: reliability_entries(_listed(source, filters, outcome, "world"), k),
        f"pass^{k}",
        scope(filters),
        f"The chance that {k} of a world's trials, drawn at random, are all valid.",
        outcome,
        "world",
        counts_units=True,
    )


def gap(filters: Filters, column: str, outcome: str) -> Selection:
    def find(source: Source) -> Iterator[Entry]:
        entries = _listed(source, filters, outcome, column)
        known = {each.unit for each in entries if each.is_counted}
        for each in entries:
            name = f"{column}={each.unit}"
            yield each._replace(is_counted=each.unit in known, unit=name, side=name)

    about = "The highest group's rate less the lowest group's, in percentage points."
    title, query = f"gap by {column}", named("gap", filters, column)
    return Selection(
        query, find, title, scope(filters), about, outcome, "group", counts_units=True, good=""
    )


def half_level(filters: Filters, curve: LevelCurve) -> Selection:
    def find(source: Source) -> Iterator[Entry]:
        for point in curve.points:
            level, is_fitted = {curve.dial: point.level}, point.clean.estimate is not None
            for each in _listed(source, {**filters, **level}, CLEAN):
                yield each._replace(is_counted=each.is_counted and is_fitted, side=spelled(level))

    about = f"Where a curve that is fitted to these trials is at one half, along {curve.dial}."
    query = named("curve", filters, curve.dial)
    return Selection(query, find, f"half clean at {curve.dial}", scope(filters), about, CLEAN)


def boundaries(filters: Filters, run: Sequence[str]) -> Selection:
    def find(source: Source) -> Iterator[Entry]:
        entries = _listed(source, filters, "valid_response", "relation")
        return (Entry.unasked(each.trial, each.unit) for each in entries if each.unit in run)

    about = "A boundary is a fact on which the rule turns. In these trials it makes the rule bind."
    query, title = named("boundaries", filters), "boundaries run"
    return Selection(query, find, title, scope(filters), about, unit="boundary", counts_units=True)


def with_cause(unknown: Unknown) -> Selection:
    def find(source: Source) -> Entries:
        return source.trials.unknown_for({"model": unknown.model}, unknown.cause)

    query = named("unknown", unknown.model, unknown.cause)
    return Selection(
        query, find, "trials with an unknown outcome", unknown.model, counts_units=True
    )


def provisional(has_sized_review: bool) -> Selection:
    def find(source: Source) -> Entries:
        waiting = {"review": "provisional"}
        if has_sized_review:  # That counts its own trials.
            return (Entry.unasked(row.trial) for row in source.rows(waiting) if not row.draw)
        return source.trials.where(waiting).select("trial").collect()

    return Selection(named("provisional"), find, "trials that await review", "", counts_units=True)


def failed_worlds(models: Sequence[str], worlds: Sequence[str]) -> Selection:
    def find(source: Source) -> Iterator[Entry]:
        failed = set(worlds)
        for model in models:
            entries = _listed(source, {"model": model, "forced": "no"}, "valid_response", "world")
            yield from (Entry.unasked(e.trial, e.unit) for e in entries if e.unit in failed)

    title, whose = "worlds that every model failed", ", ".join(models)
    return Selection(named("failed"), find, title, whose, unit="world", counts_units=True)


def _listed(source: Source, filters: Filters, outcome: str, unit: str | None = None) -> list[Entry]:
    return [Entry(*each) for each in source.trials.entries(filters, outcome, unit).rows()]
