"""Checks that a run file is complete and has not been altered."""

import json
from collections.abc import Iterator

from beaconlab.core.outcomes import UNREAD, values_of
from beaconlab.core.scoring import TrialScore
from beaconlab.core.world import World
from beaconlab.files.schema import text_hash
from beaconlab.storage.decisions import decisions_text
from beaconlab.storage.reader import RunReader
from beaconlab.storage.writer import REPLY, annotations_text, score_row, usage_columns


def damage(run: RunReader) -> Iterator[str]:
    """Describe each stored text, trace or reply that is missing or does not match its hash."""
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


def is_misfiled(run: RunReader, world: World) -> bool:
    query = "SELECT cluster, tags FROM worlds WHERE id = ?"
    cluster, tags = run.db.execute(query, (world.id,)).fetchone() or (None, "null")
    return (cluster, json.loads(tags)) != (world.cluster_id, world.tags)


def is_stored(run: RunReader, trial: str, score: TrialScore, annotations: bool = False) -> bool:
    query = "SELECT s.*, a.json FROM scores s LEFT JOIN annotations a USING (trial) WHERE trial = ?"
    _, *row, marks = run.db.execute(query, (trial,)).fetchone() or (None, None)
    return tuple(row) == score_row(score) and (not annotations or marks == annotations_text(score))


def is_outdated(run: RunReader, trial: str) -> bool:
    """Whether the trial's score is from format 1, whose scorer has since been corrected."""
    return bool(run.value("SELECT count(*) FROM scores WHERE trial = ? AND unknown ISNULL", trial))


def has_other_values(run: RunReader, trial: str, fresh: TrialScore) -> bool:
    """Whether rescoring changes a stored result.

    Two differences do not count: why a value is unknown, and a new outcome that is "no", or
    that awaits a reader.
    """
    query = """SELECT invalid_reason, decisions, outcomes, ifnull(rules, '{}')
               FROM scores WHERE trial = ?"""
    stored = run.db.execute(query, (trial,)).fetchone() or (None, None, "{}", "{}")
    invalid_reason, decisions, *texts = stored
    if decisions != decisions_text(fresh):
        return True
    outcomes, rules = map(json.loads, texts)
    kept = {
        name: each.value
        for name, each in fresh.outcomes.items()
        if name in outcomes or not (each.value is False or each.cause == UNREAD)
    }
    return (invalid_reason, outcomes, rules) != (fresh.invalid_reason, kept, values_of(fresh.rules))
