"""Stores a review: its queue, labels, drafts and verdicts. The package `review` interprets them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from beaconlab.storage import database
from beaconlab.storage.imports import SET_ASIDE
from beaconlab.storage.reader import RunReader

Json = dict[str, Any]


class StoredItem(NamedTuple):
    id: str
    subject: str
    trial: str
    trace_hash: str
    reason: str
    questions: list[str]


@contextmanager
def open_for_review(path: Path) -> Iterator[RunReader]:
    """Open the run file itself, not a copy. This module's functions that write require it."""
    with database.annotating(path) as connection:
        yield RunReader(connection)


def transaction(run: RunReader) -> AbstractContextManager[object]:
    """Use in `with` to save all of the block's writes or none. It blocks any running trials."""
    return run.db


def item_count(run: RunReader) -> int:
    return int(run.value("SELECT count(*) FROM review_items"))


def items(run: RunReader, subject: str, id: str | None = None) -> list[StoredItem]:
    """The queue in order of id, without trials whose trace has changed since they were queued."""
    query = f"""SELECT i.* FROM review_items i JOIN trials t ON t.id = i.trial
                WHERE i.subject = :subject {"AND i.id = :id" if id else ""}
                  AND (i.subject = 'world' OR i.trace_hash = t.trace_hash) ORDER BY i.id"""
    rows = run.db.execute(query, {"subject": subject, "id": id})
    return [StoredItem._make([*row, json.loads(questions)]) for *row, questions in rows]


def every_item(run: RunReader, subject: str) -> dict[str, bool]:
    """The id of each item ever queued, and whether a change of the rules has set it aside."""
    query = "SELECT id, trace_hash LIKE ? || '%' FROM review_items WHERE subject = ?"
    return {id: bool(is_aside) for id, is_aside in run.db.execute(query, (SET_ASIDE, subject))}


def add_items(run: RunReader, new: Iterable[StoredItem]) -> None:
    rows = ((*item[:-1], json.dumps(item.questions)) for item in new)
    run.db.executemany("INSERT INTO review_items VALUES (?, ?, ?, ?, ?, ?)", rows)


def set_reasons(run: RunReader, reasons: Mapping[str, str]) -> None:
    """`reasons` has each item's new reason, by its id."""
    run.db.executemany("UPDATE review_items SET reason = ?2 WHERE id = ?1", reasons.items())


def scope(run: RunReader) -> Json:
    row = run.db.execute("SELECT json FROM review_scope").fetchone()
    return json.loads(row[0]) if row else {}


def set_scope(run: RunReader, new: Json) -> None:
    if (text := json.dumps(new)) != json.dumps(scope(run)):
        run.db.execute("DELETE FROM review_scope")
        run.db.execute("INSERT INTO review_scope VALUES (?)", (text,))


def labels(run: RunReader, item: str | None = None) -> Iterator[tuple[str, Any, Json, str]]:
    """Yield each label's item, reviewer, answers and note, oldest first."""
    query = f"""SELECT item, reviewer, answers, note FROM labels
                {"WHERE item = :item" if item else ""} ORDER BY rowid"""
    for id, reviewer, answers, note in run.db.execute(query, {"item": item}):
        yield id, reviewer, json.loads(answers), note


def add_label(
    run: RunReader, item: str, reviewer: str, given: str, answers: Json, note: str
) -> None:
    """Append a label, and empty the reviewer's draft of the same item. `given` is the time."""
    row = (item, reviewer, given, json.dumps(answers), note)
    run.db.execute("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", row)
    query = "UPDATE drafts SET answers = NULL, note = NULL WHERE item = ? AND reviewer = ?"
    run.db.execute(query, (item, reviewer))


def set_verdict(run: RunReader, item: str, trial: str, outcomes: Json) -> None:
    run.db.execute("DELETE FROM verdicts WHERE trial = ?", (trial,))
    if outcomes:
        query = "INSERT INTO verdicts SELECT trial, trace_hash, ? FROM review_items WHERE id = ?"
        run.db.execute(query, (json.dumps(outcomes), item))


def drafts(run: RunReader, reviewer: str) -> Iterator[tuple[str, int, Json | None, str]]:
    """Yield each draft's item, time of edit, answers (None once it is emptied) and note."""
    query = "SELECT item, edited, answers, note FROM drafts WHERE reviewer = ?"
    for item, edited, answers, note in run.db.execute(query, (reviewer,)):
        yield item, edited, answers and json.loads(answers), note


def save_draft(
    run: RunReader, item: str, reviewer: str, edited: int, answers: Json, note: str
) -> None:
    """Commit a draft unless a newer edit is stored. A browser's requests can come out of order."""
    query = """INSERT INTO drafts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE
               SET edited = ?3, answers = ?4, note = ?5 WHERE ?3 >= edited"""
    with run.db:
        run.db.execute(query, (item, reviewer, edited, json.dumps(answers), note))
