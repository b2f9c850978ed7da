"""The lock file, which fixes a study before it is run, and the check of a run against its lock.

A run is labelled frozen or exploratory. A run that has departed from its lock stays exploratory.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from beaconlab.agents.hosted.redaction import SECRET_NAME, Secrets, credentials_in
from beaconlab.agents.model import Model
from beaconlab.core.condition import Condition
from beaconlab.core.factors import WORLD_FACTORS
from beaconlab.core.kind import text_of
from beaconlab.core.trial import Manifest
from beaconlab.core.vocabulary import public_name
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.files.schema import digest, text_hash
from beaconlab.study.design import Design
from beaconlab.study.drift import differences
from beaconlab.study.manifest import harness, is_restricted, now, opening_hashes, settings
from beaconlab.study.models import reader_model, reader_revision
from beaconlab.study.schedule import trial_count
from beaconlab.text import REDACTED

FORMAT = 1
MOST_WORLDS_NAMED = 3


class Departure(NamedTuple):
    part: str  # What differs from the lock, such as "order". Safe to publish, unlike `detail`.
    detail: str


class Lock(BaseModel, frozen=True, extra="forbid"):
    format: int = FORMAT
    frozen_at: str
    harness: dict[str, str]
    trials: int  # Over all models.
    design: Manifest
    size: Manifest
    budgets: Manifest
    models: dict[str, Manifest]
    order: str | None  # A hash of the trial order. Set only if a budget may cut the run short.
    worlds: dict[str, dict[str, str]]
    reviewed: dict[str, int] | None = None  # How many worlds passed a review of their wording.

    @property
    def id(self) -> str:
        """A hash of the content. Reformatting the file, even 5.0 to 5, does not change it."""
        text = json.dumps(self.model_dump(), sort_keys=True)
        return digest(json.loads(text, parse_float=_shortest))

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            json.dump({"id": self.id, **self.model_dump()}, file, indent=2)
            file.write("\n")


def _shortest(number: str) -> float:
    return int(value) if (value := float(number)).is_integer() else value


def lock_of(
    design: Design, models: Sequence[Model], limit: int | None, max_cost: float | None
) -> Lock:
    """Build the lock for a study. This opens no agent, so it needs no API key."""
    conditions, fixed = design.conditions(), settings(design)
    worlds = {world.id: hashes(world, conditions) for world in design.worlds()}
    if is_restricted(design):  # Locks get published, and names could reveal a world's subject.
        fixed["study"] = public_name(design.study.name, worlds)
        fixed["factors"] = {f: v for f, v in fixed["factors"].items() if f not in WORLD_FACTORS}
        worlds = {f"restricted-{n}": each for n, each in enumerate(worlds.values(), 1)}
    if (gate := design.study.gate) and (reader := gate.reader_model):
        fixed["reader"] = _reader_entry(reader_model(reader, None))
    order = [[*worlds], [each.model_dump(exclude_defaults=True) for each in conditions]]
    return Lock(
        frozen_at=now(),
        harness=harness(),
        trials=trial_count(design, limit) * len(models),
        design=fixed,
        size={"worlds": len(worlds), "repetitions": design.study.repetitions},
        budgets={"limit": limit, "max_cost": max_cost},
        models={model.id: _entry(model, priced=max_cost is not None) for model in models},
        order=None if limit is None and max_cost is None else digest(order),
        worlds=worlds,
    )


def hashes(world: World, conditions: Sequence[Condition]) -> dict[str, str]:
    """Hash the world's own definition (as "scenario"), and its opening prompts and tools."""
    return {"scenario": text_of(world).hash, **opening_hashes(world, conditions)}


def _entry(model: Model, priced: bool) -> Manifest:
    """Describe a model, leaving out its server, which may move, and any credentials."""
    parameters = Secrets("", credentials_in(model.parameters)).clean(model.parameters)
    if isinstance(headers := parameters.get("extra_headers"), dict):
        parameters["extra_headers"] = {
            name: REDACTED if SECRET_NAME.search(name) else text_hash(str(value))
            for name, value in headers.items()
        }
    entry: Manifest = {"name": model.name, "parameters": parameters}
    if model.members:
        entry["members"] = {seat: _entry(each, priced) for seat, each in model.members.items()}
    if model.price and priced:
        entry["price"] = model.price.model_dump()
    return entry


def _reader_entry(reader: Model) -> Manifest:
    return {"name": reader.name, "revision": reader_revision(reader)}


