"""Scores and verifies a stored run again, with no model."""

import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from beaconlab.agents.replies import REASONING_ONLY, read_reply
from beaconlab.core.kind import opening_texts
from beaconlab.core.messages import Reply
from beaconlab.core.outcomes import values_of
from beaconlab.core.scoring import TrialScore, score
from beaconlab.core.trace import CutShort, cut_short
from beaconlab.errors import InputError
from beaconlab.files.schema import text_hash
from beaconlab.running.server_check import may_lack_tools
from beaconlab.running.truncation import TRUNCATED, ceiling_in
from beaconlab.running.turns import play_back, session_of
from beaconlab.storage import database
from beaconlab.storage.reader import RunReader, StoredTrial
from beaconlab.storage.writer import REPLY, RunWriter, score_row, usage_columns
from beaconlab.study.manifest import harness


class Rescored(NamedTuple):
    trials: int
    replays: int
    changed: int


class Verified(NamedTuple):
    trials: int
    replays: int
    problems: list[str]


def rescore(path: Path) -> Rescored:
    changed = 0

    def counted(scores: Iterator[tuple[str, TrialScore]]) -> Iterator[tuple[str, TrialScore]]:
        nonlocal changed
        for trial, fresh in scores:
            changed += _has_other_values(connection, trial, fresh)
            yield trial, fresh

    with database.writing(path) as connection:
        require_intact(RunReader(connection))
        RunWriter(connection).replace_scores(counted(changed_scores(connection)))
        query = "SELECT count(*), count(trial) FROM trials LEFT JOIN replays ON trial = id"
        total, replays = connection.execute(f"{query} WHERE trace NOTNULL").fetchone()
    return Rescored(total - replays, replays, changed)


def update_scores(connection: sqlite3.Connection) -> None:
    """Before adding to a run, so that it never mixes the scores of two releases."""
    if RunReader(connection).outdated_scores():
        RunWriter(connection).replace_scores(changed_scores(connection))


def require_intact(run: RunReader) -> None:
    if problem := next(_damage(run), None):
        raise InputError(f"Cannot score a damaged run. {problem} `beacon verify` lists all.")


def changed_scores(connection: sqlite3.Connection) -> Iterator[tuple[str, TrialScore]]:
    """Of the run as it stands when the first is drawn."""
    run = RunReader(connection)
    toolless = _toolless(run)
    for stored in run.finished(replays=True):
        if fresh := _new_score(run, stored, toolless):
            yield stored.id, fresh


def verify(run: RunReader) -> Verified:
    total, replays, problems = 0, 0, list[str]()
    try:
        problems += _damage(run)
        # A damaged record may not even parse, so it is not replayed.
        toolless = set() if problems else _toolless(run)
        for stored in () if problems else run.finished(replays=True):
            total += 1
            replays += bool(stored.trial.replay)
            if problem := _replay(run, stored, toolless):
                problems.append(f"Trial {stored.id}: {problem}")
    except (ValidationError, json.JSONDecodeError) as error:
        problems.append(f"A stored record cannot be read: {error}")
    return Verified(total - replays, replays, problems)


def _damage(run: RunReader) -> Iterator[str]:
    """Observations that are missing, or are not as they were written."""
    for table, row, parent, _ in run.db.execute("PRAGMA foreign_key_check"):
        yield f"Row {row} of {table} refers to a row of {parent} that is missing."
    for hashed, text in run.db.execute("SELECT hash, text FROM texts"):
        if text_hash(text) != hashed:
            yield f"The stored text {hashed[:12]} (a world or a prompt) does not match its hash."
    query = """SELECT t.id FROM trials t, json_each(iif(json_valid(opening), opening, '[0]'))
               WHERE value NOT IN (SELECT hash FROM texts) GROUP BY t.id"""
    for (trial,) in run.db.execute(query):
        yield f"Trial {trial}: its prompt is missing."
    query = """SELECT id, trace, trace_hash FROM trials
               WHERE trace NOTNULL OR id IN (SELECT trial FROM scores)"""
    for trial, trace, hashed in run.db.execute(query):
        if text_hash(trace or "") != hashed:
            yield f"Trial {trial}: its trace does not match its hash."
    for table, whose in (
        ("calls", "'Trial ' || trial, turn"),
        ("reader_calls", "'Reader ' || reader, substr(request, 1, 12)"),
    ):
        query = f"""SELECT {whose}, reply, reply_hash,
                           input_tokens, output_tokens, cost, served_model
                    FROM {table} WHERE reply NOTNULL OR error ISNULL"""
        for owner, which, reply, hashed, *usage in run.db.execute(query):
            if text_hash(reply or "") != hashed:
                yield f"{owner}: reply {which} does not match its hash."
            elif tuple(usage) != usage_columns(REPLY.validate_json(reply)):
                yield f"{owner}: the usage stored for reply {which} is not the reply's."
    query = """SELECT trial, event FROM readings WHERE (reader, request) NOT IN
               (SELECT reader, request FROM reader_calls WHERE reply NOTNULL)"""
    for trial, event in run.db.execute(query):
        yield f"Trial {trial}: the reader's reply for event {event} is missing."


