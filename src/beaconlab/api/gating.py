"""Runs a gate's study and saved incidents, and checks the results against its thresholds."""

import asyncio
import datetime
import os
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from beaconlab.agents.calling.threads import in_thread
from beaconlab.agents.model import EMBEDDED, Model
from beaconlab.analysis.gate import Check, rate_checks
from beaconlab.analysis.gate_coverage import rule_checks, unchecked
from beaconlab.analysis.gate_looks import IncidentPart, Part, StudyPart
from beaconlab.analysis.prose import ProseTally
from beaconlab.api.gate_playing import Played, early_stop, play_part, read_run
from beaconlab.api.gate_result import GateResult
from beaconlab.api.incidents import saved_incidents
from beaconlab.core.kind import kind_of
from beaconlab.core.prose.reading import NO_READINGS, Reading, Readings, prose_in
from beaconlab.core.scoring import TrialScore, score
from beaconlab.core.session import TrialSession
from beaconlab.core.trial import Trial
from beaconlab.errors import InputError, Stopped
from beaconlab.files.reading import DATA, YamlFile
from beaconlab.finite.load import locate
from beaconlab.loading import Source, load_design
from beaconlab.logs import gate as log_gate
from beaconlab.reader.readers import reader_of
from beaconlab.rules.policy import RulesLoader
from beaconlab.running.budget import Budget
from beaconlab.running.pool import Progress
from beaconlab.running.run_study import RunOptions, open_study
from beaconlab.scenarios.load import is_python
from beaconlab.scenarios.scenario import Scenario
from beaconlab.storage.charges import reader_charges, study_charges
from beaconlab.storage.reader import open_run, update_run
from beaconlab.storage.rows import Row
from beaconlab.study.design import Design
from beaconlab.study.models import reader_model
from beaconlab.text import file_stem


def load_study(source: Source, allow_code: bool = False) -> Design:
    """Load a study, or a gate for logs, which has no worlds."""
    if not (isinstance(source, Scenario) or is_python(os.fspath(source))):
        path = locate("study", "studies", os.fspath(source))
        if not path.is_relative_to(DATA) and log_gate.is_without_worlds(file := YamlFile(path)):
            return log_gate.read_gate(file)
    return load_design(source, allow_code)


