"""Assembles the full report from its sections."""

from dataclasses import replace

from beaconlab.analysis.results import Results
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
    name, is_logged = results.summary.study, is_of_logs(results.summary.manifest)
    title = f"The log {name}" if is_logged else f"The {name} study" if name else "A new run"
    if not results.summary.groups:
        return Report(title, ["No trial has finished yet."], [])
    lead = [results.summary.manifest.get("description") or ""]
    for run in results.runs:
        whose = f"{', '.join(run.manifest['models'])}: " if len(results.runs) > 1 else ""
        if freeze := run.manifest.get("freeze"):
            ended = sum(results.index.count({"model": name}) for name in run.manifest["models"])
            lead.append(whose + " ".join(shared.freeze_lines(freeze | {"ended_trials": ended})))
        elif is_logged:
            count = sum(results.index.count({"model": each}) for each in run.manifest["models"])
            lead.append(f"{whose}{count:,} imported conversations.")
            for label, model in run.manifest["models"].items():
                lead += shared.model_warnings(label, model)
        else:
            lead.append(whose + "Exploratory: the design was not frozen before the run.")
    makers = _WITHOUT_A_DESIGN if is_logged else _SECTIONS
    made = [*(make(results) for make in makers), study_card(results, card or Card())]
    sections = [
        replace(each, tables=[table for table in each.tables if table.lines and table.columns])
        for each in filter(None, made)
    ]
    # These qualify every section, so they go with the first, whichever that is.
    warnings = [*results.summary.prose.notices(), *sections[0].warnings]
    warnings += sizing_notes(results.summary)
    sections[0] = replace(sections[0], warnings=warnings)
    return Report(title, list(filter(None, lead)), sections)
