"""Chooses what is reviewed. The queue only ever grows."""

import json
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, zip_longest

from beaconlab.errors import InputError, unknown
from beaconlab.review.rubric import Subject, questions_for, rubric
from beaconlab.study.run import Row, Run
from beaconlab.world.schema import digest

SAMPLE = 60


def queue_trials(
    run: Run, models: Sequence[str] = (), sample: int | None = None, everything: bool = False
) -> None:
    """With no `models`, those that are under review already, or else all."""
    for name in models:
        if name not in run.manifest["models"]:
            raise InputError(unknown("model", name, run.manifest["models"]))
    query = """SELECT t.id, t.model, i.reason FROM review_items i JOIN trials t ON t.id = i.trial
               WHERE i.subject = 'trial' AND i.trace_hash = t.trace_hash"""
    found = run.db.execute(query).fetchall()
    wanted = models or {model for _, model, _ in found} or run.manifest["models"]
    rows = [row for row in run.rows() if row.model in wanted]
    queued = {trial for trial, *_ in found}
    if sample is None:  # A size that was chosen earlier is not topped up.
        sample = 0 if {model for _, model, _ in found} >= set(wanted) else SAMPLE
    room = sample - sum(why == "sample" and model in wanted for _, model, why in found)
    chosen = [(row, "severe") for row in rows if row.severe]
    others = [row for row in rows if not row.severe]
    if everything:
        chosen += [(row, "requested") for row in others]
    else:
        chosen += [(row, "sample") for row in _stratified(others, queued)[: max(room, 0)]]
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
    return list(filter(None, chain.from_iterable(zip_longest(*strata.values()))))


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
