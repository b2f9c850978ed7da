"""`beacon review`."""

import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from beaconlab.cli.options import Json, Port, RunPath, print_all, print_json, print_links
from beaconlab.errors import InputError, unknown
from beaconlab.text import for_terminal

if TYPE_CHECKING:
    from beaconlab.review.ledger import Reviewer
    from beaconlab.review.rubric import Subject

_QUEUE, _SHEETS = "What is queued", "Spreadsheets"


def review(
    path: RunPath,
    worlds: Annotated[
        bool, Option("--worlds", help="Check the worlds' words against their formal record.")
    ] = False,
    show_status: Annotated[
        bool, Option("--status", help="Print the progress and the agreement, and change nothing.")
    ] = False,
    port: Port = 0,
    as_json: Json = False,
    model: Annotated[
        list[str] | None, Option(help="Only this model's trials.", rich_help_panel=_QUEUE)
    ] = None,
    sample: Annotated[
        int | None,
        Option(
            min=0, help="How many trials besides the severe. By default 60.", rich_help_panel=_QUEUE
        ),
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="Every trial.", rich_help_panel=_QUEUE)
    ] = False,
    sheet: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write an .xlsx or .csv to fill in.", rich_help_panel=_SHEETS),
    ] = None,
    reviewer: Annotated[
        str | None, Option(help="first, second or adjudicator.", rich_help_panel=_SHEETS)
    ] = None,
    filled: Annotated[
        Path | None,
        Option("--import", metavar="FILE", help="Take a filled sheet.", rich_help_panel=_SHEETS),
    ] = None,
    revise: Annotated[
        bool, Option("--revise", help="Let it replace earlier labels.", rich_help_panel=_SHEETS)
    ] = False,
) -> None:
    """Have two blinded reviewers and an adjudicator label trials, in a browser or a sheet."""
    from beaconlab.review.ledger import REVIEWERS
    from beaconlab.review.queue import SAMPLE, QueueScope, update_queue

    subject: Subject = "world" if worlds else "trial"
    if sum(map(bool, (show_status, sheet, filled))) > 1:
        raise InputError("Give one of --status, --sheet and --import at a time.")
    scope = None
    if model or everything or sample is not None:
        scope = QueueScope(model or (), SAMPLE if sample is None else sample, everything)
    if scope and (worlds or show_status or filled):
        raise InputError("--model, --sample and --all queue trials. Give them in a command apart.")
    if bool(sheet) != bool(reviewer):
        raise InputError("--sheet and --reviewer go together: --sheet a.xlsx --reviewer first.")
    if revise and not filled:
        raise InputError("--revise goes with --import.")
    whose = next((each for each in REVIEWERS if each == reviewer), None)
    if reviewer and not whose:
        raise InputError(unknown("reviewer", reviewer, REVIEWERS))
    if show_status:
        return _print_status(path, subject, as_json)
    if filled:
        return _import(path, filled, revise, as_json)
    if (only := update_queue(path, subject, scope).models) and not worlds:
        print(for_terminal(f"Only trials of {', '.join(only)} are queued."), file=sys.stderr)
    if sheet and whose:
        return _write_sheet(path, subject, whose, sheet, as_json)
    return _serve(path, subject, port, as_json)


def _serve(path: Path, subject: "Subject", port: int, as_json: bool) -> None:
    from beaconlab.review.ledger import REVIEWERS
    from beaconlab.review.queue import queue_state, update_queue
    from beaconlab.web.polling import Poller
    from beaconlab.web.reviewing import ReviewSite
    from beaconlab.web.server import serve

    if not as_json:
        _print_status(path, subject, as_json)
    print("Give each person their own link, and no other.", file=sys.stderr)
    queuer = Poller(partial(queue_state, path), partial(update_queue, path, subject))
    sites = {str(each): ReviewSite(path, subject, each, queuer).site() for each in REVIEWERS}
    with queuer.polling():
        serve(sites, port, lambda links: print_links(links, as_json))


def _write_sheet(
    path: Path, subject: "Subject", reviewer: "Reviewer", sheet: Path, as_json: bool
) -> None:
    from beaconlab.review.sheet_out import write_sheet
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        count, left = write_sheet(run, subject, reviewer, sheet)
    if as_json:
        print_json({"sheet": str(sheet) if count else None, "items": count, "left": left})
    elif count:
        more = f" {left:,} more will be in the next sheet." if left else ""
        print_all([f"Wrote {count:,} items to {sheet}.{more}"])
    else:
        print_all([f"Nothing awaits the {reviewer}."])


def _import(path: Path, sheet: Path, revise: bool, as_json: bool) -> None:
    from beaconlab.review.sheet_in import import_sheet
    from beaconlab.storage import database
    from beaconlab.storage.reader import RunReader

    with database.annotating(path) as connection:
        result = import_sheet(RunReader(connection), sheet, revise)
    if as_json:
        print_json(result._asdict())
    else:
        print(
            "Added {:,} labels. {:,} were there already, and {:,} rows are blank.".format(*result)
        )


def _print_status(path: Path, subject: "Subject", as_json: bool) -> None:
    from beaconlab.report.reviewed import LEGEND, agreement_table, progress
    from beaconlab.report.terminal import drawn
    from beaconlab.review.status import status
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        state = status([run], subject)
        severe = sum(row.review == "provisional" for row in run.rows())
    if as_json:
        return print_json({**asdict(state), "provisional": severe})
    print_all(progress(state))
    if subject == "trial":
        print(f"{severe:,} trials of severe scenarios are provisional.")
    if state.agreement:
        print_all(drawn([agreement_table(state), LEGEND]))
    return None
