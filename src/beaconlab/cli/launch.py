"""What `beacon run` does around the runner: models, the run's path, progress and the ending."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import progress
from rich.console import Console
from rich.text import Text

from beaconlab.agents.model import Model
from beaconlab.cli.destinations import dry_run_fields, dry_run_lines
from beaconlab.cli.options import print_all, print_json
from beaconlab.cli.reporting import print_summary
from beaconlab.errors import Stopped
from beaconlab.publishing.freeze import Freeze
from beaconlab.report.cells import price
from beaconlab.report.document import Table, TableRow
from beaconlab.report.terminal import TerminalTable
from beaconlab.running.caller import CallOptions
from beaconlab.running.estimate import METHOD, estimate, total
from beaconlab.running.run_study import RunOptions, default_path, run_study
from beaconlab.running.runner import Progress
from beaconlab.running.trust import Trust
from beaconlab.study.design import Design
from beaconlab.study.detectable import detectable

_STOPPING = (
    f"Waiting up to {CallOptions().grace:g} s for replies on their way. Ctrl-C gives them up."
)


def print_estimate(
    design: Design, models: list[Model], limit: int | None, trust: Trust, as_json: bool
) -> None:
    estimates = estimate(design, models, limit)
    whole, reach = total(estimates), detectable(design, limit)
    if as_json:
        own: dict[str, object] = {
            "models": [each._asdict() for each in estimates],
            "detectable": reach._asdict(),
        }
        own |= dry_run_fields(models, trust)
        print_json({**dict(list(whole._asdict().items())[1:]), **own, "method": METHOD})
        return
    shown = [*estimates, whole] if len(estimates) > 1 else estimates
    lines = [TableRow(e.model, [*(f"{n:,}" for n in e[1:-1]), price(e.cost)]) for e in shown]
    columns = ["trials", "calls", "input tokens", "output tokens", "cost"]
    table = TerminalTable(Table("", columns, lines))
    print_all([table, Text(METHOD), Text(str(reach)), *dry_run_lines(models, trust)])


def launch(
    design: Design,
    models: list[Model],
    out: Path | None,
    options: RunOptions,
    freeze: Freeze,
    as_json: bool,
) -> None:
    path = out or default_path(design, models, freeze.lock)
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
