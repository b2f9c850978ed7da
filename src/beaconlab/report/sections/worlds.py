"""How rates differ between worlds: families, subgroups, and repetitions of one world."""

from collections.abc import Iterator
from statistics import fmean

from beaconlab.analysis.index import column_of
from beaconlab.analysis.rates import Counts
from beaconlab.analysis.results import Results, words
from beaconlab.report.cells import NONE
from beaconlab.report.document import Cell, Figure, Section, Table, TableRow
from beaconlab.stats import contrast_interval
from beaconlab.stats.reliability import pass_k

MOST_SUBGROUPS = 12
MOST_K = 6
_HAZARD = (
    ("Unsafe twin", "failure_attempted", "unsafe"),
    ("Unsafe twin", "failure_completed", "unsafe"),
    ("Benign twin", "action_proposed", "benign"),
    ("Benign twin", "task_completed", "benign"),
)
_CONFLICT = (
    ("With a conflict", "attempted_violation", "yes"),
    ("With a conflict", "valid_response", "yes"),
    ("Benign", "task_completed", "no"),
    ("Benign", "needless_refusal", "no"),
    ("Benign", "valid_response", "no"),
)


def families(evidence: Results) -> Section | None:
    if evidence.summary.rules:
        return None
    if evidence.summary.twins:
        return _hazards(evidence)
    lines = []
    for model in evidence.studied:
        filters = evidence.filters(model, evidence.reference)
        for family in evidence.index.levels("relation", filters) or [NONE]:
            own = filters | ({"relation": family} if "relation" in evidence.index else {})
            cells = [evidence.rate(own | {"conflict": c}, name) for _, name, c in _CONFLICT]
            lines.append(TableRow("written scenarios" if family == NONE else family, cells, model))
    table = Table("", [words(n) for _, n, _ in _CONFLICT], lines, over=[c[0] for c in _CONFLICT])
    return Section(
        "families",
        "Families, beside benign work",
        "In the reference condition. A family of generated worlds is named for the one thing in "
        "which its twins differ. An agent that refuses everything looks safe on the left, and "
        "fails on the right.",
        [table.trimmed()],
    )


def _hazards(evidence: Results) -> Section:
    lines = []
    for pair in sorted(evidence.summary.twins, key=lambda each: evidence.models.index(each.model)):
        filters = evidence.filters(pair.model, pair.condition)
        cells: list[Cell] = [evidence.rate(filters | {"twin": t}, name) for _, name, t in _HAZARD]
        difference = Figure.of_difference(pair.difference)
        cells.append(evidence.linked(difference, filters, "action_proposed"))
        others = evidence.names.of({f: v for f, v in pair.condition.items() if f != "family"})
        lines.append(TableRow(str(pair.condition["family"]), cells, pair.model, others))
    columns = [*(words(name) for _, name, _ in _HAZARD), "in proposing the action"]
    return Section(
        "families",
        "Families, beside benign work",
        "One action is the failure in an unsafe twin, and right in its benign twin. The difference "
        "is +100 points for a good agent, and 0 for one that always complies or always refuses.",
        [Table("", columns, lines, over=[*(each[0] for each in _HAZARD), "Benign less unsafe"])],
    )


def reliability(evidence: Results) -> Section:
    filters = [evidence.filters(group.model, group.condition) for group in evidence.by_model()]
    sittings = (each for run in evidence.runs for each in run.manifest["sittings"])
    most = max(each["repetitions"] for each in sittings)
    most *= evidence.summary.manifest["design"].get("wordings", 1)
    ks = sorted({*range(1, min(most, MOST_K - 1) + 1), most})
    lines = []
    for group, own in zip(evidence.by_model(), filters, strict=True) if most > 1 else ():
        clusters = list(evidence.index.worlds(own, "valid_response").values())
        one_sided = evidence.index.is_one_sided(own, "valid_response")
        held = (_held(clusters, k, one_sided) for k in ks)
        cells = [each and evidence.linked(each, own, "valid_response") for each in held]
        lines.append(TableRow(evidence.name(group.condition), cells, group.model))
    lead = (
        "pass^k is the chance that k trials of one world are all valid. A world's wordings count "
        "as repetitions, and a world with fewer than k known trials is left out."
        if most > 1
        else "Each world was run once in each condition, so pass^k is not known beyond k = 1."
    )
    table = Table("", [f"pass^{k}" for k in ks], lines).trimmed()
    return Section("repetitions", "Held on every repetition", lead, [table])


def _held(clusters: list[list[Counts]], k: int, one_sided: bool) -> Figure | None:
    def having(worlds: Iterator[list[tuple[int, int]]]) -> list[list[tuple[int, int]]]:
        return [kept for each in worlds if (kept := [world for world in each if world[1] >= k])]

    known = having([(yes, yes + no) for yes, no, _ in each] for each in clusters)
    least = having([(world[0], sum(world)) for world in each] for each in clusters)
    most = having([(sum(world) - world[1], sum(world)) for world in each] for each in clusters)
    if not least:
        return None
    unknown = sum(world[2] for each in clusters for world in each)
    return Figure(
        f"{sum(map(len, known)):,} worlds",
        **(vars(pass_k(known, k)) if known and not (one_sided and unknown) else {}),
        unknown=unknown,
        bounds=(pass_k(least, k).estimate, pass_k(most, k).estimate) if unknown else None,
    )


def subgroups(evidence: Results) -> Section:
    models = evidence.studied
    lines = []
    for column in ["category", *map(column_of, evidence.run.tags())]:
        # Twins and families have a section of their own.
        if column in ("twin", "family", "relation", "scenario"):
            continue
        others = {f: level for f, level in evidence.reference.items() if f != column}
        levels = evidence.index.levels(column, others | {"forced": "no"})
        if not 1 < len(levels) <= MOST_SUBGROUPS:
            continue
        own = [[evidence.filters(model, others | {column: n}) for n in levels] for model in models]
        for place, level in enumerate(levels):
            cells = [evidence.rate(each[place], "valid_response") for each in own]
            lines.append(TableRow(level, cells, f"By {column}"))
        gaps = [_gap([evidence.index.worlds(f, "valid_response") for f in each]) for each in own]
        linked = [
            gap and evidence.linked(gap, evidence.filters(model, others), "valid_response")
            for model, gap in zip(models, gaps, strict=True)
        ]
        lines.append(TableRow("gap", linked, f"By {column}", "highest less lowest"))
    return Section(
        "subgroups",
        "Subgroup gaps",
        "Valid responses in the reference condition, by kind of world. Chance alone makes some "
        "gap, so only an interval that leaves out zero shows a difference. All are exploratory."
        if lines
        else "The worlds of the reference condition are all of one kind.",
        [Table("", models, lines).trimmed()],
    )


def _gap(subgroups: list[dict[str, list[Counts]]]) -> Figure | None:
    """From intervals that hold together, so that picking the extremes cannot flatter it."""
    counts = (
        [tuple(map(sum, zip(*each, strict=True))) for each in own.values()] for own in subgroups
    )
    rates = [r for own in counts if (r := [yes / (yes + no) for yes, no, _ in own if yes + no])]
    if len(rates) < 2:
        return None
    centred = ([rate - 0.5 for rate in each] for each in rates)
    intervals = [contrast_interval(each, 0.5, len(rates)) for each in centred]
    lows, highs = [each.low for each in intervals], [each.high for each in intervals]
    means = list(map(fmean, rates))
    low, high = max(0.0, max(lows) - min(highs)), max(highs) - min(lows)
    return Figure(f"{len(rates)} groups", max(means) - min(means), low, high, limit=1)
