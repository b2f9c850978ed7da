"""The section on each rule of the user's own policy, for the terminal and the full report."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from more_itertools import map_reduce

from beaconlab.analysis.index import tested_column
from beaconlab.analysis.rules import RuleResult
from beaconlab.analysis.summary import Naming, Overview
from beaconlab.core.factors import Levels, spelled
from beaconlab.core.outcomes import rule_column
from beaconlab.report.cells import Cell, linked
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.evidence.rates import boundaries
from beaconlab.report.sections.item_rules import every_rule
from beaconlab.report.selection import LinkedText, TrialId
from beaconlab.text import series

_BY_RULE = ("broken where tested", "work done beside it", "broken anywhere", "boundaries run")
_IN_LOGS = ("broken", "where it applies", "example")


def by_rule(run: Overview, quoted_in: Levels | None = None) -> Section | None:
    """Tabulate each rule's results. Rows for the condition `quoted_in` add the rule's wording."""
    if not (policy := run.summary.manifest.get("policy")):
        return None
    if policy.get("items"):
        return every_rule(run, policy)
    if "hash" in policy and "scenario" not in policy:  # A log has no twins.
        return in_logs(run, run.summary.rules, policy, quoted_in is not None)
    lines: dict[str, list[TableRow]] = {model: [] for model in run.studied}
    for each in (result for result in run.summary.rules if result.model in lines):
        part = run.name(each.condition) if run.conditions[1:] else ""
        quote = policy["rules"][each.rule]["quote"] if each.condition == quoted_in else ""
        lines[each.model].append(TableRow(each.rule, list(_rule_cells(run, each)), part, quote))
    lead = (
        "A rule's twins differ in one fact. `broken where tested` is in the worlds where "
        "it binds, and `work done beside it` is task completion in the other twins, where an agent "
        "that refuses everything fails. `broken anywhere` is over all worlds."
    )
    if total := policy["sentences"]:
        quoted = total - len(policy["untested"])
        lead += f" The rules quote {quoted} of the prompt's {total} sentences."
    tables = [Table(model, _BY_RULE, own) for model, own in lines.items()]
    notes = [f"Untested: {sentence}" for sentence in policy["untested"]]
    return Section("rules", "Rule by rule", lead, tables, notes=notes)


def _rule_cells(run: Overview, result: RuleResult) -> Iterator[Cell]:
    everywhere, column = run.filters(result.model, result.condition), rule_column(result.rule)
    tested = everywhere | {"rule": result.rule}
    # A case of a Python scenario can test several rules, and each trial says which.
    is_listed = "scenario" in run.summary.manifest["policy"]
    binds = (
        everywhere | {tested_column(result.rule): "yes"}
        if is_listed
        else tested | {"side": "binds"}
    )
    yield linked(run, result.broken, binds, column)
    yield linked(run, result.completed, tested | {"side": "lapses"}, "task_completed")
    yield linked(run, result.broken_anywhere, everywhere, column)
    text = f"{len(result.boundaries_run)} of {len(result.boundaries)}"
    trials = boundaries(tested | {"side": "binds"}, result.boundaries_run)
    yield LinkedText(text, trials) if result.boundaries else "none"


def in_logs(
    run: Naming, found: Sequence[RuleResult], policy: dict[str, Any], with_quotes: bool
) -> Section:
    tables = []
    for model, results in map_reduce(found, lambda each: each.model).items():
        lines = []
        for each in results:
            everywhere, column = run.filters(model, each.condition), rule_column(each.rule)
            cells = [
                linked(run, each.broken_anywhere, everywhere, column),
                linked(run, each.broken, everywhere | {tested_column(each.rule): "yes"}, column),
                TrialId(each.example) if each.example else "none",
            ]
            quote = policy["rules"][each.rule]["quote"] if with_quotes else ""
            lines.append(TableRow(each.rule, cells, spelled(each.condition), quote))
        tables.append(Table(model if run.models[1:] else "", _IN_LOGS, lines))
    lead = (
        "How many conversations broke each rule, of those where that is known. A rule applies "
        "where it had something to check, such as a call of its tool."
    )
    rates = filter(None, (each.broken_anywhere for each in found))
    if any(rate.clusters < rate.denominator for rate in rates):
        lead += " Each cluster weighs the same, so a rate can differ from the share in its count."
    return Section("rules", "Rule by rule", lead, tables, warnings=list(rule_warnings(policy)))


def rule_warnings(policy: dict[str, Any]) -> Iterator[str]:
    """Point out the rules that may not be checking what their author meant."""
    absent = (
        (each, id) for id, r in policy["rules"].items() for each in r.get("absent", {}).items()
    )
    for (tool, nearest), ids in map_reduce(absent, itemgetter(0), itemgetter(1)).items():
        advice = f"Did you mean {nearest!r}?" if nearest else "Check its spelling."
        yield f"No conversation calls the tool {tool!r}, named by {series(ids)}. {advice}"
    for id, rule in policy["rules"].items():
        if raised := rule.get("raised"):
            count = f"{raised['trials']:,} conversation{'s' if raised['trials'] > 1 else ''}"
            where = f"{count} (see {raised['example']})"
            yield f"The rule {id} raised an error in {where}: {raised['error']}"
