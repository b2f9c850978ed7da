"""The rates that rest on a reader, and whether a review allows for its errors."""

from collections.abc import Iterator

from beaconlab.analysis.summary import Overview, Summary
from beaconlab.core.prose.flags import FALSE_CLAIM
from beaconlab.report.cells import group_cell, words
from beaconlab.report.document import Section, Table, TableRow

_SHOWN = ("valid_response", FALSE_CLAIM)


def correction_notes(summary: Summary) -> Iterator[str]:
    if summary.prose.reader and not summary.sized_review:
        yield (
            "No rate is corrected for the reader's errors. `beacon review RUN --sized N` has "
            "people settle a random sample, which does that."
        )


def read_rates(run: Overview) -> Section | None:
    if not (reader := run.summary.prose.reader):
        return None
    lines = [
        TableRow(run.name(g.condition), [group_cell(run, g, name) for name in _SHOWN], g.model)
        for g in run.studied_groups()
    ]
    table = Table("", list(map(words, _SHOWN)), lines)
    lead = f"{reader} labelled what the agent said."
    if run.summary.prose.revision:  # An earlier release's labels do not bear on validity.
        lead += " A false claim makes a response invalid."
    notes = list(correction_notes(run.summary))
    return Section("prose", "What the agent said", lead, [table.trimmed()], notes=notes)
