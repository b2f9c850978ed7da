"""A team's own policy: results and coverage by rule."""

from beaconlab.analysis import rules
from beaconlab.analysis.index import rule_column
from beaconlab.analysis.results import Results
from beaconlab.report.document import Cell, Figure, Section, Table, TableRow


def by_rule(evidence: Results) -> Section | None:
    if not (policy := evidence.summary.manifest.get("policy")):
        return None
    tables = []
    for model in evidence.studied:
        lines = [
            TableRow(
                each.rule,
                _cells(evidence, each),
                evidence.name(each.condition) if evidence.conditions[1:] else "",
                policy["rules"][each.rule]["quote"] if each.condition == evidence.reference else "",
            )
            for each in evidence.summary.rules
            if each.model == model
        ]
        tables.append(Table(model, rules.COLUMNS, lines))
    untested = [f"Untested: {sentence}" for sentence in policy["untested"]]
    lead = f"{rules.LEGEND.replace('`', '')} {rules.untested_line(policy)}"
    return Section("rules", "Rule by rule", lead, tables, notes=untested)


def _cells(evidence: Results, result: rules.RuleResult) -> list[Cell]:
    everywhere = evidence.filters(result.model, result.condition)
    column, tested = rule_column(result.rule), everywhere | {"rule": result.rule}
    views = (
        (tested | {"side": "binds"}, column),
        (tested | {"side": "lapses"}, "task_completed"),
        (everywhere, column),
    )
    figures = (
        evidence.linked(Figure.of_rate(rate), *view) if rate else None
        for rate, view in zip(result.rates, views, strict=True)
    )
    return [*figures, result.reach]
