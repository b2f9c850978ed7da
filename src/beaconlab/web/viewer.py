"""The viewer of one run: the report with a link on every rate, the trials, and each trial."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from beaconlab.errors import BeaconError
from beaconlab.report.document import Placed
from beaconlab.storage.lookups import ids_starting
from beaconlab.storage.reader import peek_run
from beaconlab.web.list_address import ListAddress
from beaconlab.web.listing import listing
from beaconlab.web.live_run import LiveRun
from beaconlab.web.server import TEMPLATES, home, page

MOST_CANDIDATES = 50
_SHORTEST_PREFIX = 3  # In the search box, where a shorter one is more likely part of a word.


def viewer(live: LiveRun, compared: Callable[[str], Placed | None] | None = None) -> Starlette:
    """If the run is one of several, `compared` finds a rate of its own in their comparison."""

    def shown(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
        runs = home(request).rpartition("/runs/")[0] if compared else None
        return page(request, template, status, viewed=live, all_runs=runs, **values)

    def report(request: Request) -> Response:
        snapshot = live.at(request.query_params)
        template = "finds.html" if snapshot.is_of_a_search else "overview.html"
        return shown(request, template, snapshot=snapshot)

    def trials(request: Request) -> Response:
        address = ListAddress.of(request.query_params.multi_items())
        snapshot, typed = live.at(address.reference), address.query.get("q", "").strip().casefold()
        placed = compared(address.query.get("figure", "")) if compared else None
        found, ids = listing(snapshot, live.path, address, placed), []
        if len(typed) >= _SHORTEST_PREFIX:  # The list has no replays, and may have filters.
            with peek_run(live.path) as run:
                ids = ids_starting(run, typed, MOST_CANDIDATES + 1)
        return shown(request, "trials.html", snapshot=snapshot, **_candidates(ids), **found)

    def one_trial(request: Request) -> Response:
        from beaconlab.web import trial  # Slow to import, and the first page needs none of it.

        id = request.path_params["trial"]
        with peek_run(live.path) as run:
            values = trial.trial_values(run, id)
            ids = [] if values else ids_starting(run, id, MOST_CANDIDATES + 1)
        if values:
            return shown(request, "trial.html", snapshot=None, **values)
        if len(ids) == 1:
            return RedirectResponse(f"{home(request)}/trials/{quote(ids[0], safe='')}")
        status = 300 if ids else 404
        return shown(request, "which.html", status, snapshot=None, prefix=id, **_candidates(ids))

    def state(request: Request) -> Response:
        snapshot = live.at(request.query_params)
        # A page that has the whole report, from before a restart, must not swap it for a part.
        version = snapshot.version if snapshot.is_whole else None
        progress = TEMPLATES.render("progress.html", viewed=live)
        return JSONResponse({"version": version, "progress": progress})

    def missing(request: Request, _: Exception) -> Response:
        return shown(request, "notice.html", 404, snapshot=None, notice="There is no such page.")

    def unreadable(request: Request, error: Exception) -> Response:
        return shown(request, "notice.html", 503, snapshot=None, notice=str(error))

    routes = {"/": report, "/trials": trials, "/trials/{trial}": one_trial, "/state": state}
    return Starlette(
        routes=[Route(*each) for each in routes.items()],
        exception_handlers={404: missing, BeaconError: unreadable},
    )


def _candidates(ids: list[str]) -> dict[str, object]:
    return {"candidates": ids[:MOST_CANDIDATES], "has_more_candidates": bool(ids[MOST_CANDIDATES:])}
