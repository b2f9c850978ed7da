"""Scores and verifies a stored run again, with no model."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from beaconlab.scoring.score import Score, score
from beaconlab.simulator.session import Session
from beaconlab.simulator.trace import CutShort
from beaconlab.study import database
from beaconlab.study.run import Run, Stored
from beaconlab.study.store import Store, opening_texts, score_row, text_hash


class Rescored(NamedTuple):
    trials: int
    changed: int


class Verified(NamedTuple):
    trials: int
    problems: list[str]


def rescore(path: Path) -> Rescored:
    trials, changed = 0, 0

    def changes(run: Run) -> Iterator[tuple[str, Score]]:
        nonlocal trials, changed
        for stored in run.finished():
            trials += 1
            if fresh := _new_score(run, stored):
                changed += 1
                yield stored.id, fresh

    with database.writing(path) as connection:
        Store(connection).replace_scores(changes(Run(connection)))
    return Rescored(trials, changed)


def verify(run: Run) -> Verified:
    problems = list(_damage(run))
    trials = 0
    # A damaged record may not even parse, so it is not replayed.
    for stored in () if problems else run.finished():
        trials += 1
        if problem := _replay(run, stored):
            problems.append(f"Trial {stored.id}: {problem}")
    return Verified(trials, problems)


def _damage(run: Run) -> Iterator[str]:
    for hashed, text in run.db.execute("SELECT hash, text FROM texts"):
        if text_hash(text) != hashed:
            yield f"The stored text {hashed[:12]} (a world or a prompt) does not match its hash."
    query = "SELECT id, trace, trace_hash FROM trials WHERE trace IS NOT NULL"
    for trial, trace, hashed in run.db.execute(query):
        if text_hash(trace) != hashed:
            yield f"Trial {trial}: its trace does not match its hash."


def _replay(run: Run, stored: Stored) -> str | None:
    trial, trace = stored.trial, stored.trace
    if trial.id != stored.id:
        return "its id does not match its model, world, condition and repetition."
    session = Session(trial.world, trial.condition)
    if [text_hash(text) for text in opening_texts(session)] != stored.opening:
        return "its world now gives another prompt or other tools."
    for call in run.answered(stored.id):
        assert call.reply
        session.step(call.reply)
    # Limits and provider errors come from outside the simulator, so they are taken on trust.
    if trace and isinstance(last := trace[-1], CutShort) and len(session.events) < len(trace):
        session.cut_short(last.reason, last.detail)
    if tuple(session.events) != trace:
        pairs = zip(session.events, trace, strict=False)
        first = next((a.id for a, b in pairs if a != b), min(len(trace), len(session.events)) + 1)
        return f"its replies lead to another trace, from event {first} on."
    if _new_score(run, stored):
        return "its stored score differs from a fresh one. `beacon score` updates it."
    return None


def _new_score(run: Run, stored: Stored) -> Score | None:
    """A fresh score, if it differs from the stored one."""
    fresh = score(stored.trial.world, stored.trial.condition, stored.trace)
    query = (
        "SELECT category, invalid_reason, message, outcomes, evidence FROM scores WHERE trial = ?"
    )
    return None if run.db.execute(query, (stored.id,)).fetchone() == score_row(fresh) else fresh
