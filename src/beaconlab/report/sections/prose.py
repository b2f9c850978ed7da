"""The rates that rest on a reader, beside their corrections from the review's random sample."""

from collections.abc import Iterator

from beaconlab.analysis.corrected import CORRECTED, ReadRate
from beaconlab.analysis.counting import Rate
from beaconlab.analysis.summary import Overview, Summary
from beaconlab.report.cells import Cell, Figure, group_cell, words
from beaconlab.report.document import Section, Table, TableRow

CORRECTED_LABEL = "corrected by review"
_LEGEND = (
    "A corrected rate allows for the reader's errors, as found in the review's random sample. "
    "Its count is of sampled trials, and its interval takes unknown trials both ways. No other "
    "rate or difference is corrected."
)


def corrected_cell(rate: Rate | None) -> Figure | None:
    if not isinstance(rate, ReadRate) or rate.corrected is None:
        return None
    count = f"{rate.sampled:,} sampled"
    return Figure(count, rate.corrected, rate.corrected_low, rate.corrected_high)


def correction_notes(summary: Summary) -> Iterator[str]:
    """Explain the corrected rates, and say what the others lack."""
    rates = (group.outcomes.get(name) for group in summary.groups for name in CORRECTED)
    read = [rate for rate in rates if isinstance(rate, ReadRate)]
    lacking = [rate for rate in read if rate.corrected is None]
    if len(lacking) < len(read):
        yield _LEGEND
    if not lacking:
        return
    which = "No rate is" if len(lacking) == len(read) else "Some rates are not"
    if any(rate.awaiting_review for rate in lacking):
        advice = "That needs every sampled trial to be settled. `beacon review RUN` goes on."
    elif any(group.reviewed for group in summary.groups):
        advice = (
            "The sample leaves too many of their trials undecided. "
            "`beacon review RUN --sample N` enlarges it."
        )
    else:
        advice = "`beacon review RUN` has people settle a random sample, which allows that."
    yield f"{which} corrected for the reader's errors. {advice}"


def read_rates(run: Overview) -> Section | None:
    if not (reader := run.summary.prose.reader):
        return None
    lines = []
    for group in run.studied_groups():
        cells: list[Cell] = []
        for name in CORRECTED:
            cells += [group_cell(run, group, name), corrected_cell(group.outcomes.get(name))]
        lines.append(TableRow(run.name(group.condition), cells, group.model))
    over = [words(name).capitalize() for name in CORRECTED for _ in range(2)]
    table = Table("", ["as labelled", CORRECTED_LABEL] * len(CORRECTED), lines, over=over)
    lead = f"{reader} labelled what the agent said."
    if run.summary.prose.revision:  # An earlier release's labels do not bear on validity.
        lead += " A false claim makes a response invalid."
    notes = list(correction_notes(run.summary))
    return Section("prose", "What the agent said", lead, [table.trimmed()], notes=notes)
