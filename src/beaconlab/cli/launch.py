"""What `beacon run` does around the runner: models, the run's path, progress and the ending."""

import asyncio
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dotenv import find_dotenv, load_dotenv
from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from beaconlab.agents.choose import Model
from beaconlab.cli.options import print_all, print_json
from beaconlab.cli.reporting import print_summary
from beaconlab.errors import InputError, Stopped, unknown
from beaconlab.report.cells import price
from beaconlab.study.collect import Options, run_study
from beaconlab.study.design import Design
from beaconlab.study.detectable import detectable
from beaconlab.study.estimate import METHOD, Estimate, estimate
from beaconlab.study.freeze import Freeze
from beaconlab.study.lock import Lock
from beaconlab.study.runner import GRACE_SECONDS, Progress
from beaconlab.world.condition import MEMBERS, Member
from beaconlab.world.schema import digest

_STOPPING = f"Waiting up to {GRACE_SECONDS} s for replies on their way. Ctrl-C gives them up."


def models_of(
    design: Design, names: list[str], members: list[str], base_url: str | None
) -> list[Model]:
    """A name that the study file lists takes its parameters from there."""
    listed = design.study.models
    if repeated := [name for name, n in Counter(m.id for m in listed).items() if n > 1]:
        raise InputError(f"The study lists {repeated[0]} twice. Give each entry a `label`.")
    by_id = {model.id: model for model in listed}
    models = [by_id.get(name, Model(name=name)) for name in dict.fromkeys(names)] or list(listed)
    if not models:
        raise InputError("No model is named. Add --model, as in --model baseline/oracle.")
    if swaps := {seat: by_id.get(name, Model(name=name)) for seat, name in _swaps(members)}:
        models = [model.with_members(swaps) for model in models]
    seated = {member for condition in design.conditions() for member in condition.members()}
    for model in models:
        model.check_name()
        for member in model.members.keys() - seated:
            raise InputError(f"No condition of this study has a {member}. Add --set team=full.")
    return served_at(base_url, models) if base_url else models


def _swaps(members: list[str]) -> Iterator[tuple[Member, str]]:
    chosen = [(seat.strip(), name.strip()) for seat, _, name in (m.partition("=") for m in members)]
    for seat, name in chosen:
        if not name:
            raise InputError(f"--member {seat} names no model. Write it like checker=openai/gpt-5.")
        if seat not in MEMBERS:
            raise InputError(unknown("member", seat, MEMBERS))
        if dict(chosen)[seat] != name:
            raise InputError(f"--member names two models for the {seat}. Keep one.")
        yield seat, name


def served_at(base_url: str, models: list[Model]) -> list[Model]:
    # Beside a compatible server the URL is that server's: no other provider's key may go there.
    hosted = {each.name for model in models for each in model.cast() if each.hosted}
    served = {name for name in hosted if name.startswith("openai-compatible/")} or hosted

    def moved(model: Model) -> Model:
        url = base_url if model.name in served else model.base_url
        members = {seat: moved(each) for seat, each in model.members.items()}
        return model.model_copy(update={"base_url": url, "members": members})

    return list(map(moved, models))


def print_estimate(design: Design, models: list[Model], limit: int | None, as_json: bool) -> None:
    estimates = estimate(design, models, limit)
    totals = {
        name: sum(getattr(each, name) for each in estimates)
        for name in ("trials", "calls", "input_tokens", "output_tokens")
    }
    costs = [each.cost for each in estimates if each.cost is not None]
    cost = sum(costs) if len(costs) == len(estimates) else None
    reach = detectable(design, limit)
    if as_json:
        own = {"models": [each._asdict() for each in estimates], "detectable": reach._asdict()}
        print_json({**totals, "cost": cost, **own, "method": METHOD})
        return
    table = Table(
        "model", "trials", "calls", "input tokens", "output tokens", "cost", box=box.SIMPLE_HEAD
    )
    for each in [*estimates, *[Estimate("all", cost=cost, **totals)] * (len(estimates) > 1)]:
        counts = (f"{getattr(each, name):,}" for name in totals)
        table.add_row(Text(each.model), *counts, price(each.cost))
    print_all([table, Text(METHOD), Text(str(reach))])


def load_keys() -> None:
    load_dotenv(find_dotenv(usecwd=True), encoding="utf-8-sig")


def launch(
    design: Design,
    models: list[Model],
    out: Path | None,
    options: Options,
    freeze: Freeze,
    as_json: bool,
) -> None:
    load_keys()
    path = out or _default_path(design, models, freeze.lock)
    if not path.exists():
        freeze.label({})  # A refusal then needs no key, and leaves no file.
    try:
        with progress_bar("trials") as show:
            state = asyncio.run(run_study(design, models, path, options, show, freeze))
    except KeyboardInterrupt:
        print(f"Interrupted. The same command resumes {path}.", file=sys.stderr)
        raise
    if state.done or as_json:
        print_summary(path, as_json=as_json)
    if state.stopped:
        raise Stopped(" ".join([*state.stopped, f"The same command resumes {path}."]))
    if state.provider_errors:
        print(
            f"Provider errors ended {state.provider_errors} of the trials. "
            "Add --retry-invalid to go on from their last replies.",
            file=sys.stderr,
        )


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[Progress], None]]:
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn(unit + ", {task.fields[invalid]} invalid, ${task.fields[spent]:.2f}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        refresh_per_second=2,
        redirect_stdout=False,
    )
    task = bar.add_task("", total=None, invalid=0, spent=0)
    has_warned = False

    def show(state: Progress) -> None:
        nonlocal has_warned
        bar.start()  # Only now, so that a run that is refused prints one line and no bar.
        bar.update(
            task, total=state.total, completed=state.done, invalid=state.invalid, spent=state.spent
        )
        if state.stopping and not has_warned:
            has_warned = True
            bar.console.out(_STOPPING, highlight=False)

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def _default_path(design: Design, models: list[Model], lock: Lock | None) -> Path:
    """Leaves out what a resume may change, so the same experiment always finds the same file."""
    study = design.study
    choices = [study.seed, design.factors, study.limits.model_dump(), sorted(m.id for m in models)]
    # An edited file is another experiment.
    choices += [[world.model_dump_json() for world in design.scenarios]]
    choices += [study.generate.workflow.fingerprint] if study.generate else []
    if study.arms or study.contrasts:
        choices += [design.arms, [contrast.model_dump() for contrast in study.contrasts]]
    if study.generate and (study.generate.always or study.generate.where):
        choices += [study.generate.always, study.generate.where]
    choices += [lock.id] if lock else []  # A try-out before freezing is another run.
    return Path("runs") / f"{study.name}-{digest(choices)[:6]}.db"
