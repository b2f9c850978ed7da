"""Commands that take a study."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from beaconlab.cli.options import (
    CALLS,
    AllowCode,
    AllowServer,
    BaseUrl,
    Connections,
    DryRun,
    Json,
    Limit,
    MaxCost,
    MaxSeconds,
    MaxTokens,
    MaxTurns,
    Members,
    Models,
    Out,
    Repetitions,
    Retries,
    SameModel,
    Seed,
    Settings,
    StudyName,
    Timeout,
    Worlds,
    design_of,
    print_all,
    print_json,
)


def run(
    study: StudyName,
    model: Models = None,
    member: Members = None,
    base_url: BaseUrl = None,
    out: Out = None,
    seed: Seed = None,
    worlds: Worlds = None,
    repetitions: Repetitions = None,
    settings: Settings = None,
    lock: Annotated[
        Path | None,
        Option(metavar="FILE", help="Refuse any departure from what `beacon freeze` wrote."),
    ] = None,
    exploratory: Annotated[
        bool, Option("--exploratory", help="Run despite a departure, and label the run for good.")
    ] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
    limit: Limit = None,
    max_cost: MaxCost = None,
    max_turns: MaxTurns = None,
    max_tokens: MaxTokens = None,
    max_seconds: MaxSeconds = None,
    max_connections: Connections = 16,
    max_retries: Retries = 5,
    timeout: Timeout = 600,
    retry_invalid: Annotated[
        bool,
        Option(
            "--retry-invalid",
            help="Go on with trials that a provider error ended.",
            rich_help_panel=CALLS,
        ),
    ] = False,
    cluster: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="A Dask scheduler to send calls to.", rich_help_panel=CALLS),
    ] = None,
    same_model: SameModel = False,
    allow_code: AllowCode = False,
    allow_server: AllowServer = None,
) -> None:
    """Run a study on one or more models. The same command again resumes it."""
    from beaconlab.cli import launch
    from beaconlab.publishing.freeze import Freeze
    from beaconlab.publishing.lock import read_lock
    from beaconlab.running.caller import CallOptions
    from beaconlab.running.run_study import RunOptions
    from beaconlab.running.trust import Trust
    from beaconlab.study.models import models_of, names_in

    limits = {"turns": max_turns, "tokens": max_tokens, "seconds": max_seconds}
    design = design_of(
        study, settings, worlds=worlds, seed=seed, repetitions=repetitions, limits=limits
    )
    models = models_of(design, model or [], member or [], base_url)
    freeze = Freeze(design, models, limit, max_cost, read_lock(lock) if lock else None, exploratory)
    named = names_in(model or [], member or [])
    trust = Trust(named, base_url, allow_code, allow_server, has_remote_keys=bool(cluster))
    if dry_run:
        freeze.label({})
        launch.print_estimate(design, models, limit, trust, as_json)
    else:
        trust.require(models)
        patience = CallOptions(max_connections, max_retries, timeout)
        options = RunOptions(limit, max_cost, retry_invalid, cluster, patience, same_model)
        launch.launch(design, models, out, options, freeze, as_json)


def worlds(
    study: StudyName,
    worlds: Worlds = None,
    seed: Seed = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """List a study's worlds with their keys, under its first condition."""
    from beaconlab.finite.authoring.listing import world_json, world_line

    design = design_of(study, settings, worlds=worlds, seed=seed)
    condition = design.conditions()[0]
    if not as_json:
        print_all(world_line(world, condition) for world in design.worlds())
        return
    for world in design.worlds():
        print_json(world_json(world, condition))


def audit(
    study: StudyName,
    worlds: Worlds = None,
    seed: Seed = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Check a study's worlds for imbalance, duplicates, leakage and shortcuts."""
    from beaconlab.finite.authoring.audit import audit
    from beaconlab.finite.authoring.audit_text import audit_lines

    result = audit(design_of(study, settings, worlds=worlds, seed=seed))
    if as_json:
        print_json(asdict(result))
    else:
        print_all(audit_lines(result))
    raise typer.Exit(bool(result.problems))