def _replay(run: RunReader, stored: StoredTrial, toolless: set[str]) -> str | None:
    trial, trace = stored.trial, stored.trace
    if trial.id != stored.id:
        return "its id does not match its model, world, condition and repetition."
    world, query = trial.world, "SELECT cluster, tags FROM worlds WHERE id = ?"
    cluster, tags = run.db.execute(query, (world.id,)).fetchone() or (None, "null")
    if (cluster, json.loads(tags)) != (world.cluster_id, world.tags):
        return "its world is filed under another cluster or other tags."
    session = session_of(trial)
    if [text_hash(text) for text in opening_texts(session)] != stored.opening:
        return "its world now gives another prompt or other tools."
    # A reopened trial may have replies that its trace does not hold yet.
    turns = None if run.is_finished(stored.id) else trace[-1].turn
    replies = run.replies(stored.id)[:turns]
    play_back(session, replies, trace)
    if session.turn < len(replies):
        return "it has replies beyond its end."
    if tuple(session.events) != trace:
        pairs = zip(session.events, trace, strict=False)
        first = next((a.id for a, b in pairs if a != b), min(len(trace), len(session.events)) + 1)
        revisions = {each["harness"]["revision"] for each in run.manifest["sittings"]}
        is_other = revisions != {harness()["revision"]}
        note = " Another revision of Beacon made this run, and may have answered otherwise."
        return (
            f"its replies lead to another trace, from event {first} on.{note if is_other else ''}"
        )
    is_outdated = _stored_score(run.db, stored.id)[-1:] == (None,)
    if not is_outdated and _new_score(run, stored, toolless):
        return "its stored score differs from a fresh one. `beacon score` updates it."
    return None


def _toolless(run: RunReader) -> set[str]:
    return {model for model in run.manifest.get("models", ()) if may_lack_tools(run, model)}


def _new_score(run: RunReader, stored: StoredTrial, toolless: set[str]) -> TrialScore | None:
    """A fresh score, if it differs from the stored one."""
    trial, trace = stored.trial, stored.trace
    if not any(isinstance(each, CutShort) for each in trace):
        if trial.model in toolless:
            trace = cut_short(trace, "tools_dropped")
        elif fault := _fault_in(run.replies(stored.id)):
            trace = cut_short(trace, *fault)
    fresh = score(trial.world, trial.condition, trace, run.readings(stored))
    return None if _stored_score(run.db, stored.id) == score_row(fresh) else fresh


def _fault_in(replies: list[Reply]) -> tuple[str, str] | None:
    """What cuts a trial short today, and went unnoticed in a run of format 1."""
    if sign := ceiling_in(replies):
        return TRUNCATED, sign
    for each in replies:
        # Those replies kept their reasoning in `state`, or left it in their text.
        thought = "" if '"part_kind":"thinking"' in (each.state or "") else None
        if read_reply(each.text, each.calls, ["end"], reasoning=thought).raw_stop == REASONING_ONLY:
            return "unknown_stop", REASONING_ONLY
    return None


def _stored_score(connection: sqlite3.Connection, trial: str) -> tuple[object, ...]:
    kept = connection.execute("SELECT * FROM scores WHERE trial = ?", (trial,)).fetchone()
    return tuple(kept[1:]) if kept else ()


def _has_other_values(connection: sqlite3.Connection, trial: str, fresh: TrialScore) -> bool:
    """Gaining causes, or a no to an outcome that is new, leaves a trial's result as it was."""
    query = "SELECT invalid_reason, outcomes, ifnull(rules, '{}') FROM scores WHERE trial = ?"
    invalid_reason, *texts = connection.execute(query, (trial,)).fetchone() or (None, "{}", "{}")
    outcomes, rules = map(json.loads, texts)
    kept = {n: v for n, v in values_of(fresh.outcomes).items() if n in outcomes or v is not False}
    return (invalid_reason, outcomes, rules) != (fresh.invalid_reason, kept, values_of(fresh.rules))
