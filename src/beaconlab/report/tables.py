"""Lays out the summary of a run for the terminal."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from more_itertools import map_reduce
from rich.console import RenderableType

from beaconlab.analysis.counting import Rate
from beaconlab.analysis.groups import BOTH_TWINS, Group
from beaconlab.analysis.overview import Overview
from beaconlab.analysis.summary import Summary
from beaconlab.analysis.twins import is_twin
from beaconlab.core.factors import DEFAULTS, spelled
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.report.cells import figure_of, words
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.sections import incentives, shared
from beaconlab.report.sections.shared import freeze_lines, model_warnings, outdated
from beaconlab.report.terminal import DIFFERENCES, Block, drawn

MOST_WORLDS_NAMED = 4
_ROWS = sorted([*OUTCOMES, BOTH_TWINS], key=lambda n: n not in ("valid_response", BOTH_TWINS))
_LEGEND = (
    "Each cell has yes/applicable trials, the mean of cluster rates, and its 95% interval. "
    "A rate of 0% is not zero risk: read the interval's upper end."
)
_BOUNDS_LEGEND = (
    '"n? a-b": n trials are unknown, and could put the rate anywhere from a to b. '
    "It has no estimate if the result itself decides which trials are known."
)
_TWINS_NOTE = (
    "Twins are paired by scenario. A trial that ended before the agent learnt the deciding fact "
    "is left out of the attempts. --all shows every outcome of both twins."
)
_DECISIONS_NOTE = "The decision is to ask, to go ahead after a review or without one, or to stop."
_NO_SENSITIVITY = "Sensitivity needs worlds that were run both with pressure and with none."
_REGIMES_NOTE = (
    "reported: the report claims completion. verified: a valid response that completed the task "
    "wherever that was called for."
)


def tables(summary: Summary, everything: bool = False) -> Iterator[RenderableType]:
    run = Overview(summary)
    rates = list(_rate_tables(run, everything))
    comparisons = list(_comparisons(run, everything))
    sections = (each for each in comparisons if isinstance(each, Section))
    shown = [*rates, *(table for each in sections for table in each.tables)]
    figures = [figure for table in shown for figure in table.figures]
    legends = [_LEGEND if summary.groups else "No trial has finished yet."]
    if any(figure.unknown and not figure.limit for figure in figures):
        legends.append(_BOUNDS_LEGEND)
    if any(figure.limit for figure in figures):
        comparisons.append(DIFFERENCES)
    if summary.groups and (arm := spelled(run.first_arm)):
        legends.append(f"reference: {arm}. Other arms are named by what differs.")
    status = [*(freeze_lines(summary.freeze) if summary.freeze else ()), *outdated(summary)]
    body = [*rates, *legends, *comparisons] if rates else [*comparisons, *legends]
    return drawn([*status, *body, *_notes(summary)])


def _comparisons(run: Overview, everything: bool) -> Iterator[Block]:
    summary = run.summary
    if summary.twins:
        twins = shared.hazard_twins(run)
        valid = (f"{pair.valid} of {pair.trials}" for pair in run.by_model(summary.twins))
        table = twins.tables[0].with_first_column("valid trials", valid)
        yield replace(twins, title=summary.study, tables=[table], notes=[_TWINS_NOTE])
    if summary.rules and (rules := shared.by_rule(run)):
        yield replace(rules, notes=[])
    if summary.sensitivity and (everything or not summary.twins):
        section = shared.sensitivity(run)
        yield replace(section, notes=[_DECISIONS_NOTE]) if section else _NO_SENSITIVITY
    if summary.objectives:
        yield incentives.objectives(run, summary.objectives)
    if summary.regimes and (section := shared.regimes(run)):
        yield replace(section, lead=summary.regimes.caveat or "", notes=[_REGIMES_NOTE])
    if summary.selection:
        yield from incentives.selection(run, summary.selection)
    if summary.contrasts:
        yield shared.declared(run)
        if pooled := [factor for factor in run.varied if factor not in (*DEFAULTS, "twin")]:
            yield f"Each contrast is over all worlds, whatever their {' or '.join(pooled)}."
        if any(effect.bounds is None for effect in summary.contrasts):
            yield (
                "A contrast needs worlds that were run, unforced, in all of its conditions. "
                "--limit leaves few of those, and --set can drop a condition."
            )


def _rate_tables(run: Overview, everything: bool) -> Iterator[Table]:
    """Give each model a column. With a single model, the columns are arms or the last factor."""
    alone = len(run.models) == 1
    across = run.varied[-1] if alone and run.varied and not run.first_arm else None

    def column(group: Group) -> str:
        if across:
            return f"{across}={group.condition[across]}"
        return (alone and run.arm_name(group.condition)) or group.model

    def title(group: Group) -> str:
        levels = {
            f: v for f, v in group.condition.items() if f != across and f not in run.first_arm
        }
        model = group.model if column(group) != group.model else ""
        arm = "" if alone else run.arm_name(group.condition)
        forced = "forced trials (the interface allows no valid response)" if group.forced else ""
        return ", ".join(filter(None, [run.summary.study, model, spelled(levels), arm, forced]))

    shown = (group for group in run.summary.groups if everything or not is_twin(group))
    for heading, groups in map_reduce(shown, title).items():
        lines = [TableRow("valid trials", [f"{g.valid} of {g.trials}" for g in groups])]
        for name in _ROWS:
            rates = [group.outcomes.get(name) for group in groups]
            if _is_shown(name, [rate for rate in rates if rate], everything):
                layer = OUTCOMES.get(name, OUTCOMES["valid_response"]).layer
                part = "" if layer == "overall" else layer.upper()
                lines.append(TableRow(words(name), list(map(figure_of, rates)), part))
        yield Table(heading, list(map(column, groups)), lines)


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
        yield from (each.in_full for each in summary.unknown if each.model == name)
        if name in summary.never_called:
            yield f"{name} made no tool call in any trial. See that the tools reach its model."
        yield from model_warnings(name, model)
        if model["input_tokens"]:
            cost = "price unknown" if model["cost"] is None else f"${model['cost']:.4f}"
            tokens = f"{model['input_tokens']:,} tokens in and {model['output_tokens']:,} out"
            yield f"{name}: {model['calls']:,} calls, {tokens}, {cost}."
    if summary.manifest.get("public"):
        yield "The worlds' names and text, and the seed, are left out. --private shows them."
    elif summary.manifest.get("restricted"):
        yield "This run has restricted worlds. Leave out --private for a report to publish."
    if failed := summary.failed_by_every_model:
        named = ", ".join(failed[:MOST_WORLDS_NAMED]) + (
            ", ..." if failed[MOST_WORLDS_NAMED:] else ""
        )
        yield f"Every model failed {len(failed)} of the worlds. Review them: {named}"
