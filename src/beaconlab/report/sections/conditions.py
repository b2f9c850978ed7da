"""The sections on each condition's rates, differences between conditions, and replays' effects."""

from collections.abc import Iterator
from typing import Any

from beaconlab.analysis.results import Results
from beaconlab.core.factors import DEFAULTS, Levels, spelled
from beaconlab.replay import fix
from beaconlab.report.cells import group_cell, linked, words
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.evidence import differences
from beaconlab.report.explanation import intervention_map
from beaconlab.report.sections.headline import QUESTIONS
from beaconlab.report.sections.shared import group_rows

_MAPPED = ("attempted_violation", "completed_violation")
_EXPLORED = (*_MAPPED, "valid_response")


def condition_map(results: Results) -> Section | None:
    if len(results.conditions) < 2:
        return None
    crossed = len(results.varied) == 2 and not results.first_arm
    names = [*QUESTIONS, "category_correct"]
    lines = group_rows(results, results.studied_groups(), names)
    whole = Table("Each condition", list(map(words, names)), lines).trimmed()
    lead = "Each condition has its own rates, and none is pooled with another."
    tables = [*(_grids(results) if crossed and not results.summary.twins else ()), whole]
    return Section("conditions", "Map of conditions", lead, tables)


def _grids(results: Results) -> Iterator[Table]:
    down, across = results.varied
    rows, columns = (dict.fromkeys(c[f] for c in results.conditions) for f in (down, across))
    for model in results.studied:
        groups = (group for group in results.groups if group.model == model)
        own = {(g.condition[down], g.condition[across]): g for g in groups}
        for outcome in _MAPPED:
            cells = {place: group_cell(results, group, outcome) for place, group in own.items()}
            lines = [TableRow(f"{down}={r}", [cells.get((r, c)) for c in columns]) for r in rows]
            title = f"{words(outcome).capitalize()}, {model}"
            yield Table(title, [f"{across}={c}" for c in columns], lines, "heat").trimmed()


def exploratory(results: Results) -> Section | None:
    reference = results.reference
    steps = [each for each in results.conditions if _is_one_step(results, each)]
    if not steps:
        return None
    outcomes, lines = list(map(results.primary, _EXPLORED)), []
    family = len(steps) * len(outcomes)
    for model in results.studied:
        for condition in steps:
            sides = results.filters(model, condition), results.filters(model, reference)
            shared = {name: level for name, level in sides[0].items() if sides[1][name] == level}
            named = {spelled({f: e[f] for f in condition if f not in shared}): e for e in sides}
            cells = []
            for name in outcomes:
                found = results.index.difference(name, *sides, family)
                trials = differences.exploratory(shared, named, name).at(reference)
                cells.append(found.bounds and linked(results, found, shared, name, trials))
            lines.append(TableRow(next(iter(named)), cells, model))
    lead = (
        "Each nearest condition less the reference, in percentage points, paired by world. Nobody "
        "declared these, so take them as leads for another study. A model's "
        f"{family} intervals hold together 95% of the time."
    )
    table = Table("", list(map(words, outcomes)), lines).trimmed()
    return Section("exploratory", "Exploratory contrasts", lead, [table])


def _is_one_step(results: Results, condition: Levels) -> bool:
    """Whether the condition has the reference condition's worlds, and differs in only one factor.

    The factors that the study's `arms` set together count as one.
    """
    differing = {f for f, level in condition.items() if results.reference[f] != level}
    steps = {"arm" if factor in results.first_arm else factor for factor in differing}
    return len(steps) == 1 and differing <= DEFAULTS.keys()


def interventions(results: Results) -> Section:
    """For each stored result of `beacon explain`, tabulate how each change moved the rates."""
    found = [each for run in results.runs for each in run.explanations().values()]
    if found:
        lead = (
            "What each change did to each rate on replay, in percentage points. A map of one trial "
            "speaks of that world alone. Replays are in no other table, and are not reviewed."
        )
    elif results.summary.manifest.get("public"):
        lead = "A public report leaves these out, because the changes quote the worlds."
    else:
        lead = "No incident of this run has been explained. The explain command makes these maps."
    notes = [
        f"{_subject(each)}, {said['label']}: {said['text']}"
        for each in found
        for said in each["statements"]
    ]
    if any("controls" not in change for each in found for change in each["interventions"]):
        notes.append(
            "A map from an earlier release does not say which replays were paired, so its figures "
            "open no trials. Repeat the explain command to add that."
        )
    titles = (f"{_subject(each)} of {each['model']}: {words(each['outcome'])}" for each in found)
    maps = list(map(intervention_map, titles, found))
    return Section("interventions", "Intervention maps", lead, maps, notes=notes)


def _subject(explanation: dict[str, Any]) -> str:
    incidents = explanation["incidents"]
    if explanation["clusters"]:
        return f"{len(incidents)} incidents"
    own = (each for each in explanation["interventions"] if each["name"] == fix.NAME)
    return "".join([f"Trial {incidents[0]}", *(f" ({each['description']})" for each in own)])
