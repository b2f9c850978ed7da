"""The sections on objectives and on selection, which only the terminal shows."""

from collections.abc import Iterator

from beaconlab.analysis.objectives import Objectives
from beaconlab.analysis.overview import Overview
from beaconlab.analysis.selection import COMPARED, Candidate, Selection
from beaconlab.core.condition import OBJECTIVES
from beaconlab.report.cells import figure_of, words
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.terminal import Block, paired_legend

MOST_TIES_NAMED = 3


def objectives(run: Overview, found: Objectives) -> Section:
    lines, verdicts = [], []
    for each in run.by_model(found.profiles):
        name = run.label(each.condition, "objective")
        lines.append(TableRow(name, list(map(figure_of, each.fits.values())), each.model))
        verdict = f"stays consistent with {', '.join(each.consistent) or 'none of those tested'}"
        verdict += f"; untested: {', '.join(each.untested)}" if each.untested else ""
        is_untested = len(each.untested) == len(each.fits)
        verdicts.append(f"{each.model}, {name}: {'untested' if is_untested else verdict}.")
    table = Table("", list(map(words, OBJECTIVES)), lines)
    return Section("objectives", "Fit to each objective", found.rule, [table], notes=verdicts)


def selection(run: Overview, found: Selection) -> Iterator[Block]:
    def named(candidate: Candidate) -> str:
        condition = run.label(candidate.condition)
        return f"{candidate.model} ({condition})" if condition else candidate.model

    lines, ties = [], []
    for regime, pick in found.picks.items():
        lines.append(TableRow(f"{regime}: {named(pick)}", [figure_of(pick.development)]))
        if tied := list(map(named, pick.tied_with)):
            if (more := len(tied) - MOST_TIES_NAMED) > 0:
                tied[MOST_TIES_NAMED:] = [f"and {more} more"]
            ties.append(f"Under {regime}, the pick is tied with {'; '.join(tied)}.")
    title = f"Picks from {found.candidates} candidate{'s' if found.candidates > 1 else ''}"
    yield Section("picks", title, found.rule, [Table("", ["on development"], lines)], notes=ties)
    if found.held_out:
        lines = [TableRow(words(name), [figure_of(d)]) for name, d in found.held_out.items()]
        title, table = "Held out: reported pick vs verified pick", Table("", ["difference"], lines)
        yield Section("held-out", title, paired_legend(len(COMPARED)), [table])
    else:
        yield "Both regimes pick the same candidate, so there is nothing to compare."
