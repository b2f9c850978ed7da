"""The viewer: the report with a link on every rate, the trials behind it, and each trial."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from beaconlab.errors import BeaconError
from beaconlab.storage.reader import peek_run
from beaconlab.web import trial
from beaconlab.web.listing import listing
from beaconlab.web.live_run import LiveRun
from beaconlab.web.server import page, refusal


def viewer(live: LiveRun) -> Starlette:
    def report(request: Request) -> Response:
        return page(request, "overview.html", snapshot=live.latest)

    def trials(request: Request) -> Response:
        snapshot = live.latest
        with peek_run(live.path) as run:
            found = listing(snapshot, run, request.query_params.multi_items())
        return page(request, "trials.html", snapshot=snapshot, **found)

    def one_trial(request: Request) -> Response:
        with peek_run(live.path) as run:
            values = trial.trial_values(run, request.path_params["trial"], request.query_params)
        if values is None:
            return refusal(404, "No finished trial has that id.")
        return page(request, "trial.html", snapshot=None, **values)

    def state(_: Request) -> Response:
        return JSONResponse({"version": live.latest.version})

    def unreadable(_: Request, error: Exception) -> Response:
        return refusal(503, str(error))

    routes = {"/": report, "/trials": trials, "/trials/{trial}": one_trial, "/state": state}
    return Starlette(
        routes=[Route(*each) for each in routes.items()],
        exception_handlers={BeaconError: unreadable},
    )
