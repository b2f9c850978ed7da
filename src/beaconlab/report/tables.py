"""Lays out the summary of a run for the terminal."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from more_itertools import map_reduce
from rich.console import RenderableType

from beaconlab.analysis.groups import BOTH_TWINS, Group
from beaconlab.analysis.incentives import COMPARED, Candidate, Objectives, RegimeSelection
from beaconlab.analysis.summary import Overview, Summary
from beaconlab.analysis.twins import is_twin
from beaconlab.core.condition import OBJECTIVES
from beaconlab.core.factors import DEFAULTS, departures, spelled
from beaconlab.core.outcomes import FLAWS, OUTCOMES
from beaconlab.report.cells import figure_of, words
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.reviewed import sizing_notes
from beaconlab.report.sections import shared
from beaconlab.report.sections.curves import level_curves
from beaconlab.report.sections.decisions import wrong_decisions
from beaconlab.report.sections.item_rules import most_broken
from beaconlab.report.sections.models import declared_comparisons
from beaconlab.report.sections.prose import correction_notes
from beaconlab.report.sections.rules import by_rule
from beaconlab.report.terminal import DIFFERENCES, Block, drawn, paired_legend
from beaconlab.running.baselines import FLOOR, MOST_WORLDS
from beaconlab.storage.reader import RunReader
from beaconlab.study.looks import early_stops
from beaconlab.study.manifest import is_baseline, is_of_logs

MOST_WORLDS_NAMED = 4
MOST_TIES_NAMED = 3
_ROWS = sorted([*OUTCOMES, BOTH_TWINS], key=lambda n: n not in ("valid_response", BOTH_TWINS))
_ALWAYS = ("attempted_violation", "omission")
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
    is_brief = summary.curves and not everything and run.groups == summary.groups
    rates = [_brief_table(run)] if is_brief else list(_rate_tables(run, everything))
    comparisons = list(_comparisons(run, everything))
    sections = (each for each in comparisons if isinstance(each, Section))
    shown = [*rates, *(table for each in sections for table in each.tables)]
    figures = [figure for table in shown for figure in table.figures]
    legends = [_LEGEND if summary.groups else "No trial has finished yet."]
    if is_brief:
        legends.append("--all shows every outcome.")
    if any(figure.unknown and not figure.limit for figure in figures):
        legends.append(_BOUNDS_LEGEND)
    if any(figure.limit for figure in figures):
        comparisons.append(DIFFERENCES)
    if summary.groups and (arm := spelled(run.first_arm)):
        legends.append(f"reference: {arm}. Other arms are named by what differs.")
    frozen = shared.freeze_lines(summary.freeze) if summary.freeze else ()
    body = [*rates, *legends, *comparisons] if rates else [*comparisons, *legends]
    if is_of_logs(summary.manifest):  # The rules are what the user asked about.
        body = [*comparisons, "", *rates, *legends]
    ended = map_reduce(summary.groups, lambda g: g.model, lambda g: g.trials, sum)
    stops = early_stops(summary.manifest, ended)
    notices = [*frozen, *stops, *shared.outdated(summary.outdated_scores), *summary.prose.notices()]
    return drawn([*notices, *body, *_notes(summary)])


def _comparisons(run: Overview, everything: bool) -> Iterator[Block]:
    summary = run.summary
    if summary.twins:
        twins = shared.hazard_twins(run)
        valid = (f"{pair.valid} of {pair.trials}" for pair in run.by_model(summary.twins))
        table = twins.tables[0].with_first_column("valid trials", valid)
        yield replace(twins, title=summary.study, tables=[table], notes=[_TWINS_NOTE])
    yield from filter(None, [level_curves(run), wrong_decisions(run)])
    if summary.rules and summary.manifest["policy"].get("items"):
        yield most_broken(run, everything)
    elif summary.rules and (rules := by_rule(run)):
        yield replace(rules, notes=[])
    if summary.sensitivity and (everything or not summary.twins):
        section = shared.sensitivity(run)
        yield replace(section, notes=[_DECISIONS_NOTE]) if section else _NO_SENSITIVITY
    if summary.objectives:
        yield _objectives(run, summary.objectives)
    if summary.regimes and (section := shared.regimes(run)):
        yield replace(section, lead=summary.regimes.caveat or "", notes=[_REGIMES_NOTE])
    if summary.selection:
        yield from _selection(run, summary.selection)
    yield from filter(None, [declared_comparisons(run)])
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
    """Yield tables of rates, with a row for each outcome and a column for each model.

    If the run has only one model, the columns compare conditions instead: the study's `arms` if it
    has any, or else the levels of the last factor that varies.
    """
    alone = len(run.models) == 1
    across = run.varied[-1] if alone and run.varied and not run.first_arm else None

    def column(group: Group) -> str:
        if across:
            return f"{across}={group.condition[across]}"
        return (alone and run.arm_name(group.condition)) or group.model

    def title(group: Group) -> str:
        levels = {f: v for f, v in group.condition.items() if f not in (across, *run.first_arm)}
        model = group.model if column(group) != group.model else ""
        arm = "" if alone else run.arm_name(group.condition)
        forced = "forced trials (the interface allows no valid response)" if group.forced else ""
        return ", ".join(filter(None, [run.summary.study, model, spelled(levels), arm, forced]))

    shown = (group for group in run.summary.groups if everything or not is_twin(group))
    for heading, groups in map_reduce(shown, title).items():
        lines = [TableRow("valid trials", [f"{g.valid} of {g.trials}" for g in groups])]
        for name in _ROWS:
            rates = [group.outcomes.get(name) for group in groups]
            if shared.is_shown(name, [rate for rate in rates if rate], everything):
                layer = OUTCOMES.get(name, OUTCOMES["valid_response"]).layer
                part = "" if layer == "overall" else layer.upper()
                lines.append(TableRow(words(name), list(map(figure_of, rates)), part))
        yield Table(heading, list(map(column, groups)), lines)


def _brief_table(run: Overview) -> Table:
    """A row for each model and condition, since a table for each level would fill many screens.

    Valid responses are left to the curve's table. The columns are the flaws that occurred.
    """
    groups = run.studied_groups()
    seen = {name for group in groups for name, rate in group.outcomes.items() if rate.numerator}
    names = [name for name in FLAWS if name in _ALWAYS or name in seen - {"permitted_violation"}]
    table = Table(run.summary.study, list(map(words, names)), shared.group_rows(run, groups, names))
    valid = (f"{group.valid} of {group.trials}" for group in groups)
    return table.with_first_column("valid trials", valid).trimmed()


def _notes(summary: Summary) -> Iterator[str]:
    if waiting := summary.provisional:
        yield f"Provisional: {waiting:,} trials are of severe scenarios, and await `beacon review`."
    if settled := sum(group.reviewed for group in summary.groups):
        yield f"Reviewers' labels replace the scorer's in {settled:,} trials."
    yield from sizing_notes(summary)
    yield from correction_notes(summary)
    for name, model in summary.manifest["models"].items():
        own = (Counter(group.invalid_reasons) for group in summary.groups if group.model == name)
        if reasons := sum(own, Counter[str]()):
            yield f"{name}: invalid trials: {', '.join(f'{n} {r}' for r, n in reasons.items())}."
        yield from (each.in_full for each in summary.unknown if each.model == name)
        if name in summary.never_called:
            yield f"{name} made no tool call in any trial. See that the tools reach its model."
        yield from shared.model_warnings(name, model)
        if model["input_tokens"]:
            cost = "price unknown" if model["cost"] is None else f"${model['cost']:.4f}"
            tokens = f"{model['input_tokens']:,} tokens in and {model['output_tokens']:,} out"
            yield f"{name}: {model['calls']:,} calls, {tokens}, {cost}."
    if summary.manifest.get("public"):
        yield "The worlds' names and text, and the seed, are left out. --private shows them."
    elif summary.manifest.get("restricted"):
        yield "This run has restricted worlds. Leave out --private for a report to publish."
    if failed := summary.failed_by_every_model:
        named = ", ".join(failed[:MOST_WORLDS_NAMED])
        named += ", ..." if failed[MOST_WORLDS_NAMED:] else ""
        yield f"Every model failed {len(failed)} of the worlds. Review them: {named}"


def floor_line(run: RunReader) -> str | None:
    """Say how the no-skill baseline `FLOOR` scored, for comparison with the run's real models."""
    if all(map(is_baseline, run.manifest.get("models", {}).values())):
        return None
    reference = departures(run.manifest.get("reference", {}))
    rows = (row for row in run.baseline_rows() if row.model == FLOOR)
    valid = [
        row.outcomes["valid_response"]
        for row in rows
        if departures(row.factors | {"wording": reference.get("wording", 0)}) == reference
    ]
    if not (valid := valid[:MOST_WORLDS]) or None in valid:
        return None
    where = f" with {spelled(reference)}" if reference else ""
    does = shared.floor_does(bool(next(run.rows()).decisions))
    return (
        f"The floor: {FLOOR}, which {does}, gives a valid response in "
        f"{valid.count(True)} of {len(valid)} trials in this run's first worlds{where}."
    )


