"""Remembers which records of a log a run holds. The package `logs` decides what they mean."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from beaconlab.storage.reader import RunReader

SET_ASIDE = "other rules"


def stored_as(run: RunReader, keys: Sequence[str]) -> tuple[str, bool] | None:
    """The world of a record with one of these keys, and whether it is that world's latest."""
    query = "SELECT is_latest, world FROM log_records WHERE key = ?"
    row = max((row for key in keys for row in run.db.execute(query, (key,))), default=None)
    return (row[1], bool(row[0])) if row else None


def take_over(run: RunReader, contents: Sequence[str]) -> str | None:
    """Find the world that holds the last of these contents, and mark its record as outdated."""
    query = """SELECT r.key, world FROM json_each(?) given
               CROSS JOIN log_records r ON content = given.value ORDER BY given.key DESC LIMIT 1"""
    if not (row := run.db.execute(query, (json.dumps(contents),)).fetchone()):
        return None
    run.db.execute("UPDATE log_records SET is_latest = 0, content = NULL WHERE key = ?", row[:1])
    return str(row[1])


def add_record(
    run: RunReader, world: str, key: str, content: str | None, outdated_keys: Iterable[str]
) -> None:
    rows = [(key, world, True, content), *((each, world, False, None) for each in outdated_keys)]
    run.db.executemany("INSERT OR IGNORE INTO log_records VALUES (?, ?, ?, ?)", rows)


def outdate_records(run: RunReader, world: str) -> None:
    """Note that no single record holds all of this world's conversation any more."""
    query = "UPDATE log_records SET is_latest = 0, content = NULL WHERE world = ?"
    run.db.execute(query, (world,))


def add_session(run: RunReader, key: str, world: str, time: float) -> None:
    run.db.execute("REPLACE INTO log_sessions VALUES (?, ?, ?)", (key, world, time))


def stored_session(run: RunReader, key: str) -> tuple[str, float] | None:
    """The world that holds the session, and when its first stored part began."""
    row = run.db.execute("SELECT world, time FROM log_sessions WHERE key = ?", (key,)).fetchone()
    return row and (row[0], row[1])


def tag_counts(run: RunReader, tag: str) -> tuple[int, int]:
    """How many worlds have the tag, and how many different values they give it."""
    query = """SELECT count(*), count(DISTINCT value) FROM worlds, json_each(tags) WHERE key = ?"""
    worlds, values = run.db.execute(query, (tag,)).fetchone()
    return worlds, values


def tag_values(run: RunReader, tag: str) -> list[str]:
    query = "SELECT DISTINCT value FROM worlds, json_each(tags) WHERE key = ? ORDER BY value"
    return [value for (value,) in run.db.execute(query, (tag,))]


def openings(run: RunReader) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each distinct system prompt with its tools, the commonest first."""
    query = """SELECT text FROM (SELECT workflow, count(*) size FROM worlds GROUP BY workflow)
               JOIN texts ON hash = workflow ORDER BY size DESC, hash"""
    for (text,) in run.db.execute(query):
        yield (given := json.loads(text))["prompt"], given["tools"]


def largest_cluster(run: RunReader) -> tuple[str, int, float] | None:
    """Its name and size, and the mean size of all clusters."""
    query = """SELECT cluster, max(size), avg(size)
               FROM (SELECT cluster, count(*) size FROM worlds GROUP BY cluster)"""
    name, size, mean = run.db.execute(query).fetchone()
    return (name, size, mean) if size else None


def usage(run: RunReader, world: str) -> dict[str, float]:
    """The tokens, cost and time that an earlier import found for this conversation."""
    query = """SELECT max(json_extract(text, '$.usage')) FROM worlds JOIN texts ON hash = record
               WHERE id = ?"""
    return dict(json.loads(run.value(query, world) or "{}"))


def has_trial(run: RunReader, trial: str) -> bool:
    return bool(run.value("SELECT count(*) FROM trials WHERE id = ?", trial))


def replace_damage(
    run: RunReader, model: str, files: Iterable[str], found: Iterable[tuple[str, str]]
) -> None:
    """Forget what was damaged in these files, and store each file and problem in `found`."""
    gone = ((model, file) for file in files)
    run.db.executemany("DELETE FROM log_damage WHERE model = ? AND file = ?", gone)
    run.db.executemany("INSERT INTO log_damage VALUES (?, ?, ?)", ((model, *e) for e in found))


def damage_count(run: RunReader, model: str) -> int:
    return int(run.value("SELECT count(*) FROM log_damage WHERE model = ?", model))


def reopen_review(run: RunReader, trial: str, broken: Iterable[str]) -> None:
    """Set a trial's review aside if it now breaks a rule that it did not when it was reviewed."""
    before = json.loads(run.value("SELECT ifnull(rules, '{}') FROM scores WHERE trial = ?", trial))
    if not all(map(before.get, broken)):
        query = f"""UPDATE review_items SET trace_hash = '{SET_ASIDE} ' || trace_hash
                    WHERE trial = ? AND trace_hash NOT LIKE '{SET_ASIDE}%'"""
        run.db.execute(query, (trial,))
        run.db.execute("DELETE FROM verdicts WHERE trial = ?", (trial,))


def switch_review(run: RunReader, old: str, new: str) -> int:
    """Set aside the review that was done under the rules `old`, and bring back any under `new`.

    An item counts only while its hash is its trace's, so a prefix takes it out of the queue and
    keeps its labels. The sample is drawn anew. Returns how many labels were set aside. The caller
    works out the verdicts.
    """
    in_use = f"trace_hash NOT LIKE '{SET_ASIDE}%'"
    labels = run.value(f"SELECT count(*) FROM labels JOIN review_items ON id = item WHERE {in_use}")
    before, after = (f"{SET_ASIDE} {each} " for each in (old, new))
    run.db.execute(
        f"UPDATE review_items SET trace_hash = ? || trace_hash WHERE {in_use}", (before,)
    )
    query = """UPDATE review_items SET trace_hash = substr(trace_hash, length(?1) + 1)
               WHERE trace_hash LIKE ?1 || '%'"""
    run.db.execute(query, (after,))
    run.db.execute("DELETE FROM verdicts")
    run.db.execute("UPDATE review_scope SET json = json_remove(json, '$.draws.cutoffs')")
    return int(labels)
