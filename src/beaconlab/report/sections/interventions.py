"""The intervention maps that `beacon explain` left in the runs."""

from typing import Any

from beaconlab.analysis.results import Results, words
from beaconlab.replay import fix
from beaconlab.report.document import Figure, Section, Table, TableRow
from beaconlab.report.explanation import COLUMNS


def interventions(evidence: Results) -> Section:
    found = [each for run in evidence.runs for each in run.explanations().values()]
    if found:
        lead = (
            "What each change did to each rate on replay, in percentage points. A map of one trial "
            "speaks of that world alone. Replays are in no other table, and are not reviewed."
        )
    elif evidence.summary.manifest.get("public"):
        lead = "A public report leaves these out, because the changes quote the worlds."
    else:
        lead = "No incident of this run has been explained. The explain command makes these maps."
    notes = [
        f"{_subject(each)}, {said['label']}: {said['text']}"
        for each in found
        for said in each["statements"]
    ]
    return Section("interventions", "Intervention maps", lead, list(map(_map, found)), notes=notes)


def _subject(explanation: dict[str, Any]) -> str:
    incidents = explanation["incidents"]
    if explanation["clusters"]:
        return f"{len(incidents)} incidents"
    own = (each for each in explanation["interventions"] if each["name"] == fix.NAME)
    return "".join([f"Trial {incidents[0]}", *(f" ({each['description']})" for each in own)])


def _map(explanation: dict[str, Any]) -> Table:
    measures = list(dict.fromkeys([*COLUMNS, explanation["outcome"]]))
    lines = [
        TableRow(
            entry["name"],
            [_effect(entry["effects"].get(name), explanation) for name in measures],
            part,
            f"{words(entry['verdict'])}{', replies held' * (entry['proposals'] == 'held')}"
            + f": {entry['description']}" * (not part),
        )
        for part, key in (("", "interventions"), ("Crossed", "crossed"))
        for entry in explanation[key]
    ]
    title = f"{_subject(explanation)} of {explanation['model']}: {words(explanation['outcome'])}"
    return Table(title, list(map(words, measures)), lines)


def _effect(effect: dict[str, Any] | None, explanation: dict[str, Any]) -> Figure | None:
    if not effect:
        return None
    trials = (
        {"model": explanation["model"], "rate": explanation["outcome"]}
        if explanation["clusters"]
        else {"trial": explanation["incidents"][0]}
    )
    ends = {name: effect[name] for name in ("estimate", "low", "high")}
    return Figure(f"{effect['pairs']:,} pairs", **ends, limit=1, trials=trials)