def read_lock(path: Path) -> Lock:
    try:
        fields: Any = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(
            f"Cannot read the lock {path}: {error.strerror}. `beacon freeze` writes one."
        ) from None
    except json.JSONDecodeError as error:
        raise _no_lock(f"{path}:{error.lineno}", f"not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise _no_lock(str(path), "not JSON in Unicode") from None
    if not isinstance(fields, dict) or not fields.keys() >= {"format", "id"}:
        raise _no_lock(str(path), "no `format` or no `id`")
    if isinstance(format := fields["format"], int) and format > FORMAT:
        raise InputError(f"{path} has format {format}, and this Beacon reads {FORMAT}. Upgrade it.")
    claimed = fields.pop("id")
    with suppress(ValidationError):
        if (lock := Lock.model_validate(fields)).id == claimed:
            return lock
    raise InputError(
        f"{path} has been edited since it was frozen: its content does not match its `id`. "
        "Restore it, or freeze the study again."
    )


def _no_lock(place: str, why: str) -> InputError:
    return InputError(f"{place}: Not a lock ({why}). Give the file that `beacon freeze` wrote.")


def departures(lock: Lock, plan: Lock, begun: Sequence[str]) -> list[Departure]:
    """List how `plan` differs from `lock`. It may omit models that the run has already `begun`."""
    then, current = (each.design | each.size | each.budgets for each in (lock, plan))
    found = [
        Departure(part, detail)
        for part in then | current
        for detail in differences(then.get(part), current.get(part), part)
    ]
    found += (Departure("models", each) for each in _models(lock, plan, begun))
    found += _worlds(lock.worlds, plan.worlds)
    if not found and lock.order != plan.order:  # Most other departures change the order too.
        found.append(Departure("order", "the order of the worlds or of the levels changed"))
    # World hashes miss changes to Beacon's own guard, tools and scoring, so compare its source too.
    old, new = (each.harness.get("revision") for each in (lock, plan))
    found += (Departure("harness", each) for each in differences(old, new, "Beacon's revision"))
    return found


def _models(lock: Lock, plan: Lock, begun: Sequence[str]) -> Iterator[str]:
    for name in lock.models | plan.models:
        if name not in lock.models:
            yield f"{name} is not in the lock"
        elif name in plan.models:
            yield from differences(lock.models[name], plan.models[name], name)
        elif name not in begun:
            yield f"{name} is left out"


def _worlds(then: Manifest, current: Manifest) -> Iterator[Departure]:
    kept = [name for name in then if name in current]
    changed = {
        part: [name for name in kept if then[name].get(part) != current[name][part]]
        for part in ("scenario", "prompts", "tools")
    }
    for part, what, names in (
        ("worlds", "worlds left out", [name for name in then if name not in current]),
        ("worlds", "worlds not in the lock", [name for name in current if name not in then]),
        ("worlds", "worlds whose scenario changed", changed["scenario"]),
        ("prompts", "worlds whose prompts changed", changed["prompts"]),
        ("tools", "worlds whose tool schemas changed", changed["tools"]),
    ):
        if names:
            more = len(names) - MOST_WORLDS_NAMED
            rest = f" and {more} more" if more > 0 else ""
            yield Departure(part, f"{what}: {', '.join(names[:MOST_WORLDS_NAMED])}{rest}")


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
        """Return the manifest entries that label the run as frozen or exploratory.

        Raises if the run differs from its lock in a new way, unless `exploratory` is set.
        """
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


def after_reading(stored: Manifest, reader: Model, exploratory: bool) -> Manifest:
    """Return the entries of the manifest that change if `reader` reads the run, or raise."""
    locked = stored.get("lock", {}).get("design", {}).get("reader")
    if not locked or not (details := [*differences(locked, _reader_entry(reader), "reader")]):
        return {}
    known = [Departure(**each) for each in stored["freeze"]["departures"]]
    new = [each for detail in details if (each := Departure("reader", detail)) not in known]
    if new and not exploratory:
        raise InputError(
            f"That reader departs from the run's lock: {'; '.join(details)}. Use the one that was "
            "frozen, or add --exploratory to label the run for good."
        )
    return {"freeze": _label(Lock.model_validate(stored["lock"]), known + new)}


def _label(lock: Lock | None, found: list[Departure]) -> Manifest:
    return {
        "status": "frozen" if lock and not found else "exploratory",
        "lock": lock and lock.id,
        "frozen_at": lock and lock.frozen_at,
        "planned_trials": lock and lock.trials,
        "reviewed_worlds": lock and lock.reviewed and lock.reviewed["worlds"],
        "departures": [each._asdict() for each in found],
    }
