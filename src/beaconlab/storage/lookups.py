"""Small queries about a run's trials, for the viewer, reviews and readers."""

import json
from collections.abc import Sequence

from beaconlab.core.outcomes import Outcome, rule_column
from beaconlab.core.scoring import TrialScore
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import StoredTrial


def served_models(run: RunReader) -> list[str]:
    query = "SELECT DISTINCT served_model FROM calls WHERE served_model NOTNULL"
    return [name for (name,) in run.db.execute(query)]


def last_score_number(run: RunReader) -> int:
    """A number that grows as trials are scored."""
    return run.value("SELECT max(rowid) FROM main.scores") or 0


def trace_hash(run: RunReader, trial: str) -> str:
    return str(run.value("SELECT trace_hash FROM trials WHERE id = ?", trial))


def trial_numbers(run: RunReader) -> dict[str, int]:
    """Each trial's place in the order in which they began, by its id."""
    return dict(run.db.execute("SELECT id, rowid FROM trials"))


def trace_hashes(run: RunReader) -> dict[str, str]:
    """The hash of each trace by its trial's id, replays included."""
    return dict(run.db.execute("SELECT id, trace_hash FROM trials WHERE trace_hash NOTNULL"))


def agent_texts(run: RunReader, trials: Sequence[str]) -> list[tuple[str, str, str]]:
    """Each trial's id, its world's, and all that its agent wrote: prose, calls and messages."""
    query = """SELECT t.id, t.world, (
                   SELECT ifnull(group_concat(coalesce(
                       json_extract(e.value, '$.raw'),
                       json_extract(e.value, '$.message'),
                       json_extract(e.value, '$.question'),
                       iif(json_extract(e.value, '$.kind') = 'said',
                           json_extract(e.value, '$.text'), NULL)), ' '), '')
                   FROM json_each(t.trace) e)
               FROM json_each(?) given CROSS JOIN trials t ON t.id = given.value"""
    return run.db.execute(query, (json.dumps(trials),)).fetchall()


def ids_starting(run: RunReader, prefix: str, most: int) -> list[str]:
    """The ids of ended trials and replays that start with the prefix, in order."""
    query = """SELECT trial FROM scores WHERE trial >= ?1 AND trial < ?1 || char(0x10FFFF)
               ORDER BY trial LIMIT ?2"""
    return [id for (id,) in run.db.execute(query, (prefix, most))]


def invalid_count(run: RunReader) -> int:
    """How many trials were cut short, leaving out any that are being played again."""
    query = """SELECT count(*) FROM scores s CROSS JOIN study_trials t ON t.id = s.trial
               WHERE s.invalid_reason NOTNULL AND NOT t.reopened"""
    return int(run.value(query))


def study_cost(run: RunReader) -> float | None:
    """The dollars that the trials have cost so far. None if any reply has no price."""
    query = """SELECT iif(count(cost) = count(input_tokens), total(cost), NULL) FROM calls
               WHERE trial NOT IN (SELECT trial FROM replays)"""
    cost: float | None = run.value(query)
    return cost


def unknown_for(run: RunReader, cause: str) -> list[str]:
    """The ids of the trials, replays aside, that have an outcome unknown for this cause."""
    query = """SELECT DISTINCT t.id FROM study_trials t JOIN scores s ON s.trial = t.id,
               json_each(s.unknown) WHERE value = ?"""
    return [id for (id,) in run.db.execute(query, (cause,))]


def stored_score(run: RunReader, stored: StoredTrial) -> TrialScore:
    """The trial's score as it was stored, before any review."""
    query = """SELECT category, invalid_reason, message, severe, answered,
                      outcomes, evidence, rules, unknown, tested FROM scores WHERE trial = ?"""
    found = run.db.execute(query, (stored.id,)).fetchone()
    category, reason, message, severe, answered, *texts = found
    values, events, broken, causes, tested = (json.loads(each or "null") for each in texts)
    outcomes = {n: Outcome(v, tuple(events.get(n, ())), causes.get(n)) for n, v in values.items()}
    rules = {n: Outcome(v, (), causes.get(rule_column(n))) for n, v in (broken or {}).items()}
    marks = run.annotated(stored)[1]
    return TrialScore(
        category, reason, message, outcomes, bool(severe), answered, rules, marks, tested
    )
