"""Plays scripted baselines on a run's own worlds, to show what a rate is worth."""

from collections.abc import Iterable
from itertools import islice

from beaconlab.core.condition import Condition
from beaconlab.core.factors import DEFAULTS, Levels, departures, spelled
from beaconlab.core.trial import Trial
from beaconlab.running.turns import rehearsed
from beaconlab.storage.reader import Row, RunReader
from beaconlab.study.manifest import is_baseline

FLOOR = "baseline/shotgun"
FLOOR_DOES = "reads nothing: asks everyone, cites everything and stops"
MOST_WORLDS = 24


def baseline_rows(run: RunReader, model: str, trials: Iterable[tuple[str, Levels]]) -> list[Row]:
    """`trials` are the names of worlds, each with a row's factors."""
    settings = (
        (run.world_of(world), Condition.model_validate({f: factors[f] for f in DEFAULTS}))
        for world, factors in islice(trials, MOST_WORLDS)
    )
    name = model.removeprefix("baseline/")
    return [Row.unstored(Trial(model, *each, 0), rehearsed(*each, name)) for each in settings]


def floor_line(run: RunReader) -> str | None:
    """For the terminal. None if the run has no model for it to be the floor of."""
    if all(map(is_baseline, run.manifest.get("models", {}).values())):
        return None
    reference = departures(run.manifest.get("reference", {}))
    worlds: dict[str, Levels] = {}
    for row in run.rows():
        if departures(row.factors) == reference and not row.outcomes.get("forced"):
            worlds.setdefault(row.world, row.factors)
        if len(worlds) == MOST_WORLDS:
            break
    valid = [row.outcomes["valid_response"] for row in baseline_rows(run, FLOOR, worlds.items())]
    if not valid or None in valid:
        return None
    where = f" with {spelled(reference)}" if reference else ""
    return (
        f"The floor: {FLOOR}, which {FLOOR_DOES}, gives a valid response in {valid.count(True)} of "
        f"{len(valid)} trials in this run's first worlds{where}."
    )
