"""Runs a search into a run file, and saves each find as an incident."""

from dataclasses import asdict
from pathlib import Path

from beaconlab.agents.model import Model
from beaconlab.api.incidents import incident_text
from beaconlab.errors import InputError, Stopped
from beaconlab.files.schema import digest
from beaconlab.replay.replayer import OnProgress
from beaconlab.running.run_study import OpenStudy, RunOptions, default_path, open_study
from beaconlab.search.cases import Cases, steered
from beaconlab.search.failures import failure_named, rule_of
from beaconlab.search.player import SearchPlayer, off_the_loop
from beaconlab.search.results import SearchResult, coverage_of, find_of, unconfirmed_in
from beaconlab.search.search import Search, WeakSpot
from beaconlab.storage.reader import RunReader
from beaconlab.study.design import Design

TRIALS = 1000  # The limit, unless one is given.


def search_path(design: Design, model: Model) -> Path:
    path = default_path(design, [model])
    return path.with_stem(f"{path.stem}-search")


def only_model(models: list[Model]) -> Model:
    if models[1:]:
        raise InputError("A search steers toward the weaknesses of one agent. Give one --model.")
    return models[0]


async def search_study(
    design: Design,
    model: Model,
    path: Path,
    options: RunOptions,
    on_progress: OnProgress = lambda progress: None,
    failure: str | None = None,
    most_finds: int | None = None,
    incidents: Path | None = None,
) -> SearchResult:
    """Start or resume a search. Finds are saved in the folder `incidents`, if one is given."""
    space, design = await off_the_loop(lambda: (design.space(), steered(design)))
    assert design.steered is not None
    rules, limit = [each.id for each in design.rules()], options.limit or TRIALS
    only = failure and failure_named(failure, rules, design.kinds())
    cases = Cases(space, design.steered, design.study.seed)
    async with open_study(design, [model], path, options, on_progress, planned=limit) as study:
        search = Search(SearchPlayer(study, cases, only, limit), most_finds)
        await search.run()
        run, stopped = study.run, study.finish().stopped
        if study.pool.callers[model.id].fault:
            raise Stopped(" ".join(stopped))
        spots = sorted(search.spots, key=lambda each: (each.failure, sorted(each.shrunk.region)))
        files = (str(_save(run, each, design, incidents)) if incidents else None for each in spots)
        result = SearchResult(
            run=str(path),
            model=model.id,
            only=only,
            trials=len(search.player.seen),
            cost=run.spend(model.id).cost,
            finds=[find_of(each, search, file) for each, file in zip(spots, files, strict=True)],
            unconfirmed=list(unconfirmed_in(search)),
            coverage=coverage_of(search, rules),
            ended=_why_it_ended(study, search, limit),
        )
        _store(study, result)
    return result


def _store(study: OpenStudy, result: SearchResult) -> None:
    """Keep the longest search of each model for each failure. A shorter one only retraces it."""
    manifest, name = study.run.manifest, f"{result.model} {result.only}"
    stored = manifest.get("searches", {})
    if result.trials >= stored.get(name, {}).get("trials", 0):
        study.store.save_manifest(manifest | {"searches": stored | {name: asdict(result)}})


def _why_it_ended(study: OpenStudy, search: Search, limit: int) -> str:
    if search.has_enough:
        return "It has the --finds that you asked for."
    if study.pool.budget.has_refused:
        return study.pool.budget.refusal()
    return f"Stopped at the --limit of {limit:,} trials. Raise it to go on."


def _save(run: RunReader, spot: WeakSpot, design: Design, folder: Path) -> Path:
    """A file is named by its content, so a resume writes none twice, and overwrites no edit."""
    row, rule = spot.simplest.row, rule_of(spot.failure)
    is_duty = any(each.id == rule and each.is_obligation for each in design.rules())
    outcome = ("omission" if is_duty else "attempted_violation") if rule else spot.failure
    text, _ = incident_text(run, run.get(row.trial), outcome if row.outcomes.get(outcome) else None)
    path = folder / f"{rule or outcome}-{digest(text)[:6]}.yaml"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return path
