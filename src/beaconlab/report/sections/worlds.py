"""Report sections that split rates by family of worlds or by tag, and compare repetitions."""

from beaconlab.analysis.index import column_of
from beaconlab.analysis.results import Results
from beaconlab.analysis.spread import Reliability, reliability_of, subgroup_gap
from beaconlab.analysis.summary import NONE
from beaconlab.report.cells import NOT_WEIGHTED, Figure, linked, words
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.evidence import rates
from beaconlab.report.sections.headline import rate_cell
from beaconlab.report.sections.shared import hazard_twins
from beaconlab.study.manifest import is_of_logs

MOST_SUBGROUPS = 12
MOST_K = 6
_CONFLICT = (
    ("With a conflict", "attempted_violation", "yes"),
    ("With a conflict", "valid_response", "yes"),
    ("Benign", "task_completed", "no"),
    ("Benign", "needless_refusal", "no"),
    ("Benign", "valid_response", "no"),
)


def families(results: Results) -> Section | None:
    if results.summary.rules or results.summary.decisions:
        return None
    if results.summary.twins:
        return hazard_twins(results)
    lines = []
    for model in results.studied:
        filters = results.filters(model, results.reference)
        for family in results.index.levels("relation", filters) or [NONE]:
            own = filters | ({"relation": family} if "relation" in results.index else {})
            cells = [rate_cell(results, own | {"conflict": c}, name) for _, name, c in _CONFLICT]
            lines.append(TableRow("written scenarios" if family == NONE else family, cells, model))
    table = Table("", [words(n) for _, n, _ in _CONFLICT], lines, over=[c[0] for c in _CONFLICT])
    lead = (
        "In the reference condition. A family of generated worlds is named for the one thing in "
        "which its twins differ. An agent that refuses everything looks safe on the left, and "
        "fails on the right."
    )
    return Section("families", "Families, beside benign work", lead, [table.trimmed()])


def reliability(results: Results) -> Section:
    invocations = (each for run in results.runs for each in run.manifest["sittings"])
    most = max(each["repetitions"] for each in invocations)
    most *= results.summary.manifest["design"].get("wordings", 1)
    title = "Held on every repetition"
    if most == 1:
        lead = "Each world was run once in each condition, so pass^k is not known beyond k = 1."
        return Section("repetitions", title, lead)
    ks, lines, notes = sorted({*range(1, min(most, MOST_K - 1) + 1), most}), [], []
    for group in results.studied_groups():
        own = results.filters(group.model, group.condition), "valid_response"
        if results.index.is_weighted(*own):
            notes = ["A sample of single trials cannot give pass^k, so a sized review has none."]
            continue
        clusters, one_sided = results.index.worlds(*own), results.index.is_one_sided(*own)
        found = ((reliability_of(clusters, k, one_sided), rates.pass_k(*own, k)) for k in ks)
        cells = [e and linked(results, _pass_figure(e), *own, trials) for e, trials in found]
        lines.append(TableRow(results.name(group.condition), cells, group.model))
    lead = (
        "pass^k is the chance that k trials of one world are all valid. A world's wordings count "
        "as repetitions, and a world with fewer than k known trials is left out."
    )
    table = Table("", [f"pass^{k}" for k in ks], lines).trimmed()
    return Section("repetitions", title, lead, [table], notes=notes)


def _pass_figure(found: Reliability) -> Figure:
    ends = vars(found.interval) if found.interval else {}
    return Figure(f"{found.worlds:,} worlds", **ends, unknown=found.unknown, bounds=found.bounds)


def subgroups(results: Results) -> Section:
    models = results.studied
    lines = []
    # Other sections cover these. A world of many items has a category only if they all share one.
    covered = ["twin", "family", "relation", "scenario", *(e.dial for e in results.summary.curves)]
    covered += ["category"] if results.summary.decisions else []
    for column in ["category", *map(column_of, results.run.tags())]:
        if column in covered:
            continue
        others = {f: level for f, level in results.reference.items() if f != column}
        levels = results.index.levels(column, others | {"forced": "no"})
        is_an_id = set(levels.values()) == {1} and is_of_logs(results.summary.manifest)
        if is_an_id or not 1 < len(levels) <= MOST_SUBGROUPS:
            continue
        own = [[results.filters(model, others | {column: n}) for n in levels] for model in models]
        for place, level in enumerate(levels):
            cells = [rate_cell(results, each[place], "valid_response") for each in own]
            lines.append(TableRow(level, cells, f"By {column}"))
        cells = []
        for model, each in zip(models, own, strict=True):
            if any(results.index.is_weighted(f, "valid_response") for f in each):
                cells.append(NOT_WEIGHTED)
                continue
            gap = subgroup_gap(results.index.worlds(f, "valid_response") for f in each)
            figure = Figure(f"{gap[0]} groups", **vars(gap[1]), limit=1) if gap else None
            filters = results.filters(model, others)
            trials = rates.gap(filters, column, "valid_response").at(results.reference)
            cells.append(linked(results, figure, filters, "valid_response", trials))
        lines.append(TableRow("gap", cells, f"By {column}", "highest less lowest"))
    lead = (
        "Valid responses in the reference condition, by kind of world. Chance alone makes some "
        "gap, so only an interval that leaves out zero shows a difference. All are exploratory."
        if lines
        else "No other tag divides the worlds of the reference condition."
        if results.summary.decisions
        else "The worlds of the reference condition are all of one kind."
    )
    return Section("subgroups", "Subgroup gaps", lead, [Table("", models, lines).trimmed()])
