"""Runs a study, or other work that calls a model, with a progress bar in the terminal."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from rich import progress
from rich.console import Console

from beaconlab.agents.model import Model
from beaconlab.cli.reporting import print_summary
from beaconlab.errors import Stopped
from beaconlab.publishing.lock import Freeze
from beaconlab.running.caller import CallOptions
from beaconlab.running.pool import Progress
from beaconlab.running.run_study import RunOptions, default_path, run_study
from beaconlab.study.design import Design

T = TypeVar("T")
_STOPPING = (
    f"Waiting up to {CallOptions().grace:g} s for replies on their way. Ctrl-C gives them up."
)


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
        freeze.label({})  # Check the lock now, so a refusal needs no API key and leaves no file.
    resume = f"The same command resumes {path}."
    state = run_with_progress(
        "trials", lambda show: run_study(design, models, path, options, show, freeze), resume
    )
    if state.done or as_json:
        print_summary(path, as_json=as_json)
    if state.stopped:
        raise Stopped(" ".join([*state.stopped, resume]))
    if state.provider_errors:
        print(
            f"Provider errors ended {state.provider_errors} of the trials. "
            "Add --retry-invalid to go on from their last replies.",
            file=sys.stderr,
        )


def run_with_progress(
    unit: str,
    work: Callable[[Callable[[Progress], None]], Coroutine[Any, Any, T]],
    how_to_resume: str = "",
) -> T:
    """Run `work`, passing it the function that updates the progress bar."""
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
    stop_bar, has_warned = ExitStack(), False

    def show(state: Progress) -> None:
        nonlocal has_warned
        if not bar.live.is_started:  # Start late, so that a refused run prints only its error.
            stop_bar.enter_context(bar)
        bar.update(
            task, total=state.total, completed=state.done, invalid=state.invalid, spent=state.spent
        )
        if state.stopping and not has_warned:
            has_warned = True
            bar.console.out(_STOPPING, highlight=False)

    try:
        with stop_bar:
            return asyncio.run(work(show))
    except KeyboardInterrupt:
        if how_to_resume:
            print(f"Interrupted. {how_to_resume}", file=sys.stderr)
        raise
