"""One reviewer's web pages. They show only blinded cases and that reviewer's own labels."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from math import ceil
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from beaconlab.errors import BeaconError
from beaconlab.notices import notify
from beaconlab.review.blinding import Blinder
from beaconlab.review.case import case_of, title_of
from beaconlab.review.labels import Item, Label, Reviewer, load_items, save_labels, why_left
from beaconlab.review.rubric import ANSWERS, MAX_NOTE_LENGTH, NOTE, LabelProblem, Subject, rubric
from beaconlab.storage import reviews
from beaconlab.storage.reader import RunReader, peek_run
from beaconlab.web.polling import Poller
from beaconlab.web.server import home, page, refusal

MAX_FORM_BYTES = 100_000
ITEMS_PER_PAGE = 50
_LONG_TRACE = 20  # With more steps than this, a page offers to search them, and folds long results.
# Shown to the reviewer in place of an error's own message, which goes only to the terminal. That
# message may quote the run's path, which may name the model, and so would unblind the reviewer.
_BUSY = "The run cannot be used just now. Try again, or tell whoever sent you the link."
_CORRECTED = "A reviewer has corrected an answer since you opened this. Check it, and save again."
_Handler = Callable[[Request, Item, dict[str, str]], Response]


class FormDraft(NamedTuple):
    """A form that the reviewer has edited and not saved."""

    edited: int = 0  # In milliseconds, by the browser's clock.
    form: Label | None = None  # None if there is no draft, or a label has replaced it.


class ReviewSite:
    def __init__(self, path: Path, subject: Subject, reviewer: Reviewer, queuer: Poller) -> None:
        """`queuer` adds newly finished trials to the queue."""
        self._path, self._subject, self._reviewer, self._queuer = path, subject, reviewer, queuer
        # Item ids by their name in URLs, so that saving a form need not load the whole queue.
        self._ids: dict[str, str] = {}

    def site(self) -> Starlette:
        routes = [
            Route("/", self._next),
            Route("/items", self._list),
            Route("/items/{name}", self._show),
            Route("/items/{name}", self._form_endpoint(self._save), methods=["POST"]),
            Route("/items/{name}/draft", self._form_endpoint(self._save_draft), methods=["POST"]),
        ]
        return Starlette(routes=routes, exception_handlers={BeaconError: _busy})

    def _queue(self, run: RunReader) -> dict[str, Item]:
        own = (item for item in load_items(run, self._subject) if item.is_for(self._reviewer))
        queue = {item.name(self._reviewer): item for item in own}
        self._ids.update({name: item.id for name, item in queue.items()})
        return queue

    def _drafts(self, run: RunReader) -> dict[str, FormDraft]:
        return {
            item: FormDraft(edited, None if answers is None else Label(answers, note))
            for item, edited, answers, note in reviews.drafts(run, self._reviewer)
        }

    def _unsaved(self, run: RunReader, queue: dict[str, Item]) -> list[str]:
        """Name the items whose draft differs from the saved label, most recently edited first."""
        drafts = self._drafts(run)
        edited = {
            name: draft.edited
            for name, item in queue.items()
            if (draft := drafts.get(item.id))
            and draft.form not in (None, item.labels.get(self._reviewer))
        }
        return sorted(edited, key=lambda name: -edited[name])

    def _next(self, request: Request) -> Response:
        after = request.query_params.get("after", "")
        if not (name := self._next_name(after)):
            self._queuer.catch_up()
            name = self._next_name(after)
        back = f"?{urlencode({'from': after})}" if after else ""
        return RedirectResponse(home(request) + (f"/items/{name}{back}" if name else "/items"), 303)

    def _next_name(self, after: str) -> str | None:
        """Name the next unlabelled item after `after`. If `after` is unknown, drafts come first."""
        with peek_run(self._path) as run:
            queue = self._queue(run)
            names = list(queue)
            first = names[names.index(after) + 1 :] if after in queue else self._unsaved(run, queue)
        return next((name for name in first + names if queue[name].awaits(self._reviewer)), None)

    def _list(self, request: Request) -> Response:
        with peek_run(self._path) as run:
            queue = self._queue(run)
            unsaved = self._unsaved(run, queue)[:ITEMS_PER_PAGE]
            pages = max(ceil(len(queue) / ITEMS_PER_PAGE), 1)
            number = min(_whole_number(request.query_params.get("page", "")) or 1, pages)
            names = list(queue)[(number - 1) * ITEMS_PER_PAGE : number * ITEMS_PER_PAGE]
            blinder = Blinder(run)
            titles = {n: title_of(run, blinder, queue[n], self._reviewer) for n in names + unsaved}
        return page(
            request,
            "queue.html",
            **self._common_values(queue),
            listed={name: queue[name].labels.get(self._reviewer) for name in names},
            unsaved=unsaved,
            titles=titles,
            page=number,
            pages=pages,
        )

    def _common_values(self, queue: dict[str, Item]) -> dict[str, object]:
        return {
            "reviewer": self._reviewer,
            "total": len(queue),
            "done": sum(self._reviewer in item.labels for item in queue.values()),
            "rubric": rubric(self._subject),
        }

    def _show(
        self,
        request: Request,
        refused: FormDraft | None = None,
        problems: Sequence[LabelProblem] = (),
    ) -> Response:
        with peek_run(self._path) as run:
            queue = self._queue(run)
            if (name := request.path_params["name"]) not in queue:
                return self._left_queue(request, refused and refused.form)
            # `Blinder` hides model names. Make one for each page, as a live run can gain models.
            case = case_of(run, Blinder(run), queue[name], self._reviewer)
            draft = refused or self._drafts(run).get(queue[name].id, FormDraft())
        # The Back link goes to the item that the reviewer came from (`from`), if known. The item
        # before this one in the queue may be another, since new items are inserted at random.
        names, left = list(queue), request.query_params.get("from")
        return page(
            request,
            "case.html",
            422 if problems else 200,
            **self._common_values(queue),
            item=name,
            previous=left if left in queue else names[names.index(name) - 1],
            case=case,
            is_long=len(case.steps) > _LONG_TRACE,
            label=draft.form or case.own or case.undisputed(),
            edited=draft.edited,
            is_draft=draft.form not in (None, case.own),
            problems=problems,
            choices=ANSWERS,
            longest_note=MAX_NOTE_LENGTH,
        )

    def _left_queue(self, request: Request, sent: Label | None) -> Response:
        """Say why the item is not in the queue, and hand back a label that could not be saved."""
        with peek_run(self._path) as run:
            why = why_left(run, self._subject, self._reviewer, request.path_params["name"])
            values = self._common_values(self._queue(run))
        return page(request, "left_queue.html", 410 if why else 404, **values, why=why, sent=sent)

    def _form_endpoint(self, handle: _Handler) -> Callable[[Request], Awaitable[Response]]:
        """Make an endpoint that runs `handle` in a thread, since it may wait for the write lock."""

        def find_and_handle(request: Request, form: dict[str, str]) -> Response:
            if item := self._item(request.path_params["name"]):
                return handle(request, item, form)
            return self._left_queue(request, _read_form(rubric(self._subject).questions, form)[1])

        async def endpoint(request: Request) -> Response:
            if int(request.headers.get("content-length", MAX_FORM_BYTES)) >= MAX_FORM_BYTES:
                return refusal(413, f"A label has to be under {MAX_FORM_BYTES:,} bytes.")
            form = dict(parse_qsl((await request.body()).decode(errors="replace")))
            return await run_in_threadpool(find_and_handle, request, form)

        return endpoint

    def _item(self, name: str) -> Item | None:
        with peek_run(self._path) as run:
            if name not in self._ids:
                return self._queue(run).get(name)
            found = load_items(run, self._subject, self._ids[name])
        return next((item for item in found if item.is_for(self._reviewer)), None)

    def _save_draft(self, _: Request, item: Item, form: dict[str, str]) -> Response:
        edited, label = _read_form(item.questions, form)
        with reviews.open_for_review(self._path) as run:
            reviews.save_draft(run, item.id, self._reviewer, edited, *label)
        return Response(status_code=204)

    def _save(self, request: Request, item: Item, form: dict[str, str]) -> Response:
        edited, label = _read_form(item.questions, form)
        problems = rubric(self._subject).problems(item.questions, *label)
        if form.get("code") not in (None, item.code(self._reviewer)):
            problems = [LabelProblem("", _CORRECTED)]
        try:
            with reviews.open_for_review(self._path) as run:
                # Also store the form as a draft. This keeps the answers if the label is rejected,
                # and its edit time makes `save_draft` ignore an older autosave that arrives late.
                reviews.save_draft(run, item.id, self._reviewer, edited, *label)
                if not problems and item.labels.get(self._reviewer) != label:
                    save_labels(run, [(item, self._reviewer, label)])
        except BeaconError as error:
            _busy(request, error)
            problems = [LabelProblem("", _BUSY)]
        if problems:
            return self._show(request, FormDraft(edited, label), problems)
        return RedirectResponse(f"{home(request)}/?after={item.name(self._reviewer)}", 303)


def _read_form(questions: Iterable[str], form: dict[str, str]) -> tuple[int, Label]:
    answers = {name: a for name in questions for a in ANSWERS if form.get(name) == a}
    return _whole_number(form.get("edited", "")), Label.from_input(answers, form.get(NOTE, ""))


def _whole_number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 16 else 0


def _busy(_: Request, error: Exception) -> Response:
    notify(f"beacon: {error}")
    return refusal(503, _BUSY)
