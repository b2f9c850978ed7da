"""`beacon search` and `beacon repair`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from beaconlab.cli import flags
from beaconlab.cli.flag_groups import ReplayFlags, RunFlags, WorldFlags, with_flag_groups
from beaconlab.cli.flags import limit_flag
from beaconlab.cli.output import print_result
from beaconlab.errors import Stopped

change_flag = partial(Option, rich_help_panel="Changes, each tried alone")
Failure = Annotated[
    str | None, Option("--failure", metavar="NAME", help="Only this rule, or this outcome.")
]


@with_flag_groups
def search(
    study: flags.StudyName,
    *,
    model: Annotated[
        list[str] | None, Option(metavar="PROVIDER/NAME", help="The model to test.")
    ] = None,
    member: flags.Members = None,
    failure: Failure = None,
    seed: flags.Seed = None,
    settings: flags.Settings = None,
    out: flags.Out = None,
    incidents: Annotated[
        Path, Option(metavar="FOLDER", help="Where each find is saved for the gate.")
    ] = Path("incidents"),
    dry_run: flags.DryRun = False,
    as_json: flags.Json = False,
    max_cost: flags.MaxCost = None,
    limit: Annotated[int, limit_flag(min=1, max=20_000, help="The most trials.")] = 1000,
    finds: Annotated[int | None, limit_flag(min=1, help="Stop after this many finds.")] = None,
    max_turns: flags.MaxTurns = None,
    calls: RunFlags,
) -> None:
    """Steer toward the cases in which an agent fails. Repeat the command to resume."""
    from beaconlab.api.searching import only_model, search_path, search_study
    from beaconlab.cli.dry_run import print_most
    from beaconlab.cli.progress import run_with_progress
    from beaconlab.report.search import search_page
    from beaconlab.study.models import models_of, names_in

    chosen = WorldFlags(seed, None, settings)
    design = chosen.design(study, calls.allow_code, limits={"turns": max_turns})
    agent = only_model(models_of(design, model or [], member or [], calls.base_url))
    trust = calls.trust(names_in(model or [], member or []))
    if dry_run:
        print_most(design, agent, limit, trust, as_json)
        return
    trust.require([agent])
    path, options = (
        out or search_path(design, agent),
        calls.run_options(limit=limit, max_cost=max_cost),
    )
    work = partial(
        search_study,
        design,
        agent,
        path,
        options,
        failure=failure,
        most_finds=finds,
        incidents=incidents,
    )
    resume = f"The same command resumes {path}."
    try:
        result = run_with_progress("trials", work, resume)
    except Stopped as stop:
        raise Stopped(f"{stop} {resume}") from None
    needs_code = calls.allow_code or agent.provider == "python"
    again = [study, *(["--allow-code"] if needs_code else [])]
    again += ["--base-url", calls.base_url] if calls.base_url else []
    print_result(as_json, asdict(result), search_page(result, again))
    raise Exit(bool(result.finds or result.unconfirmed) or result.is_blind)


@with_flag_groups
def repair(
    path: flags.RunPath,
    trial: flags.TrialId,
    *,
    study: Annotated[
        str, Option("--study", metavar="STUDY", help="The run's study, which makes the cases.")
    ],
    append: Annotated[
        list[str] | None, change_flag(metavar="TEXT", help="Add to the system prompt.")
    ] = None,
    replace: Annotated[
        list[str] | None, change_flag(metavar="OLD=>NEW", help="Reword the system prompt.")
    ] = None,
    system_prompt: Annotated[
        list[Path] | None, change_flag(metavar="FILE", help="A whole new system prompt.")
    ] = None,
    failure: Failure = None,
    margin: Annotated[
        float, Option(min=0.01, max=0.5, help="Any cost has to be shown to be under this share.")
    ] = 0.1,
    cases: Annotated[int, limit_flag(min=8, max=5000, help="The most cases of each sort.")] = 200,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The trial's model, or a YAML file of it.")
    ] = None,
    dry_run: flags.DryRun = False,
    as_json: flags.Json = False,
    limit: Annotated[int | None, limit_flag(min=1, help="The most trials to play.")] = None,
    max_cost: flags.MaxCost = None,
    calls: RunFlags,
) -> None:
    """Try changes to the prompt on held-out cases, and recommend one that does no harm."""
    from beaconlab.cli.repair_command import RepairCommand

    shared = ReplayFlags(model, None, dry_run, as_json, limit, max_cost)
    command = RepairCommand(path, study, shared, calls)
    given = append or [], replace or [], system_prompt or []
    raise Exit(not command.repair(trial, *given, failure, margin, cases))
