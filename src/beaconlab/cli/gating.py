"""`beacon gate` and `beacon save`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from beaconlab.cli.flag_groups import RunFlags, WorldFlags, with_flag_groups
from beaconlab.cli.flags import Json, MaxCost, Members, Models, RulesFile, RunPath, TrialId
from beaconlab.cli.output import print_result
from beaconlab.cli.parsing import levels_of, replacement, require_no_run
from beaconlab.errors import InputError
from beaconlab.notices import notify


@with_flag_groups
def gate(
    study: Annotated[
        str, Argument(metavar="STUDY", help="A Python scenario, or a study file with a `gate`.")
    ],
    *,
    model: Models = None,
    member: Members = None,
    junit: Annotated[Path | None, Option(metavar="PATH", help="Write JUnit XML here.")] = None,
    out: Annotated[
        Path | None, Option(metavar="RUN", help="The run file, to resume. By default a new one.")
    ] = None,
    run: Annotated[
        list[Path] | None,
        Option("--run", metavar="RUN", help="An imported log to hold to the thresholds."),
    ] = None,
    rules: RulesFile = None,
    chosen: WorldFlags,
    all_trials: Annotated[
        bool, Option("--all-trials", help="Play every trial, even once the verdict is settled.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the cost and whether any agent could pass, and stop.")
    ] = False,
    as_json: Json = False,
    max_cost: MaxCost = None,
    calls: RunFlags,
) -> None:
    """Run a study until its verdict is settled, and exit with 0 only if it meets its gate."""
    from beaconlab.agents.env_file import load_keys
    from beaconlab.api.gating import GateRunner, load_study
    from beaconlab.cli.dry_run import print_gate_estimate
    from beaconlab.cli.progress import run_with_progress
    from beaconlab.rules.policy import RulesLoader
    from beaconlab.study.models import models_of, names_in

    if junit:
        require_no_run(junit)
        junit.unlink(missing_ok=True)  # If this run is cut off, CI must not see an old result.
    load_keys()  # First, so that a file named by the study is refused if it holds an API key.
    design = load_study(study, calls.allow_code).varied(
        levels_of(chosen.settings), chosen.worlds, seed=chosen.seed
    )
    if run and run[1:]:
        raise InputError("A gate checks one run. Import the logs into one, or run it for each.")
    code = RulesLoader(rules, calls.allow_code, dry_run)
    gating = GateRunner(design, code, run[0] if run else None)
    gating.require_use_for(model)
    base_url = calls.base_url
    models = models_of(design, model or [], member or [], base_url) if gating.designs() else []
    trust = calls.trust(names_in(model or [], member or []))
    if dry_run:
        raise Exit(not print_gate_estimate(gating, models, trust, all_trials, as_json))
    trust.require([*models, *gating.readers(base_url)])
    options = calls.run_options(max_cost=max_cost)
    work = partial(gating.run, models, out, options, base_url, all_trials=all_trials)
    result = run_with_progress("trials", work)
    if junit:
        result.write_junit(junit)
    runs = list(map(str, result.runs))
    ending = "The gate is passed." if result else "The gate is not passed."
    print_result(as_json, {**asdict(result), "runs": runs}, [str(result), ending])
    if not as_json:
        notify(f"Its trials are in {' and '.join(runs)}.")
    raise Exit(not result)


def save(
    path: RunPath,
    trial: TrialId,
    outcome: Annotated[
        str | None, Option(metavar="NAME", help="The failure to save. By default the first.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="By default incidents/TRIAL.yaml.")
    ] = None,
    anonymise: Annotated[
        bool, Option("--anonymise", "--anonymize", help="Replace a log's personal details.")
    ] = False,
    replace: Annotated[
        list[str] | None, Option(metavar="OLD=>NEW", help="Replace this text of a log's too.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Save a failed trial as an incident file, which a gate can run as a regression test."""
    from beaconlab.api import incidents
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        pairs = list(map(replacement, replace or ()))
        saved = incidents.save(run, trial, outcome, out, anonymise, pairs)
    failure = f"{saved.rule} is broken again" if saved.rule else f"{saved.outcome} recurs"
    lines = [f"Wrote {saved.file}. A gate that lists it under `incidents` fails if {failure}."]
    if anonymise:
        counts = ", ".join(f"{kind} {n}" for kind, n in (saved.replaced or {}).items()) or "none"
        lines.append(f"Details replaced: {counts}. Some may be missed, so read the file.")
    elif saved.rule:
        lines.append("It holds what a real user wrote. --anonymise replaces personal details.")
    record = {name: value for name, value in saved._asdict().items() if value is not None}
    print_result(as_json, record | {"file": str(saved.file)}, lines)
