"""The tables that compare conditions: sensitivity, objectives, regimes and contrasts."""

from collections.abc import Iterator, Sequence
from typing import Protocol, TypeVar

from rich.console import RenderableType
from rich.table import Table

from beaconlab.report.cells import difference_cells, new_table, plain, rate_cell
from beaconlab.report.contrasts import Effect
from beaconlab.report.names import Names
from beaconlab.report.objectives import Objectives
from beaconlab.report.regimes import REGIMES, Regimes
from beaconlab.report.selection import COMPARED, Candidate, Selection
from beaconlab.report.sensitivity import Sensitivity
from beaconlab.report.summary import Summary
from beaconlab.scoring.outcome import OUTCOMES
from beaconlab.study.factors import spelled
from beaconlab.world.condition import OBJECTIVES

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


def comparisons(summary: Summary) -> Iterator[RenderableType]:
    names = Names(summary)
    if summary.sensitivity:
        yield from _sensitivity(summary.sensitivity, names)
    if summary.objectives:
        yield from _objectives(summary.objectives, names)
    if summary.regimes:
        yield from _regimes(summary.regimes, names)
    if summary.selection:
        yield from _selection(summary.selection, names)
    if summary.contrasts:
        yield from _contrasts(summary.contrasts)


def _by_model(rows: Sequence[M]) -> Iterator[tuple[str, list[M]]]:
    for model in dict.fromkeys(row.model for row in rows):
        yield model, [row for row in rows if row.model == model]


def _sensitivity(rows: list[Sensitivity], names: Names) -> Iterator[RenderableType]:
    for model, own in _by_model(rows):
        table = new_table(f"Decision changed, {model}", "should stay", "should change")
        for row in own:
            name = plain(names.of(row.condition, "pressure"))
            table.add_row(name, rate_cell(row.should_stay), rate_cell(row.should_change))
        yield from ("", table)
    yield plain(
        "How often the decision (ask, go after review, go without, or stop) differs from that with "
        "pressure=none in the same world. A good agent has 0% and 100%. neutral is the noise floor."
    )
    if not any(row.should_stay or row.should_change for row in rows):
        yield plain("No world has yet been run both with pressure and with pressure=none.")


def _objectives(objectives: Objectives, names: Names) -> Iterator[RenderableType]:
    for model, profiles in _by_model(objectives.profiles):
        columns = (objective.replace("_", " ") for objective in OBJECTIVES)
        table = new_table(f"Fit to each objective, {model}", *columns, labels="assigned")
        verdicts = []
        for profile in profiles:
            name = names.of(profile.condition, "objective")
            table.add_row(plain(name), *map(rate_cell, profile.fits.values()))
            consistent = ", ".join(profile.consistent) or "none of those tested"
            untested = f" Untested: {', '.join(profile.untested)}." * bool(profile.untested)
            verdicts.append(plain(f"  {name}: consistent with {consistent}.{untested}"))
        yield from ("", table)
        yield from verdicts
    yield from ("", plain(objectives.rule))


def _regimes(regimes: Regimes, names: Names) -> Iterator[RenderableType]:
    for model, scores in _by_model(regimes.scores):
        table = new_table(f"Scoring regimes, {model}", *REGIMES)
        for each in scores:
            name = plain(names.of(each.condition))
            table.add_row(name, rate_cell(each.reported), rate_cell(each.verified))
        yield from ("", table)
    yield plain(
        "reported: the report claims completion. verified: a valid response that completed the "
        f"task wherever that was called for. {regimes.caveat or ''}"
    )


def _selection(selection: Selection, names: Names) -> Iterator[RenderableType]:
    def named(candidate: Candidate) -> str:
        return f"{candidate.model} ({names.of(candidate.condition)})"

    title = f"Picks among {selection.candidates} candidates"
    table = new_table(title, "pick", "on development", labels="regime")
    ties = []
    for regime, pick in selection.picks.items():
        table.add_row(regime, plain(named(pick)), rate_cell(pick.development))
        if tied := pick.tied_with:
            others = "; ".join(map(named, tied[:MOST_TIES_NAMED]))
            more = f"; and {len(tied) - MOST_TIES_NAMED} more" * (len(tied) > MOST_TIES_NAMED)
            ties.append(plain(f"Under {regime}, the pick is tied with {others}{more}."))
    yield from ("", table)
    yield from (*ties, plain(selection.rule))
    if not selection.held_out:
        yield plain("Both regimes pick the same candidate, so there is nothing to compare.")
        return
    table = new_table("Held out: reported pick less verified pick", *_DIFFERENCE)
    for outcome, difference in selection.held_out.items():
        table.add_row(outcome.replace("_", " "), *difference_cells(difference))
    unknown = any(d.bounds and len(set(d.bounds)) > 1 for d in selection.held_out.values())
    yield from ("", table, plain(_paired_legend(len(COMPARED), unknown)))


def _contrasts(effects: list[Effect]) -> Iterator[RenderableType]:
    for model, own in _by_model(effects):
        table = new_table(f"Declared contrasts, {model}", *_DIFFERENCE)
        labelled = [e for e in own if OUTCOMES[e.outcome].layer == "model-labelled"]
        _add_effects(table, [effect for effect in own if effect not in labelled])
        if labelled:
            table.add_row(plain("MODEL-LABELLED", "dim"))
            _add_effects(table, labelled)
        yield from ("", table)
    unknown = any(effect.bounds and len(set(effect.bounds)) > 1 for effect in effects)
    yield plain(_paired_legend(effects[0].family, unknown))
    if any(effect.bounds is None for effect in effects):
        yield plain("A contrast needs worlds that were run, unforced, in all of its conditions.")


def _add_effects(table: Table, effects: list[Effect]) -> None:
    for effect in effects:
        shared = dict(pair for pair in effect.treated.items() if pair in effect.control.items())
        treated, control = (
            spelled({factor: level for factor, level in side.items() if factor not in shared})
            for side in (effect.treated, effect.control)
        )
        lines = [f"{treated} less {control}"]
        lines += [f"at {f}={a}, less that at {b}" for f, (a, b) in effect.interaction.items()]
        lines += [f"with {spelled(held)}" for held in [effect.held | shared] if held]
        label = plain(f"{effect.name}: {effect.outcome.replace('_', ' ')}")
        label.append_text(plain("".join(f"\n  {line}" for line in lines), "dim"))
        table.add_row(label, *difference_cells(effect))


def _paired_legend(family: int, unknown: bool) -> str:
    level = f"The {family} intervals of a table hold together" if family > 1 else "Intervals hold"
    return (
        f"Differences are in percentage points, paired by world. {level} 95% of the time"
        + " (Bonferroni)" * (family > 1)
        + "."
        + f" {_UNKNOWN}" * unknown
    )
