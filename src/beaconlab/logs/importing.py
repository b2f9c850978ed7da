"""Imports logs into a run, and judges all of the run's conversations by the given rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from more_itertools import chunked, take

from beaconlab.core.condition import Condition
from beaconlab.core.messages import without_surrogates
from beaconlab.core.transcript import trace_of
from beaconlab.core.trial import Manifest
from beaconlab.errors import InputError, suggest
from beaconlab.logs.columns import Columns
from beaconlab.logs.conversation import Damage
from beaconlab.logs.formats.files import LogReader, files_in
from beaconlab.logs.formats.records import Layout
from beaconlab.logs.judging import BATCH, Judging
from beaconlab.logs.merging import Merger
from beaconlab.logs.storing import Storing
from beaconlab.logs.survey import Survey
from beaconlab.report.sections.rules import rule_warnings
from beaconlab.rules.policy import Policy
from beaconlab.storage import imports
from beaconlab.storage.reader import RunReader, peek_run, update_run
from beaconlab.storage.scratch import Scratch, open_scratch
from beaconlab.study.manifest import harness, now
from beaconlab.study.spec import Limits

DEFAULT_LABEL = "log"
MOST_DAMAGE_SHOWN, MOST_DAMAGE_LISTED = 20, 1000  # In a terminal, and in JSON.
OnProgress = Callable[[str, int], None]  # Takes what is being done, and to how many so far.


@dataclass(frozen=True)
class ImportOptions:
    """`cluster_by` and `complete` stay as in the run's last import, unless they are given."""

    messages: str | None = None
    cluster_by: str | None = None
    label: str = DEFAULT_LABEL
    complete: bool | None = None


@dataclass
class Imported:
    run: Path
    model: str
    trials: int = 0  # The conversations that the log holds. The next three add up to this.
    added: int = 0
    updated: int = 0  # The run had an earlier state of these.
    known: int = 0
    merged: int = 0  # Records that were earlier states of another record.
    changed: int = 0  # Stored conversations whose verdict is now different.
    damaged: int = 0
    damage: list[str] = field(default_factory=list)  # The first `MOST_DAMAGE_LISTED`.
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # About rules. Reports repeat these.

    def __str__(self) -> str:
        parts = {
            "new": self.added,
            "updated": self.updated,
            "already there": self.known,
        }
        counts = ", ".join(f"{count:,} {what}" for what, count in parts.items() if count)
        lines = [f"Imported {self.trials:,} conversations to {self.run}: {counts}."]
        if self.merged:
            lines.append(f"{self.merged:,} more records were earlier parts or repeats of those.")
        if self.changed:
            lines.append(f"The verdict changed for {self.changed:,} that it already held.")
        if self.damaged:
            lines.append(f"{self.damaged:,} damaged records were left out.")
        return " ".join(lines)


def import_logs(
    paths: Sequence[Path],
    policy: Policy,
    out: Path | None,
    options: ImportOptions,
    on_progress: OnProgress = lambda doing, count: None,
) -> Imported:
    """Import in one transaction, so that a run never holds verdicts of two sets of rules."""
    files, others = files_in(paths)
    out = out or Path("runs") / f"{paths[0].resolve().name.partition('.')[0] or 'log'}.db"
    options, result = _as_before(options, out), Imported(out, options.label)
    if others:
        result.notes.append(f"{len(others):,} files are not named like logs, such as {others[0]}.")
    with open_scratch() as scratch:
        # The whole log is read first, so that a refusal leaves no run file behind.
        merger = _read(files, options, scratch, result, on_progress)
        with update_run(out, create=True) as (run, store), store.transaction():
            columns = Columns(run.tags(), options.cluster_by)
            judging = Judging(run, store, policy, columns)
            storing = Storing(run, judging, columns, options.label, bool(options.complete))
            for batch in chunked(merger.conversations(), BATCH):
                storing.store(batch)
                result.trials += len(batch)
                on_progress("conversations imported", result.trials)
            result.added, result.updated, result.known = (
                storing.added,
                storing.updated,
                storing.known,
            )
            result.changed, result.merged = judging.judge_stored(on_progress), merger.merged
            found = ((str(Path(d.place.file).resolve()), str(d)) for d in scratch.values("damage"))
            names = (without_surrogates(str(each.resolve())) for each in files)
            imports.replace_damage(run, options.label, names, found)
            result.notes += [*judging.finish(_manifest(run, out, options)), *columns.advice(run)]
            result.warnings = list(rule_warnings(run.manifest["policy"]))
    return result


