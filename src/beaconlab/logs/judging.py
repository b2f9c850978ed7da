"""Judges a run's conversations by a policy, and records in the manifest what that showed.

Every stored conversation is judged again each time. A rule may read other modules or files, so no
hash could tell for certain that its verdicts are still right.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from beaconlab.core.prose.reading import Readings
from beaconlab.core.scoring import TrialScore, score
from beaconlab.core.trace import Trace
from beaconlab.core.trial import Manifest, Trial
from beaconlab.errors import InputError
from beaconlab.files.schema import digest, text_hash
from beaconlab.logs.columns import Columns, column_of
from beaconlab.logs.survey import Survey
from beaconlab.logs.world import LogWorld
from beaconlab.report.sections.rules import rule_warnings
from beaconlab.review.labels import update_verdicts
from beaconlab.rules.policy import Policy
from beaconlab.running.recheck import Rescored, require_intact
from beaconlab.storage import imports, integrity
from beaconlab.storage.reader import RunReader, update_run
from beaconlab.storage.writer import RunWriter

BATCH = 100  # Conversations in memory at a time.
MOST_MODELS_NAMED = 50


class Judging:
    """Use inside one transaction: add any new trials, then call `judge_stored` and `finish`."""

    def __init__(self, run: RunReader, store: RunWriter, policy: Policy, columns: Columns) -> None:
        self._run, self._store, self._policy, self._columns = run, store, policy, columns
        self._before = run.manifest.get("policy")
        self._last_stored = run.last_trial_number()
        self._salt = run.identity()
        self._survey, self._models = Survey(), dict[str, None]()
        self._unclustered = 0
        self.counts = Counter[str]()

    @property
    def had_trials(self) -> bool:
        return bool(self._last_stored)

    def put(self, trial: Trial, trace: Trace) -> bool:
        # Rows are read in order of position, so a cluster needs one of its own. A public report
        # shows it, and with the salt it says nothing about the cluster's name.
        position = int(text_hash(self._salt + trial.world.cluster_id)[:15], 16)
        return self._store.put_recorded(position, trial, trace)

    def judge_new(self, trials: Sequence[tuple[Trial, Trace]]) -> None:
        unread = Readings({}, self._run.is_read, self._run.entailment)
        self._store.replace_scores([self._scored(trial, trace, unread) for trial, trace in trials])

    def judge_stored(self, on_progress: Callable[[str, int], None]) -> int:
        """Judge the trials that the run held before. Return how many verdicts changed."""
        changed = done = 0
        is_reworded = self._before and _wording(self._before) != _wording(self._policy.record())
        for batch in self._run.finished_in_batches(BATCH, self._last_stored):
            scores = []
            for stored in batch:
                trial = stored.trial
                assert isinstance(trial.world, LogWorld)
                world = trial.world if trial.world.excerpt else self._columns.clustered(trial.world)
                if world is not trial.world:
                    self.put(trial := trial._replace(world=world), stored.trace)
                scores.append(self._scored(trial, stored.trace, self._run.readings(stored)))
                if integrity.has_other_values(self._run, stored.id, found := scores[-1][1]):
                    changed += 1
                    if not is_reworded:  # Otherwise `finish` sets the whole review aside.
                        broken = (id for id, each in found.rules.items() if each.value)
                        imports.reopen_review(self._run, stored.id, broken)
            self._store.replace_scores(scores)
            on_progress("stored conversations judged", done := done + len(batch))
        return changed

    def finish(self, manifest: Manifest) -> list[str]:
        """Save the manifest with the policy. Return what the user should be told."""
        policy, tools = self._policy.record(), self._survey.tools()
        for id, rule in policy["rules"].items():
            absent = [name for name in rule["tools"] if name not in tools]
            rule["absent"] = {name: _nearest(name, tools) for name in absent}
            rule["raised"] = self._survey.errors.get(id)
            rule["asks_reader"] = id in self._survey.asks_reader
        seen = {"tools": tools, "models": list(self._models)}
        self._store.save_manifest(manifest | {"policy": policy, "log": manifest["log"] | seen})
        return list(self._notes(policy, manifest["log"]["cluster_by"]))

    def _scored(self, trial: Trial, trace: Trace, readings: Readings) -> tuple[Trial, TrialScore]:
        world = trial.world
        assert isinstance(world, LogWorld)
        trial = trial._replace(world=replace(world, policy=self._policy))
        found = score(trial.world, trial.condition, trace, readings)
        self.counts["replays" if trial.replay else "trials"] += 1
        if not trial.replay:
            self._survey.add_calls(trace)
            if found.annotations.remarks:
                self._survey.add_remarks(trial.id, found)
            self._unclustered += self._columns.lacks_cluster(world)
            model = world.tags.get(column_of("model"))
            if model and len(self._models) < MOST_MODELS_NAMED:
                self._models[model] = None
        return trial, found

    def _notes(self, policy: Manifest, cluster_by: str | None) -> Iterator[str]:
        if self._unclustered:
            count = f"{self._unclustered:,} conversations have no {cluster_by}"
            yield f"{count}, so each is taken to be independent."
        # Reviewers judge by the rules' words. So their labels outlast a change of code alone.
        if self._before and (old := _wording(self._before)) != (new := _wording(policy)):
            labels = imports.switch_review(self._run, old, new)
            update_verdicts(self._run)
            if labels:
                yield (
                    f"{labels:,} review labels were given under rules with other names or words, "
                    "so they no longer count. They are kept, and count again under those rules."
                )


def judge_again(path: Path, policy: Policy) -> tuple[Rescored, list[str]]:
    """Judge a run's conversations by these rules, without its logs."""
    with update_run(path) as (run, store), store.transaction():
        if "log" not in (manifest := run.manifest):
            raise InputError(f"{path} was not made by `beacon import`, so --rules cannot judge it.")
        require_intact(run)
        judging = Judging(run, store, policy, Columns((), manifest["log"]["cluster_by"]))
        changed = judging.judge_stored(lambda doing, count: None)
        notes = [*judging.finish(manifest), *rule_warnings(run.manifest["policy"])]
    return Rescored(judging.counts["trials"], judging.counts["replays"], changed), notes


def _nearest(name: str, tools: dict[str, Any]) -> str:
    """The tool that a rule may have meant, or ""."""
    longer = [each for each in tools if name.casefold() in each.casefold()]
    return next(iter([*get_close_matches(name, tools, n=1, cutoff=0.82), *longer]), "")


def _wording(policy: Manifest) -> str:
    return digest(sorted([id, each["quote"]] for id, each in policy["rules"].items()))[:16]
