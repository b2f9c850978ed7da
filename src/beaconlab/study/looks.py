"""Records in a run's manifest that a gate looked at its results before the run's end."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from beaconlab.core.trial import Manifest


class LookTaken(NamedTuple):
    """One command's latest look at one model's trials."""

    trials: int
    planned: int
    could_pass: bool  # Whether the study was large enough for a look to pass it.
    stopped: bool


def with_look(manifest: Manifest, model: str, look: LookTaken) -> Manifest:
    *earlier, latest = manifest["sittings"]
    looks = latest.get("looks", {}) | {model: look._asdict()}
    return manifest | {"sittings": [*earlier, latest | {"looks": looks}]}


def looks_at(manifest: Manifest, model: str) -> list[LookTaken]:
    looks = (each.get("looks", {}).get(model) for each in manifest.get("sittings", ()))
    return [LookTaken(**each) for each in looks if each]


def early_stops(manifest: Manifest, ended: Mapping[str, int]) -> Iterator[str]:
    """Warn of each model that a gate stopped, unless its trials have all `ended` since."""
    for model, trials in ended.items():
        stops = [each for each in looks_at(manifest, model) if each.stopped]
        if stops and trials < (planned := stops[-1].planned):
            yield (
                f"A gate stopped {model} early because of its results: {trials:,} of {planned:,} "
                "trials have ended. Intervals here assume a size that was fixed beforehand, so "
                "they may be too narrow, and the rates biased. Quote the gate's own bounds, or "
                "finish the run: give it to `beacon gate` as --out, with --all-trials."
            )
