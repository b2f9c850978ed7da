"""Small queries about a run's trials, for the viewer, reviews and readers."""

import json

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


def traced_trials(run: RunReader) -> list[tuple[str, str, str]]:
    """The id, world and trace hash of each trial that has a trace, leaving out replays."""
    query = "SELECT id, world, trace_hash FROM study_trials WHERE trace_hash NOTNULL"
    return run.db.execute(query).fetchall()


def agent_text(run: RunReader, trial: str) -> str:
    """All that the agent wrote: its prose, its raw calls, and the messages in them, unescaped."""
    query = """SELECT group_concat(coalesce(json_extract(value, '$.raw'),
                                            json_extract(value, '$.message'),
                                            json_extract(value, '$.question'),
                                            iif(json_extract(value, '$.kind') = 'said',
                                                json_extract(value, '$.text'), NULL)), ' ')
               FROM trials, json_each(trace) WHERE trials.id = ?"""
    return run.value(query, trial) or ""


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
