"""The `beacon` command. Each command imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

from beaconlab.cli import (
    connecting,
    defining,
    gating,
    importing,
    policies,
    publishing,
    reading,
    replaying,
    reporting,
    reviewing,
    running,
    searching,
)
from beaconlab.errors import BeaconError, Stopped
from beaconlab.notices import notify


class _PlainFlagsGroup(TyperGroup):
    """Gives every flag an empty metavar. Without one, Typer's help prints `<bool>` beside it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for command in (self, *self.commands.values()):
            for parameter in command.get_params(ctx):  # Includes Typer's own `--help`.
                if isinstance(parameter, TyperOption) and parameter.is_flag:
                    parameter.metavar = ""
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_PlainFlagsGroup, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Check your logs": (importing.import_log,),
    "Run a study": (running.run, running.worlds, running.audit, running.plan),
    "Read a run": (
        reporting.report,
        reporting.view,
        reporting.show,
        reporting.compare,
        defining.outcomes,
    ),
    "Check a run": (reviewing.review, reviewing.score, reviewing.verify),
    "Explain an incident": (replaying.explain, replaying.replay),
    "Find and repair rare failures": (searching.search, searching.repair),
    "Gate a release": (gating.gate, gating.save),
    "Freeze and publish a study": (publishing.freeze, publishing.release),
    "Check what the agent said": (reading.read, reading.check_reader),
    "Work with other tools": (connecting.serve, connecting.export),
    "Write your own policy": (policies.new, policies.check, policies.play, policies.schema),
}
for panel, commands in _PANELS.items():
    for command in commands:
        name = "import" if command is importing.import_log else None
        app.command(name, rich_help_panel=panel)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("beaconlab"))
        raise typer.Exit


@app.callback()
def beacon(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Test what AI agents do when their instructions conflict and they hold real permissions."""
    from beaconlab.agents.calling.dispatch import separate_agent_loop

    context.with_resource(separate_agent_loop())


def main() -> None:
    # Collect garbage less often: each pass over the providers' large SDKs delays model replies.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # Skips the collection at exit, which takes tenths of a second.
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Escape characters that the output's encoding lacks, as that of a pipe on Windows may.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except BeaconError as error:
        _fail(str(error), 3 if isinstance(error, Stopped) else 2)
    except OSError as error:
        place = f" {os.fsdecode(error.filename)}" if error.filename else " the output"
        _fail(f"Cannot use{place}: {error.strerror}. Check the path and the free space.", 2)


def _fail(message: str, status: int) -> None:
    notify(f"beacon: {message}")
    sys.exit(status)
