"""Runs a gate's study and saved incidents, and checks the results against its thresholds."""

import datetime
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from more_itertools import map_reduce

from beaconlab.agents.model import EMBEDDED, Model
from beaconlab.analysis.gate import Check, incident_check, rate_checks
from beaconlab.analysis.gate_coverage import rule_checks, unchecked
from beaconlab.analysis.prose import ProseTally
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
from beaconlab.reader.label import label
from beaconlab.reader.readers import reader_of
from beaconlab.report.junit import junit
from beaconlab.rules.policy import RulesLoader
from beaconlab.running.budget import Budget
from beaconlab.running.pool import Progress
from beaconlab.running.run_study import RunOptions, run_study
from beaconlab.scenarios.load import is_python
from beaconlab.scenarios.scenario import Scenario
from beaconlab.storage.charges import reader_charges, study_charges
from beaconlab.storage.reader import open_run, update_run
from beaconlab.storage.rows import Row
from beaconlab.study.design import Design
from beaconlab.study.models import reader_model
from beaconlab.study.schedule import trial_count
from beaconlab.text import file_stem

_VERDICTS = {"pass": "pass", "fail": "FAIL", "too_little_evidence": "TOO LITTLE EVIDENCE"}


@dataclass(frozen=True)
class GateResult:
    """What `Study.gate` found. It is truthy if the gate passed, and prints as a list of checks.

    Attributes:
        study: The study's name.
        passed: Whether every check passed.
        checks: Each check's `model`, `name`, `detail` and `verdict`.
        runs: The run files that hold the trials.
        unchecked: Sentences that say what the gate did not test.
        reused: How many trials were already in the run files, and so were not run again.
        reader: What read the agent's words, and its measured error. None if nothing did.

    Example:
        >>> from beaconlab import Study
        >>> result = Study("examples/airline/gate.yaml", worlds=2).gate("baseline/oracle")
        >>> bool(result), result.checks[0].verdict
        (False, 'too_little_evidence')
        >>> result.write_junit("gate.xml")
    """

    study: str
    passed: bool
    checks: list[Check]
    runs: list[Path]
    unchecked: list[str] = field(default_factory=list)
    reused: int = 0
    reader: str | None = None

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        lines = []
        for model, checks in map_reduce(self.checks, lambda check: check.model).items():
            lines.append(f"{self.study}, {model}")
            for check in checks:
                lines.append(f"  {_VERDICTS[check.verdict]}: {check.name}")
                lines += (f"      {line}" for line in check.lines)
                if check.trials and check.verdict != "pass":
                    lines.append(f"      See {', '.join(check.trials)}.")
        if self.reader:
            lines.append(self.reader)
        if self.reused:
            lines.append(f"{self.reused:,} of these trials are reused from an earlier command.")
        if self.passed and self.unchecked:
            lines += ["Not checked:", *(f"  - {each}" for each in self.unchecked)]
        return "\n".join(lines)

    def write_junit(self, path: str | Path) -> None:
        """Write the checks to the file `path` as JUnit XML, for a CI system to show."""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        notes = [*filter(None, [self.reader]), *(f"Not checked: {e}" for e in self.unchecked)]
        Path(path).write_bytes(junit(self.study, self.checks, notes))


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

    def designs(self) -> list[Design]:
        """What is to be played: the study's own worlds, and each kind of incident."""
        has_worlds = self.gate.has_rates and not self._checks_logs
        return [*([self.design] if has_worlds else []), *(each for each, _ in self.incidents)]

    def require_use_for(self, models: object) -> None:
        if models and not self.designs():
            raise InputError("This gate plays nothing, and checks all of the run. Give no model.")

    def at_best(self) -> GateResult:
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
        checks = list(rate_checks(design, name, rows, at_best=True))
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
    ) -> GateResult:
        """Run the gate's study and incidents into the run file `out`, and check the results.

        The default is a new file each time, since a resumed file may hold an older agent's trials.
        """
        now = datetime.datetime.now(datetime.UTC).strftime("%Y%m%d-%H%M%S-%f")
        out = out or Path("runs") / f"{file_stem(self.design.study.name)}-gate-{now}.db"
        designs = self.designs()
        others = (
            out.with_stem(f"{out.stem}-{each}") for each in ("incidents", "log-incidents", "more")
        )
        paths = [out, *others][: len(designs)]
        checks, so_far, budget = list[Check](), Progress(total=0), Budget(options.max_cost)
        study_rows: list[Row] = []
        reused = 0
        if budget.cap is not None:
            _recall_charges(budget, paths)
        readers = [reader_of(e, options.call_options, budget) for e in self.readers(base_url)]
        for reader in readers:  # One that cannot start has to be refused before any trial is paid.
            async with reader.opened():
                pass

        async def read(path: Path) -> list[str]:
            found = [await label(path, each, options.same_model) for each in readers]
            # With no reply at all, the run stays unread, and its validity ignores the words.
            silent = (each.reader for each in found if 0 < each.texts == each.unread)
            stopped = [why for each in found for why in each.stopped]
            return stopped or [f"The reader {each} gave no reply for any text." for each in silent]

        def show(state: Progress) -> None:
            on_progress(state.after(so_far))

        for design, path in zip(designs, paths, strict=True):
            state = await run_study(design, models, path, options, show, budget=budget)
            so_far = state.after(so_far)
            if stopped := state.stopped or await read(path):
                raise Stopped(" ".join([*stopped, f"To resume, give the same with --out {out}."]))
            with open_run(path) as run:
                rows, earlier = list(run.rows()), run.manifest["sittings"][-1]["reused"]
            reused += sum(earlier.get(model.id, 0) for model in models)
            for model in models:
                checks += self._checks(design, model.id, rows)
            if design is self.design:
                study_rows = [row for row in rows if any(row.model == each.id for each in models)]
        if not self._logs:
            return replace(self._result(checks, paths, study_rows), reused=reused)
        if stopped := await read(self._logs):
            raise Stopped(" ".join([*stopped, "The same command resumes the reading."]))
        return self._of_logs(self._logs, checks, paths)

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

    def _checks(self, design: Design, model: str, rows: list[Row]) -> list[Check]:
        if incidents := next((own for each, own in self.incidents if each is design), None):
            return [incident_check(each, model, rows, self.gate.repetitions) for each in incidents]
        checks = [*rate_checks(design, model, rows), *rule_checks(design, self.gate, model, rows)]
        ended, planned = sum(row.model == model for row in rows), trial_count(design, None)
        if ended < planned:
            detail = f"Only {ended:,} of its {planned:,} trials ended. `beacon report` says why."
            checks.append(Check(model, "every trial", "rate", "too_little_evidence", detail))
        return checks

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
