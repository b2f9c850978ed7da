"""Runs replays from the terminal: reads the change to try, and prints the cost and the result."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from beaconlab.agents.model import Model
from beaconlab.cli.dry_run import destinations
from beaconlab.cli.flag_groups import ReplayFlags, RunFlags
from beaconlab.cli.output import print_result
from beaconlab.cli.parsing import levels_of, replacement
from beaconlab.cli.progress import run_with_progress
from beaconlab.core.factors import WORLD_FACTORS, read_levels, respelt_factors
from beaconlab.core.messages import without_surrogates
from beaconlab.core.trial import Manifest
from beaconlab.errors import InputError, Stopped
from beaconlab.files.reading import read_text
from beaconlab.files.schema import Mistake
from beaconlab.finite.study.scenario import load_scenario
from beaconlab.loading import load_code
from beaconlab.notices import notify
from beaconlab.replay import choose
from beaconlab.replay.account import check_askable
from beaconlab.replay.experiment import Experiment
from beaconlab.replay.explain import METHOD, estimate, explain
from beaconlab.replay.fix import Fix, HeldReplay, hold
from beaconlab.replay.incident import Incident
from beaconlab.replay.replayer import replaying
from beaconlab.replay.search import Search
from beaconlab.report.cells import price
from beaconlab.report.explanation import explanation_page, held_page
from beaconlab.rules.policy import RulesLoader
from beaconlab.running.run_study import RunOptions
from beaconlab.storage.reader import open_run, peek_run
from beaconlab.study.manifest import is_of_logs
from beaconlab.study.models import model_in_file, names_in

_MAX_PROMPT = 256 * 1024  # Bytes. Every replay stores a copy.


class ReplayCommand:
    def __init__(self, path: Path, flags: ReplayFlags, calls: RunFlags) -> None:
        self.path, self.flags = path, flags
        self.options = calls.run_options(limit=flags.limit, max_cost=flags.max_cost)
        self.trust = calls.trust(names_in([flags.model]))
        # The model in full, if --model names a file or a model that the run has no record of.
        self._given = model_in_file(flags.model or "")
        self.model_id = self._given.id if self._given else flags.model
        with peek_run(path) as run:
            manifest = run.manifest
        if is_of_logs(manifest) and flags.model and not self._given:
            self._given = Model(name=flags.model)
        self._load_code(manifest, calls)

    def _load_code(self, manifest: Manifest, calls: RunFlags) -> None:
        # The rules stay loaded only while something holds them.
        self._policy = load_code(manifest, RulesLoader(self.flags.rules, calls.allow_code))

    def hold(self, trial: str, fix: Fix) -> None:
        """Replay the agent's stored replies in the changed world, without calling a model."""
        incident = self.incident(trial, None)
        if incident.is_restaged:
            raise InputError(
                "A change to the prompt cannot alter a logged reply. Leave out --hold."
            )
        model = Model(name=incident.stored.trial.model)

        async def held() -> HeldReplay:
            async with replaying(self.path, model, RunOptions()) as replayer:
                return hold(incident, fix, replayer)

        result = asyncio.run(held())
        print_result(self.flags.as_json, asdict(result), held_page(result))

    def incident(self, trial: str, outcome: str | None) -> Incident:
        with open_run(self.path) as run:
            incident = choose.one_incident(run, trial, outcome, self._given)
        choose.require_model(incident, self.model_id)
        return incident

    def prepared(self, incidents: list[Incident]) -> tuple[Model, list[Incident]]:
        """The model to call, and the incidents marked with how it has changed since the run."""
        same_model, dry_run = self.options.same_model, self.flags.dry_run
        with open_run(self.path) as run:
            return choose.prepare_replay(
                run, incidents, self._given, self.trust, same_model, dry_run
            )

    def run(
        self,
        incidents: list[Incident],
        make_experiment: Callable[[list[Incident]], Experiment],
        account: bool = False,
    ) -> None:
        model, incidents = self.prepared(incidents)
        experiment = make_experiment(incidents)
        if account:
            check_askable(experiment, [each.name for each in model.participants()])
        likely = estimate(experiment, model, account)
        tokens = f"{likely.input_tokens:,} tokens in and {likely.output_tokens:,} out"
        line = f"About {likely.trials:,} replays on {model.id}: {likely.calls:,} calls, {tokens}, "
        line += f"{price(likely.cost)}."
        if self.flags.dry_run:
            fields, lines = destinations([model], self.trust)
            size = {"model": model.id, "replays": likely.trials, **likely.totals()}
            record = {**size, "method": METHOD, **fields}
            print_result(self.flags.as_json, record, [line, METHOD, *lines])
            return
        notify(line)
        work = partial(explain, experiment, self.path, model, self.options, account)
        result = run_with_progress("replays", work, "The same command resumes.")
        page = explanation_page(result, with_timeline=isinstance(experiment, Search))
        print_result(self.flags.as_json, asdict(result), page)
        if result.stopped:
            raise Stopped(f"{result.stopped} The same command resumes.")


def fix_of(
    settings: list[str] | None,
    scenario: Path | None,
    system_prompt: Path | None,
    replacements: list[str],
    addition: str | None,
    results: list[str],
) -> Fix:
    if scenario and scenario.suffix == ".py":
        raise InputError(
            "--scenario is for an edited YAML scenario. Give the run's own Python scenario as "
            "--rules, and a new prompt as --system-prompt."
        )
    chosen = respelt_factors(levels_of(settings))
    return Fix(
        levels={factor: _level(factor, given) for factor, given in chosen.items()},
        worlds=load_scenario(scenario) if scenario else (),
        system_prompt=prompt_in(system_prompt) if system_prompt else None,
        replacements=tuple(map(replacement, replacements)),
        addition="" if addition is None else addition_in(addition),
        results=dict(map(_result, results)),
    )


def _level(factor: str, given: Sequence[str]) -> Any:
    if factor in WORLD_FACTORS:
        raise InputError(f"{factor} chooses the worlds, and a replay stays in one. Leave it out.")
    try:
        level, *others = read_levels(factor, given)
    except Mistake as mistake:
        raise InputError(str(mistake)) from None
    if others:
        raise InputError(f"A replay has one level of {factor}. Give each a command of its own.")
    return level


def addition_in(given: str) -> str:
    if not given.strip():
        raise InputError("--append is empty. Give the words to add, in quotes.")
    return without_surrogates(given.strip())


def prompt_in(path: Path) -> str:
    if not (text := read_text(path, _MAX_PROMPT).strip()):
        raise InputError(
            f"{path} is empty. `beacon show RUN TRIAL --prompt` has the prompt to edit."
        )
    return text


def _result(given: str) -> tuple[int, str]:
    event, _, text = (part.strip() for part in without_surrogates(given).partition("="))
    if not (event.isdecimal() and text):
        raise InputError(f"Cannot read --result {given!r}. Write it like '3=Nothing was sent.'")
    return int(event), text