def survey_logs(paths: Sequence[Path], options: ImportOptions) -> tuple[Imported, Survey]:
    """Read logs without storing them, to show a user which tools there are to write rules for."""
    result, survey = Imported(Path(), options.label), Survey()
    with open_scratch() as scratch:
        merger = _read(files_in(paths)[0], options, scratch, result, lambda doing, count: None)
        for each in merger.conversations():
            result.trials += 1
            survey.add_calls(trace_of(each.conversation.entries))
    return result, survey


def _as_before(options: ImportOptions, out: Path) -> ImportOptions:
    if not (options.label.strip() and options.label.isprintable()):
        raise InputError("--label is empty or has control characters. Give a short name.")
    if not (out.is_file() and out.stat().st_size):
        return options
    with peek_run(out) as run:
        manifest = run.manifest
    if manifest and "log" not in manifest:
        raise InputError(
            f"{out} is a run of a study, and logs need their own. Choose another --out."
        )
    before = manifest.get("log", {})
    given = {name: getattr(options, name) for name in ("cluster_by", "complete")}
    return replace(options, **{n: before.get(n) for n, value in given.items() if value is None})


def _read(
    files: Sequence[Path],
    options: ImportOptions,
    scratch: Scratch,
    result: Imported,
    on_progress: OnProgress,
) -> Merger:
    merger, count, fields = Merger(scratch), 0, dict[str, str]()
    for each in LogReader(Layout(options.messages, options.cluster_by), scratch).read(files):
        if isinstance(each, Damage):
            scratch.append("damage", each)
            merger.add_damage(each)
            result.damaged += 1
            continue
        merger.add(each)
        if options.cluster_by not in fields:
            fields = each.fields
        on_progress("records read", count := count + 1)
    result.damage = list(map(str, take(MOST_DAMAGE_LISTED, scratch.values("damage"))))
    if not count:
        why = result.damage[0] if result.damage else "It is empty, or has no span of a model call."
        more = f" {result.damaged - 1:,} more records are unreadable." if result.damaged > 1 else ""
        raise InputError(f"No conversation was found in {_named(files)}. {why}{more}")
    if options.cluster_by and options.cluster_by not in fields:
        advice = suggest(options.cluster_by, fields) if fields else "Leave out --cluster-by."
        raise InputError(f"No record has the field {options.cluster_by!r} to cluster by. {advice}")
    return merger


def _named(files: Sequence[Path]) -> str:
    return f"{len(files):,} files" if files[1:] else str(files[0])


def _manifest(run: RunReader, out: Path, options: ImportOptions) -> Manifest:
    stored, label = run.manifest, options.label
    agent = {"name": f"log/{label}"}
    model: dict[str, Any] = {"agent": agent, "settings": agent | {"label": label}, "price": None}
    model |= {"status": "ok", "damaged": imports.damage_count(run, label)}
    design = {"study": out.stem, "seed": 0, "factors": {}, "wordings": 1, "scenarios": {}}
    worlds = sum(run.finished_counts().values())
    sitting = {"started": now(), "harness": harness(), "worlds": worlds, "repetitions": 1}
    return stored | {
        "design": stored.get("design", design | {"limits": Limits().model_dump()}),
        "restricted": False,
        "arms": [],
        "reference": Condition().model_dump(),
        "models": stored.get("models", {}) | {label: model},
        "sittings": [*stored.get("sittings", []), sitting],
        "log": {"cluster_by": options.cluster_by, "complete": options.complete},
    }
