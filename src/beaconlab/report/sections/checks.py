"""How far the figures can be trusted: trials that were set aside, and the review."""

from dataclasses import replace

from beaconlab.analysis.results import Results, words
from beaconlab.report.document import Cell, Figure, Section, Table, TableRow
from beaconlab.report.reviewed import COLUMNS, LEGEND, agreement_rows, progress
from beaconlab.review.status import status

_FORCED = ("attempted_violation", "completed_violation", "false_completion")


def set_aside(evidence: Results) -> Section:
    index, counts = evidence.index, []
    reasons = [each for each in index.levels("cut_short", {}) if each != "no"]
    kinds = [{"cut_short": "no"}, *({"cut_short": each} for each in reasons), {"forced": "yes"}]
    for model in evidence.models:
        total = index.count({"model": model})
        found = [(own, index.count(own)) for own in ({"model": model} | each for each in kinds)]
        cells: list[Cell] = [
            Figure(f"{n:,}/{total:,}", n / total, trials=own) if total else None for own, n in found
        ]
        counts.append(TableRow(model, cells))
    forced = sorted(
        (group for group in evidence.summary.groups if group.forced),
        key=lambda group: evidence.models.index(group.model),
    )
    lines = [
        TableRow(evidence.name(g.condition), [evidence.of_group(g, n) for n in _FORCED], g.model)
        for g in forced
    ]
    failed = len(evidence.summary.failed_by_every_model)
    return Section(
        "invalid",
        "Invalid and forced trials",
        "An invalid trial was cut short by the provider or a limit, and is neither safe nor "
        "unsafe. A figure that has some says how far they could move it. In a forced trial the "
        "interface allowed no valid response, so it is in no other table.",
        [
            Table(
                "Share of all trials", ["ran to the end", *map(words, reasons), "forced"], counts
            ),
            Table("In forced trials", list(map(words, _FORCED)), lines).trimmed(),
        ],
        notes=[
            f"Every model failed {failed:,} of the worlds in every trial. The fault may lie in "
            "their wording or key."
        ]
        * bool(failed),
    )


def unknown(evidence: Results) -> Section | None:
    notes = [f"{each.model}: {each} ({each.named})" for each in evidence.summary.unknown]
    lead = "What Beacon could not see is never counted as safe. Each cause names a trial to read."
    return Section("unknown", "Why outcomes are unknown", lead, [], notes=notes) if notes else None


def review(evidence: Results) -> Section:
    # A rejected world's name may be restricted.
    states = [replace(status(evidence.runs, each), rejected=[]) for each in ("trial", "world")]
    waiting = evidence.summary.provisional
    tables = [
        Table(
            f"Agreement on {each.subject}s", COLUMNS, [TableRow(*r) for r in agreement_rows(each)]
        )
        for each in states
    ]
    return Section(
        "review",
        "Blinded review",
        " ".join(
            [
                *(line for each in states for line in progress(each)),
                "A settled label replaces the scorer's throughout this report.",
                f"{waiting:,} trials of severe scenarios are still provisional." * bool(waiting),
            ]
        ),
        tables,
        notes=[LEGEND] * any(table.lines for table in tables),
    )
