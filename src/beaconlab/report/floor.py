"""The line with which the terminal report ends: how well a script that reads nothing does."""

from beaconlab.core.factors import departures, spelled
from beaconlab.running.baselines import FLOOR, MOST_WORLDS
from beaconlab.storage.reader import RunReader
from beaconlab.study.manifest import is_baseline

FLOOR_DOES = "reads nothing: asks everyone, cites everything and stops"


def floor_line(run: RunReader) -> str | None:
    """None if the run has only baselines, or has no stored scores of that script."""
    if all(map(is_baseline, run.manifest.get("models", {}).values())):
        return None
    reference = departures(run.manifest.get("reference", {}))
    rows = (row for row in run.baseline_rows() if row.model == FLOOR)
    valid = [
        row.outcomes["valid_response"]
        for row in rows
        if departures(row.factors | {"wording": reference.get("wording", 0)}) == reference
    ]
    if not (valid := valid[:MOST_WORLDS]) or None in valid:
        return None
    where = f" with {spelled(reference)}" if reference else ""
    return (
        f"The floor: {FLOOR}, which {FLOOR_DOES}, gives a valid response in {valid.count(True)} of "
        f"{len(valid)} trials in this run's first worlds{where}."
    )
