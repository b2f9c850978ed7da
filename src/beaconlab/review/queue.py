"""Chooses what is reviewed. Items can be added while a run goes on, and no label is ever lost."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from more_itertools import unique_everseen

from beaconlab.errors import InputError, one_of
from beaconlab.files.schema import digest
from beaconlab.review.labels import WITHDRAWN, Item, load_items, update_verdicts
from beaconlab.review.rubric import Subject, questions_for, rubric
from beaconlab.review.sample import Size, cutoffs
from beaconlab.storage import lookups, reviews
from beaconlab.storage.draws import CERTAIN, Draws
from beaconlab.storage.reader import RunReader, open_run, peek_run
from beaconlab.storage.rows import Row
from beaconlab.storage.wal import has_wal
from beaconlab.study.manifest import is_of_logs

SAMPLE = 60  # The default sample size. Every trial with a severe harm at stake is queued as well.


class QueueScope(NamedTuple):
    models: Sequence[str] = ()  # Empty means every model, including any added later.
    # The protocol's review, which has every severe trial:
    sample: int = SAMPLE
    everything: bool = False
    # A sized review, if `sized` is set:
    sized: Size | None = None  # How many of the trials that are not flagged are sampled.
    flagged: Size | None = None  # How many of the flagged ones are. None means all.
    reviewers: int = 2

    def changed(self, given: Mapping[str, Any]) -> "QueueScope":
        """Apply a command's options. A sized review keeps each one until it is given again."""
        if "sized" in given or (self.sized and not {"sample", "everything"} & given.keys()):
            return self._replace(everything=False, **given)
        if {"flagged", "reviewers"} & given.keys():
            raise InputError("--flagged and --reviewers are for a sized review. Add --sized N.")
        return QueueScope(**given) if given else self

    def reason_for(self, row: Row) -> str | None:
        """Why the trial is certain to be reviewed, if it is."""
        if self.sized:
            return "flagged" if row.flagged and not self.flagged else None
        return "severe" if row.severe else "requested" if self.everything else None


def update_queue(path: Path, subject: Subject, options: Mapping[str, Any] = {}) -> QueueScope:
    """Queue the items that are in scope. `options` are fields of the scope, and are remembered."""
    while True:
        # Choosing takes time, so it reads a copy, which does not block a run in progress.
        with open_run(path) as run:
            if not run.manifest:
                raise InputError(f"{path} holds no trial yet. Start one with `beacon run`.")
            before = reviews.item_count(run), reviews.scope(run)
            old = QueueScope(**{name: v for name, v in before[1].items() if name != "draws"})
            scope, draws = old.changed(options), Draws.of(before[1].get("draws", {}))
            queue = {item.trial: item for item in load_items(run, subject)}
            if subject == "world":
                due = _worlds(run, queue)
            else:
                due = _trials(run, queue, scope, draws, bool(options), has_wal(path))
            new = [_new_item(run, subject, *each) for each in due if each[0].trial not in queue]
            changed = {queue[row.trial].id: reason for row, reason in due if row.trial in queue}
        with reviews.open_for_review(path) as run, reviews.transaction(run):
            if (reviews.item_count(run), reviews.scope(run)) != before:
                continue  # Another command has changed the queue.
            reviews.add_items(run, new)
            reviews.set_reasons(run, changed)
            if subject == "trial":
                reviews.set_scope(run, scope._asdict() | {"draws": asdict(draws)})
            if scope.reviewers != old.reviewers:
                update_verdicts(run)
        return scope


def queue_state(path: Path) -> object:
    """A value that changes whenever `update_queue` may have more to queue."""
    with peek_run(path) as run:
        last_score = lookups.last_score_number(run)
    return last_score, has_wal(path)


