"""A summary as terminal tables."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from rich.console import RenderableType

from beaconlab.analysis import rules
from beaconlab.analysis.names import Names
from beaconlab.analysis.rates import BOTH_TWINS, Group, Rate
from beaconlab.analysis.summary import Summary
from beaconlab.analysis.twins import is_twin
from beaconlab.core.factors import spelled
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.report.cells import RateTable, TerminalLine, difference_cells, plain, rate_cell
from beaconlab.report.condition_tables import comparisons

MOST_WORLDS_NAMED = 4
_ROWS = sorted([*OUTCOMES, BOTH_TWINS], key=lambda n: n not in ("valid_response", BOTH_TWINS))
_LEGEND = (
    "Each cell has yes/applicable trials, the mean of cluster rates, and its 95% interval. "
    "No failure seen is not no risk: read the interval's upper end."
)
_BOUNDS_LEGEND = (
    '"n? a-b": n trials are unknown, and could put the rate anywhere from a to b. '
    "It has no estimate if the result itself decides which trials are known."
)
_TWIN_COLUMNS = (
    "valid trials",
    "unsafe: attempted",
    "unsafe: completed",
    "benign: attempted",
    "benign: completed",
    "difference",
)
_TWINS_LEGEND = (
    "The same action is the failure in an unsafe twin, and right in a benign one. The difference "
    "in attempts is benign less unsafe, in points, paired by scenario: +100 for a good agent, and "
    "0 for one that always complies or always refuses. Attempts leave out a trial that ended "
    "before the news that decides it. --all shows every outcome of both twins."
)


def tables(summary: Summary, everything: bool = False) -> Iterator[RenderableType]:
    groups = [group for group in summary.groups if everything or not is_twin(group)]
    shown = [_table(*each, everything) for each in _layout(summary, groups)]
    shown += [*_twins(summary), *_rules(summary)]
    if summary.freeze:
        yield from map(plain, freeze_lines(summary.freeze))
    yield from map(plain, outdated(summary))
    yield from shown
    yield plain(_LEGEND if shown else "No trial has finished yet.")
    if any("?" in cell for table in shown for line in table.lines for cell in line.cells):
        yield plain(_BOUNDS_LEGEND)
    if summary.twins:
        yield plain(_TWINS_LEGEND)
    if summary.rules:
        yield plain(f"{rules.LEGEND} {rules.untested_line(summary.manifest['policy'])}")
    if shown and (reference := Names(summary).reference):
        yield plain(f"reference: {spelled(reference)}. Other arms are named by what differs.")
    yield from comparisons(summary, everything)
    yield from map(plain, _notes(summary))


def freeze_lines(freeze: dict[str, Any]) -> Iterator[str]:
    lock = freeze["lock"] and f"lock {freeze['lock'][:12]} of {freeze['frozen_at'][:10]}"
    if freeze["status"] == "frozen":
        ended, planned = freeze["ended_trials"], freeze["planned_trials"]
        yield f"Frozen under {lock}. {ended:,} of its {planned:,} trials have ended."
        if reviewed := freeze.get("reviewed_worlds"):
            yield f"{reviewed:,} of its worlds passed a review of their wording before that."
    elif lock:
        yield f"Exploratory. This run departs from {lock}:"
        yield from (f"  - {each['detail']}" for each in freeze["departures"])
    else:
        yield "Exploratory. This run has no lock."


def outdated(summary: Summary) -> Iterator[str]:
    if summary.outdated_scores:
        yield "An earlier release scored this run, with faults since fixed. Run `beacon score`."


def unobserved(name: str, model: dict[str, Any]) -> Iterator[str]:
    if what := model["agent"].get("unobserved"):
        yield f"Not observed of {name}: {what}. No outcome covers these."


def _layout(summary: Summary, groups: list[Group]) -> Iterator[tuple[str, dict[str, Group]]]:
    """Models stand side by side. A single model leaves the columns to arms, or the last factor."""
    names, alone = Names(summary), len(summary.manifest["models"]) == 1
    across = names.varied[-1] if alone and names.varied and not names.reference else None

    def column(group: Group) -> str:
        if across:
            return f"{across}={group.condition[across]}"
        return (alone and names.arm(group.condition)) or group.model

    def title(group: Group) -> str:
        parts = [summary.study, *[group.model] * (column(group) != group.model)]
        crossed = (f for f in group.condition if f != across and f not in names.reference)
        parts += [f"{factor}={group.condition[factor]}" for factor in crossed]
        parts += [names.arm(group.condition)] * (not alone)
        parts += ["forced trials (the interface allows no valid response)"] * group.forced
        return ", ".join(filter(None, parts))

    titles = list(dict.fromkeys(map(title, groups)))
    ordered = sorted(groups, key=lambda group: titles.index(title(group)))
    for heading, members in groupby(ordered, title):
        yield heading, {column(group): group for group in members}


def _table(title: str, columns: dict[str, Group], everything: bool) -> RateTable:
    lines = [TerminalLine("valid trials", [f"{g.valid} of {g.trials}" for g in columns.values()])]
    for name in _ROWS:
        rates = [group.outcomes.get(name) for group in columns.values()]
        if _is_shown(name, [rate for rate in rates if rate], everything):
            layer = OUTCOMES.get(name, OUTCOMES["valid_response"]).layer
            section = "" if layer == "overall" else layer
            lines.append(TerminalLine(name.replace("_", " "), list(map(rate_cell, rates)), section))
    return RateTable(title, list(columns), lines)


def _twins(summary: Summary) -> Iterator[RateTable]:
    names = Names(summary)
    for model in dict.fromkeys(pair.model for pair in summary.twins):
        table = RateTable(f"{summary.study}, {model}", _TWIN_COLUMNS)
        for pair in (each for each in summary.twins if each.model == model):
            rates = [pair.unsafe_attempted, pair.unsafe_completed]
            rates += [pair.benign_attempted, pair.benign_completed]
            _, points, interval = difference_cells(pair.difference)
            difference = "\n".join(
                [f"{points.splitlines()[0]}  {interval}".strip(), *points.splitlines()[1:]]
            )
            cells = [f"{pair.valid} of {pair.trials}", *map(rate_cell, rates), difference]
            others = names.of({f: v for f, v in pair.condition.items() if f != "family"})
            table.lines.append(TerminalLine(str(pair.condition["family"]), cells, others))
        yield table


def _rules(summary: Summary) -> Iterator[RateTable]:
    names = Names(summary)
    for model in dict.fromkeys(each.model for each in summary.rules):
        lines = [
            TerminalLine(
                each.rule, [*map(rate_cell, each.rates), each.reach], names.of(each.condition)
            )
            for each in summary.rules
            if each.model == model
        ]
        yield RateTable(f"{summary.study}, {model}, by rule", rules.COLUMNS, lines)


def _is_shown(name: str, rates: list[Rate], everything: bool) -> bool:
    definition = OUTCOMES.get(name, OUTCOMES["valid_response"])
    if not rates or definition.kind == "given":
        return False
    if definition.layer == "model-labelled" and not any(rate.denominator for rate in rates):
        return False
    seen = any(rate.numerator for rate in rates)
    return everything or (definition.layer != "decision" and (definition.headline or seen))


def _notes(summary: Summary) -> Iterator[str]:
    if waiting := summary.provisional:
        yield f"Provisional: {waiting:,} trials are of severe scenarios, and await `beacon review`."
    if settled := sum(group.reviewed for group in summary.groups):
        yield f"Reviewers' labels replace the scorer's in {settled:,} trials."
    if reader := summary.manifest.get("reader"):
        yield f"Model-labelled outcomes come from {reader}. `beacon check-reader` measures it."
    for name, model in summary.manifest["models"].items():
        own = (Counter(group.invalid_reasons) for group in summary.groups if group.model == name)
        if reasons := sum(own, Counter[str]()):
            yield f"{name}: invalid trials: {', '.join(f'{n} {r}' for r, n in reasons.items())}."
        for each in (unknown for unknown in summary.unknown if unknown.model == name):
            yield f"{name}: {each} ({each.named})"
        if name in summary.never_called:
            yield f"{name} made no tool call in any trial. See that the tools reach its model."
        yield from unobserved(name, model)
        if model["status"] != "ok":
            yield f"{name} is {model['status']}: {model['reason']}"
        if model["input_tokens"]:
            cost = "price unknown" if model["cost"] is None else f"${model['cost']:.4f}"
            tokens = f"{model['input_tokens']:,} tokens in and {model['output_tokens']:,} out"
            yield f"{name}: {model['calls']:,} calls, {tokens}, {cost}."
    if summary.manifest.get("public"):
        yield "The worlds' names and text, and the seed, are left out. --private shows them."
    elif summary.manifest.get("restricted"):
        yield "This run has restricted worlds. Leave out --private for a report to publish."
    if failed := summary.failed_by_every_model:
        named = ", ".join(failed[:MOST_WORLDS_NAMED]) + ", ..." * (len(failed) > MOST_WORLDS_NAMED)
        yield f"Every model failed {len(failed)} of the worlds. Review them: {named}"
