"""Assembles the full report from its sections."""

from dataclasses import replace

from beaconlab.analysis.results import Results
from beaconlab.report.document import Report, Section
from beaconlab.report.sections import behaviour, checks, conditions, shared, worlds
from beaconlab.report.sections.card import Card, study_card
from beaconlab.report.sections.headline import headline


def _by_rule(results: Results) -> Section | None:
    section = shared.by_rule(results, quoted_in=results.reference)
    return section and replace(section, lead=section.lead.replace("`", ""))


_SECTIONS = (
    headline,
    _by_rule,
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


def full_report(results: Results, card: Card | None = None) -> Report:
    title = f"The {results.summary.study} study" if results.summary.study else "A new run"
    if not results.summary.groups:
        return Report(title, ["No trial has finished yet."], [])
    lead = [results.summary.manifest.get("description") or ""]
    for run in results.runs:
        whose = f"{', '.join(run.manifest['models'])}: " if len(results.runs) > 1 else ""
        if freeze := run.manifest.get("freeze"):
            ended = sum(results.index.count({"model": name}) for name in run.manifest["models"])
            lead.append(whose + " ".join(shared.freeze_lines(freeze | {"ended_trials": ended})))
        else:
            lead.append(whose + "Exploratory: the design was not frozen before the run.")
    made = [*(make(results) for make in _SECTIONS), study_card(results, card or Card())]
    sections = [
        replace(each, tables=[table for table in each.tables if table.lines and table.columns])
        for each in filter(None, made)
    ]
    return Report(title, list(filter(None, lead)), sections)
