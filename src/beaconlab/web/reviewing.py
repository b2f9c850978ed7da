"""One reviewer's site. It shows cases and that reviewer's own labels, and nothing else."""

import sys
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from beaconlab.errors import BeaconError
from beaconlab.review.blinding import Blind
from beaconlab.review.case import case_of
from beaconlab.review.ledger import Item, Label, Reviewer, append, items
from beaconlab.review.rubric import ANSWERS, MOST_NOTE_CHARACTERS, Subject, rubric
from beaconlab.study import database
from beaconlab.study.run import Run, open_run
from beaconlab.text import for_terminal
from beaconlab.web.server import home, page, refusal

MOST_FORM_BYTES = 100_000
MOST_LISTED = 500
_NO_ITEM = "There is no such item in your queue."
# The cause goes to the terminal, since a run's path may name its model.
_BUSY = "The run cannot be used just now. Try again, or tell whoever sent you the link."


class Desk:
    """Its handlers do not wait for each other's work on the run, so labels are saved in turn."""

    def __init__(self, path: Path, subject: Subject, reviewer: Reviewer, blind: Blind) -> None:
        self._path, self._subject, self._reviewer, self._blind = path, subject, reviewer, blind

    def site(self) -> Starlette:
        routes = [
            Route("/", self._next),
            Route("/items", self._list),
            Route("/items/{code}", self._show),
            Route("/items/{code}", self._save, methods=["POST"]),
        ]
        return Starlette(routes=routes, exception_handlers={BeaconError: _busy})

    def _queue(self, run: Run) -> dict[str, Item]:
        own = (item for item in items(run, self._subject) if item.is_for(self._reviewer))
        return {item.code(self._reviewer): item for item in own}

    async def _next(self, request: Request) -> Response:
        """The first that awaits a label after the one just left, so that a skipped one waits."""
        with open_run(self._path) as run:
            queue = self._queue(run)
        codes, after = list(queue), request.query_params.get("after", "")
        start = codes.index(after) + 1 if after in queue else 0
        due = (c for c in codes[start:] + codes[:start] if queue[c].awaits(self._reviewer))
        return RedirectResponse(f"{home(request)}/items{next((f'/{c}' for c in due), '')}", 303)

    async def _list(self, request: Request) -> Response:
        with open_run(self._path) as run:
            own = {code: i.labels.get(self._reviewer) for code, i in self._queue(run).items()}
        labelled = [(code, label) for code, label in own.items() if label]
        return page(
            request,
            "queue.html",
            reviewer=self._reviewer,
            total=len(own),
            done=len(labelled),
            labelled=labelled[-MOST_LISTED:],
        )

    async def _show(self, request: Request) -> Response:
        return self._page(request)

    def _page(self, request: Request, draft: Label | None = None, flaw: str = "") -> Response:
        with open_run(self._path) as run:
            queue = self._queue(run)
            if (code := request.path_params["code"]) not in queue:
                return refusal(404, _NO_ITEM)
            case = case_of(run, self._blind, queue[code], self._reviewer)
        agreed = {
            name: answer
            for name, answer in (case.opinions[0].answers if case.opinions else {}).items()
            if name not in case.disputed and not case.questions[name].optional
        }
        codes = list(queue)
        return page(
            request,
            "case.html",
            422 if flaw else 200,
            reviewer=self._reviewer,
            total=len(queue),
            done=sum(self._reviewer in item.labels for item in queue.values()),
            previous=codes[codes.index(code) - 1],
            case=case,
            rubric=rubric(self._subject),
            label=draft or case.own or Label(agreed),
            flaw=flaw,
            choices=ANSWERS,
            longest_note=MOST_NOTE_CHARACTERS,
        )

    async def _save(self, request: Request) -> Response:
        if int(request.headers.get("content-length", MOST_FORM_BYTES)) >= MOST_FORM_BYTES:
            return refusal(413, f"A label has to be under {MOST_FORM_BYTES:,} bytes.")
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        with open_run(self._path) as run:
            item = self._queue(run).get(code := request.path_params["code"])
        if not item:
            return refusal(404, _NO_ITEM)
        answers = {name: a for name in item.questions for a in ANSWERS if form.get(name) == a}
        label = Label.typed(answers, form.get("note", ""))
        if flaw := rubric(self._subject).flaw(item.questions, *label):
            return self._page(request, label, flaw)
        try:
            if item.labels.get(self._reviewer) != label:
                with database.writing(self._path) as connection:
                    append(Run(connection), [(item, self._reviewer, label)])
        except BeaconError as error:
            _busy(request, error)
            return self._page(request, label, _BUSY)
        return RedirectResponse(f"{home(request)}/?after={code}", 303)


def _busy(_: Request, error: Exception) -> Response:
    print(f"beacon: {for_terminal(str(error))}", file=sys.stderr)
    return refusal(503, _BUSY)
