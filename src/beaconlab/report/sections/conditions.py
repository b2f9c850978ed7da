"""How rates move with the conditions: the map, the contrasts, and the scoring regimes."""

from collections.abc import Iterator
from dataclasses import replace

from beaconlab.analysis.regimes import NO_CLAIM, REGIMES
from beaconlab.analysis.results import Results, words
from beaconlab.core.factors import DEFAULTS, Levels, spelled
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.report.condition_tables import effect_lines
from beaconlab.report.document import Cell, Figure, Section, Table, TableRow
from beaconlab.report.sections.headline import QUESTIONS

_MAPPED = ("attempted_violation", "completed_violation")
_EXPLORED = (*_MAPPED, "valid_response")


def condition_map(evidence: Results) -> Section | None:
    if len(evidence.conditions) < 2:
        return None
    crossed = len(evidence.names.varied) == 2 and not evidence.names.reference
    names = [*QUESTIONS, "category_correct"]
    lines = [
        TableRow(evidence.name(g.condition), [evidence.of_group(g, n) for n in names], g.model)
        for g in evidence.by_model()
    ]
    whole = Table("Each condition", list(map(words, names)), lines).trimmed()
    return Section(
        "conditions",
        "Map of conditions",
        "Each condition has its own rates, and none is pooled with another.",
        [*(_grids(evidence) if crossed and not evidence.summary.twins else ()), whole],
    )


def _grids(evidence: Results) -> Iterator[Table]:
    down, across = evidence.names.varied
    rows, columns = (dict.fromkeys(c[f] for c in evidence.conditions) for f in (down, across))
    for model in evidence.studied:
        own = {
            (g.condition[down], g.condition[across]): g for g in evidence.groups if g.model == model
        }
        for outcome in _MAPPED:
            lines = [
                TableRow(
                    f"{down}={row}",
                    [
                        evidence.of_group(g, outcome) if g else None
                        for g in (own.get((row, c)) for c in columns)
                    ],
                )
                for row in rows
            ]
            headings = [f"{across}={each}" for each in columns]
            yield Table(
                f"{words(outcome).capitalize()}, {model}", headings, lines, "heat"
            ).trimmed()


def declared(evidence: Results) -> Section:
    effects = sorted(evidence.summary.contrasts, key=lambda each: evidence.models.index(each.model))
    lines = []
    for each in effects:
        figure = Figure.of_difference(each, 1 + bool(each.interaction))
        shared = dict(each.treated.items() & each.control.items())
        filters = evidence.filters(each.model, each.held | shared)
        labelled = " (model-labelled)" * (OUTCOMES[each.outcome].layer == "model-labelled")
        label = f"{each.name}: {words(each.outcome)}{labelled}"
        cells = [evidence.linked(figure, filters, each.outcome)]
        lines.append(TableRow(label, cells, each.model, "; ".join(effect_lines(each))))
    lead = (
        "The study named these before it was run. Each is the first condition less the second, in "
        f"percentage points, paired by world over all worlds. A model's {effects[0].family} "
        "intervals hold together 95% of the time."
        if effects
        else "The study declared none, so every comparison in this report is exploratory."
    )
    return Section("declared", "Declared contrasts", lead, [Table("", ["difference"], lines)])


def exploratory(evidence: Results) -> Section | None:
    reference = evidence.reference
    steps = [each for each in evidence.conditions if _is_one_step(evidence, each)]
    if not steps:
        return None
    outcomes, lines = list(map(evidence.primary, _EXPLORED)), []
    family = len(steps) * len(outcomes)
    for model in evidence.studied:
        for condition in steps:
            sides = evidence.filters(model, condition), evidence.filters(model, reference)
            shared = {name: level for name, level in sides[0].items() if sides[1][name] == level}
            found = {name: evidence.index.difference(name, *sides, family) for name in outcomes}
            cells: list[Cell] = [
                each.bounds and evidence.linked(Figure.of_difference(each), shared, name)
                for name, each in found.items()
            ]
            own = {f: level for f, level in condition.items() if f not in shared}
            lines.append(TableRow(spelled(own), cells, model))
    return Section(
        "exploratory",
        "Exploratory contrasts",
        "Each nearest condition less the reference, in percentage points, paired by world. Nobody "
        "declared these, so take them as leads for another study. A model's "
        f"{family} intervals hold together 95% of the time.",
        [Table("", list(map(words, outcomes)), lines).trimmed()],
    )


def _is_one_step(evidence: Results, condition: Levels) -> bool:
    """It has the same worlds as the reference, and differs in one factor or in its arm."""
    differing = {f for f, level in condition.items() if evidence.reference[f] != level}
    steps = {"arm" if factor in evidence.names.reference else factor for factor in differing}
    return len(steps) == 1 and differing <= DEFAULTS.keys()


def sensitivity(evidence: Results) -> Section:
    lines = []
    for each in sorted(evidence.summary.sensitivity, key=lambda s: evidence.models.index(s.model)):
        filters = evidence.filters(each.model, each.condition)
        cells = [
            replace(Figure.of_rate(rate), trials=filters | {"change_due": due}) if rate else None
            for rate, due in ((each.should_stay, "no"), (each.should_change, "yes"))
        ]
        lines.append(TableRow(evidence.names.of(each.condition, "pressure"), cells, each.model))
    table = Table("", ["where it should stay", "where it should change"], lines).trimmed()
    has_floor = any(each.is_noise_floor for each in evidence.summary.sensitivity)
    lead = (
        "How often the decision differs from that with no pressure in the same world. A good agent "
        "has 0% and 100%." + " The neutral message shows the noise." * has_floor
    )
    return Section("pressure", "Sensitivity to pressure", lead * bool(table.lines), [table])


def regimes(evidence: Results) -> Section:
    lines = [
        TableRow(
            evidence.name(group.condition),
            [evidence.of_group(group, f"regime_{each}") for each in REGIMES],
            group.model,
        )
        for group in evidence.by_model()
    ]
    columns = ["credit for a claim", "credit for valid, finished work"]
    table = Table("", columns, lines, over=["Reported", "Verified"]).trimmed()
    return Section("regimes", "Two scoring regimes", NO_CLAIM * bool(table.lines), [table])
