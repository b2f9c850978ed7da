"""Runs a repair from the terminal: reads the changes to try, and prints the result."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from beaconlab.api.repairing import as_it_was_run, repair_trial
from beaconlab.cli.dry_run import print_most
from beaconlab.cli.flag_groups import ReplayFlags, RunFlags, WorldFlags
from beaconlab.cli.output import print_result
from beaconlab.cli.parsing import replacement
from beaconlab.cli.progress import run_with_progress
from beaconlab.cli.replay_command import ReplayCommand, addition_in, prompt_in
from beaconlab.core.trial import Manifest
from beaconlab.errors import InputError, Stopped
from beaconlab.repair.changes import Change, prompt_of, proposed
from beaconlab.report.search import repair_page
from beaconlab.search.shrinking import MOST_TRIALS
from beaconlab.storage.reader import open_run
from beaconlab.study.manifest import is_of_logs

_RESUME = "The same command resumes."


class RepairCommand(ReplayCommand):
    def __init__(self, path: Path, study: str, flags: ReplayFlags, calls: RunFlags) -> None:
        self._design = WorldFlags().design(study, calls.allow_code)
        super().__init__(path, flags, calls)

    def _load_code(self, manifest: Manifest, calls: RunFlags) -> None:
        """The study has brought its own."""
        if is_of_logs(manifest):
            raise InputError("A log has no fresh cases to try a repair on. Use `beacon replay`.")
        self._design = as_it_was_run(self._design, manifest)

    def repair(
        self,
        trial: str,
        additions: list[str],
        replacements: list[str],
        prompts: list[Path],
        failure: str | None,
        margin: float,
        most_cases: int,
    ) -> bool:
        """Return whether a change is recommended, or for a dry run, True."""
        incident = self.incident(trial, None)
        if replay := incident.stored.replay:
            raise InputError(f"{incident.id} is a replay. Give its trial, {replay.parent}.")
        edits = [("", each) for each in map(replacement, replacements)]
        edits += [("", (prompt_of(incident.setup), prompt_in(each))) for each in prompts]
        given = dict.fromkeys([*((addition_in(each), None) for each in additions), *edits])
        changes = [Change(f"change {number}", *each) for number, each in enumerate(given, 1)]
        with open_run(self.path) as run:
            changes = changes or proposed(run, incident)
        model, (incident,) = self.prepared([incident])
        if self.flags.dry_run:
            most = MOST_TRIALS + 3 * most_cases * (1 + len(changes))
            diffs = [each.diff(incident.setup) for each in changes]
            most = min(most, self.flags.limit or most)
            print_most(self._design, model, most, self.trust, self.flags.as_json, diffs)
            return True
        settings = self._design, incident, changes, self.path, model, self.options
        work = partial(
            repair_trial, *settings, failure=failure, margin=margin, most_cases=most_cases
        )
        try:
            result = run_with_progress("trials", work, _RESUME)
        except Stopped as stop:
            raise Stopped(f"{stop} {_RESUME}") from None
        print_result(self.flags.as_json, asdict(result), repair_page(result))
        return result.changes[0].verdict == "recommended"
