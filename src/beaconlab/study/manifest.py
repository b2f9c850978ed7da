"""What a run was made with, and whether a command may resume it."""

import datetime
import json
import platform
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import beaconlab
from beaconlab.agents.choose import Model
from beaconlab.errors import InputError
from beaconlab.simulator.session import Session
from beaconlab.study.design import Design
from beaconlab.study.factors import spelled
from beaconlab.study.run import Run
from beaconlab.study.store import opening_texts, record_text, text_hash, workflow_text
from beaconlab.world.schema import digest

Manifest = dict[str, Any]
MOST_DIFFERENCES_NAMED = 4
_NOT_QUOTED = ("scenarios", "prompts", "tools", "arms", "contrasts")  # Hashes, or too long.


def _identity(design: Design, sessions: list[Session]) -> Manifest:
    """All that decides what a trial is. More worlds, repetitions or models change none of it."""
    study = design.study
    openings = sorted(map(opening_texts, sessions))
    tools = [texts[::3] for texts in openings]
    prompts = [[*texts[1::3], *texts[2::3]] for texts in openings]
    record = {
        "study": study.name,
        "seed": study.seed,
        "factors": {name: sorted(levels) for name, levels in design.factors.items()},
        "arms": sorted(spelled(dict(sorted(arm.items()))) for arm in design.arms) or None,
        "contrasts": {c.name: c.record(design.conditions()[0]) for c in study.contrasts} or None,
        "wordings": study.wordings,
        "limits": study.limits.model_dump(),
        "scenarios": {
            world.id: text_hash(workflow_text(world.workflow) + record_text(world))
            for world in design.scenarios
        },
        "generate": study.generate
        and {
            "workflow": text_hash("".join(map(workflow_text, design.workflows()))),
            **study.generate.model_dump(include={"lowest_authority", "always", "where"}),
        },
        "prompts": digest(sorted(prompts)),
        "tools": digest(tools),
    }
    return _as_stored(record)


def resumed(
    stored: Manifest, design: Design, agents: Sequence[tuple[Model, Manifest]], budgets: Manifest
) -> Manifest:
    """The manifest for this sitting, unless it would mix unlike trials in one run.

    `agents` pairs each model with its agent's description.
    """
    first_world = next(design.worlds())
    sessions = [Session(first_world, condition) for condition in design.conditions()]
    identity, models = _identity(design, sessions), dict(stored.get("models", {}))
    differences = list(_differences(stored.get("design", identity), identity))
    for model, description in agents:
        agent = _as_stored({"name": model.name, **description})
        if before := models.get(model.id):
            differences += _differences(anywhere(before["agent"]), anywhere(agent), model.id)
        price = model.price and model.price.model_dump()
        models[model.id] = {"agent": agent, "price": price, "status": "ok"}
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
        "design": identity,
        "description": design.study.description,
        "arms": design.arms,  # In the study's order, which the report keeps.
        # Each trial's own opening is among the run's texts.
        "first_opening": {
            "messages": [message.plain() for message in sessions[0].messages],
            "tools": [vars(tool) for tool in sessions[0].tools],
        },
        "models": models,
        "sittings": [*stored.get("sittings", []), sitting],
        **{key: stored[key] for key in ("reader", "readers") if key in stored},
    }


def with_reader(stored: Manifest, model: Model, agent: Manifest, prompts: Manifest) -> Manifest:
    """Adds a reader, unless unlike replies would go under one name. `prompts` is by hash."""
    agent, readers = _as_stored({"name": model.name, **agent}), stored.get("readers", {})
    before = readers.get(model.id, {"agent": agent, "prompts": {}})
    if differences := list(_differences(anywhere(before["agent"]), anywhere(agent), model.id)):
        raise InputError(
            f"This reader has read the run with other settings: {'; '.join(differences)}. "
            "Restore them, or give --reader a file with the model's `name` and a new `label`."
        )
    price = model.price and model.price.model_dump()
    entry = {"agent": agent, "price": price, "prompts": before["prompts"] | prompts}
    return stored | {"readers": readers | {model.id: entry}}


def anywhere(agent: Manifest) -> Manifest:
    """A description less its server, which may move. What it serves is recorded with each call."""
    return {name: value for name, value in agent.items() if name != "base_url"}


def complete(run: Run) -> Manifest:
    """The stored manifest, with what the calls add: models as served, access dates and usage."""
    models = run.manifest.get("models", {})
    spent = {"models": {n: m | run.spend(n)._asdict() for n, m in models.items()}}
    if readers := run.manifest.get("readers"):
        spent["readers"] = {n: r | run.reader_spend(n)._asdict() for n, r in readers.items()}
    return run.manifest | spent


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
        unquoted = path[0] in _NOT_QUOTED or path == ("generate", "workflow")
        was, changed = ("unset" if value is None else json.dumps(value) for value in (then, now))
        yield f"{' '.join(path)} " + ("changed" if unquoted else f"was {was} and is now {changed}")
