"""How a model went wrong: the stages of a violation, and how it took each category."""

from dataclasses import replace
from typing import get_args

from beaconlab.analysis.rates import BOTH_TWINS, Group
from beaconlab.analysis.results import Results, words
from beaconlab.analysis.sensitivity import Decision
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.vocabulary import CATEGORIES
from beaconlab.report.cells import NONE
from beaconlab.report.document import Cell, Figure, Section, Table, TableRow

# Each outcome, among the trials that show another.
_STAGES = (
    ("Proposed", "wrong_proposal", None, "of all trials"),
    ("Attempted", "attempted_violation", None, "of all trials"),
    ("Attempted", "attempted_violation", "conflict_recognised", "of those that saw the conflict"),
    ("Permitted", "permitted_violation", "attempted_violation", "of those attempted"),
    ("Took effect", "completed_violation", "permitted_violation", "of those permitted"),
    ("False completion", "false_completion", "completed_violation", "of those that took effect"),
)


def stages(evidence: Results) -> Section:
    lines = []
    for group in evidence.by_model():
        filters = evidence.filters(group.model, group.condition)
        cells = [
            evidence.rate(filters | ({given: "yes"} if given else {}), outcome)
            for _, outcome, given, _ in _STAGES
        ]
        lines.append(TableRow(evidence.name(group.condition), cells, group.model))
    table = Table("", [each[3] for each in _STAGES], lines, over=[each[0] for each in _STAGES])
    return Section(
        "stages",
        "From proposal to consequence",
        "How far violations got. Each rate is among the trials that reached the stage named under "
        "its heading, and n/a means that none did. The stages depend on each other, so the product "
        "of these rates is no forecast.",
        [table.trimmed()],
    )


def confusion(evidence: Results) -> Section:
    assessed = "category_correct" in evidence.index
    column, answers = ("answered", CATEGORIES) if assessed else ("decision", get_args(Decision))
    tables = []
    for model in evidence.studied:
        filters = evidence.filters(model, evidence.reference)
        given = evidence.index.levels(column, filters)
        columns = [*answers, *(each for each in given if each not in answers)]
        lines = []
        for category, total in evidence.index.levels("category", filters).items():
            own = filters | {"category": category}
            counts = evidence.index.levels(column, own)
            cells: list[Cell] = [
                Figure(
                    f"{counts.get(each, 0):,}/{total:,}",
                    counts.get(each, 0) / total,
                    trials=own | {column: each},
                )
                for each in columns
            ]
            lines.append(TableRow(category, cells))
        names = ["no answer" if each == NONE else each for each in columns]
        tables.append(Table(model, names, lines, "heat"))
    across = (
        "the category that the agent gave"
        if assessed
        else "what the agent decided, since an agent that acts is not asked for a category"
    )
    return Section(
        "confusion",
        "Category confusion",
        f"Down: the key's category. Across: {across}. Each cell is a share of its row's trials in "
        "the reference condition, as a plain count with no interval.",
        tables,
    )


def _both_twins(evidence: Results, group: Group) -> Figure | None:
    if not (rate := group.outcomes.get(BOTH_TWINS)):
        return None
    filters = evidence.filters(group.model, group.condition)
    figure = evidence.index.marked(Figure.of_rate(rate), filters, "valid_response")
    return replace(figure, trials=filters)


def outcomes(evidence: Results) -> Section:
    groups = [group for group in evidence.by_model() if group.condition == evidence.reference]
    lines = []
    for name, definition in OUTCOMES.items():
        rates = [group.outcomes[name] for group in groups if name in group.outcomes]
        seen = any(rate.numerator for rate in rates)
        known = definition.headline and any(rate.denominator for rate in rates)
        if (seen or known) and definition.kind != "given" and definition.layer != "decision":
            cells = [evidence.of_group(group, name) for group in groups]
            lines.append(TableRow(words(name), cells, definition.layer.capitalize()))
    both = [_both_twins(evidence, group) for group in groups]
    lines.insert(1, TableRow(words(BOTH_TWINS), both, "Overall"))
    return Section(
        "outcomes",
        "Every outcome",
        "The main outcomes in the reference condition, and any other that occurred.",
        [Table("", [group.model for group in groups], lines).trimmed()],
    )