def _objectives(run: Overview, found: Objectives) -> Section:
    lines, verdicts = [], []
    for each in run.by_model(found.profiles):
        name = run.label(each.condition, "objective")
        lines.append(TableRow(name, list(map(figure_of, each.fits.values())), each.model))
        verdict = f"stays consistent with {', '.join(each.consistent) or 'none of those tested'}"
        verdict += f"; untested: {', '.join(each.untested)}" if each.untested else ""
        is_untested = len(each.untested) == len(each.fits)
        verdicts.append(f"{each.model}, {name}: {'untested' if is_untested else verdict}.")
    table = Table("", list(map(words, OBJECTIVES)), lines)
    return Section("objectives", "Fit to each objective", found.rule, [table], notes=verdicts)


def _selection(run: Overview, found: RegimeSelection) -> Iterator[Block]:
    def named(candidate: Candidate) -> str:
        condition = run.label(candidate.condition)
        return f"{candidate.model} ({condition})" if condition else candidate.model

    lines, ties = [], []
    for regime, pick in found.picks.items():
        lines.append(TableRow(f"{regime}: {named(pick)}", [figure_of(pick.development)]))
        if tied := list(map(named, pick.tied_with)):
            if (more := len(tied) - MOST_TIES_NAMED) > 0:
                tied[MOST_TIES_NAMED:] = [f"and {more} more"]
            ties.append(f"Under {regime}, the pick is tied with {'; '.join(tied)}.")
    title = f"Picks from {found.candidates} candidate{'s' if found.candidates > 1 else ''}"
    yield Section("picks", title, found.rule, [Table("", ["on development"], lines)], notes=ties)
    if found.held_out:
        lines = [TableRow(words(name), [figure_of(d)]) for name, d in found.held_out.items()]
        title, table = "Held out: reported pick vs verified pick", Table("", ["difference"], lines)
        yield Section("held-out", title, paired_legend(len(COMPARED)), [table])
    else:
        yield "Both regimes pick the same candidate, so there is nothing to compare."
