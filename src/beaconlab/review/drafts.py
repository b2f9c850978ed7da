"""Keeps each reviewer's half-answered forms. Nothing but that reviewer's own page reads them."""

import json
from typing import NamedTuple

from beaconlab.review.ledger import Item, Label, Reviewer
from beaconlab.storage.reader import RunReader


class FormDraft(NamedTuple):
    edited: int = 0  # In milliseconds, by the browser's clock.
    form: Label | None = None  # None if there is no draft, or a label has replaced it.


def keep_draft(run: RunReader, item: Item, reviewer: Reviewer, edited: int, form: Label) -> None:
    """A browser's requests can arrive out of order, so an older edit never replaces a newer."""
    with run.db:
        run.db.execute(
            """INSERT INTO drafts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE
               SET edited = ?3, answers = ?4, note = ?5 WHERE ?3 >= edited""",
            (item.id, reviewer, edited, json.dumps(form.answers), form.note),
        )


def drafts_of(run: RunReader, reviewer: Reviewer) -> dict[str, FormDraft]:
    """By the id of the item."""
    query = "SELECT item, edited, answers, note FROM drafts WHERE reviewer = ?"
    return {
        item: FormDraft(edited, answers and Label(json.loads(answers), note))
        for item, edited, answers, note in run.db.execute(query, (reviewer,))
    }
