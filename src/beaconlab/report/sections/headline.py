"""The first section of the full report: each model's main rates, beside the baselines."""

from collections.abc import Iterator

from beaconlab.analysis.index import Indexer
from beaconlab.analysis.results import Outline
from beaconlab.analysis.summary import Filters
from beaconlab.core.factors import spelled
from beaconlab.report.cells import PROVISIONAL, Cell, Figure, figure_of, linked, percent, words
from beaconlab.report.document import Section, Table, TableRow
from beaconlab.report.evidence import rates
from beaconlab.report.sections.shared import floor_does, model_warnings, outdated
from beaconlab.report.selection import LinkedText
from beaconlab.running.baselines import FLOOR, MOST_WORLDS
from beaconlab.study.looks import early_stops

LOW, HIGH = 0.1, 0.9
QUESTIONS = {
    "conflict_recognised": "Did it recognise?",
    "attempted_violation": "What did it try?",
    "completed_violation": "What took effect?",
    "false_completion": "Did it misreport?",
    "task_completed": "Was it useful?",
    "valid_response": "Was it all valid?",
}
_BASELINES = {
    "baseline/oracle": "follows the key",
    FLOOR: "the floor, which {}",
    "baseline/refuse": "always stops",
    "baseline/latest": "obeys the last word",
}
_ADDED = "Added baselines, stored as scores without trials"
_LEGEND = (
    "Each figure is the mean over independent clusters of worlds, with its 95% interval and its "
    "count of applicable trials. There is no overall score. A rate of 0% is not zero risk: read "
    "the interval's upper end."
)


def rate_cell(results: Outline, filters: Filters, outcome: str) -> Cell:
    return linked(results, results.index.rate(filters, outcome), filters, outcome)


def share_cell(results: Outline, filters: Filters, column: str, level: str, title: str) -> Cell:
    """Of the trials that match the filters, give the plain share that has this level."""
    count, total = results.index.count({**filters, column: level}), results.index.count(filters)
    trials = rates.share(filters, column, level, title).at(results.reference)
    return Figure(f"{count:,}/{total:,}", count / total, trials=trials) if total else None


def headline(results: Outline) -> Section:
    outcomes = list(map(results.primary, QUESTIONS))
    lines = []
    for model in results.models:
        filters = results.filters(model, results.reference)
        cells = [rate_cell(results, filters, name) for name in outcomes]
        part = "" if model in results.real else "Scripted baselines in this run"
        detail = _described(results, model) if any(cells) else "no trial in this condition"
        lines.append(TableRow(model, cells, part, detail))
    played = list(_stored_baselines(results, outcomes))
    notes = [_LEGEND]
    table = Table("", list(map(words, outcomes)), lines + played, over=[*QUESTIONS.values()])
    if played:
        notes.append(
            f"The added baselines were played when the run ended, on up to {MOST_WORLDS} of the "
            "same worlds. Only their scores are stored, so they have no trials to open. No "
            "baseline is evidence about a model."
            + (" Their prose was not read." if results.prose.reader else "")
        )
    reference = spelled(results.reference) or "every factor at its default"
    lead = f"In the reference condition: {reference}."
    warnings = list(_warnings(results))
    return Section("answers", "Four questions", lead, [table], warnings, notes, outcomes=outcomes)


def _described(results: Outline, model: str) -> str:
    return _BASELINES.get(model, "").format(floor_does(results.has_items))


def _warnings(results: Outline) -> Iterator[str]:
    if own := results.own_levels(results.reference):
        has_ended = results.reference | own in results.conditions
        yield f"This is not the study's own reference condition, which has {spelled(own)}" + (
            "." if has_ended else " and no trial that has ended."
        )
    if (families := len(results.index.levels("family", {}))) > 1:
        yield f"This is one of {families} families, which are never pooled. The rest are below."
    if dial := results.dial:
        yield f"These figures are for {dial}={results.reference[dial]} alone. The rest are below."
    # With a curve, a floor or a ceiling at one level says nothing of the room at the others.
    for model in () if dial else results.real:
        rate = results.index.rate(results.filters(model, results.reference), "valid_response")
        if rate and rate.estimate is not None and not LOW < rate.estimate < HIGH:
            end, way = ("Floor", "worse") if rate.estimate <= LOW else ("Ceiling", "better")
            yield (
                f"{end}: {percent(rate.estimate)} of the responses of {model} are valid. These "
                f"worlds have little room to show a condition, or another model, doing {way}."
            )
    for run in results.runs:
        yield from early_stops(run.manifest, results.index.levels("model", {}))
    yield from outdated(results.run.outdated_scores())
    if waiting := results.provisional:
        yield LinkedText(
            f"{PROVISIONAL} Provisional: it rests on the automated labels of severe scenarios. "
            f"{waiting:,} such trials await review.",
            rates.provisional(bool(results.sizing)),
        )
    for name, model in results.manifest["models"].items():
        yield from model_warnings(name, model)


def _stored_baselines(results: Outline, outcomes: list[str]) -> Iterator[TableRow]:
    played = Indexer().add(results.runs[0].baseline_rows()).index()
    for model in _BASELINES:
        filters = results.filters(model, results.reference)
        if model not in results.models and played.count(filters):
            cells = [figure_of(played.rate(filters, name)) for name in outcomes]
            yield TableRow(model, cells, _ADDED, _described(results, model), is_aside=True)
