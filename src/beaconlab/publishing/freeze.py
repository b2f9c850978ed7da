"""Labels a run as frozen or exploratory. A run that departs from its lock stays exploratory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from beaconlab.agents.model import Model
from beaconlab.core.trial import Manifest
from beaconlab.errors import InputError
from beaconlab.publishing.lock import Departure, Lock, departures, lock_of
from beaconlab.study.design import Design

_TOO_LATE = Departure("start", "the run was begun without the lock")


@dataclass
class Freeze:
    """The run that a command is about to make, with its --lock and --exploratory options."""

    design: Design
    models: Sequence[Model]
    limit: int | None
    max_cost: float | None
    lock: Lock | None = None
    exploratory: bool = False

    def label(self, stored: Manifest) -> Manifest:
        """Return manifest entries for the run. A new departure raises, unless `exploratory`."""
        kept = Lock.model_validate(stored["lock"]) if "lock" in stored else None
        if kept and self.lock and kept.id != self.lock.id:
            raise InputError(
                f"This run is under another lock, {kept.id[:12]}. "
                "Leave out --lock to resume it, or choose another --out."
            )
        if not (lock := kept or self.lock):
            labelled = self.exploratory or "freeze" in stored
            return {"freeze": _label(None, [])} if labelled else {}
        known = [Departure(**each) for each in stored.get("freeze", {}).get("departures", ())]
        found = [_TOO_LATE] if stored and not kept else []
        found += departures(lock, self._plan, [*stored.get("models", ())])
        new = [each for each in found if each not in known]
        if new and not self.exploratory:
            fix = "Choose another --out" if _TOO_LATE in new else "Restore what was frozen"
            raise InputError(
                f"This run departs from lock {lock.id[:12]}: "
                f"{'; '.join(each.detail for each in new)}. "
                f"{fix}, or add --exploratory to label the run for good."
            )
        return {"freeze": _label(lock, known + new), "lock": lock.model_dump()}

    @cached_property
    def _plan(self) -> Lock:
        return lock_of(self.design, self.models, self.limit, self.max_cost)


def _label(lock: Lock | None, found: list[Departure]) -> Manifest:
    return {
        "status": "frozen" if lock and not found else "exploratory",
        "lock": lock and lock.id,
        "frozen_at": lock and lock.frozen_at,
        "planned_trials": lock and lock.trials,
        "reviewed_worlds": lock and lock.reviewed and lock.reviewed["worlds"],
        "departures": [each._asdict() for each in found],
    }
