"""Builds the manifest, which records how a run was made, and checks that a resume matches it."""

import datetime
import json
import platform
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from hashlib import sha256
from importlib.metadata import version

from beaconlab.agents.fingerprint.opened import changed_files
from beaconlab.agents.model import Model
from beaconlab.core.condition import Condition
from beaconlab.core.factors import GENERATED_FACTORS, spelled
from beaconlab.core.kind import opening_texts, openings_of, text_of
from beaconlab.core.trial import Manifest
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.files.reading import DATA
from beaconlab.files.schema import digest
from beaconlab.study.design import Design
from beaconlab.study.drift import differences, drift_of

MOST_DIFFERENCES_NAMED = 4
_KEPT = ("reader", "readers", "server_checks", "searches")  # What other steps add to a manifest.


def settings(design: Design) -> Manifest:
    """Return the settings that define a trial, apart from the worlds and the models."""
    study = design.study
    factors = {**design.factors, **_tagged_factors(design)}
    record = {
        "study": study.name,
        "seed": study.seed,
        "factors": {name: sorted(levels) for name, levels in factors.items()},
        "arms": sorted(spelled(dict(sorted(arm.items()))) for arm in design.arms) or None,
        "contrasts": {c.name: c.record(design.conditions()[0]) for c in study.contrasts} or None,
        "wordings": study.wordings,
        "limits": study.limits.model_dump(),
        "generate": design.generation(),
    }
    if study.comparisons:  # Otherwise left out, so that the settings equal those of older runs.
        pooled = ["wording"] if study.wordings > 1 else []
        record["comparisons"] = {
            each.name: each.record(design.conditions(), pooled) for each in study.comparisons
        }
    return as_stored(record)


def _tagged_factors(design: Design) -> dict[str, set[str]]:
    """Read factors such as difficulty from tags, for generated worlds that were saved as files."""
    tags = [world.tags for world in design.scenarios]
    found = {name: {each[name] for each in tags if name in each} for name in GENERATED_FACTORS}
    return {name: levels for name, levels in found.items() if len(levels) > 1}


def opening_hashes(world: World, conditions: Iterable[Condition]) -> dict[str, str]:
    """Hash the opening prompts and tools. The order of the conditions does not matter."""
    openings = sorted(opening_texts(openings_of(world, each)) for each in conditions)
    return {
        "prompts": digest(sorted([*texts[1::3], *texts[2::3]] for texts in openings)),
        "tools": digest([texts[::3] for texts in openings]),
    }


def is_restricted(design: Design) -> bool:
    return any(world.restricted for world in design.written())


def _identity(design: Design, first_world: World) -> Manifest:
    """Return what a resume may not change. Adding worlds, repetitions or models is allowed."""
    scenarios = {world.id: text_of(world).hash for world in design.scenarios}
    shown = opening_hashes(first_world, design.conditions_of(first_world))
    steered = {} if design.steered is None else as_stored({"steered": design.steered})
    return {**settings(design), "scenarios": scenarios, **shown, **steered}