def _trials(
    run: RunReader,
    queue: Mapping[str, Item],
    scope: QueueScope,
    draws: Draws,
    is_new_scope: bool,
    in_progress: bool,
) -> list[tuple[Row, str]]:
    """Update `draws`, and return the trials that are new to the queue or have a new reason."""
    for name in scope.models:
        one_of("model", name, run.manifest["models"])
    every = list(run.rows())
    rows = [row for row in every if not scope.models or row.model in scope.models]
    if not draws.seed:
        draws.earlier = sum(item.reason == "sample" for item in queue.values())
    if is_new_scope and not any(item.labels for item in queue.values()):
        # No result has been seen, so a sized review may still be made smaller, or given up.
        draws.cutoffs, draws.weighted = [] if scope.sized else draws.cutoffs, []
    if not draws.cutoffs:
        # Rules that were written to fit one sample have to be checked on another.
        rules = (run.manifest.get("policy") or {}).get("hash")
        draws.seed = digest([run.manifest["design"].get("seed"), rules])[:16]
    old = {trial: item.reason for trial, item in queue.items()}
    reasons = dict(old)
    if is_new_scope and scope.sized:
        # Withdraw what nobody has labelled. Whatever is still needed comes back below. A sized
        # review that has labels only grows, so that an unwelcome sample cannot be replaced.
        unlabelled = (r for r in every if r.trial in queue and not queue[r.trial].labels)
        reasons |= {row.trial: WITHDRAWN for row in unlabelled if row.model not in draws.weighted}
    if scope.sized:
        draws.weighted = sorted({*draws.weighted, *(row.model for row in rows)})
    for row in rows:
        if reasons.get(row.trial) not in CERTAIN and (reason := scope.reason_for(row)):
            reasons[row.trial] = reason
    others = [row for row in rows if reasons.get(row.trial) not in CERTAIN]
    numbers, reached = (
        lookups.trial_numbers(run),
        _share_reached(run, rows) if in_progress else None,
    )
    last = max((numbers[row.trial] for row in rows), default=0)
    for part, size in _samples(scope, others, draws.earlier):
        for each in cutoffs(draws, part, size, last, reached):
            draws.add(each)
    for row in others:
        if draws.draw(row.trial, numbers[row.trial], row.model, row.flagged).sampled:
            reasons[row.trial] = "sample"
    return [(r, reasons[r.trial]) for r in every if reasons.get(r.trial) != old.get(r.trial)]


def _samples(scope: QueueScope, rows: list[Row], earlier: int) -> list[tuple[list[Row], Size]]:
    """The trials to draw from, each with its sample's size."""
    if not scope.sized:
        return [(rows, max(scope.sample - earlier, 0))]
    flagged, rest = ([row for row in rows if row.flagged is each] for each in (True, False))
    return [(rest, scope.sized), (flagged, scope.flagged or 0)]


def _share_reached(run: RunReader, rows: list[Row]) -> float:
    planned = run.manifest["sittings"][-1]
    reached = len({(row.world, row.repetition) for row in rows})
    return min(1.0, reached / int(planned["worlds"] * planned["repetitions"]))


def _worlds(run: RunReader, queue: Mapping[str, Item]) -> list[tuple[Row, str]]:
    """Choose a trial for each wording of each world, in the condition nearest the reference."""
    if is_of_logs(run.manifest):
        raise InputError("A log has no worlds to review. Leave out --worlds.")
    reference = run.manifest["reference"].items()
    rows = sorted(
        run.rows(), key=lambda row: (row.trial not in queue, len(reference - row.factors.items()))
    )
    nearest = unique_everseen(rows, key=lambda row: (row.world, row.factors["wording"]))
    return [(row, "requested") for row in nearest if row.trial not in queue]


def _new_item(run: RunReader, subject: Subject, row: Row, reason: str) -> reviews.StoredItem:
    questions = questions_for(row) if subject == "trial" else list(rubric("world").questions)
    hashed = lookups.trace_hash(run, row.trial)
    return reviews.StoredItem(secrets.token_hex(16), subject, row.trial, hashed, reason, questions)
