"""What the replaying commands do around an experiment: its model, its cost, and what they print."""

import asyncio
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from beaconlab.agents.model import Model
from beaconlab.cli.destinations import dry_run_fields, dry_run_lines
from beaconlab.cli.launch import progress_bar
from beaconlab.cli.options import print_all, print_json
from beaconlab.errors import Stopped
from beaconlab.replay import choose
from beaconlab.replay.account import check_askable
from beaconlab.replay.experiment import Experiment
from beaconlab.replay.explain import METHOD, estimate, explain
from beaconlab.replay.fix import Fix, HeldReplay, Tryout, hold
from beaconlab.replay.incident import Incident
from beaconlab.replay.replayer import replaying
from beaconlab.replay.search import Search
from beaconlab.replay.survey import Survey
from beaconlab.report.cells import price
from beaconlab.report.explanation import explanation_page, held_page
from beaconlab.running.run_study import RunOptions
from beaconlab.running.trust import Trust
from beaconlab.storage.reader import open_run
from beaconlab.study.models import model_in_file, served_at
from beaconlab.text import for_terminal


@dataclass
class ReplayCommand:
    path: Path
    model: str | None  # A name, or a file.
    trust: Trust
    options: RunOptions
    dry_run: bool
    as_json: bool

    def explain(
        self,
        trial: str | None,
        outcome: str | None,
        replicates: int | None,
        most: int,
        account: bool,
    ) -> None:
        if trial is None:
            with open_run(self.path) as run:
                incidents = choose.incidents(run, self._model_id, outcome, most)
            self._conduct(incidents, lambda each: Survey(each, replicates), account)
            return
        incident = self._incident(trial, outcome)
        choose.require_failure(incident, outcome)
        self._conduct([incident], lambda each: Search(each[0], replicates), account)

    def try_out(
        self,
        trial: str,
        outcome: str | None,
        fix: Fix,
        replicates: int | None,
        after: int | None,
        exact: bool,
    ) -> None:
        incident = self._incident(trial, outcome)
        self._conduct([incident], lambda each: Tryout(each[0], fix, replicates, after, exact))

    def hold(self, trial: str, fix: Fix) -> None:
        incident = self._incident(trial, None)

        async def held() -> HeldReplay:
            async with replaying(
                self.path, Model(name=incident.stored.trial.model), RunOptions()
            ) as r:
                return hold(incident, fix, r)

        result = asyncio.run(held())
        if self.as_json:
            print_json(asdict(result))
        else:
            print_all(held_page(result))

    @cached_property
    def _from_file(self) -> Model | None:
        return model_in_file(self.model or "")

    @property
    def _model_id(self) -> str | None:
        return self._from_file.id if self._from_file else self.model

    def _incident(self, trial: str, outcome: str | None) -> Incident:
        with open_run(self.path) as run:
            incident = choose.one_incident(run, trial, outcome)
        choose.require_model(incident, self._model_id)
        return incident

    def _conduct(
        self,
        incidents: list[Incident],
        experiment_on: Callable[[list[Incident]], Experiment],
        account: bool = False,
    ) -> None:
        name = incidents[0].stored.trial.model
        with open_run(self.path) as run:
            model = choose.stored_model(run, name)
            if self._from_file or not self.dry_run:
                model = choose.callable_model(run, name, self._from_file, self.trust)
            if self.trust.base_url:
                (model,) = served_at(self.trust.base_url, [model])
            if not self.dry_run:
                self.trust.require([model])
                incidents = choose.as_of_now(run, incidents, model, self.options.same_model)
        experiment = experiment_on(incidents)
        if account:
            check_askable(experiment, [each.name for each in model.cast()])
        likely = estimate(experiment, model, account)
        tokens = f"{likely.input_tokens:,} tokens in and {likely.output_tokens:,} out"
        line = f"About {likely.replays:,} replays on {model.id}: {likely.calls:,} calls, {tokens}, "
        line += f"{price(likely.cost)}."
        if self.dry_run and self.as_json:
            print_json(
                {**likely._asdict(), "method": METHOD, **dry_run_fields([model], self.trust)}
            )
        elif self.dry_run:
            print_all([line, METHOD, *dry_run_lines([model], self.trust)])
        else:
            print(for_terminal(line), file=sys.stderr)
            self._run(experiment, model, account)

    def _run(self, experiment: Experiment, model: Model, account: bool) -> None:
        try:
            with progress_bar("replays") as show:
                result = asyncio.run(
                    explain(experiment, self.path, model, self.options, account, show)
                )
        except KeyboardInterrupt:
            print("Interrupted. The same command resumes.", file=sys.stderr)
            raise
        if self.as_json:
            print_json(asdict(result))
        else:
            print_all(explanation_page(result, with_timeline=isinstance(experiment, Search)))
        if result.stopped:
            raise Stopped(f"{result.stopped} The same command resumes.")
