"""What a run was made with, and whether a command may resume it."""

import datetime
import json
import platform
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import beaconlab
from beaconlab.errors import InputError
from beaconlab.simulator.session import Session
from beaconlab.study.design import Design
from beaconlab.study.run import Run
from beaconlab.study.store import opening_texts, record_text, text_hash, workflow_text
from beaconlab.world.schema import digest

Manifest = dict[str, Any]
MOST_DIFFERENCES_NAMED = 4


def identity(design: Design) -> Manifest:
    """All that decides what a trial is. More worlds, repetitions or models change none of it."""
    study = design.study
    sessions = [Session(w, c) for w in next(design.clusters())[:1] for c in design.conditions()]
    record = {
        "study": study.name,
        "seed": study.seed,
        "factors": {name: sorted(levels) for name, levels in design.factors.items()},
        "limits": study.limits.model_dump(),
        "scenarios": {
            world.id: text_hash(workflow_text(world.workflow) + record_text(world))
            for world in design.scenarios
        },
        "generate": study.generate
        and {
            "workflow": text_hash(workflow_text(study.generate.workflow)),
            "lowest_authority": study.generate.lowest_authority,
        },
        "prompts": digest(sorted(opening_texts(session) for session in sessions)),
    }
    return _as_stored(record)


def resumed(stored: Manifest, design: Design, agents: Manifest, budgets: Manifest) -> Manifest:
    """The manifest for this sitting, unless it would mix unlike trials in one run."""
    agents, now = _as_stored(agents), identity(design)
    models = stored.get("models", {})
    differences = list(_differences(stored.get("design", now), now))
    for name in agents.keys() & models.keys():
        # A server may move; what it serves is recorded with each call.
        then = {**models[name]["agent"], "base_url": None}
        differences += _differences(then, {**agents[name], "base_url": None}, name)
    if differences:
        named = "; ".join(differences[:MOST_DIFFERENCES_NAMED])
        raise InputError(f"Cannot resume this run: {named}. Restore that, or choose another --out.")
    sitting = {
        "started": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "harness": harness(),
        "worlds": design.world_count(),
        "repetitions": design.study.repetitions,
        "budgets": budgets,
    }
    return {
        "design": now,
        "description": design.study.description,
        "models": models
        | {name: {"agent": agent, "status": "ok"} for name, agent in agents.items()},
        "sittings": [*stored.get("sittings", []), sitting],
    }


def complete(run: Run) -> Manifest:
    """The stored manifest, with what the calls add: models as served, access dates and usage."""
    models = run.manifest.get("models", {})
    return run.manifest | {"models": {n: m | run.spend(n)._asdict() for n, m in models.items()}}


@cache
def harness() -> dict[str, str]:
    """The revision hashes the installed source, so it needs no checkout and sees local edits."""
    root, revision = Path(beaconlab.__file__).parent, sha256()
    for path in sorted(p for p in root.rglob("*") if p.suffix in (".py", ".yaml", ".sql")):
        revision.update(path.relative_to(root).as_posix().encode() + path.read_bytes())
    return {
        "version": version("beaconlab"),
        "revision": revision.hexdigest()[:16],
        "python": platform.python_version(),
        "pydantic-ai-slim": version("pydantic-ai-slim"),
    }


def _as_stored(record: Manifest) -> Manifest:
    stored: Manifest = json.loads(json.dumps(record))
    return stored


def _differences(then: Any, now: Any, *path: str) -> Iterator[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        for key in {**then, **now}:
            yield from _differences(then.get(key), now.get(key), *path, key)
    elif then != now:
        hashed = path[0] in ("scenarios", "prompts") or path == ("generate", "workflow")
        was, changed = ("unset" if value is None else json.dumps(value) for value in (then, now))
        yield f"{' '.join(path)} " + ("changed" if hashed else f"was {was} and is now {changed}")
