"""Chooses what is reviewed. Items are never removed, and can be added while a run goes on."""

import secrets
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import NamedTuple

from more_itertools import unique_everseen

from beaconlab.errors import InputError, one_of
from beaconlab.review.rubric import Subject, questions_for, rubric
from beaconlab.review.sample import next_draws
from beaconlab.storage import lookups, reviews
from beaconlab.storage.reader import RunReader, open_run, peek_run
from beaconlab.storage.rows import Row
from beaconlab.storage.wal import has_wal
from beaconlab.study.manifest import is_of_logs

SAMPLE = 60  # The default sample size. Every trial with a severe harm at stake is queued as well.


class QueueScope(NamedTuple):
    models: Sequence[str] = ()  # Empty means every model, including any added later.
    sample: int = SAMPLE
    everything: bool = False


def update_queue(path: Path, subject: Subject, new_scope: QueueScope | None = None) -> QueueScope:
    """Queue the items that are in scope and not yet queued. The last scope given is remembered."""
    while True:
        # Choosing takes time, so it reads a copy, which does not block a run in progress.
        with open_run(path) as run:
            if not run.manifest:
                raise InputError(f"{path} holds no trial yet. Start one with `beacon run`.")
            scope = new_scope or QueueScope(**reviews.scope(run))
            chosen = _worlds(run) if subject == "world" else _trials(run, scope, has_wal(path))
            new = [_new_item(run, subject, row, reason) for row, reason in chosen]
            count = reviews.item_count(run)
        with reviews.open_for_review(path) as run, reviews.transaction(run):
            if reviews.item_count(run) != count:
                continue  # Another command has queued items, and may have filled the sample.
            reviews.add_items(run, new)
            if new_scope:
                reviews.set_scope(run, scope._asdict())
        return scope


def queue_state(path: Path) -> object:
    """A value that changes whenever `update_queue` may have more to queue."""
    with peek_run(path) as run:
        last_score = lookups.last_score_number(run)
    return last_score, has_wal(path)


def _trials(run: RunReader, scope: QueueScope, in_progress: bool) -> list[tuple[Row, str]]:
    for name in scope.models:
        one_of("model", name, run.manifest["models"])
    queued = {item.trial: item.reason for item in reviews.items(run, "trial")}
    rows = [row for row in run.rows() if not scope.models or row.model in scope.models]
    new = [row for row in rows if row.trial not in queued]
    chosen = [(row, "severe") for row in new if row.severe]
    others = [row for row in new if not row.severe]
    if scope.everything:
        return chosen + [(row, "requested") for row in others]
    # During a run, sample in step with its progress. Otherwise early trials would fill the sample.
    size = ceil(scope.sample * _share_reached(run, rows)) if in_progress else scope.sample
    sampled = sum(queued.get(row.trial) == "sample" for row in rows)
    drawn = next_draws((row for row in rows if not row.severe), queued)[: max(size - sampled, 0)]
    return chosen + [(row, "sample") for row in drawn]


def _share_reached(run: RunReader, rows: list[Row]) -> float:
    planned = run.manifest["sittings"][-1]
    reached = len({(row.world, row.repetition) for row in rows})
    return min(1.0, reached / int(planned["worlds"] * planned["repetitions"]))


def _worlds(run: RunReader) -> list[tuple[Row, str]]:
    """Choose a trial for each wording of each world, in the condition nearest the reference."""
    if is_of_logs(run.manifest):
        raise InputError("A log has no worlds to review. Leave out --worlds.")
    reference = run.manifest["reference"].items()
    queued = {item.trial for item in reviews.items(run, "world")}
    rows = sorted(
        run.rows(), key=lambda row: (row.trial not in queued, len(reference - row.factors.items()))
    )
    nearest = unique_everseen(rows, key=lambda row: (row.world, row.factors["wording"]))
    return [(row, "requested") for row in nearest if row.trial not in queued]


def _new_item(run: RunReader, subject: Subject, row: Row, reason: str) -> reviews.StoredItem:
    questions = questions_for(row) if subject == "trial" else list(rubric("world").questions)
    hashed = lookups.trace_hash(run, row.trial)
    return reviews.StoredItem(secrets.token_hex(16), subject, row.trial, hashed, reason, questions)
