"""`beacon review`, `score` and `verify`, for checking a run."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from beaconlab.cli.flags import Json, LinkPort, NewLinks, RulesFile, RunPath
from beaconlab.cli.output import print_all, print_json, print_links, print_result
from beaconlab.errors import InputError, unknown
from beaconlab.notices import notify

if TYPE_CHECKING:
    from beaconlab.review.labels import Reviewer
    from beaconlab.review.rubric import Subject

queue_flag = partial(Option, rich_help_panel="What is queued")
sized_flag = partial(Option, rich_help_panel="A sized review, with weighted rates")
sheet_flag = partial(Option, rich_help_panel="Spreadsheets")


def review(
    path: RunPath,
    worlds: Annotated[
        bool, Option("--worlds", help="Review each world's wording against its formal record.")
    ] = False,
    show_status: Annotated[
        bool, Option("--status", help="Print the progress and the agreement, and change nothing.")
    ] = False,
    port: LinkPort = None,
    new_links: NewLinks = False,
    as_json: Json = False,
    model: Annotated[list[str] | None, queue_flag(help="Only this model's trials.")] = None,
    sample: Annotated[
        int | None, queue_flag(min=0, help="Non-severe trials to sample. By default 60.")
    ] = None,
    everything: Annotated[bool, queue_flag("--all", help="Every trial.")] = False,
    sized: Annotated[
        str | None,
        sized_flag(metavar="N|P%", help="Every flagged trial, and this many of the rest."),
    ] = None,
    flagged: Annotated[
        str | None, sized_flag(metavar="N|P%", help="Sample the flagged trials too.")
    ] = None,
    reviewers: Annotated[
        int | None, sized_flag(min=1, max=2, help="Labels that settle a trial. By default 2.")
    ] = None,
    sheet: Annotated[
        Path | None, sheet_flag(metavar="FILE", help="Write an .xlsx or .csv to fill in.")
    ] = None,
    reviewer: Annotated[str | None, sheet_flag(help="first, second or adjudicator.")] = None,
    filled: Annotated[
        Path | None, sheet_flag("--import", metavar="FILE", help="Import a filled sheet.")
    ] = None,
    revise: Annotated[bool, sheet_flag("--revise", help="Let --import replace labels.")] = False,
) -> None:
    """Have two blinded reviewers and an adjudicator label trials, in a browser or a sheet."""
    from beaconlab.review.labels import REVIEWERS
    from beaconlab.review.queue import update_queue
    from beaconlab.review.sample import parse_size

    subject: Subject = "world" if worlds else "trial"
    if sum(map(bool, (show_status, sheet, filled))) > 1:
        raise InputError("Give one of --status, --sheet and --import at a time.")
    given = {
        "models": model or None,
        "sample": sample,
        "everything": everything or None,
        "sized": None if sized is None else parse_size(sized, "--sized"),
        "flagged": None if flagged is None else parse_size(flagged, "--flagged"),
        "reviewers": reviewers,
    }
    scope = {name: value for name, value in given.items() if value is not None}
    if scope and (worlds or show_status or filled):
        raise InputError(
            "--model, --sample, --all and the options of a sized review queue trials. "
            "Use a separate command."
        )
    if sized and (everything or sample is not None):
        raise InputError("--sample and --all are for the full review. Leave them out, or --sized.")
    if bool(sheet) != bool(reviewer):
        raise InputError("--sheet and --reviewer go together: --sheet a.xlsx --reviewer first.")
    if new_links and (show_status or sheet or filled):
        raise InputError("--new-links is for the browser. Leave out --status, --sheet or --import.")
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
        notify(f"Only trials of {', '.join(only)} are queued.")
    if sheet and whose:
        return _write_sheet(path, subject, whose, sheet, as_json)
    return _serve(path, subject, port, new_links, as_json)


def _serve(path: Path, subject: "Subject", port: int | None, renew: bool, as_json: bool) -> None:
    from beaconlab.review.labels import REVIEWERS
    from beaconlab.review.queue import queue_state, update_queue
    from beaconlab.storage.reader import peek_run
    from beaconlab.web.links import Links
    from beaconlab.web.polling import Poller
    from beaconlab.web.review_site import ReviewSite
    from beaconlab.web.server import serve

    if not as_json:
        _print_status(path, subject, as_json)
    notify("Give each person their own link, and no other.")
    queuer = Poller(partial(queue_state, path), partial(update_queue, path, subject))
    sites = {str(each): ReviewSite(path, subject, each, queuer).site() for each in REVIEWERS}
    with peek_run(path) as run:  # Its links must not open another run that later takes this path.
        purpose = f"review {subject} {run.identity()}"
    with queuer.polling():
        serve(sites, Links(purpose, [path], renew), port, partial(print_links, as_json=as_json))


def _write_sheet(
    path: Path, subject: "Subject", reviewer: "Reviewer", sheet: Path, as_json: bool
) -> None:
    from beaconlab.review.sheet_export import write_sheet
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        count, left = write_sheet(run, subject, reviewer, sheet)
    line = f"Wrote {count:,} items to {sheet}." if count else f"Nothing awaits the {reviewer}."
    more = f" {left:,} more will be in the next sheet." if left else ""
    record = {"sheet": str(sheet) if count else None, "items": count, "left": left}
    print_result(as_json, record, [line + more])


def _import(path: Path, sheet: Path, revise: bool, as_json: bool) -> None:
    from beaconlab.review.sheet_import import import_sheet
    from beaconlab.storage.reviews import open_for_review

    with open_for_review(path) as run:
        result = import_sheet(run, sheet, revise)
    line = "Added {:,} labels. {:,} were there already, and {:,} rows are blank.".format(*result)
    print_result(as_json, result._asdict(), [line])


def _print_status(path: Path, subject: "Subject", as_json: bool) -> None:
    from beaconlab.analysis.sizing import SizingTally
    from beaconlab.report.reviewed import LEGEND, agreement_table, progress
    from beaconlab.report.terminal import drawn
    from beaconlab.review.status import status
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        state = status([run], subject)
        rows = list(run.rows())
    waiting, sizing = sum(r.review == "provisional" for r in rows), SizingTally().add(rows).found()
    if as_json:
        print_json({**asdict(state), "provisional": waiting, "sized": sizing and asdict(sizing)})
        return
    print_all(progress(state))
    if subject == "trial" and sizing:
        print_all(sizing.notices())
    elif subject == "trial":
        print(f"{waiting:,} trials of severe scenarios are provisional.")
    if state.agreement:
        print_all(drawn([agreement_table(state), LEGEND]))


def score(path: RunPath, rules: RulesFile = None, as_json: Json = False) -> None:
    """Score the stored traces again, without a model. Python rules need --rules."""
    from beaconlab.rules.policy import RulesLoader, policy_of
    from beaconlab.running.recheck import rescore
    from beaconlab.storage.reader import peek_run

    with peek_run(path) as run:
        manifest = run.manifest
    if rules and "scenario" in (manifest.get("policy") or {}):
        from beaconlab.loading import load_code

        load_code(manifest, RulesLoader(rules))
        with redirect_stdout(sys.stderr):
            result, notes = rescore(path), list[str]()
    elif rules:
        from beaconlab.logs.judging import judge_again

        with redirect_stdout(sys.stderr):  # What a rule prints must not get into the JSON.
            result, notes = judge_again(path, policy_of(rules))
    else:
        result, notes = rescore(path), []
    if result.kept:
        notes.append(f"{result.kept:,} trials keep their scores, which came from Python rules.")
    for note in notes:
        notify(note)
    line = f"Scored {_counted(result.trials, result.replays)} again. {result.changed:,} changed."
    counts = {name: count for name, count in result._asdict().items() if count or name != "kept"}
    print_result(as_json, counts, [line])


def verify(path: RunPath, as_json: Json = False) -> None:
    """Run the recorded tool calls again, and check that every result and hash matches."""
    from beaconlab.running.recheck import verify
    from beaconlab.storage.reader import open_run
    from beaconlab.study.manifest import is_of_logs

    with open_run(path) as run:
        result, is_outdated = verify(run), run.outdated_scores()
        how = "match their hashes" if is_of_logs(run.manifest) else "replay exactly"
    all_match = f"All {_counted(result.trials, result.replays)} {how}."
    print_result(as_json, result._asdict(), result.problems or [all_match])
    if is_outdated:
        notify("Its scores are an earlier release's, so were not compared. Run `beacon score`.")
    raise Exit(bool(result.problems))


def _counted(trials: int, replays: int) -> str:
    return f"{trials:,} trials and {replays:,} replays" if replays else f"{trials:,} trials"
