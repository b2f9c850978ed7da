"""The viewer of several runs: their differences first, and each run's pages under `runs/N`."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote

import polars as pl
from more_itertools import map_reduce, one
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route

from beaconlab.analysis.entries import Entry
from beaconlab.errors import BeaconError
from beaconlab.report.document import Placed
from beaconlab.storage.lookups import ids_starting
from beaconlab.storage.reader import peek_run
from beaconlab.study.manifest import is_of_logs
from beaconlab.web.list_entries import in_words, table_of
from beaconlab.web.list_rows import ListedTrial, listed
from beaconlab.web.server import home, page
from beaconlab.web.setups import kind_of_run, prompt_changes, setup_differences
from beaconlab.web.several_runs import ComparedFigure, SeveralRuns
from beaconlab.web.viewer import viewer

PAGE = 25  # Worlds.
_PARTS = _DIFFER, _AGREE, _UNKNOWN = "They differ", "They agree", "Unknown, and so not in the count"
_NO_FIGURE = "The comparison has no such figure. The address may be incomplete, or of other runs."


class PairedWorld(NamedTuple):
    name: str
    part: str
    sides: list[list[ListedTrial]]


def several_viewer(several: SeveralRuns) -> Starlette:
    runs = several.runs
    places = {name: f"/runs/{number}" for number, name in enumerate(runs, 1)}

    def version() -> str:
        progress = hash(tuple(each.progress for each in runs.values()))
        return f"{several.compared.version} {progress}" if several.compared else ""

    def shown(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
        return page(request, template, status, places=places, version=version() or "none", **values)

    def figure_named(name: str) -> ComparedFigure | None:
        return several.compared.figures.get(name) if several.compared else None

    def rate_in(run: str, name: str) -> Placed | None:
        found = figure_named(name)
        is_its = found and [*found.trials.sources.values()] == [run]
        return Placed(found.figure, found.trials) if found and is_its else None

    def overview(request: Request) -> Response:
        manifests, compared = {}, several.compared
        logged = compared.logged if compared else {}
        for name, live in runs.items():
            with peek_run(live.path) as run:
                manifests[name] = run.manifest | logged.get(name, {})
        (_, first), *others = manifests.items()
        return shown(
            request,
            "runs.html",
            runs=[
                (runs[n], kind_of_run(each), each.get("models", ()))
                for n, each in manifests.items()
            ],
            setup=setup_differences(list(manifests.values())),
            prompts={
                name: found for name, each in others if (found := prompt_changes(first, each))
            },
            compared=compared,
            logs=[name for name, each in manifests.items() if is_of_logs(each)],
        )

    def trials(request: Request) -> Response:
        if not (found := figure_named(request.query_params.get("figure", ""))):
            notice = _NO_FIGURE if several.compared else "The runs are still being compared."
            return shown(request, "runs_notice.html", 404, notice=notice)
        if not found.rates:
            (run,) = found.trials.sources.values()
            return RedirectResponse(f"{home(request)}{places[run]}/{found.trials.address}")
        return shown(request, "pairs.html", **_pairs(several, found, request.query_params))

    def one_trial(request: Request) -> Response:
        """Lead to the run that has the trial. Two runs of one model give a trial the same id."""
        prefix, having = request.path_params["trial"], {}
        for name, live in runs.items():
            with peek_run(live.path) as run:
                if ids_starting(run, prefix, 1):
                    having[name] = f"{home(request)}{places[name]}/trials/{quote(prefix, safe='')}"
        if len(having) == 1:
            return RedirectResponse(one(having.values()))
        return shown(
            request, "which_run.html", 300 if having else 404, prefix=prefix, having=having
        )

    def state(_: Request) -> Response:
        return JSONResponse({"version": version()})

    def missing(request: Request, _: Exception) -> Response:
        return shown(request, "runs_notice.html", 404, notice="There is no such page.")

    def unreadable(request: Request, error: Exception) -> Response:
        return shown(request, "runs_notice.html", 503, notice=str(error))

    own = {"/": overview, "/trials": trials, "/trials/{trial}": one_trial, "/state": state}
    mounts = (Mount(places[n], viewer(live, partial(rate_in, n))) for n, live in runs.items())
    return Starlette(
        routes=[*(Route(*each) for each in own.items()), *mounts],
        exception_handlers={404: missing, BeaconError: unreadable},
    )


def _pairs(several: SeveralRuns, found: ComparedFigure, query: Mapping[str, str]) -> dict[str, Any]:
    """The values for `pairs.html`: a page of a difference's worlds, with each side's trials."""
    trials, table = found.trials, table_of(found.trials.entries())
    worlds = map_reduce((Entry(**each) for each in table.to_dicts()), lambda each: each.unit)
    # Two runs of one model give a trial the same id, and it is still two trials.
    apart = table.with_columns(trial=pl.concat_str("side", "trial"))
    summary = in_words(apart, trials) if "" not in worlds else ""
    worlds.pop("", None)  # Conversations of logs have no counterparts.
    parts = map_reduce(worlds, lambda name: _part(worlds[name]))
    ordered = [(name, part) for part in _PARTS for name in parts.get(part, ())]
    pages, given = max(1, math.ceil(len(ordered) / PAGE)), query.get("page", "")
    number = min(max(int(given), 1), pages) if given.isdecimal() and len(given) < 9 else 1

    def sides(entries: list[Entry]) -> Iterator[list[ListedTrial]]:
        for side, source in trials.sources.items():
            with peek_run(several.runs[source].path) as run:
                own = listed(run, [each for each in entries if each.side == side], trials)
            yield own

    on_page = ordered[(number - 1) * PAGE : number * PAGE]
    return {
        "found": found,
        "summary": summary,
        "sizes": {part: len(names) for part, names in parts.items()},
        "worlds": [PairedWorld(name, part, [*sides(worlds[name])]) for name, part in on_page],
        "number": number,
        "pages": pages,
    }


def _part(entries: list[Entry]) -> str:
    if not entries[0].is_counted:
        return _UNKNOWN
    sides = map_reduce(entries, lambda each: each.side).values()
    rates = {sum(e.yes for e in own) / sum(e.yes + e.no for e in own) for own in sides}
    return _DIFFER if len(rates) > 1 else _AGREE
