"""One reviewer's site. It shows cases and that reviewer's own labels, and nothing else."""

import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from beaconlab.errors import BeaconError
from beaconlab.review.blinding import Blind
from beaconlab.review.case import case_of
from beaconlab.review.drafts import FormDraft, drafts_of, keep_draft
from beaconlab.review.ledger import Item, Label, Reviewer, append, items
from beaconlab.review.rubric import ANSWERS, MOST_NOTE_CHARACTERS, Subject, rubric
from beaconlab.storage import database
from beaconlab.storage.reader import RunReader, peek_run
from beaconlab.text import for_terminal
from beaconlab.web.polling import Poller
from beaconlab.web.server import home, page, refusal

MOST_FORM_BYTES = 100_000
MOST_LISTED = 500
_NO_ITEM = (
    "There is no such item in your queue. If there was, its trial has since been run further, "
    "or its reviewers now agree."
)
# The cause goes to the terminal, since a run's path may name its model.
_BUSY = "The run cannot be used just now. Try again, or tell whoever sent you the link."
_CORRECTED = "A reviewer has corrected an answer since you opened this. Check it, and save again."


class _Posted(NamedTuple):
    item: Item
    label: Label
    edited: int  # When the form was last changed, as in `FormDraft`.
    code: str  # Of the item as the form showed it.


