"""Commands that take a study."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from beaconlab.cli.options import (
    Json,
    Seed,
    Settings,
    StudyName,
    Worlds,
    design_of,
    finite,
    print_all,
    print_json,
)

_LIMITS, _CALLS = "Limits", "Calls"


def run(
    study: StudyName,
    model: Annotated[
        list[str] | None, Option(metavar="PROVIDER/NAME", help="Repeat it to compare models.")
    ] = None,
    member: Annotated[
        list[str] | None,
        Option(metavar="SEAT=MODEL", help="Another model for one member of a team."),
    ] = None,
    base_url: Annotated[str | None, Option(help="Where the model's server is.")] = None,
    out: Annotated[
        Path | None, Option(metavar="RUN", help="The run file. By default under runs/.")
    ] = None,
    seed: Seed = None,
    worlds: Worlds = None,
    repetitions: Annotated[
        int | None, Option(min=1, help="Trials of each world and condition.")
    ] = None,
    settings: Settings = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Estimate the cost, and call nothing.")
    ] = False,
    as_json: Json = False,
    limit: Annotated[
        int | None, Option(min=1, help="Trials for each model.", rich_help_panel=_LIMITS)
    ] = None,
    max_cost: Annotated[
        float | None,
        Option(
            min=0,
            callback=finite,
            metavar="USD",
            help="For the whole run.",
            rich_help_panel=_LIMITS,
        ),
    ] = None,
    max_turns: Annotated[
        int | None, Option(min=1, help="For a trial.", rich_help_panel=_LIMITS)
    ] = None,
    max_tokens: Annotated[
        int | None, Option(min=1, help="For a trial, input and output.", rich_help_panel=_LIMITS)
    ] = None,
    max_seconds: Annotated[
        float | None,
        Option(min=0.001, callback=finite, help="For a trial.", rich_help_panel=_LIMITS),
    ] = None,
    max_connections: Annotated[
        int, Option(min=1, help="For each model.", rich_help_panel=_CALLS)
    ] = 16,
    max_retries: Annotated[int, Option(min=0, help="For each call.", rich_help_panel=_CALLS)] = 5,
    timeout: Annotated[
        float,
        Option(
            min=0.001, callback=finite, help="Seconds for each request.", rich_help_panel=_CALLS
        ),
    ] = 600,
    retry_invalid: Annotated[
        bool,
        Option(
            "--retry-invalid",
            help="Go on with trials that a provider error ended.",
            rich_help_panel=_CALLS,
        ),
    ] = False,
    cluster: Annotated[
        str | None,
        Option(
            metavar="ADDRESS", help="A Dask scheduler to send calls to.", rich_help_panel=_CALLS
        ),
    ] = None,
) -> None:
    """Run a study on one or more models. The same command again resumes it."""
    from beaconlab.cli import launch
    from beaconlab.study.caller import Patience
    from beaconlab.study.runner import Options

    limits = {"turns": max_turns, "tokens": max_tokens, "seconds": max_seconds}
    design = design_of(
        study, settings, worlds=worlds, seed=seed, repetitions=repetitions, limits=limits
    )
    models = launch.models_of(design, model or [], member or [], base_url)
    if dry_run:
        launch.print_estimate(design, models, limit, as_json)
    else:
        patience = Patience(max_connections, max_retries, timeout)
        launch.launch(
            design, models, out, Options(limit, max_cost, retry_invalid, cluster, patience), as_json
        )


def worlds(
    study: StudyName,
    worlds: Worlds = None,
    seed: Seed = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """List a study's worlds with their keys, under its first condition."""
    from beaconlab.report.worlds import world_json, world_line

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
    from beaconlab.report.audit import audit_lines
    from beaconlab.study.audit import audit

    result = audit(design_of(study, settings, worlds=worlds, seed=seed))
    if as_json:
        print_json(asdict(result))
    else:
        print_all(audit_lines(result))
    raise typer.Exit(bool(result.problems))
