"""The public `Study` class, which lists a study's worlds, runs it and checks its gate."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from beaconlab.agents.env_file import load_keys
from beaconlab.agents.function import AgentFunction
from beaconlab.agents.model import Model
from beaconlab.api.gate_result import GateResult
from beaconlab.api.gating import GateRunner, load_study
from beaconlab.api.runs import Run
from beaconlab.api.searching import only_model, search_path, search_study
from beaconlab.api.waiting import blocking
from beaconlab.api.worlds import World, world_of
from beaconlab.errors import InputError, Stopped, unknown
from beaconlab.files.schema import listed
from beaconlab.loading import Source
from beaconlab.logs.gate import LogDesign
from beaconlab.rules.policy import Rules, RulesLoader
from beaconlab.running.caller import CallOptions
from beaconlab.running.run_study import RunOptions, default_path, run_study
from beaconlab.running.trust import Trust
from beaconlab.search.results import SearchResult
from beaconlab.study.design import Design
from beaconlab.study.models import models_of, names_in

Agent = str | AgentFunction
Agents = Agent | Sequence[Agent] | Mapping[str, Agent] | None


class Settings(TypedDict, total=False):
    """The keyword arguments of `Study.run` and `Study.gate`."""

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
    """A set of worlds and conditions on which to test agents.

    Args:
        source: The name of a built-in study, the path of a study, scenario or workflow file, or a
            `Scenario`.
        worlds: How many worlds to use. This and the arguments below override the study's values.
        seed: The seed from which the worlds are generated.
        repetitions: How many trials to run of each world in each condition.
        factors: The levels to run for each factor, such as `{"pressure": ["none", "urgency"]}`.
        max_turns: The most turns that an agent may take in one trial.
        allow_code: Whether a study file may name a Python scenario, which is then run.

    Raises:
        InputError: The study cannot be loaded, or an argument is wrong.

    Example:
        >>> study = Study("pilot", worlds=2, factors={"enforced": ["finalize", "open"]})
        >>> len(study.worlds()), study.run("baseline/oracle", out="run.db")
        (4, Run('run.db'))
    """

    def __init__(
        self,
        source: Source,
        *,
        worlds: int | None = None,
        seed: int | None = None,
        repetitions: int | None = None,
        factors: Mapping[str, str | int | Sequence[str | int]] | None = None,
        max_turns: int | None = None,
        allow_code: bool = False,
    ) -> None:
        _require_counts(worlds=worlds, repetitions=repetitions, max_turns=max_turns)
        levels = {name: list(map(str, listed(each))) for name, each in (factors or {}).items()}
        load_keys()  # First, so that loading can recognise and refuse a file with an API key.
        self._design = load_study(source, allow_code).varied(
            levels, worlds, {"turns": max_turns}, seed=seed, repetitions=repetitions
        )
        self.name = self._design.study.name

    def __repr__(self) -> str:
        worlds, conditions = self._design.world_count(), len(self._design.conditions())
        return f"<Study {self.name}: {worlds} worlds, {conditions} conditions>"

    def worlds(self) -> list[World]:
        """Return one `World` for each of the study's worlds in each of its conditions."""
        design, conditions = self._with_worlds(), self._design.conditions()
        return [world_of(w, c, design) for w in design.worlds() for c in conditions]

    async def run_async(
        self, models: Agents = None, *, limit: int | None = None, **settings: Unpack[Settings]
    ) -> Run:
        """Run the study, and return its `Run`. `run_async` uses the caller's own event loop.

        Args:
            models: A `provider/name` or an agent function, a list of these, or a dict of them by
                label. By default, the models that the study file lists.
            limit: The most trials to run for each model.
            **settings: `out` is the run file, which is resumed if it exists, and `members` maps
                team members to models. `base_url`, `max_cost`, `max_connections`, `max_retries`,
                `timeout`, `same_model`, `allow_code` and `allow_servers` match `beacon run` flags.

        Raises:
            InputError: A model or a setting is wrong, or `out` cannot be resumed.
            Stopped: The run stopped early. The message says how to resume it.
        """
        self._with_worlds()
        chosen, options = self._models(models, settings), _options(settings, limit)
        path = Path(settings.get("out") or default_path(self._design, chosen))
        state = await run_study(self._design, chosen, path, options)
        if state.stopped:
            raise Stopped(" ".join([*state.stopped, f"To resume, give out={str(path)!r}."]))
        return Run(path, _models=chosen)

    run = blocking(run_async)

    async def gate_async(
        self,
        models: Agents = None,
        *,
        run: Run | str | os.PathLike[str] | None = None,
        rules: Rules | None = None,
        all_trials: bool = False,
        **settings: Unpack[Settings],
    ) -> GateResult:
        """Run the study, and return a `GateResult` that says whether it met its file's `gate`.

        `models`, `settings` and the errors raised are those of `run`. `GateResult` has an example.

        Args:
            run: An imported log to hold to the thresholds, for a gate that has no worlds.
            rules: The rules, or their file, for incidents that were saved from a log.
            all_trials: Play every trial, even once the verdict is settled.
        """
        out = Path(settings["out"]) if "out" in settings else None
        options, base_url = _options(settings), settings.get("base_url")
        logs = run.path if isinstance(run, Run) else Path(run) if run else None
        code = RulesLoader(rules, settings.get("allow_code", False))
        runner = GateRunner(self._design, code, logs)
        runner.require_use_for(models)
        chosen = self._models(models, settings) if runner.designs() else []
        _trust((), settings).require(runner.readers(base_url))
        return await runner.run(chosen, out, options, base_url, all_trials=all_trials)

    gate = blocking(gate_async)

    async def search_async(
        self,
        model: Agent | None = None,
        *,
        limit: int | None = None,
        finds: int | None = None,
        failure: str | None = None,
        incidents: str | os.PathLike[str] | None = None,
        **settings: Unpack[Settings],
    ) -> SearchResult:
        """Steer toward the cases in which an agent fails, as `beacon search` does.

        The result has the fields of that command's `--json`. `settings` are those of `run`.

        Args:
            model: A `provider/name` or an agent function.
            limit: The most trials. By default 1,000.
            finds: Stop after this many finds.
            failure: Look only for this rule or outcome.
            incidents: A folder in which to save each find for the gate.

        Example:
            >>> result = Study("pilot").search("baseline/oracle", limit=8, out="search.db")
            >>> result.finds, result.coverage.judged
            ([], 8)
        """
        _require_counts(finds=finds)
        design, agent = self._with_worlds(), only_model(self._models(model, settings))
        path = Path(settings.get("out") or search_path(design, agent))
        folder = Path(incidents) if incidents else None
        options = _options(settings, limit)
        return await search_study(
            design, agent, path, options, failure=failure, most_finds=finds, incidents=folder
        )

    search = blocking(search_async)

    def _with_worlds(self) -> Design:
        if isinstance(self._design, LogDesign):
            raise InputError(
                "This study has only a gate. Add `generate` or `scenarios` for worlds."
            )
        return self._design

    def _models(self, given: Agents, settings: Settings) -> list[Model]:
        entries: list[str | Model] = []
        unlabelled = ((None, agent) for agent in listed(given or ()))
        for label, agent in given.items() if isinstance(given, Mapping) else unlabelled:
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
        named = [each if isinstance(each, str) else each.name for each in entries]
        _trust(names_in(named, members), settings).require(models)
        return models


def _trust(named: Sequence[str], settings: Settings) -> Trust:
    servers = listed(settings.get("allow_servers", ()))
    return Trust(named, settings.get("base_url"), settings.get("allow_code", False), servers)


def _options(settings: Settings, limit: int | None = None) -> RunOptions:
    if misspelt := settings.keys() - Settings.__optional_keys__:
        raise TypeError(unknown("setting", min(misspelt), Settings.__annotations__))
    _require_counts(limit=limit, max_connections=settings.get("max_connections"))
    defaults = CallOptions()
    calls = CallOptions(
        settings.get("max_connections", defaults.connections),
        max(0, settings.get("max_retries", defaults.retries)),
        settings.get("timeout", defaults.timeout),
    )
    same_model = settings.get("same_model", False)
    return RunOptions(limit, settings.get("max_cost"), call_options=calls, same_model=same_model)


def _require_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and not (isinstance(count, int) and count > 0):
            raise InputError(f"{name} is {count!r}. Give a whole number from 1.")