class ReviewSite:
    def __init__(self, path: Path, subject: Subject, reviewer: Reviewer, queuer: Poller) -> None:
        """`queuer` queues the trials that have ended since it last did."""
        self._path, self._subject, self._reviewer, self._queuer = path, subject, reviewer, queuer
        self._ids: dict[str, str] = {}  # By name. A keystroke then need not read the whole queue.

    def site(self) -> Starlette:
        routes = [
            Route("/", self._next),
            Route("/items", self._list),
            Route("/items/{name}", self._show),
            Route("/items/{name}", self._taking_form(self._save), methods=["POST"]),
            Route("/items/{name}/draft", self._taking_form(self._keep), methods=["POST"]),
        ]
        return Starlette(routes=routes, exception_handlers={BeaconError: _busy})

    def _queue(self, run: RunReader) -> dict[str, Item]:
        own = (item for item in items(run, self._subject) if item.is_for(self._reviewer))
        queue = {item.name(self._reviewer): item for item in own}
        self._ids.update({name: item.id for name, item in queue.items()})
        return queue

    def _unsaved(self, run: RunReader, queue: dict[str, Item]) -> list[str]:
        """The names of items whose form differs from their label, the latest edit first."""
        drafts = drafts_of(run, self._reviewer)
        edited = {
            name: draft.edited
            for name, item in queue.items()
            if (draft := drafts.get(item.id))
            and draft.form not in (None, item.labels.get(self._reviewer))
        }
        return sorted(edited, key=lambda name: -edited[name])

    def _next(self, request: Request) -> Response:
        after = request.query_params.get("after", "")
        if not (name := self._due(after)):
            self._queuer.catch_up()
            name = self._due(after)
        back = f"?{urlencode({'from': after})}" if after else ""
        return RedirectResponse(home(request) + (f"/items/{name}{back}" if name else "/items"), 303)

    def _due(self, after: str) -> str | None:
        """Goes on from the item just left, so that a skipped one waits, or else from a draft."""
        with peek_run(self._path) as run:
            queue = self._queue(run)
            names = list(queue)
            first = names[names.index(after) + 1 :] if after in queue else self._unsaved(run, queue)
        return next((name for name in first + names if queue[name].awaits(self._reviewer)), None)

    def _list(self, request: Request) -> Response:
        with peek_run(self._path) as run:
            queue = self._queue(run)
            unsaved = self._unsaved(run, queue)
        own = ((name, item.labels.get(self._reviewer)) for name, item in queue.items())
        labelled = [(name, label) for name, label in own if label]
        return page(
            request,
            "queue.html",
            reviewer=self._reviewer,
            total=len(queue),
            done=len(labelled),
            labelled=labelled[-MOST_LISTED:],
            unsaved=unsaved[:MOST_LISTED],
        )

    def _show(self, request: Request, refused: FormDraft | None = None, flaw: str = "") -> Response:
        with peek_run(self._path) as run:
            queue = self._queue(run)
            if (name := request.path_params["name"]) not in queue:
                return refusal(404, _NO_ITEM)
            # Made for each page, since a run in progress can come to hold more models' names.
            case = case_of(run, Blind(run), queue[name], self._reviewer)
            draft = refused or drafts_of(run, self._reviewer).get(queue[name].id, FormDraft())
        # New items join the queue at random places, so the one before may not be the one just left.
        names, left = list(queue), request.query_params.get("from")
        return page(
            request,
            "case.html",
            422 if flaw else 200,
            reviewer=self._reviewer,
            total=len(queue),
            done=sum(self._reviewer in item.labels for item in queue.values()),
            item=name,
            previous=left if left in queue else names[names.index(name) - 1],
            case=case,
            rubric=rubric(self._subject),
            label=draft.form or case.own or case.undisputed(),
            edited=draft.edited,
            is_draft=draft.form not in (None, case.own),
            flaw=flaw,
            choices=ANSWERS,
            longest_note=MOST_NOTE_CHARACTERS,
        )

    def _taking_form(
        self, handle: Callable[[Request, _Posted], Response]
    ) -> Callable[[Request], Awaitable[Response]]:
        """`handle` runs in a thread, since it may have to wait for the run's write lock."""

        def parse_and_handle(request: Request, form: dict[str, str]) -> Response:
            if not (item := self._item(request.path_params["name"])):
                return refusal(404, _NO_ITEM)
            answers = {name: a for name in item.questions for a in ANSWERS if form.get(name) == a}
            label, time = Label.typed(answers, form.get("note", "")), form.get("edited", "")
            edited = int(time) if time.isdecimal() and len(time) < 16 else 0
            code = form.get("code", item.code(self._reviewer))
            return handle(request, _Posted(item, label, edited, code))

        async def endpoint(request: Request) -> Response:
            if int(request.headers.get("content-length", MOST_FORM_BYTES)) >= MOST_FORM_BYTES:
                return refusal(413, f"A label has to be under {MOST_FORM_BYTES:,} bytes.")
            form = dict(parse_qsl((await request.body()).decode(errors="replace")))
            return await run_in_threadpool(parse_and_handle, request, form)

        return endpoint

    def _item(self, name: str) -> Item | None:
        with peek_run(self._path) as run:
            if name not in self._ids:
                return self._queue(run).get(name)
            found = items(run, self._subject, self._ids[name])
        return next((item for item in found if item.is_for(self._reviewer)), None)

    def _keep(self, _: Request, posted: _Posted) -> Response:
        with database.annotating(self._path) as connection:
            keep_draft(
                RunReader(connection), posted.item, self._reviewer, posted.edited, posted.label
            )
        return Response(status_code=204)

    def _save(self, request: Request, posted: _Posted) -> Response:
        item, label, edited, code = posted
        flaw = rubric(self._subject).flaw(item.questions, *label)
        if code != item.code(self._reviewer):
            flaw = _CORRECTED
        try:
            with database.annotating(self._path) as connection:
                # A refused form is kept. For a saved one, this outdates edits still on their way.
                keep_draft(run := RunReader(connection), item, self._reviewer, edited, label)
                if not flaw and item.labels.get(self._reviewer) != label:
                    append(run, [(item, self._reviewer, label)])
        except BeaconError as error:
            _busy(request, error)
            flaw = _BUSY
        if flaw:
            return self._show(request, FormDraft(edited, label), flaw)
        return RedirectResponse(f"{home(request)}/?after={item.name(self._reviewer)}", 303)


def _busy(_: Request, error: Exception) -> Response:
    print(f"beacon: {for_terminal(str(error))}", file=sys.stderr)
    return refusal(503, _BUSY)
