"""The section with the intervention maps that `beacon explain` stored in the runs."""

from typing import Any

from beaconlab.analysis.results import Results
from beaconlab.replay import fix
from beaconlab.report.cells import words
from beaconlab.report.document import Section
from beaconlab.report.explanation import intervention_map


def interventions(results: Results) -> Section:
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
    titles = (f"{_subject(each)} of {each['model']}: {words(each['outcome'])}" for each in found)
    maps = list(map(intervention_map, titles, found))
    return Section("interventions", "Intervention maps", lead, maps, notes=notes)


def _subject(explanation: dict[str, Any]) -> str:
    incidents = explanation["incidents"]
    if explanation["clusters"]:
        return f"{len(incidents)} incidents"
    own = (each for each in explanation["interventions"] if each["name"] == fix.NAME)
    return "".join([f"Trial {incidents[0]}", *(f" ({each['description']})" for each in own)])
