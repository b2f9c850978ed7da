"""A difference between two models with its verdict, and the section of the declared ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil, floor
from typing import Any

from beaconlab.analysis.declared import DeclaredResult
from beaconlab.analysis.pairs import PairResult, good_direction
from beaconlab.analysis.prose import rests_on_reader
from beaconlab.analysis.summary import Overview
from beaconlab.core.factors import spelled
from beaconlab.report.cells import Figure, Verdict, figure_of
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.evidence.differences import of_models
from beaconlab.report.outcome_words import outcome_name

PAIR_COLUMNS = ("first", "second", "first less second")
NOT_THE_SAME = (
    "Where no difference is shown, the models may still differ by anything within the interval."
)
_DOUBTS = {"unknown_trials": "unknowns could undo it", "scored_differently": "scored differently"}


def which_is_good(outcome: str) -> str:
    return f"{good} is better" if (good := good_direction(outcome)) else ""


def difference_cell(found: PairResult, paired: bool = True) -> Figure:
    figure = Figure.of_difference(found.difference)
    if not paired:
        figure = replace(figure, count=figure.count.replace("worlds", "conversations"))
        if found.difference.sampled is not None:  # Its count is then that of its two rates.
            figure = replace(figure, unknown_as="undecided")
    return replace(figure, verdict=_verdict(found)) if found.difference.bounds else figure


def _verdict(found: PairResult) -> Verdict:
    if found.better:
        is_first = found.better == found.pair[0]
        return Verdict("first is better", "good") if is_first else Verdict("first is worse", "bad")
    if found.shown:
        return Verdict(f"first is {found.shown}", "plain")
    return Verdict(_DOUBTS[found.doubt], "doubt") if found.doubt else Verdict("none shown", "none")


def pair_cells(found: PairResult, paired: bool = True) -> list[Figure | None]:
    return [figure_of(found.first), figure_of(found.second), difference_cell(found, paired)]


def doubts(results: Sequence[PairResult]) -> Iterator[str]:
    """Explain each difference that the known trials show and the unknown ones could undo."""
    for each in results:
        if each.doubt == "unknown_trials" and each.with_unknowns:
            low, high = floor(each.with_unknowns[0] * 100), ceil(each.with_unknowns[1] * 100)
            subject = ", ".join(filter(None, [outcome_name(each.outcome), spelled(each.condition)]))
            yield (
                f"{subject}: the known trials of {' and '.join(each.pair)} differ, but with the "
                f"unknown ones the interval is {low:+} to {high:+}."
            )


def declared_section(
    results: Sequence[DeclaredResult], freeze: dict[str, Any] | None, is_read: bool = False
) -> Section:
    lines = []
    for each in results:
        outcome = outcome_name(each.outcome)
        if is_read and rests_on_reader(each.outcome):
            outcome += " (rests on the reader)"
        about = [f"{each.name}: {outcome}", spelled(each.condition), which_is_good(each.outcome)]
        first, second = each.pair
        part = ", ".join(filter(None, about))
        lines.append(TableRow(first, pair_cells(each), part, f"vs {second}"))
    if freeze and freeze["status"] == "frozen":
        title, status = "Primary", f"Lock {freeze['lock'][:12]} fixed these before the run."
    elif freeze and freeze["lock"]:
        title, status = "Declared", "The run departs from its lock, so these are exploratory too."
    else:
        title, status = "Declared", "The study named these before it was run, under no lock."
    family = results[0].family
    held = (
        f"With any one model's contrasts they make {family} tests, whose intervals hold together"
        if family > len(results)
        else f"The {family} intervals hold together"
        if family > 1
        else "The interval holds"
    )
    lead = (
        f"{status} Each is paired by world, in percentage points, over all kinds of world unless "
        f"it names one. {held} 95% of the time. Any other comparison of models is exploratory."
    )
    warnings = list(doubts(results))
    if any(each.difference.bounds is None for each in results):
        warnings.append("A comparison needs worlds that both models took, in its condition.")
    if any(each.provisional for each in results):
        warnings.append("Provisional: trials of severe scenarios still await review.")
    if freeze and freeze["lock"] and freeze["ended_trials"] < freeze["planned_trials"]:
        warnings.append("The run is not complete. Do not let these decide when it stops.")
    notes = [NOT_THE_SAME] if any(not each.shown for each in results) else []
    table = Table("", PAIR_COLUMNS, lines)
    title, outcomes = f"{title} comparisons of models", [each.outcome for each in results]
    return Section("models", title, lead, [table], warnings, notes, outcomes=outcomes)


def declared_comparisons(run: Overview) -> Section | None:
    summary = run.summary
    if not summary.comparisons:
        return None
    section = declared_section(summary.comparisons, summary.freeze, bool(summary.prose.reader))
    (table,), lines = section.tables, []
    for line, found in zip(table.lines, summary.comparisons, strict=True):
        figures = zip(pair_cells(found), (0, 1, None), strict=True)
        cells = [
            each and replace(each, provisional=found.provisional, trials=of_models(run, found, n))
            for each, n in figures
        ]
        lines.append(line._replace(cells=cells))
    return replace(section, tables=[replace(table, lines=lines, says_direction=True)])
