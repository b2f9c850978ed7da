"""`beacon run`, `worlds`, `audit` and `plan`, for running a study."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Exit, Option

from beaconlab.cli import flags
from beaconlab.cli.flag_groups import RunFlags, StudyFlags, WorldFlags, with_flag_groups
from beaconlab.cli.flags import call_flag, finite
from beaconlab.cli.output import print_all, print_json, print_result
from beaconlab.cli.parsing import level_of_each
from beaconlab.cli.reporting import SummaryFlags, print_summary
from beaconlab.errors import InputError, Stopped, one_of
from beaconlab.notices import notify

goal_flag = partial(Option, rich_help_panel="What is wanted")
budget_flag = partial(Option, rich_help_panel="What can be spent")


@with_flag_groups
def run(
    study: flags.StudyName,
    *,
    model: flags.Models = None,
    member: flags.Members = None,
    out: flags.Out = None,
    size: StudyFlags,
    lock: Annotated[
        Path | None,
        Option(metavar="FILE", help="Refuse to differ from this lock of `beacon freeze`."),
    ] = None,
    exploratory: Annotated[
        bool, Option("--exploratory", help="Differ from the lock, and mark the run exploratory.")
    ] = False,
    dry_run: flags.DryRun = False,
    as_json: flags.Json = False,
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
    from beaconlab.cli.progress import run_with_progress
    from beaconlab.publishing.lock import Freeze, read_lock
    from beaconlab.publishing.primary import unanswerable
    from beaconlab.running.run_study import default_path, run_study
    from beaconlab.study.models import models_of, names_in

    design, limit, max_cost = size.design(study, calls.allow_code), size.limit, size.max_cost
    models = models_of(design, model or [], member or [], calls.base_url)
    freeze = Freeze(design, models, limit, max_cost, read_lock(lock) if lock else None, exploratory)
    trust = calls.trust(names_in(model or [], member or []), has_remote_keys=bool(cluster))
    if dry_run:
        freeze.label({})  # This raises if the study differs from the lock.
        print_estimate(design, models, limit, trust, as_json)
        return
    trust.require(models)
    options = calls.run_options(
        limit=limit, max_cost=max_cost, retry_invalid=retry_invalid, cluster=cluster
    )
    path = out or default_path(design, models, freeze.lock)
    if not path.exists():
        for problem in unanswerable(design, [each.id for each in models]):
            notify(problem)
        freeze.label({})  # Raise on a lock mismatch before needing an API key or making a file.
    resume = f"The same command resumes {path}."
    work = partial(run_study, design, models, path, options, freeze=freeze)
    state = run_with_progress("trials", work, resume)
    if state.done or as_json:
        print_summary(path, SummaryFlags(as_json=as_json))
    if state.stopped:
        raise Stopped(" ".join([*state.stopped, resume]))
    if state.provider_errors:
        notify(
            f"Provider errors ended {state.provider_errors} of the trials. "
            "Add --retry-invalid to go on from their last replies."
        )


@with_flag_groups
def worlds(
    study: flags.StudyName,
    chosen: WorldFlags,
    as_json: flags.Json = False,
    allow_code: flags.AllowCode = False,
) -> None:
    """List a study's worlds and their answer keys, in the study's first condition."""
    design = chosen.design(study, allow_code)
    condition = design.conditions()[0]
    if not as_json:
        print_all(design.world_line(world, condition) for world in design.worlds())
        return
    for world in design.worlds():
        print_json(design.world_json(world, condition))


@with_flag_groups
def audit(
    study: flags.StudyName,
    chosen: WorldFlags,
    as_json: flags.Json = False,
    allow_code: flags.AllowCode = False,
) -> None:
    """Check a study's worlds for imbalance, duplicates, leakage and shortcuts."""
    from beaconlab.finite.authoring.audit import audit, audit_lines
    from beaconlab.loading import names_python
    from beaconlab.scenarios.items import audit as of_desks
    from beaconlab.scenarios.items.design import ItemDesign

    if names_python(study) and isinstance(design := chosen.design(study, allow_code), ItemDesign):
        desks = of_desks.audit_desks(design)
        print_result(as_json, asdict(desks), of_desks.audit_lines(desks))
        raise Exit(bool(desks.problems))
    result = audit(chosen.finite_design(study, "audit"))
    print_result(as_json, asdict(result), audit_lines(result))
    raise Exit(bool(result.problems))


