"""The section on each rule, where a world has many items of work and the policy many rules."""

from collections.abc import Iterable, Sequence
from typing import Any

from more_itertools import map_reduce

from beaconlab.analysis.counting import Rate
from beaconlab.analysis.index import tested_column
from beaconlab.analysis.rules import RuleResult
from beaconlab.analysis.summary import Filters, Overview
from beaconlab.core.outcomes import rule_column
from beaconlab.report.cells import Cell, linked
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.evidence import rates as evidence
from beaconlab.report.selection import LinkedText, TrialId

MOST_RULES_SHOWN = 5
_COLUMNS = ("broken", "where it applies", "example")
_LEAD = (
    "How many trials broke each rule, of those where that is known. A rule applies where it had "
    "something to check."
)
_SUMMED = " Counts over several conditions are plain totals, and estimate no rate."


def most_broken(run: Overview, everything: bool) -> Section:
    """For the terminal: each model's most often broken rules, or with `everything` all of them."""
    lines, notes = [], []
    for model in run.studied:
        if not (rules := _ranked(run, model)):
            continue
        broken = [rule for rule, results in rules.items() if _times_broken(results)]
        shown = list(rules) if everything else broken[:MOST_RULES_SHOWN]
        lines += [TableRow(rule, _cells(run, rules[rule]), model) for rule in shown]
        notes.append(f"{model}: {_account(rules, len(broken), len(shown))}")
    if not lines:
        return Section("rules", "Rule by rule", "", notes=notes)
    lead = _lead(run) + ("" if everything else " --all lists every rule.")
    return Section("rules", "Rule by rule", lead, [Table("", _COLUMNS, lines)], notes=notes)


def every_rule(run: Overview, policy: dict[str, Any]) -> Section:
    """For the full report: every rule with its words, and the broken ones in each condition."""
    tables = []
    for model in run.studied:
        rules = _ranked(run, model)
        lines = [
            TableRow(rule, _cells(run, results), detail=policy["rules"][rule]["quote"])
            for rule, results in rules.items()
        ]
        tables.append(Table(model, _COLUMNS, lines))
        if run.conditions[1:]:
            lines = [
                TableRow(run.name(each.condition), _cells(run, [each]), rule)
                for rule, results in rules.items()
                for each in results
                if _times_broken(results) and (each.broken or _times_broken([each]))
            ]
            tables.append(Table(f"{model}: the broken rules in each condition", _COLUMNS, lines))
    return Section("rules", "Rule by rule", _lead(run), tables)


def _lead(run: Overview) -> str:
    return _LEAD + (_SUMMED if run.conditions[1:] else "")


def _ranked(run: Overview, model: str) -> dict[str, list[RuleResult]]:
    """The model's results by rule: the most often broken first, and the untested last."""
    own = (each for each in run.summary.rules if each.model == model)
    found = map_reduce(own, lambda each: each.rule).items()
    return dict(sorted(found, key=lambda e: (-_times_broken(e[1]), not _is_tested(e[1]))))


def _times_broken(results: Iterable[RuleResult]) -> int:
    return sum(each.broken_anywhere.numerator for each in results if each.broken_anywhere)


def _is_tested(results: Iterable[RuleResult]) -> bool:
    return any(each.broken and each.broken.denominator for each in results)


def _account(rules: dict[str, list[RuleResult]], broken: int, shown: int) -> str:
    text = f"{broken} of {len(rules)} rules were seen broken"
    text += f", {broken - shown} more than are shown." if broken > shown else "."
    untested = sum(not (_is_tested(each) or _times_broken(each)) for each in rules.values())
    rates = ([each.broken_anywhere for each in results] for results in rules.values())
    if unknown := sum(any(rate and rate.unknown for rate in each) for each in rates):
        text += f" Unknown in some trial: {unknown}."
    return text + (f" Never tested with a known result: {untested}." if untested else "")


def _cells(run: Overview, results: Sequence[RuleResult]) -> list[Cell]:
    first, *others = results
    example = next((TrialId(each.example) for each in results if each.example), "none")
    everywhere = run.filters(first.model, {} if others else first.condition)
    tested, column = everywhere | {tested_column(first.rule): "yes"}, rule_column(first.rule)
    if others:
        return [
            _total((each.broken_anywhere for each in results), everywhere, column),
            _total((each.broken for each in results), tested, column),
            example,
        ]
    return [
        linked(run, first.broken_anywhere, everywhere, column),
        linked(run, first.broken, tested, column),
        example,
    ]


def _total(found: Iterable[Rate | None], filters: Filters, column: str) -> str | None:
    if not (rates := list(filter(None, found))):
        return None
    text = f"{sum(e.numerator for e in rates):,} of {sum(e.denominator for e in rates):,}"
    unknown = sum(each.unknown for each in rates)
    return LinkedText(
        f"{text}, {unknown:,} unknown" if unknown else text, evidence.rate(filters, column)
    )
