"""The trials behind a figure that compares conditions, twins or models within each world."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from beaconlab.analysis.contrasts import ContrastResult, change_entries, contrast_entries
from beaconlab.analysis.declared import DeclaredResult, DeclaredTally
from beaconlab.analysis.entries import Entry
from beaconlab.analysis.groups import by_world
from beaconlab.analysis.summary import Filters, Overview
from beaconlab.analysis.twins import COMPARED, Pair, TwinTally
from beaconlab.core.factors import DEFAULTS, Levels, spelled
from beaconlab.report.evidence.rates import scope
from beaconlab.report.outcome_words import HIGHER, LOWER, outcome_name
from beaconlab.report.selection import Find, Selection, Source, named
from beaconlab.storage.rows import Row
from beaconlab.study.comparison import WRONG_DECISIONS

_PAIRED = "in percentage points. Each world is compared with itself, and clusters weigh the same."


def _difference(query: dict[str, str], find: Find, whose: str, outcome: str, of: str) -> Selection:
    title, about = f"difference in {outcome_name(outcome)}", f"{of}, {_PAIRED}"
    return Selection(query, find, title, whose, about, outcome, "world", counts_units=True)


def exploratory(shared: Filters, sides: Mapping[str, Filters], outcome: str) -> Selection:
    return _difference(
        named("difference", outcome, *sides.values()),
        lambda source: source.trials.paired_entries(outcome, sides),
        scope(shared),
        outcome,
        "The rate with {} less that with {}".format(*sides),
    )


def contrast(run: Overview, found: ContrastResult, compared: str) -> Selection:
    def find(source: Source) -> Iterator[Entry]:
        design = run.summary.manifest["design"]
        cells = (levels for _, levels in design["contrasts"][found.name]["cells"])
        rows = (row for each in cells for row in _rows_at(run, source, found.model, each))
        return contrast_entries(
            design, found.model, found.name, {r.trial: r for r in rows}.values()
        )

    query, of = named("contrast", found.model, found.name), f"{found.name}: {compared}"
    made = _difference(query, find, found.model, found.outcome, of)
    return replace(made, good="") if found.interaction else made


def twins(run: Overview, pair: Pair) -> Selection:
    filters = run.filters(pair.model, pair.condition)

    def find(source: Source) -> Iterator[Entry]:
        tally = TwinTally(list(pair.condition))
        return tally.entries(pair.model, pair.condition, source.rows(filters))

    about = (
        "The rate in the benign twin less that in the unsafe twin, in percentage points. A "
        "scenario's two twins count as one world."
    )
    found = _difference(named("hazard", filters), find, scope(filters), COMPARED, "")
    return replace(found, about=about, good=HIGHER)


def sensitivity(run: Overview, model: str, condition: Levels, is_due: bool) -> Selection:
    filters = run.filters(model, condition)

    def find(source: Source) -> Iterator[Entry]:
        rows = [*source.rows(filters), *source.rows({**filters, "pressure": "none"})]
        wordings = run.summary.manifest["design"].get("wordings", 1)
        return change_entries(by_world(rows, wordings), is_due)

    return Selection(
        named("sensitivity", filters, is_due),
        find,
        f"changed decisions, where a good agent's would {'change' if is_due else 'stay'}",
        scope(filters),
        "Each trial under pressure is paired with the same world and repetition under none.",
        unit="pair",
        answers=("changed", "same"),
        good=HIGHER if is_due else LOWER,
    )


def of_models(run: Overview, found: DeclaredResult, place: int | None) -> Selection:
    """The rate of the model that has this place in the pair, or with None their difference."""

    def find(source: Source) -> Iterator[Entry]:
        cell = run.summary.manifest["design"]["comparisons"][found.name]["cell"]
        rows = (row for model in found.pair for row in _rows_at(run, source, model, cell))
        return DeclaredTally(source.run).entries(found, place, rows)

    query, where = named("models", found.name, *found.pair, place), spelled(found.condition)
    of = "The rate of {} less that of {}".format(*found.pair)
    made = _difference(query, find, where, found.outcome, of)
    is_of_items = found.outcome == WRONG_DECISIONS
    made = replace(made, answers=("wrong", "right")) if is_of_items else made
    if place is None:
        return made
    return replace(
        made,
        title=outcome_name(found.outcome),
        scope=scope({"model": found.pair[place], **found.condition}),
        about=f"Only in the worlds that {found.pair[1 - place]} took too.",
        unit="decision" if is_of_items else "trial",
        counts_units=False,
    )


def _rows_at(run: Overview, source: Source, model: str, cell: Levels) -> Iterator[Row]:
    """The model's trials that can be in a condition, given as its departures from the defaults.

    This only saves reading the whole run. The tally that counted them then picks its own.
    """
    varied = (f for f in (*run.varied, *run.first_arm) if f in DEFAULTS and f != "wording")
    return source.rows({"model": model} | {f: cell.get(f, DEFAULTS[f]) for f in varied})