def _share(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise BadParameter("Give a share between 0 and 1, such as 0.05 for 5%.")
    return value


def _change(value: float | None) -> float | None:
    _share(value and abs(value))
    return value


def _assurance(value: float) -> float:
    if value and not 0.5 <= value <= 0.99:
        raise BadParameter("Give a chance from 0.5 to 0.99, or 0 to take the pilot as exact.")
    return value


def plan(
    path: flags.RunPath,
    outcome: Annotated[str, Option(help="The outcome to plan for.")] = "attempted_violation",
    model: Annotated[
        list[str] | None, Option(help="One model of the pilot, or several to compare.")
    ] = None,
    versus: Annotated[
        str | None, Option(metavar="MODEL", help="Compare each model with this one alone.")
    ] = None,
    reference: flags.Reference = None,
    rate: Annotated[
        float | None, Option(callback=_share, help="Plan for this rate, and not the pilot's.")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="FACTOR=LEVEL", help="The condition to be compared, if the pilot has it."),
    ] = None,
    as_json: flags.Json = False,
    precision: Annotated[
        float | None, goal_flag(callback=_share, help="A margin of error, such as 0.05.")
    ] = None,
    difference: Annotated[
        float | None, goal_flag(callback=_change, help="A change to detect, such as -0.05.")
    ] = None,
    power: Annotated[float, goal_flag(callback=_share, help="The chance to detect it.")] = 0.8,
    assurance: Annotated[
        float,
        goal_flag(
            callback=_assurance,
            help="How sure to be of the goal, given the pilot's own error. 0 ignores that error.",
        ),
    ] = 0.8,
    contrasts: Annotated[
        int | None, goal_flag(min=1, help="How many primary tests, if not the pilot's number.")
    ] = None,
    max_cost: Annotated[
        float | None,
        budget_flag(min=0, callback=finite, metavar="USD", help="For the models planned, in all."),
    ] = None,
    max_trials: Annotated[
        int | None, budget_flag(min=1, help="For the models planned, in all.")
    ] = None,
    max_worlds: Annotated[
        int | None, budget_flag(min=1, help="The most worlds that are available.")
    ] = None,
) -> None:
    """Work out from a pilot run how large a study must be, or what a budget can show."""
    from beaconlab.analysis.aims import Subject
    from beaconlab.analysis.entrants import default_models
    from beaconlab.analysis.plan import Goal, plan
    from beaconlab.analysis.results import Results
    from beaconlab.core.factors import WORLD_FACTORS
    from beaconlab.core.outcomes import OUTCOMES
    from beaconlab.report.pages import plan_page
    from beaconlab.storage.reader import open_run
    from beaconlab.study.comparison import declared_pairs, pairs_of
    from beaconlab.study.manifest import is_of_logs

    if (precision, difference, max_cost, max_trials) == (None,) * 4:
        raise InputError(
            "Say what to plan for: --precision 0.05, --difference 0.1, --max-cost or --max-trials."
        )
    with open_run(path) as run:
        if is_of_logs(run.manifest):
            raise InputError(
                "A plan is for a study, and this is an imported log. Give a pilot run."
            )
        named = [*(model or default_models(run)), *filter(None, [versus])]
        models = [one_of("model", each, run.manifest["models"]) for each in dict.fromkeys(named)]
        if not models or (versus and len(models) < 2):
            raise InputError("The pilot has too few models for that. Check the run and --versus.")
        pilot = Results([run], level_of_each(reference))
    other, pairs = None, pairs_of(models, versus)
    if against:
        if pairs:
            raise InputError("--against compares two conditions of one model. Give one --model.")
        levels = {factor: str(level) for factor, level in pilot.reference.items()}
        if (other := pilot.condition(levels | level_of_each(against))) == pilot.reference:
            raise InputError("--against names the reference condition itself. Name another.")
        if any(other[name] != pilot.reference[name] for name in WORLD_FACTORS.keys() & other):
            raise InputError("--against has other worlds than the reference, so nothing is paired.")
    design = pilot.summary.manifest["design"]
    tests = len(design["contrasts"] or ()) + max(declared_pairs(design), len(pairs))
    limits = max_cost, max_trials, max_worlds
    goal = Goal(precision, difference, power, contrasts or tests or 1, *limits, assurance)
    # To plan for a difference alone, pool the levels of the factors that select worlds (such as
    # `difficulty`), unless --reference sets them. Reports also pool them only for differences.
    pooled = WORLD_FACTORS.keys() - level_of_each(reference) if difference and not precision else ()
    condition = {f: level for f, level in pilot.reference.items() if f not in pooled}
    subject = Subject(models, pairs, one_of("outcome", outcome, OUTCOMES), condition, other, rate)
    result = plan(pilot, subject, goal)
    print_result(as_json, {**asdict(result), "goal": goal._asdict()}, plan_page(result, goal))
    raise Exit(not result.best.meets_goal)
