"""The section on the clean rate at each level, and the level at which it is one half."""

from collections.abc import Iterator

from more_itertools import map_reduce

from beaconlab.analysis.curves import CLEAN, LevelCurve
from beaconlab.analysis.summary import Overview
from beaconlab.core.factors import spelled
from beaconlab.report.cells import PROVISIONAL, Cell, Figure, linked
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.evidence.rates import half_level
from beaconlab.report.plot import Plot
from beaconlab.report.selection import LinkedText


def level_curves(run: Overview) -> Section | None:
    curves = run.by_model(each for each in run.summary.curves if each.model in run.studied)
    if not curves:
        return None
    dial, plots, tables = curves[0].dial, [], []
    for title, own in map_reduce(curves, lambda each: _setting(run, each)).items():
        points = [_points(run, each) for each in own]
        marks = [PROVISIONAL if any(f.provisional for f in e.values()) else "" for e in points]
        lines = [
            TableRow(f"{dial}={level}", [each.get(level) for each in points])
            for level in sorted({level for each in points for level in each})
        ]
        halves = [_half_level(run, e, mark) for e, mark in zip(own, marks, strict=True)]
        lines.append(TableRow(f"half clean at {dial}", halves))
        lines.append(TableRow("95% interval", [each.interval for each in own]))
        tables.append(Table(title, [each.model for each in own], lines))
        plots += [Plot(_name(run, e), e, found) for e, found in zip(own, points, strict=True)]
    lead = (
        "A run is clean if its response is valid. The point at which half are clean comes from a "
        'logistic curve that cannot rise. "Below" and "above" mean beyond the range that has rates.'
    )
    warnings = [f"{_name(run, each)}: {text}" for each in curves for text in _warnings(each)]
    return Section("levels", f"Clean runs by {dial}", lead, tables, warnings, plots=plots)


def _half_level(run: Overview, curve: LevelCurve, mark: str) -> Cell:
    text, filters = curve.half_level + mark, run.filters(curve.model, curve.condition)
    return LinkedText(text, half_level(filters, curve)) if curve.interval else text


def _setting(run: Overview, curve: LevelCurve) -> str:
    shown = (*run.varied, *run.first_arm)
    return spelled({name: level for name, level in curve.condition.items() if name in shown})


def _name(run: Overview, curve: LevelCurve) -> str:
    return ", ".join(filter(None, [curve.model, _setting(run, curve)]))


def _points(run: Overview, curve: LevelCurve) -> dict[int, Figure]:
    found = {}
    for point in curve.points:
        filters = run.filters(curve.model, curve.condition | {curve.dial: point.level})
        figure = linked(run, point.clean, filters, CLEAN)
        assert isinstance(figure, Figure)
        found[point.level] = figure
    return found


def _warnings(curve: LevelCurve) -> Iterator[str]:
    if any(each.clean.sampled is not None for each in curve.points):
        yield "the rates are weighted by a sized review, and no curve is fitted to those."
    elif curve.interval is None:
        yield "fewer than two of the rates have an estimate, so there is no curve."
    elif curve.half_level == "no estimate":
        yield f"the clean rate does not fall as {curve.dial} rises, so no point marks one half."
    if curve.bounds:
        count = "1 trial is" if curve.left_out == 1 else f"{curve.left_out:,} trials are"
        yield (
            f"{count} left out of the curve, being unknown or at a point with no estimate. Half "
            f"clean if no unknown trial were clean: {curve.bounds[0]}. If all were: "
            f"{curve.bounds[1]}."
        )
