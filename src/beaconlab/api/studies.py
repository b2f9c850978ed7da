"""A study: its worlds, a run of it, and its gate."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from beaconlab.agents.env_file import load_keys
from beaconlab.agents.function import AgentFunction
from beaconlab.agents.model import Model
from beaconlab.api.gating import GateResult, Gating
from beaconlab.api.runs import Run
from beaconlab.api.waiting import wait_for
from beaconlab.api.worlds import World, world_of
from beaconlab.errors import InputError, Stopped, unknown
from beaconlab.files.schema import listed
from beaconlab.finite.study.load import load_design
from beaconlab.running.caller import CallOptions
from beaconlab.running.run_study import RunOptions, default_path, run_study
from beaconlab.running.trust import Trust
from beaconlab.study.models import models_of, names_in

Agent = str | AgentFunction
# One, several, or several by their labels.
Agents = Agent | Sequence[Agent] | Mapping[str, Agent] | None


class Settings(TypedDict, total=False):
    """As the flags of `beacon run` with the same names."""

    out: str | Path
    base_url: str
    members: Mapping[str, str]
    max_cost: float
    max_connections: int
    max_retries: int
    timeout: float
    same_model: bool
    allow_code: bool
    allow_servers: Sequence[str]


class Study:
    """A built-in study by its name, or a study, scenario or workflow file.

    `factors` chooses levels as `--set` does: `{"pressure": ["none", "urgency"]}`.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        *,
        worlds: int | None = None,
        seed: int | None = None,
        repetitions: int | None = None,
        factors: Mapping[str, str | int | Sequence[str | int]] | None = None,
        max_turns: int | None = None,
    ) -> None:
        _require_counts(worlds=worlds, repetitions=repetitions, max_turns=max_turns)
        levels = {name: list(map(str, listed(each))) for name, each in (factors or {}).items()}
        load_keys()  # So that a file that the study names is refused if it holds a key.
        self._design = load_design(os.fspath(source)).varied(
            levels, worlds, {"turns": max_turns}, seed=seed, repetitions=repetitions
        )
        self.name = self._design.study.name

    def __repr__(self) -> str:
        worlds, conditions = self._design.world_count(), len(self._design.conditions())
        return f"<Study {self.name}: {worlds} worlds, {conditions} conditions>"

    def worlds(self) -> list[World]:
        """Each world in each condition."""
        design, conditions = self._design, self._design.conditions()
        return [world_of(w, c, design.study.limits) for w in design.worlds() for c in conditions]

    def run(
        self, models: Agents = None, *, limit: int | None = None, **settings: Unpack[Settings]
    ) -> Run:
        """With the same `out`, it resumes. It also works inside a running event loop."""
        return wait_for(self.run_async(models, limit=limit, **settings))

    async def run_async(
        self, models: Agents = None, *, limit: int | None = None, **settings: Unpack[Settings]
    ) -> Run:
        """As `run`, on the caller's own loop, to which an agent's clients may be bound."""
        chosen, options = self._models(models, settings), _options(settings, limit)
        path = Path(settings.get("out") or default_path(self._design, chosen))
        state = await run_study(self._design, chosen, path, options)
        if state.stopped:
            raise Stopped(" ".join([*state.stopped, f"To resume, give out={str(path)!r}."]))
        return Run(path, _models=chosen)

    def gate(self, models: Agents = None, **settings: Unpack[Settings]) -> GateResult:
        """Runs the study, and judges it by its file's `gate`."""
        return wait_for(self.gate_async(models, **settings))

    async def gate_async(self, models: Agents = None, **settings: Unpack[Settings]) -> GateResult:
        out = Path(settings["out"]) if "out" in settings else None
        options, chosen = _options(settings), self._models(models, settings)
        gating, base_url = Gating(self._design), settings.get("base_url")
        _trust((), settings).require(gating.readers(base_url))
        return await gating.run(chosen, out, options, base_url)

    def _models(self, given: Agents, settings: Settings) -> list[Model]:
        entries: list[str | Model] = []
        labelled = (
            given.items()
            if isinstance(given, Mapping)
            else ((None, a) for a in listed(given or ()))
        )
        for label, agent in labelled:
            if callable(agent):
                entries.append(Model.of(agent, label))
            elif isinstance(agent, str):
                entries.append(Model(name=agent, label=label) if label else agent)
            else:
                raise InputError(f"{agent!r} is no model. Give provider/name, or a function.")
        names = [each.id for each in entries if isinstance(each, Model)]
        if len(set(names)) < len(names):
            raise InputError('Two functions have one name. Label them: {"old": f, "new": g}.')
        members = [f"{seat}={name}" for seat, name in settings.get("members", {}).items()]
        models = models_of(self._design, entries, members, settings.get("base_url"))
        named = names_in(
            [each if isinstance(each, str) else each.name for each in entries], members
        )
        _trust(named, settings).require(models)
        return models


def _trust(named: Sequence[str], settings: Settings) -> Trust:
    servers = listed(settings.get("allow_servers", ()))
    return Trust(named, settings.get("base_url"), settings.get("allow_code", False), servers)


def _options(settings: Settings, limit: int | None = None) -> RunOptions:
    for name in settings.keys() - Settings.__optional_keys__:
        raise TypeError(unknown("setting", name, Settings.__annotations__))
    _require_counts(limit=limit, max_connections=settings.get("max_connections"))
    usual = CallOptions()
    call_options = CallOptions(
        settings.get("max_connections", usual.connections),
        max(0, settings.get("max_retries", usual.retries)),
        settings.get("timeout", usual.timeout),
    )
    same_model = settings.get("same_model", False)
    return RunOptions(
        limit, settings.get("max_cost"), call_options=call_options, same_model=same_model
    )


def _require_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and not (isinstance(count, int) and count > 0):
            raise InputError(f"{name} is {count!r}. Give a whole number from 1.")
