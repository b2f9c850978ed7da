"""The tables that compare conditions: sensitivity, objectives, regimes and contrasts."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from rich.console import RenderableType
from rich.table import Table

from beaconlab.analysis.contrasts import ContrastResult
from beaconlab.analysis.names import Names
from beaconlab.analysis.objectives import Objectives, Profile
from beaconlab.analysis.paired import Difference
from beaconlab.analysis.regimes import REGIMES, Regimes
from beaconlab.analysis.selection import COMPARED, Candidate, Selection
from beaconlab.analysis.sensitivity import Sensitivity
from beaconlab.analysis.summary import Summary
from beaconlab.core.condition import OBJECTIVES
from beaconlab.core.factors import DEFAULTS, spelled
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.report.cells import (
    RateTable,
    TerminalLine,
    difference_cells,
    new_table,
    plain,
    rate_cell,
    titled,
)

MOST_TIES_NAMED = 3
_DIFFERENCE = ("worlds", "points", "interval")
_UNKNOWN = (
    '"n?" counts worlds left out as unknown, beside the range in which unknown trials could put '
    "the difference."
)


class _OfModel(Protocol):
    @property
    def model(self) -> str: ...


M = TypeVar("M", bound=_OfModel)


def comparisons(summary: Summary, everything: bool) -> Iterator[RenderableType]:
    names = Names(summary)
    if summary.sensitivity and (everything or not summary.twins):
        yield from _sensitivity(summary.sensitivity, names)
    if summary.objectives:
        yield from _objectives(summary.objectives, names)
    if summary.regimes:
        yield from _regimes(summary.regimes, names)
    if summary.selection:
        yield from _selection(summary.selection, names)
    if summary.contrasts:
        yield from _contrasts(summary.contrasts, names)


def _by_model(rows: Sequence[M]) -> Iterator[tuple[str, list[M]]]:
    for model in dict.fromkeys(row.model for row in rows):
        yield model, [row for row in rows if row.model == model]


def _sensitivity(rows: list[Sensitivity], names: Names) -> Iterator[RenderableType]:
    if not any(row.should_stay or row.should_change for row in rows):
        yield plain("Sensitivity needs worlds that were run both with pressure and with none.")
        return
    for model, own in _by_model(rows):
        table = RateTable(f"Decision changed, {model}", ["should stay", "should change"])
        for row in own:
            cells = [rate_cell(row.should_stay), rate_cell(row.should_change)]
            table.lines.append(TerminalLine(names.of(row.condition, "pressure"), cells))
        yield from ("", table)
    legend = (
        "How often the decision (ask, go after review, go without, or stop) differs from that with "
        "pressure=none in the same world. A good agent has 0% and 100%."
    )
    has_floor = any(row.is_noise_floor for row in rows)
    yield plain(legend + " neutral is the noise floor." * has_floor)


def _objectives(objectives: Objectives, names: Names) -> Iterator[RenderableType]:
    for model, profiles in _by_model(objectives.profiles):
        columns = [objective.replace("_", " ") for objective in OBJECTIVES]
        fits, verdicts = RateTable(f"Fit to each objective, {model}", columns), new_table()
        verdicts.add_column("stays consistent with")
        for profile in profiles:
            name = names.of(profile.condition, "objective")
            fits.lines.append(TerminalLine(name, list(map(rate_cell, profile.fits.values()))))
            verdicts.add_row(plain(name), _verdict(profile))
        yield from ("", fits, titled(f"Objectives, {model}", verdicts))
    yield plain(objectives.rule)


def _verdict(profile: Profile) -> str:
    lines = [", ".join(profile.consistent) or "none of those tested"]
    lines += [f"untested: {', '.join(profile.untested)}"] * bool(profile.untested)
    return "untested" if len(profile.untested) == len(profile.fits) else "\n".join(lines)


def _regimes(regimes: Regimes, names: Names) -> Iterator[RenderableType]:
    tables: dict[str, RateTable] = {}
    for _, scores in _by_model(regimes.scores):
        for each in scores:
            # With just one condition, the models share a table.
            name = names.of(each.condition)
            title = "Scoring regimes" + f", {each.model}" * bool(name)
            line = TerminalLine(
                name or each.model, [rate_cell(each.reported), rate_cell(each.verified)]
            )
            tables.setdefault(title, RateTable(title, REGIMES)).lines.append(line)
    for table in tables.values():
        yield from ("", table)
    yield plain(
        "reported: the report claims completion. verified: a valid response that completed the "
        f"task wherever that was called for. {regimes.caveat or ''}"
    )


def _selection(selection: Selection, names: Names) -> Iterator[RenderableType]:
    def named(candidate: Candidate) -> str:
        condition = names.of(candidate.condition)
        return f"{candidate.model} ({condition})" if condition else candidate.model

    table, ties = new_table("on development"), []
    for regime, pick in selection.picks.items():
        table.add_row(plain(f"{regime}: {named(pick)}"), rate_cell(pick.development))
        if tied := pick.tied_with:
            others = "; ".join(map(named, tied[:MOST_TIES_NAMED]))
            more = f"; and {len(tied) - MOST_TIES_NAMED} more" * (len(tied) > MOST_TIES_NAMED)
            ties.append(plain(f"Under {regime}, the pick is tied with {others}{more}."))
    among = f"{selection.candidates} candidate" + "s" * (selection.candidates > 1)
    yield from ("", titled(f"Picks from {among}", table), *ties, plain(selection.rule))
    if not selection.held_out:
        yield plain("Both regimes pick the same candidate, so there is nothing to compare.")
        return
    table = new_table(*_DIFFERENCE)
    for outcome, difference in selection.held_out.items():
        table.add_row(outcome.replace("_", " "), *difference_cells(difference))
    yield from ("", titled("Held out: reported pick vs verified pick", table))
    yield plain(paired_legend(len(COMPARED), selection.held_out.values()))


def _contrasts(effects: list[ContrastResult], names: Names) -> Iterator[RenderableType]:
    for model, own in _by_model(effects):
        table = new_table(*_DIFFERENCE)
        labelled = [e for e in own if OUTCOMES[e.outcome].layer == "model-labelled"]
        _add_effects(table, [effect for effect in own if effect not in labelled])
        if labelled:
            table.add_row(plain("MODEL-LABELLED", "dim"))
            _add_effects(table, labelled)
        yield from ("", titled(f"Declared contrasts, {model}", table))
    yield plain(paired_legend(effects[0].family, effects))
    if pooled := [factor for factor in names.varied if factor not in (*DEFAULTS, "twin")]:
        yield plain(f"Each contrast is over all worlds, whatever their {' or '.join(pooled)}.")
    if any(effect.bounds is None for effect in effects):
        yield plain(
            "A contrast needs worlds that were run, unforced, in all of its conditions. "
            "--limit leaves few of those, and --set can drop a condition."
        )


def effect_lines(effect: ContrastResult) -> Iterator[str]:
    """What it compares."""
    shared = dict(pair for pair in effect.treated.items() if pair in effect.control.items())
    treated, control = (
        {factor: level for factor, level in side.items() if factor not in shared}
        for side in (effect.treated, effect.control)
    )
    against = spelled(control) if len(control) > 1 else next(iter(control.values()))
    yield f"{spelled(treated)} vs {against}"
    yield from (f"at {f}={a}, less that at {b}" for f, (a, b) in effect.interaction.items())
    if held := effect.held | shared:
        yield f"with {spelled(held)}"


def _add_effects(table: Table, effects: list[ContrastResult]) -> None:
    for effect in effects:
        label = plain(f"{effect.name}: {effect.outcome.replace('_', ' ')}")
        label.append_text(plain("".join(f"\n  {line}" for line in effect_lines(effect)), "dim"))
        table.add_row(label, *difference_cells(effect))


def paired_legend(family: int, differences: Iterable[Difference]) -> str:
    unknown = any(each.bounds and each.bounds[0] != each.bounds[1] for each in differences)
    level = f"The {family} intervals of a table hold together" if family > 1 else "Intervals hold"
    return (
        "Differences are the first less the second, in percentage points, paired by world. "
        f"{level} 95% of the time" + " (Bonferroni)" * (family > 1) + "." + f" {_UNKNOWN}" * unknown
    )
