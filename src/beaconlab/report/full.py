"""Assembles the full report from its sections."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from beaconlab.analysis.results import Outline, Results
from beaconlab.analysis.sizing import WEIGHTED_LEGEND
from beaconlab.core.trial import Manifest
from beaconlab.report.document import Report, Section
from beaconlab.report.reviewed import sizing_notes
from beaconlab.report.sections import behaviour, checks, conditions, prose, shared, worlds
from beaconlab.report.sections.card import Card, study_card
from beaconlab.report.sections.curves import level_curves
from beaconlab.report.sections.decisions import wrong_decisions
from beaconlab.report.sections.headline import headline
from beaconlab.report.sections.models import declared_comparisons
from beaconlab.report.sections.rules import by_rule
from beaconlab.study.manifest import is_of_logs


def _by_rule(results: Results) -> Section | None:
    section = by_rule(results, quoted_in=results.reference)
    return section and replace(section, lead=section.lead.replace("`", ""))


def _replays_if_any(results: Results) -> Section | None:
    return section if (section := conditions.interventions(results)).tables else None


_SECTIONS = (
    headline,
    declared_comparisons,
    level_curves,
    wrong_decisions,
    _by_rule,
    prose.read_rates,
    behaviour.stages,
    behaviour.confusion,
    conditions.condition_map,
    worlds.families,
    worlds.reliability,
    checks.set_aside,
    checks.unknown,
    worlds.subgroups,
    shared.declared,
    conditions.exploratory,
    shared.sensitivity,
    shared.regimes,
    conditions.interventions,
    checks.review,
    behaviour.outcomes,
)
# The other sections need an answer key, or conditions that were set on purpose.
_WITHOUT_A_DESIGN = (
    _by_rule,
    prose.read_rates,
    behaviour.outcomes,
    checks.unknown,
    checks.set_aside,
    worlds.subgroups,
    _replays_if_any,
    checks.review,
)


def full_report(results: Results, card: Card | None = None) -> Report:
    if not results.index.frame.height:
        return report_opening(results)
    makers = _WITHOUT_A_DESIGN if is_of_logs(results.manifest) else _SECTIONS
    made = [*(make(results) for make in makers), study_card(results, card or Card())]
    return _assembled(results, made, sizing_notes(results.summary))


def report_opening(outline: Outline) -> Report:
    """The report up to the end of its first section. That of a log needs a summary, so is left."""
    if not outline.index.frame.height:
        return Report(title_of(outline.manifest), ["No trial has finished yet."], [])
    made = [] if is_of_logs(outline.manifest) else [headline(outline)]
    sizing = outline.sizing
    return _assembled(
        outline, made, [" ".join(sizing.notices()), WEIGHTED_LEGEND] if sizing else []
    )


def title_of(manifest: Manifest) -> str:
    name = manifest.get("design", {}).get("study")
    if is_of_logs(manifest):
        return f"The log {name}"
    return f"The {name} study" if name else "A new run"


def _assembled(results: Outline, made: Sequence[Section | None], sizing: Iterable[str]) -> Report:
    sections = [
        replace(each, tables=[table for table in each.tables if table.lines and table.columns])
        for each in filter(None, made)
    ]
    if sections:  # These qualify every section, so they go with the first, whichever that is.
        warnings = [*results.prose.notices(), *sections[0].warnings, *sizing]
        sections[0] = replace(sections[0], warnings=warnings)
    return Report(title_of(results.manifest), list(filter(None, _lead(results))), sections)


def _lead(results: Outline) -> Iterator[str]:
    yield results.manifest.get("description") or ""
    for run in results.runs:
        whose = f"{', '.join(run.manifest['models'])}: " if len(results.runs) > 1 else ""
        ended = sum(results.index.count({"model": name}) for name in run.manifest["models"])
        if freeze := run.manifest.get("freeze"):
            yield whose + " ".join(shared.freeze_lines(freeze | {"ended_trials": ended}))
        elif is_of_logs(results.manifest):
            yield f"{whose}{ended:,} imported conversations."
            for label, model in run.manifest["models"].items():
                yield from shared.model_warnings(label, model)
        else:
            yield whose + "Exploratory: the design was not frozen before the run."