def resumed(
    stored: Manifest,
    design: Design,
    agents: Sequence[tuple[Model, Manifest]],
    budgets: Manifest,
    same_model: bool = False,
    unanswered: Collection[str] = (),
) -> Manifest:
    """Return the manifest for this invocation, or raise if it conflicts with the `stored` one.

    `agents` pairs each model with its `Agent.describe()`. `same_model` accepts changes that may be
    harmless, such as a moved server. Models in `unanswered` have no reply yet, so may change
    freely.
    """
    if stored and is_of_a_search(stored) != (design.steered is not None):
        holds = "a search" if is_of_a_search(stored) else "a study's trials"
        raise InputError(f"This file holds {holds}, and the two cannot mix. Choose another --out.")
    first_world = next(design.worlds())
    opening = openings_of(first_world, design.conditions_of(first_world)[0])[0]
    identity, models = _identity(design, first_world), dict(stored.get("models", {}))
    found = list(differences(stored.get("design", identity), identity))
    doubts: list[str] = []
    for model, description in agents:
        agent = as_stored({"name": model.name, **description})
        price = model.price and model.price.model_dump()
        given = model.without_secrets().model_dump(mode="json", exclude_defaults=True)
        entry: Manifest = {"agent": agent, "settings": given, "price": price, "status": "ok"}
        if (before := models.get(model.id)) and model.id not in unanswered:
            drift = drift_of(before["agent"], agent, model.id)
            found, doubts = found + drift.changes, doubts + drift.doubts
            if files := before.get("files_read"):
                changed = changed_files(files)
                doubts += (f"{name}, which {model.id} read, has changed" for name in changed)
                entry["files_read"] = {n: h for n, h in (files | changed).items() if h}
        models[model.id] = entry
    if found:
        named = "; ".join(found[:MOST_DIFFERENCES_NAMED])
        raise InputError(f"Cannot resume this run: {named}. Restore that, or choose another --out.")
    if doubts and not same_model:
        raise InputError(
            f"Cannot resume this run: {'; '.join(doubts[:MOST_DIFFERENCES_NAMED])}. "
            "If it is still the same model, add --same-model. Otherwise choose another --out."
        )
    invocation = {
        "started": now(),
        "harness": harness(),
        "worlds": design.world_count(),
        "repetitions": design.study.repetitions,
        "budgets": budgets,
    }
    return {
        "design": identity,
        "description": design.study.description,
        "restricted": is_restricted(design),
        "policy": design.policy(),
        "arms": design.arms,  # In the study's order, which the report keeps.
        "reference": design.reference(),
        # An example only. Each trial's own opening is stored with the trial.
        "first_opening": {
            "messages": [message.plain() for message in opening.messages],
            "tools": [tool.plain() for tool in opening.tools],
        },
        "models": models,
        "sittings": [*stored.get("sittings", []), invocation],
        **{key: stored[key] for key in _KEPT if key in stored},
    }


def with_reader(
    stored: Manifest, model: Model, agent: Manifest, prompts: Manifest, same_model: bool
) -> Manifest:
    """Add a reader model, or raise if its settings have changed. `prompts` is keyed by hash."""
    agent, readers = as_stored({"name": model.name, **agent}), stored.get("readers", {})
    before = {"agent": agent, "prompts": {}} | readers.get(model.id, {})
    drift = drift_of(before["agent"], agent, model.id)
    if found := drift.changes or ([] if same_model else drift.doubts):
        fix = "Restore them" if drift.changes else "If it is still the same model, add --same-model"
        raise InputError(
            f"This reader has read the run with other settings: {'; '.join(found)}. "
            f"{fix}. Or give --reader a file with the model's `name` and a new `label`."
        )
    price = model.price and model.price.model_dump()
    entry = before | {"agent": agent, "price": price, "prompts": before["prompts"] | prompts}
    return stored | {"readers": readers | {model.id: entry}}


def is_baseline(model: Manifest) -> bool:
    return str(model["agent"]["name"]).startswith("baseline/")


def is_logged(model: Manifest) -> bool:
    """Whether a model's trials were imported from a log, so that nobody chose their worlds."""
    return str(model["agent"]["name"]).startswith("log/")


def is_of_logs(manifest: Manifest) -> bool:
    return any(map(is_logged, manifest.get("models", {}).values()))


def is_of_a_search(manifest: Manifest) -> bool:
    return "steered" in manifest.get("design", {})


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


@cache
def harness() -> dict[str, str]:
    """Describe this installation. The revision hashes the source, so it reflects local edits."""
    root, revision = DATA.parent, sha256()
    for path in sorted(p for p in root.rglob("*") if p.suffix in (".py", ".yaml", ".toml", ".sql")):
        revision.update(path.relative_to(root).as_posix().encode() + path.read_bytes())
    return {
        "version": version("beaconlab"),
        "revision": revision.hexdigest()[:16],
        "python": platform.python_version(),
        "pydantic-ai-slim": version("pydantic-ai-slim"),
    }


def as_stored(record: Manifest) -> Manifest:
    return dict(json.loads(json.dumps(record)))