class GateRunner:
    """`code` loads the rules of incidents from a log. `logs` is an imported run to check."""

    def __init__(self, design: Design, code: RulesLoader, logs: Path | None = None) -> None:
        if not design.study.gate:
            raise InputError("The study has no `gate`. `beacon new --kind gate` writes an example.")
        self.design, self.gate, self._logs = design, design.study.gate, logs
        if not self.gate.reader:
            raise InputError(
                f"{design.file or 'The study'}: The gate does not name its reader. "
                "Under `gate:`, add the line `reader: embedded` to check what the agent "
                "says, on this machine with no key. Or add `reader: none` to leave it unchecked."
            )
        self._checks_logs = isinstance(design, log_gate.LogDesign) and self.gate.has_rates
        if logs and not self._checks_logs:
            raise InputError("A run is checked by a gate with thresholds and no worlds. Give one.")
        if self._checks_logs and not logs:
            raise InputError(
                "This gate has thresholds and no worlds. Give it an imported log with --run, or "
                "add `generate` or `scenarios`."
            )
        self.incidents, self.code = saved_incidents(design, code), code
        if logs and code.named is not None and not code.is_dry_run:
            with open_run(logs) as run:
                log_gate.require_same_rules(run, code)
        elif code.named is not None and not any(e.rule for _, own in self.incidents for e in own):
            raise InputError("--rules is for an imported log and its incidents. Leave it out.")
        has_worlds = self.gate.has_rates and not self._checks_logs
        self.study = StudyPart(design, self.gate) if has_worlds else None
        # In the order of play. Incidents are few, and one that recurs saves the whole study.
        self.parts: list[Part] = [IncidentPart(*each) for each in self.incidents]
        self.parts += [self.study] if self.study else []

    def designs(self) -> list[Design]:
        """What is to be played: the study's own worlds, and each kind of incident."""
        return [part.design for part in self.parts]

    def require_use_for(self, models: object) -> None:
        if models and not self.designs():
            raise InputError("This gate plays nothing, and checks all of the run. Give no model.")

    def at_best(self, all_trials: bool) -> GateResult:
        """Return the result that a flawless agent would get, without calling a model."""
        if self._logs:
            raise InputError("Checking a run costs nothing. Leave out --dry-run.")
        design, name = self.design, "a flawless agent"
        if not all(kind_of(each).can_rehearse(each) for each in design.written()):
            raise InputError(
                "Only real calls could show whether this gate can be passed, since its trials have "
                "no state of their own. `beacon run --dry-run` gives the cost."
            )
        worlds = design.worlds() if self.gate.has_rates else ()
        trials = (Trial(name, w, c, 0) for w in worlds for c in design.conditions())
        rows = [Row.unstored(trial, self._flawless_score(trial)) for trial in trials]
        may_pass = not all_trials and any(part.may_pass_early for part in self.parts)
        checks = list(rate_checks(design, name, rows, at_best=True, could_pass_early=may_pass))
        checks += rule_checks(design, self.gate, name, rows) if self.gate.has_rates else ()
        return self._result(checks, [], rows)

    def _flawless_score(self, trial: Trial) -> TrialScore:
        """The oracle's score, as if the gate's reader, if any, had found nothing in its prose."""
        trace = TrialSession.of(trial).rehearse(most_turns=self.design.study.limits.turns).trace
        is_full = all(each.name != EMBEDDED for each in self.readers(None))
        clean = Readings(dict.fromkeys(prose_in(trace), Reading(is_full=is_full)))
        return score(
            trial.world, trial.condition, trace, clean if self.gate.reader_model else NO_READINGS
        )

    async def run(
        self,
        models: Sequence[Model],
        out: Path | None,
        options: RunOptions,
        base_url: str | None,
        on_progress: Callable[[Progress], None] = lambda progress: None,
        all_trials: bool = False,
    ) -> GateResult:
        """Run the gate's study and incidents into the run file `out`, and check the results.

        The default is a new file each time, since a resumed file may hold an older agent's trials.
        """
        now = datetime.datetime.now(datetime.UTC).strftime("%Y%m%d-%H%M%S-%f")
        out = out or Path("runs") / f"{file_stem(self.design.study.name)}-gate-{now}.db"
        listed = sorted(self.parts, key=lambda part: part is not self.study)
        others = (
            out.with_stem(f"{out.stem}-{each}") for each in ("incidents", "log-incidents", "more")
        )
        paths = [out, *others][: len(listed)]
        so_far, budget = Progress(total=0), Budget(options.max_cost)
        played: dict[Part, dict[str, Played]] = {}
        if budget.cap is not None:
            _recall_charges(budget, paths)
        if self.study and self.incidents and self.design.has_effects:
            # Wrong keys have to be refused before an incident is paid for.
            await asyncio.wrap_future(in_thread(self.design.clusters))
        readers = [reader_of(e, options.call_options, budget) for e in self.readers(base_url)]
        resume = f"To resume, give the same with --out {out}."

        def show(state: Progress) -> None:
            on_progress(state.after(so_far))

        async with AsyncExitStack() as stack:
            for reader in readers:  # One that cannot start is refused before any trial is paid.
                await stack.enter_async_context(reader.opened())
            read = partial(read_run, readers, options.same_model)
            for part in self.parts:
                path = paths[listed.index(part)]
                failed = {m for e in played.values() for m, own in e.items() if not own.passed}
                opened = open_study(part.design, models, path, options, show, budget=budget)
                async with opened as study:
                    read_study = partial(read, path, study.run, study.store, resume)
                    results = await play_part(part, study, read_study, failed, all_trials)
                so_far = study.pool.progress.after(so_far)
                if results is None:
                    raise Stopped(" ".join([*so_far.stopped, resume]))
                played[part] = results
            if self._logs and readers:
                with update_run(self._logs) as (run, store):
                    await read(self._logs, run, store, "The same command resumes the reading.")
        every = [each for part in listed for each in played[part].values()]
        checks = [check for each in every for check in each.checks]
        if self._logs:
            result = self._of_logs(self._logs, checks, paths)
        else:
            rows = [row for each in played[listed[0]].values() for row in each.rows]
            result = self._result(checks, paths, rows if self.study else [])
        stops = (early_stop(each.id, [e[each.id] for e in played.values()]) for each in models)
        result = replace(result, reused=sum(e.reused for e in every), stops=[*filter(None, stops)])
        if result.stops and not result.passed:  # The list would blame the study for those gaps.
            return replace(result, unchecked=["Whatever only the trials not played would test."])
        return result

    def _of_logs(self, path: Path, of_incidents: list[Check], runs: list[Path]) -> GateResult:
        assert isinstance(self.design, log_gate.LogDesign)
        checks, every_row = list[Check](), list[Row]()
        with open_run(path) as run:
            design = log_gate.design_of_run(self.design, run)
            for model in run.manifest["models"]:
                every_row += (rows := log_gate.rows_with_damage(run, model))
                checks += rate_checks(design, model, rows)
                checks += rule_checks(design, self.gate, model, rows)
        return self._result(checks + of_incidents, [path, *runs], every_row, design)

    def readers(self, base_url: str | None) -> list[Model]:
        """The gate's reader, or none."""
        if not (reader := self.gate.reader_model):
            return []
        is_served = reader.name.startswith("openai-compatible/") and not reader.base_url
        return [reader_model(reader, base_url if is_served else None)]

    def _result(
        self, checks: list[Check], runs: list[Path], rows: list[Row], design: Design | None = None
    ) -> GateResult:
        passed = all(check.verdict == "pass" for check in checks)
        caveats = (each.caveat for _, own in self.incidents for each in own if each.caveat)
        untested = [*unchecked(design or self.design, self.gate, rows), *dict.fromkeys(caveats)]
        result = GateResult(self.design.study.name, passed, checks, runs, untested)
        if not runs:
            return result
        with open_run(runs[0]) as run:  # It may have been read before, whatever the gate says.
            notices = ProseTally([run.manifest]).check().notices()
        return replace(result, reader=" ".join(notices) or None)


def _recall_charges(budget: Budget, paths: list[Path]) -> None:
    """Charge the files' past costs to `budget`. One cap covers the study, incidents and reader."""
    for path in (each for each in paths if each.is_file() and each.stat().st_size):
        # Opening for writing upgrades an older file, which may lack the table of reserved costs.
        with update_run(path, create=True) as (run, _):
            budget.recall(path, study_charges(run))
            for reader in run.manifest.get("readers", ()):
                budget.recall((path, reader), reader_charges(run, reader))
