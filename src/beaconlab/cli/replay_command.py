"""Runs a replay experiment from the terminal: picks its model, and prints its cost and result."""

import asyncio
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from beaconlab.agents.model import Model
from beaconlab.cli.dry_run import destinations
from beaconlab.cli.flag_groups import ReplayFlags, RunFlags
from beaconlab.cli.launch import run_with_progress
from beaconlab.cli.output import print_result
from beaconlab.errors import Stopped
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
from beaconlab.running.run_study import RunOptions
from beaconlab.storage.reader import open_run
from beaconlab.study.models import model_in_file, names_in
from beaconlab.text import for_terminal


class ReplayCommand:
    def __init__(self, path: Path, flags: ReplayFlags, calls: RunFlags) -> None:
        self.path, self.flags = path, flags
        self.options = calls.run_options(limit=flags.limit, max_cost=flags.max_cost)
        self.trust = calls.trust(names_in([flags.model]))
        self._file_model = model_in_file(flags.model or "")  # None unless --model names a file.
        self.model_id = self._file_model.id if self._file_model else flags.model

    def hold(self, trial: str, fix: Fix) -> None:
        """Replay the agent's stored replies in the changed world, without calling a model."""
        incident = self.incident(trial, None)
        model = Model(name=incident.stored.trial.model)

        async def held() -> HeldReplay:
            async with replaying(self.path, model, RunOptions()) as replayer:
                return hold(incident, fix, replayer)

        result = asyncio.run(held())
        print_result(self.flags.as_json, asdict(result), held_page(result))

    def incident(self, trial: str, outcome: str | None) -> Incident:
        with open_run(self.path) as run:
            incident = choose.one_incident(run, trial, outcome)
        choose.require_model(incident, self.model_id)
        return incident

    def run(
        self,
        incidents: list[Incident],
        make_experiment: Callable[[list[Incident]], Experiment],
        account: bool = False,
    ) -> None:
        same_model, dry_run = self.options.same_model, self.flags.dry_run
        with open_run(self.path) as run:
            model, incidents = choose.prepare_replay(
                run, incidents, self._file_model, self.trust, same_model, dry_run
            )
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
        print(for_terminal(line), file=sys.stderr)
        work = partial(explain, experiment, self.path, model, self.options, account)
        result = run_with_progress("replays", work, "The same command resumes.")
        page = explanation_page(result, with_timeline=isinstance(experiment, Search))
        print_result(self.flags.as_json, asdict(result), page)
        if result.stopped:
            raise Stopped(f"{result.stopped} The same command resumes.")
