"""Small queries about a run's trials, for the viewer and for reviews."""

from beaconlab.storage.reader import RunReader


def served_models(run: RunReader) -> list[str]:
    query = "SELECT DISTINCT served_model FROM calls WHERE served_model NOTNULL"
    return [name for (name,) in run.db.execute(query)]


def last_score_number(run: RunReader) -> int:
    """A number that grows as trials are scored."""
    return run.value("SELECT max(rowid) FROM main.scores") or 0


def trace_hash(run: RunReader, trial: str) -> str:
    return str(run.value("SELECT trace_hash FROM trials WHERE id = ?", trial))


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
