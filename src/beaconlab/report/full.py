"""Assembles the full report from its sections."""

from dataclasses import replace

from beaconlab.analysis.results import Results
from beaconlab.report.document import Report, Section
from beaconlab.report.opening import assembled, report_opening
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
    return assembled(results, made, sizing_notes(results.summary))
