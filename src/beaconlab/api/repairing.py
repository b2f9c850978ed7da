"""Runs a repair of one failed trial, on fresh cases of the study that the trial came from."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from beaconlab.agents.model import Model
from beaconlab.core.factors import WORLD_FACTORS, Factors, read_factors
from beaconlab.core.trial import Manifest
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.repair.changes import Change
from beaconlab.repair.evidence import AGAIN
from beaconlab.repair.player import RepairPlayer
from beaconlab.repair.repair import Repair
from beaconlab.repair.results import RepairResult, Tried
from beaconlab.replay.incident import Incident
from beaconlab.replay.replayer import OnProgress, Replayer, replaying
from beaconlab.running.run_study import RunOptions
from beaconlab.search.cases import Cases
from beaconlab.search.confirming import recurs
from beaconlab.search.failures import failure_named, failures_in, rule_of
from beaconlab.search.player import off_the_loop
from beaconlab.search.results import in_words, stored_region
from beaconlab.search.shrinking import shrink
from beaconlab.study.design import Design
from beaconlab.study.manifest import as_stored
from beaconlab.study.space import CaseSpace, Region


def as_it_was_run(design: Design, manifest: Manifest) -> Design:
    """The study with the worlds and the seed that its run had."""
    stored = manifest["design"]
    if as_stored({"generate": design.generation()})["generate"] != stored.get("generate"):
        chosen = {f: list(map(str, v)) for f, v in stored["factors"].items() if f == "workflow"}
        if not chosen or design.varied(chosen).generation() != stored["generate"]:
            raise InputError(
                f"This run is not of {design.study.name} as it is now. Give --study the study "
                f"that was run, {stored['study']}, with its prompt unchanged."
            )
    chosen = {f: list(map(str, v)) for f, v in stored["factors"].items() if f in WORLD_FACTORS}
    return design.varied(chosen, seed=stored["seed"])


def _levels(manifest: Manifest, incident: Incident) -> Factors:
    """The levels that the run's trials had, the reference first."""
    design = manifest["design"]
    if "steered" in design:
        return read_factors(design["steered"])
    wordings = [{"wording": each} for each in range(design["wordings"])]
    crossed = [{f: level} for f, levels in design["factors"].items() for level in levels]
    found: dict[str, dict[object, None]] = {}
    for levels in (manifest["reference"], *manifest["arms"], *crossed, *wordings):
        for factor in levels.keys() - WORLD_FACTORS.keys():
            found.setdefault(factor, {})[levels[factor]] = None
    for factor, level in vars(incident.setup.condition).items():
        found.setdefault(factor, {})[level] = None
    return read_factors({factor: list(found[factor]) for factor in sorted(found)})


async def repair_trial(
    design: Design,
    incident: Incident,
    changes: Sequence[Change],
    path: Path,
    model: Model,
    options: RunOptions,
    on_progress: OnProgress,
    *,
    failure: str | None,
    margin: float,
    most_cases: int,
) -> RepairResult:
    diffs = {each: each.diff(incident.setup) for each in changes}
    space = await off_the_loop(design.space)
    only = failure and failure_named(failure, [e.id for e in design.rules()], design.kinds())
    async with replaying(path, model, options, on_progress) as replayer:
        levels = _levels(replayer.run.manifest, incident)
        failure, region = await _weak_spot(replayer, incident, space, levels, only)
        # Other changes get other cases, so that no wording can be fitted to them by trying again.
        cases = Cases(space, levels, digest([incident.id, *map(astuple, changes)]))
        point = await off_the_loop(lambda: cases.point_of(*incident.setup[:2]))
        region = {n: [point[n]] if cases.facts[n].is_seed else v for n, v in region.items()}
        player = RepairPlayer(replayer, incident, cases)
        repair = Repair(player, failure, region, changes, margin, most_cases)
        await repair.run(point)
        spent = replayer.spent()
    tried = [_tried(repair, each, diffs[each]) for each in changes]
    tried.sort(key=lambda e: (e.verdict != "recommended", e.evidence[0].high))
    caveats = [f"The model differs from the run's: {each}." for each in incident.drift]
    caveats += [f"{spent.invalid} trials were cut short."] if spent.invalid else []
    caveats.append("What the agent said was not read. Gate the new prompt before it ships.")
    where = {name: in_words(cases.facts[name], each) for name, each in region.items()}
    totals = spent.replays, spent.cost, caveats
    return RepairResult(incident.id, model.id, failure, where, margin, tried, *totals)


async def _weak_spot(
    replayer: Replayer, incident: Incident, space: CaseSpace, levels: Factors, only: str | None
) -> tuple[str, Region]:
    """The trial's failure, and where it occurs: as a search found, or else by shrinking now."""
    cases = Cases(space, levels, incident.id)
    searches = replayer.run.manifest.get("searches", {}).values()
    for find in (find for each in searches for find in each["finds"]):
        if incident.id == find["simplest"] and only in (None, find["failure"]):
            return find["failure"], stored_region(find["region"], cases)
    if not (failures := failures_in(next(replayer.run.rows(incident.id)), only)):
        what = only or "a failure"
        raise InputError(
            f"Trial {incident.id} does not show {what}, so there is nothing to repair."
        )
    player, failure = RepairPlayer(replayer, incident, cases, only), failures[0]
    point = await off_the_loop(lambda: cases.point_of(*incident.setup[:2]))
    shrunk = await recurs(player, point, failure, 0) and await shrink(
        player, point, failure, player.seen[:]
    )
    if not shrunk:
        raise InputError(
            f"The failure of {incident.id} ({rule_of(failure) or failure}) seldom comes back, so "
            "no repair could be shown to work. `beacon search` looks for where it is common."
        )
    return failure, shrunk.region


def _tried(repair: Repair, change: Change, diff: str) -> Tried:
    ledger = repair.ledgers[change]
    costs = list(ledger.costs()) if ledger.near or ledger.anywhere else []
    again = [ledger.cost(name, AGAIN, pairs) for name, pairs in ledger.again.items()]
    groups = ledger.inside, ledger.near, ledger.anywhere, *ledger.again.values()
    ids = [(a.row.trial, b.row.trial) for pairs in groups for a, b in pairs]
    return Tried(
        change.name, diff, *repair.verdicts[change], [*ledger.gains(), *costs, *again], ids
    )
