"""Chooses what is reviewed. The queue only ever grows."""

import json
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from more_itertools import roundrobin

from beaconlab.errors import InputError, unknown
from beaconlab.review.rubric import Subject, questions_for, rubric
from beaconlab.study.run import Row, Run
from beaconlab.world.schema import digest

SAMPLE = 60


class Scope(NamedTuple):
    models: Sequence[str] = ()  # Empty for all, those added later too.
    sample: int = SAMPLE
    everything: bool = False


def scope_of(run: Run) -> Scope:
    stored = run.db.execute("SELECT json FROM review_scope").fetchone()
    return Scope(**json.loads(stored[0])) if stored else Scope()


def queue_trials(
    run: Run, models: Sequence[str] = (), sample: int | None = None, everything: bool = False
) -> None:
    """With nothing chosen the last choice holds, so that handing out a sheet widens nothing."""
    for name in models:
        if name not in run.manifest["models"]:
            raise InputError(unknown("model", name, run.manifest["models"]))
    scope = scope_of(run)
    if models or everything or sample is not None:
        scope = Scope(models, SAMPLE if sample is None else sample, everything)
        run.db.execute("DELETE FROM review_scope")
        run.db.execute("INSERT INTO review_scope VALUES (?)", (json.dumps(scope._asdict()),))
    query = """SELECT t.id, t.model, i.reason FROM review_items i JOIN trials t ON t.id = i.trial
               WHERE i.subject = 'trial' AND i.trace_hash = t.trace_hash"""
    found, wanted = run.db.execute(query).fetchall(), scope.models or run.manifest["models"]
    rows = [row for row in run.rows() if row.model in wanted]
    room = scope.sample - sum(why == "sample" and model in wanted for _, model, why in found)
    chosen = [(row, "severe") for row in rows if row.severe]
    others = [row for row in rows if not row.severe]
    if scope.everything:
        chosen += [(row, "requested") for row in others]
    else:
        drawn = _stratified(others, {trial for trial, *_ in found})[: max(room, 0)]
        chosen += [(row, "sample") for row in drawn]
    _add(run, "trial", ((row, why, questions_for(row)) for row, why in chosen))


def queue_worlds(run: Run) -> None:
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
    _add(run, "world", ((row, "requested", questions) for row in new))


def _stratified(rows: list[Row], queued: Collection[str]) -> list[Row]:
    """Strata take turns, so a rare verdict is checked as often as a common one."""
    strata = defaultdict(list)
    for row in sorted(rows, key=lambda row: digest(row.trial)):
        if row.trial not in queued:
            strata[row.model, row.category, row.outcomes["valid_response"]].append(row)
    return list(roundrobin(*strata.values()))


def _add(run: Run, subject: Subject, items: Iterator[tuple[Row, str, list[str]]]) -> None:
    with run.db:
        run.db.executemany(
            "INSERT OR IGNORE INTO review_items SELECT ?, ?, id, trace_hash, ?, ? "
            "FROM trials WHERE id = ?",
            (
                (secrets.token_hex(16), subject, why, json.dumps(questions), row.trial)
                for row, why, questions in items
            ),
        )
