"""Puts the full report together."""

from dataclasses import replace

from beaconlab.analysis.results import Results
from beaconlab.report.document import Report
from beaconlab.report.sections import behaviour, checks, conditions, worlds
from beaconlab.report.sections.card import Card, study_card
from beaconlab.report.sections.headline import headline
from beaconlab.report.sections.interventions import interventions
from beaconlab.report.sections.policy import by_rule
from beaconlab.report.tables import freeze_lines

_SECTIONS = (
    headline,
    by_rule,
    behaviour.stages,
    behaviour.confusion,
    conditions.condition_map,
    worlds.families,
    worlds.reliability,
    checks.set_aside,
    checks.unknown,
    worlds.subgroups,
    conditions.declared,
    conditions.exploratory,
    conditions.sensitivity,
    conditions.regimes,
    interventions,
    checks.review,
    behaviour.outcomes,
)


def full_report(evidence: Results, card: Card | None = None) -> Report:
    title = f"The {evidence.summary.study} study" if evidence.summary.study else "A new run"
    if not evidence.summary.groups:
        return Report(title, ["No trial has finished yet."], [])
    lead = [evidence.summary.manifest.get("description") or ""]
    for run in evidence.runs:
        whose = f"{', '.join(run.manifest['models'])}: " * (len(evidence.runs) > 1)
        if freeze := run.manifest.get("freeze"):
            ended = sum(evidence.index.count({"model": name}) for name in run.manifest["models"])
            lead.append(whose + " ".join(freeze_lines(freeze | {"ended_trials": ended})))
        else:
            lead.append(whose + "Exploratory: the design was not frozen before the run.")
    made = [*(make(evidence) for make in _SECTIONS), study_card(evidence, card or Card())]
    sections = [
        replace(each, tables=[table for table in each.tables if table.lines and table.columns])
        for each in made
        if each and each.lead
    ]
    return Report(title, list(filter(None, lead)), sections)
