"""Runs work that calls a model, with a progress bar in the terminal."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from typing import Any, TypeVar

from rich import progress
from rich.console import Console

from beaconlab.notices import notify
from beaconlab.running.caller import CallOptions
from beaconlab.running.pool import Progress

T = TypeVar("T")
_STOPPING = (
    f"Waiting up to {CallOptions().grace:g} s for replies on their way. Ctrl-C gives them up."
)


def run_with_progress(
    unit: str,
    work: Callable[[Callable[[Progress], None]], Coroutine[Any, Any, T]],
    how_to_resume: str = "",
) -> T:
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
            notify(f"Interrupted. {how_to_resume}")
        raise
