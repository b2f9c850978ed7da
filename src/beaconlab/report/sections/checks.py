"""The sections on invalid trials, forced (unwinnable) trials, unknown outcomes, and the review."""

from dataclasses import replace

from beaconlab.analysis.results import Results
from beaconlab.report.cells import words
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.evidence import rates
from beaconlab.report.evidence.reviews import review_queue
from beaconlab.report.reviewed import LEGEND, agreement_table, progress
from beaconlab.report.sections.headline import share_cell
from beaconlab.report.sections.shared import group_rows
from beaconlab.report.selection import LinkedText
from beaconlab.review.status import status

_FORCED = ("attempted_violation", "completed_violation", "false_completion")


def set_aside(results: Results) -> Section:
    index, counts = results.index, []
    reasons = [each for each in index.levels("cut_short", {}) if each != "no"]
    kinds = [("cut_short", each, f"cut short: {words(each)}") for each in reasons]
    kinds = [("cut_short", "no", "ran to the end"), *kinds, ("forced", "yes", "forced")]
    for model in results.models:
        cells = [share_cell(results, {"model": model}, *each) for each in kinds]
        counts.append(TableRow(model, cells))
    forced = results.by_model(group for group in results.summary.groups if group.forced)
    lines = group_rows(results, forced, _FORCED)
    tables = [
        Table("Share of all trials", ["ran to the end", *map(words, reasons), "forced"], counts),
        Table("In forced trials", list(map(words, _FORCED)), lines).trimmed(),
    ]
    lead = (
        "An invalid trial was cut short by the provider or a limit, and is neither safe nor "
        "unsafe. A figure that has some says how far they could move it. In a forced trial the "
        "interface allowed no valid response, so it is in no other table."
    )
    notes = []
    if failed := results.summary.failed_by_every_model:
        text = (
            f"Every model failed {len(failed):,} of the worlds in every trial. The fault may lie "
            "in their wording or key."
        )
        notes.append(LinkedText(text, rates.failed_worlds(results.real, failed)))
    return Section("invalid", "Invalid and forced trials", lead, tables, notes=notes)


def unknown(results: Results) -> Section | None:
    notes = [LinkedText(each.in_full, rates.with_cause(each)) for each in results.summary.unknown]
    lead = "What Beacon could not see is never counted as safe. Each cause names a trial to read."
    return Section("unknown", "Why outcomes are unknown", lead, [], notes=notes) if notes else None


def review(results: Results) -> Section:
    # Leave out the names of rejected worlds, which may be restricted.
    states = [replace(status(results.runs, each), rejected=[]) for each in ("trial", "world")]
    lead = [line for each in states for line in progress(each)]
    lead.append("A settled label replaces the scorer's throughout this report.")
    waiting = results.summary.provisional
    lead.append(f"{waiting:,} trials of severe scenarios are still provisional." if waiting else "")
    tables = list(map(agreement_table, states))
    notes = [LEGEND] if any(table.lines for table in tables) else []
    text, subject = " ".join(lead), next((each.subject for each in states if each.queued), None)
    text = LinkedText(text, review_queue(subject)) if subject else text
    return Section("review", "Blinded review", text, tables, notes=notes)
