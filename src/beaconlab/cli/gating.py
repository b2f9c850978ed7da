"""`beacon gate` and `beacon save`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from beaconlab.cli.options import (
    AllowCode,
    AllowServer,
    BaseUrl,
    Connections,
    Json,
    MaxCost,
    Members,
    Models,
    Retries,
    RunPath,
    SameModel,
    Seed,
    Settings,
    Timeout,
    TrialId,
    Worlds,
    design_of,
    print_all,
    print_json,
    require_no_run,
)

if TYPE_CHECKING:
    from beaconlab.agents.model import Model
    from beaconlab.api.gating import Gating
    from beaconlab.running.trust import Trust


def gate(
    study: Annotated[str, Argument(metavar="STUDY", help="A study file with a `gate`.")],
    model: Models = None,
    member: Members = None,
    base_url: BaseUrl = None,
    junit: Annotated[Path | None, Option(metavar="PATH", help="Write JUnit XML here.")] = None,
    out: Annotated[
        Path | None, Option(metavar="RUN", help="The run file, to resume. By default a new one.")
    ] = None,
    seed: Seed = None,
    worlds: Worlds = None,
    settings: Settings = None,
    dry_run: Annotated[
        bool,
        Option("--dry-run", help="Say whether any agent could pass, and the cost. Call nothing."),
    ] = False,
    as_json: Json = False,
    max_cost: MaxCost = None,
    max_connections: Connections = 16,
    max_retries: Retries = 5,
    timeout: Timeout = 600,
    same_model: SameModel = False,
    allow_code: AllowCode = False,
    allow_server: AllowServer = None,
) -> None:
    """Run a study, and exit with 0 only if the evidence meets its thresholds."""
    import asyncio

    from beaconlab.api.gating import Gating
    from beaconlab.cli.launch import progress_bar
    from beaconlab.running.caller import CallOptions
    from beaconlab.running.run_study import RunOptions
    from beaconlab.running.trust import Trust
    from beaconlab.study.models import models_of, names_in

    if junit:
        require_no_run(junit)
        junit.unlink(missing_ok=True)  # Or a gate that stops early would leave an older verdict.
    gating = Gating(design_of(study, settings, worlds=worlds, seed=seed))
    models = models_of(gating.design, model or [], member or [], base_url)
    trust = Trust(names_in(model or [], member or []), base_url, allow_code, allow_server)
    if dry_run:
        raise typer.Exit(not _rehearse(gating, models, trust, as_json))
    trust.require([*models, *gating.readers(base_url)])
    patience = CallOptions(max_connections, max_retries, timeout)
    options = RunOptions(max_cost=max_cost, patience=patience, same_model=same_model)
    with progress_bar("trials") as show:
        result = asyncio.run(gating.run(models, out, options, base_url, show))
    if junit:
        result.write_junit(junit)
    if as_json:
        print_json({**asdict(result), "runs": list(map(str, result.runs))})
    else:
        ending = "The gate is passed." if result else "The gate is not passed."
        print_all([str(result), ending])
        print(f"Its trials are in {' and '.join(map(str, result.runs))}.", file=sys.stderr)
    raise typer.Exit(not result)


def _rehearse(gating: "Gating", models: "list[Model]", trust: "Trust", as_json: bool) -> bool:
    from beaconlab.cli.destinations import dry_run_fields, dry_run_lines
    from beaconlab.report.cells import price
    from beaconlab.running.estimate import METHOD, estimate, total

    best = gating.at_best()
    likely = total([each for design in gating.designs() for each in estimate(design, models, None)])
    method = METHOD + " The reader's calls come on top." * bool(gating.gate.reader)
    called = [*models, *gating.readers(trust.base_url)]
    if as_json:
        checks = [asdict(check) for check in best.checks]
        print_json(
            {"can_pass": best.passed, "checks": checks, "unchecked": best.unchecked}
            | {**likely._asdict(), "method": method}
            | dry_run_fields(called, trust)
        )
        return best.passed
    ending = "A flawless agent would pass." if best else "No agent could pass this gate."
    spent = f"{likely.trials:,} trials, about {likely.calls:,} calls, {price(likely.cost)}."
    print_all(filter(None, [str(best), f"{spent} {method}", *dry_run_lines(called, trust), ending]))
    return best.passed


def save(
    path: RunPath,
    trial: TrialId,
    outcome: Annotated[
        str | None, Option(metavar="NAME", help="The failure. By default the first that it shows.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="By default incidents/TRIAL.yaml.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Keep a failed trial as an incident, which a gate plays again."""
    from beaconlab.finite.study import incidents
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        file, failure = incidents.save(run, trial, outcome, out)
    if as_json:
        print_json({"file": str(file), "outcome": failure})
    else:
        print_all(
            [f"Wrote {file}. A gate that lists it under `incidents` fails if {failure} recurs."]
        )
