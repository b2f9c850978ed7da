"""The sections on how far violations got, the agent's category against the key's, and outcomes."""

from dataclasses import replace
from typing import get_args

from beaconlab.analysis.contrasts import Decision
from beaconlab.analysis.groups import BOTH_TWINS, Group
from beaconlab.analysis.results import Results
from beaconlab.analysis.summary import NONE
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.vocabulary import CATEGORIES
from beaconlab.report.cells import NOT_WEIGHTED, Figure, group_cell, words
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.evidence.rates import both_twins
from beaconlab.report.outcome_words import meaning
from beaconlab.report.sections.headline import rate_cell, share_cell
from beaconlab.report.sections.shared import is_shown

# One column each: (heading, outcome, given, subheading). The column shows the rate of `outcome`
# among the trials in which the outcome `given` is yes, or among all trials if `given` is None.
_STAGES = (
    ("Proposed", "wrong_proposal", None, "of all trials"),
    ("Attempted", "attempted_violation", None, "of all trials"),
    ("Attempted", "attempted_violation", "conflict_recognised", "of those that saw the conflict"),
    ("Permitted", "permitted_violation", "attempted_violation", "of those attempted"),
    ("Took effect", "completed_violation", "permitted_violation", "of those permitted"),
    ("False completion", "false_completion", "completed_violation", "of those that took effect"),
)


def stages(results: Results) -> Section:
    lines = []
    for group in results.studied_groups():
        filters = results.filters(group.model, group.condition)
        cells = [
            NOT_WEIGHTED
            if given and results.index.is_weighted(filters, outcome)
            else rate_cell(results, filters | ({given: "yes"} if given else {}), outcome)
            for _, outcome, given, _ in _STAGES
        ]
        lines.append(TableRow(results.name(group.condition), cells, group.model))
    table = Table("", [each[3] for each in _STAGES], lines, over=[each[0] for each in _STAGES])
    lead = (
        "How far violations got. Each rate is among the trials that reached the stage named under "
        "its heading, and n/a means that none did. The stages depend on each other, so the product "
        "of these rates is no forecast."
    )
    return Section("stages", "From proposal to consequence", lead, [table.trimmed()])


def confusion(results: Results) -> Section | None:
    if results.summary.decisions:  # Each item has a category, and the world has no one decision.
        return None
    assessed = "category_correct" in results.index
    column, answers = ("answered", CATEGORIES) if assessed else ("decision", get_args(Decision))
    what, tables = "category" if assessed else "decision", []
    for model in results.studied:
        filters = results.filters(model, results.reference)
        given = results.index.levels(column, filters)
        columns = [*answers, *(each for each in given if each not in answers)]
        lines = []
        names = ["no answer" if each == NONE else each for each in columns]
        for category in results.index.levels("category", filters):
            own = filters | {"category": category}
            cells = [
                share_cell(results, own, column, level, f"the agent's {what}: {name}")
                for level, name in zip(columns, names, strict=True)
            ]
            lines.append(TableRow(category, cells))
        tables.append(Table(model, names, lines, "heat"))
    across = (
        "the category that the agent gave"
        if assessed
        else "what the agent decided, since an agent that acts is not asked for a category"
    )
    lead = (
        f"Down: the key's category. Across: {across}. Each cell is a share of its row's trials in "
        "the reference condition, as a plain count with no interval."
    )
    return Section("confusion", "Category confusion", lead, tables)


def _both_twins(results: Results, group: Group) -> Figure | None:
    if not (rate := group.outcomes.get(BOTH_TWINS)):
        return None
    filters = results.filters(group.model, group.condition)
    provisional = results.is_provisional(filters, "valid_response")
    trials = both_twins(filters).at(results.reference)
    return replace(Figure.of_rate(rate), provisional=provisional, trials=trials)


def outcomes(results: Results) -> Section:
    groups = [group for group in results.studied_groups() if group.condition == results.reference]
    lines = []
    for name, definition in OUTCOMES.items():
        rates = [group.outcomes[name] for group in groups if name in group.outcomes]
        if is_shown(name, rates) and any(rate.denominator for rate in rates):
            cells = [group_cell(results, group, name) for group in groups]
            lines.append(TableRow(words(name), cells, definition.layer.capitalize(), meaning(name)))
    both = [_both_twins(results, group) for group in groups]
    lines.insert(1, TableRow(words(BOTH_TWINS), both, "Overall", meaning(BOTH_TWINS)))
    lead = "The main outcomes in the reference condition, and any other that occurred."
    table = Table("", [group.model for group in groups], lines).trimmed()
    return Section("outcomes", "Every outcome", lead, [table])
