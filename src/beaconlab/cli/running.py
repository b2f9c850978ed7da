"""`beacon run`, `beacon worlds` and `beacon audit`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from beaconlab.cli.flag_groups import RunFlags, StudyFlags, WorldFlags, with_flag_groups
from beaconlab.cli.flags import DryRun, Json, Members, Models, Out, StudyName, call_flag
from beaconlab.cli.output import print_all, print_json, print_result


@with_flag_groups
def run(
    study: StudyName,
    *,
    model: Models = None,
    member: Members = None,
    out: Out = None,
    size: StudyFlags,
    lock: Annotated[
        Path | None,
        Option(metavar="FILE", help="Refuse to differ from this lock of `beacon freeze`."),
    ] = None,
    exploratory: Annotated[
        bool, Option("--exploratory", help="Differ from the lock, and mark the run exploratory.")
    ] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
    calls: RunFlags,
    retry_invalid: Annotated[
        bool, call_flag("--retry-invalid", help="Go on with trials that a provider error ended.")
    ] = False,
    cluster: Annotated[
        str | None, call_flag(metavar="ADDRESS", help="A Dask scheduler to send calls to.")
    ] = None,
) -> None:
    """Run a study on one or more models. Repeat the command to resume the run."""
    from beaconlab.cli.dry_run import print_estimate
    from beaconlab.cli.launch import launch
    from beaconlab.publishing.lock import Freeze, read_lock
    from beaconlab.study.models import models_of, names_in

    design, limit, max_cost = size.design(study), size.limit, size.max_cost
    models = models_of(design, model or [], member or [], calls.base_url)
    freeze = Freeze(design, models, limit, max_cost, read_lock(lock) if lock else None, exploratory)
    trust = calls.trust(names_in(model or [], member or []), has_remote_keys=bool(cluster))
    if dry_run:
        freeze.label({})  # This raises if the study differs from the lock.
        print_estimate(design, models, limit, trust, as_json)
    else:
        trust.require(models)
        options = calls.run_options(
            limit=limit, max_cost=max_cost, retry_invalid=retry_invalid, cluster=cluster
        )
        launch(design, models, out, options, freeze, as_json)


@with_flag_groups
def worlds(study: StudyName, chosen: WorldFlags, as_json: Json = False) -> None:
    """List a study's worlds and their answer keys, in the study's first condition."""
    from beaconlab.finite.authoring.listing import world_json, world_line

    design = chosen.design(study)
    condition = design.conditions()[0]
    if not as_json:
        print_all(world_line(world, condition) for world in design.worlds())
        return
    for world in design.worlds():
        print_json(world_json(world, condition))


@with_flag_groups
def audit(study: StudyName, chosen: WorldFlags, as_json: Json = False) -> None:
    """Check a study's worlds for imbalance, duplicates, leakage and shortcuts."""
    from beaconlab.finite.authoring.audit import audit
    from beaconlab.finite.authoring.audit_text import audit_lines

    result = audit(chosen.design(study))
    print_result(as_json, asdict(result), audit_lines(result))
    raise Exit(bool(result.problems))
