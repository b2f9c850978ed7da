"""The report's title, lead and first section, which need only an outline of the run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from beaconlab.analysis.results import Outline
from beaconlab.analysis.sizing import WEIGHTED_LEGEND
from beaconlab.core.trial import Manifest
from beaconlab.report.document import Report, Section
from beaconlab.report.sections import shared
from beaconlab.report.sections.headline import headline
from beaconlab.report.sections.rules import in_logs
from beaconlab.study.manifest import is_of_logs


def report_opening(outline: Outline) -> Report:
    """The report up to the end of its first section."""
    if not outline.index.frame.height:
        return Report(title_of(outline.manifest), ["No trial has finished yet."], [])
    if is_of_logs(outline.manifest):
        rules = list(outline.logged_rules())
        made = [in_logs(outline, rules, outline.manifest["policy"], with_quotes=True)]
    else:
        made = [headline(outline)]
    sizing = outline.sizing
    return assembled(outline, made, [" ".join(sizing.notices()), WEIGHTED_LEGEND] if sizing else [])


def title_of(manifest: Manifest) -> str:
    name = manifest.get("design", {}).get("study")
    if is_of_logs(manifest):
        return f"The log {name}"
    return f"The {name} study" if name else "A new run"


def assembled(results: Outline, made: Sequence[Section | None], sizing: Iterable[str]) -> Report:
    sections = [
        replace(each, tables=[table for table in each.tables if table.lines and table.columns])
        for each in filter(None, made)
    ]
    # These qualify every section, so they go with the first, whichever that is.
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
