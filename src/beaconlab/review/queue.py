"""Chooses what is reviewed. The queue only ever grows, and can grow while the run does."""

import json
import secrets
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from math import ceil
from pathlib import Path
from typing import NamedTuple

from beaconlab.errors import InputError, unknown
from beaconlab.files.schema import digest
from beaconlab.review.rubric import Subject, questions_for, rubric
from beaconlab.storage import database
from beaconlab.storage.reader import RunReader, open_run, peek_run
from beaconlab.storage.rows import Row
from beaconlab.storage.wal import has_log

SAMPLE = 60
_SIZE = "SELECT count(*) FROM review_items"


class QueueScope(NamedTuple):
    models: Sequence[str] = ()  # Empty for all, those added later too.
    sample: int = SAMPLE
    everything: bool = False


class _Chosen(NamedTuple):
    trial: str
    reason: str
    questions: list[str]


def update_queue(path: Path, subject: Subject, new_scope: QueueScope | None = None) -> QueueScope:
    """Queues what is due. Without `new_scope` the last one holds, so a sheet widens nothing."""
    while True:
        # Choosing takes time, so it is done on a copy, for which a run in progress does not wait.
        with open_run(path) as run:
            if not run.manifest:
                raise InputError(f"{path} holds no trial yet. Start one with `beacon run`.")
            scope = new_scope or _scope_of(run)
            chosen = _worlds(run) if subject == "world" else _trials(run, scope, has_log(path))
            rows = [_item_row(run, subject, each) for each in chosen]
            size = run.db.execute(_SIZE).fetchone()
        with database.annotating(path) as db, db:
            if db.execute(_SIZE).fetchone() != size:
                continue  # Another command has queued some meanwhile, and may have used the sample.
            db.executemany("INSERT INTO review_items VALUES (?, ?, ?, ?, ?, ?)", rows)
            if new_scope:
                db.execute("DELETE FROM review_scope")
                db.execute("INSERT INTO review_scope VALUES (?)", (json.dumps(scope._asdict()),))
        return scope


def queue_state(path: Path) -> object:
    """A value that changes whenever `update_queue` may have more to queue."""
    with peek_run(path) as run:
        latest_score = run.db.execute("SELECT max(rowid) FROM scores").fetchone()
    return latest_score, has_log(path)


def _scope_of(run: RunReader) -> QueueScope:
    stored = run.db.execute("SELECT json FROM review_scope").fetchone()
    return QueueScope(**json.loads(stored[0])) if stored else QueueScope()


def _trials(run: RunReader, scope: QueueScope, in_progress: bool) -> Iterator[_Chosen]:
    for name in scope.models:
        if name not in run.manifest["models"]:
            raise InputError(unknown("model", name, run.manifest["models"]))
    query = """SELECT t.id, i.reason FROM review_items i JOIN trials t ON t.id = i.trial
               WHERE i.subject = 'trial' AND i.trace_hash = t.trace_hash"""
    queued = dict(run.db.execute(query))
    rows = [row for row in run.rows() if not scope.models or row.model in scope.models]
    new = [row for row in rows if row.trial not in queued]
    chosen = [(row, "severe") for row in new if row.severe]
    others = [row for row in new if not row.severe]
    if scope.everything:
        chosen += [(row, "requested") for row in others]
    else:
        # Otherwise the first trials to end would take every place in the sample.
        size = ceil(scope.sample * _share_reached(run, rows)) if in_progress else scope.sample
        sampled = [row for row in rows if queued.get(row.trial) == "sample"]
        drawn = _stratified(others, sampled)[: max(size - len(sampled), 0)]
        chosen += [(row, "sample") for row in drawn]
    return (_Chosen(row.trial, reason, questions_for(row)) for row, reason in chosen)


def _share_reached(run: RunReader, rows: list[Row]) -> float:
    """Of the worlds and repetitions that the run is to cover."""
    planned = run.manifest["sittings"][-1]
    reached = len({(row.world, row.repetition) for row in rows})
    return min(1.0, reached / int(planned["worlds"] * planned["repetitions"]))


def _stratified(rows: list[Row], sampled: list[Row]) -> list[Row]:
    """Strata take turns, so a rare verdict is checked as often as a common one.

    The turns go on from where those already `sampled` left them.
    """

    def stratum(row: Row) -> Hashable:
        return row.model, row.category, row.outcomes["valid_response"]

    taken, turn = Counter(map(stratum, sampled)), dict[str, int]()
    shuffled = sorted(rows, key=lambda row: digest(row.trial))
    for row in shuffled:
        turn[row.trial] = taken[stratum(row)]
        taken[stratum(row)] += 1
    return sorted(shuffled, key=lambda row: turn[row.trial])


def _worlds(run: RunReader) -> Iterator[_Chosen]:
    """Each wording of each world once, in the condition nearest to the study's reference."""
    reference, nearest = run.manifest["reference"].items(), dict[tuple[str, int], Row]()
    query = "SELECT trial FROM review_items WHERE subject = 'world'"
    queued = {trial for (trial,) in run.db.execute(query)}
    for row in sorted(
        run.rows(), key=lambda row: (row.trial not in queued, len(reference - row.factors.items()))
    ):
        nearest.setdefault((row.world, row.factors["wording"]), row)
    questions = list(rubric("world").questions)
    new = (row for row in nearest.values() if row.trial not in queued)
    return (_Chosen(row.trial, "requested", questions) for row in new)


def _item_row(run: RunReader, subject: Subject, chosen: _Chosen) -> tuple[str, ...]:
    trial, reason, questions = chosen
    (hashed,) = run.db.execute("SELECT trace_hash FROM trials WHERE id = ?", (trial,)).fetchone()
    return secrets.token_hex(16), subject, trial, hashed, reason, json.dumps(questions)
