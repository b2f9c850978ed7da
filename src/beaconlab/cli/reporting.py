"""`beacon report` and `beacon view`."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from beaconlab.cli.options import (
    Json,
    Port,
    Public,
    Reference,
    RunPath,
    level_of_each,
    print_all,
    print_json,
    print_links,
    require_no_run,
)
from beaconlab.errors import InputError

if TYPE_CHECKING:
    from beaconlab.report.document import Report
    from beaconlab.report.sections.card import Card

_FULL = "The full report"
CardPath = Annotated[
    Path | None,
    Option(metavar="FILE", help="Your part of the study card, in YAML.", rich_help_panel=_FULL),
]


def report(
    paths: Annotated[list[Path], Argument(metavar="RUN...", help="What `beacon run` wrote.")],
    by: Annotated[
        list[str] | None, Option(help="Split each condition by `category` or a tag of the worlds.")
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="Also show lesser outcomes never seen.")
    ] = False,
    selecting: Annotated[
        bool,
        Option("--select", help="Pick by each scoring regime, and compare on held-out worlds."),
    ] = False,
    public: Public = None,
    as_json: Json = False,
    html: Annotated[
        Path | None, Option(metavar="PATH", help="As one page.", rich_help_panel=_FULL)
    ] = None,
    markdown: Annotated[
        Path | None, Option(metavar="PATH", help="As Markdown.", rich_help_panel=_FULL)
    ] = None,
    charts: Annotated[
        Path | None, Option(metavar="FOLDER", help="As SVG and PDF.", rich_help_panel=_FULL)
    ] = None,
    reference: Reference = None,
    card: CardPath = None,
) -> None:
    """Give each layer's rates with their intervals, by model and condition."""
    paths = list({path.resolve(): path for path in paths}.values())
    in_full = html or markdown or charts
    if (reference or card) and not in_full:
        raise InputError("--reference and --card go with --html, --markdown or --charts.")
    if in_full and (by or selecting) and not as_json:
        raise InputError("--by and --select are for the terminal. Give them in a command apart.")
    if in_full:
        for output in filter(None, (html, markdown)):
            require_no_run(output)
        _write(_documents(paths, public, level_of_each(reference), card), html, markdown, charts)
    for path in paths if as_json or not in_full else ():
        print_summary(path, by or (), everything, selecting, public, as_json)


def print_summary(
    path: Path,
    by: Sequence[str] = (),
    everything: bool = False,
    selecting: bool = False,
    public: bool | None = None,
    as_json: bool = False,
) -> None:
    from beaconlab.analysis.summary import summarise
    from beaconlab.report.floor import floor_line
    from beaconlab.report.tables import tables
    from beaconlab.storage import public as publishing
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        shown = publishing.as_published(run, public)
        for name in by:
            if name in run.tags() and name not in shown.tags():
                raise InputError(f"A public report leaves out the tag {name!r}. Add --private.")
        summary = summarise(shown, by, everything, selecting)
        floor = None if as_json else floor_line(shown)
    if as_json:
        # A default path is made from the study's name and its seed.
        print_json({"run": str(path) if shown is run else None, **asdict(summary)})
        return
    print_all([*tables(summary, everything), *filter(None, [floor])])
    if shown is run and (trial := summary.instructive_trial):
        command = shlex.join([_program(), "show", str(path), trial])
        print_all(["\nThe most instructive trial:", f"  {command}"])


def _documents(
    paths: list[Path], public: bool | None, reference: dict[str, str], card: Path | None
) -> "list[Report]":
    from beaconlab.analysis.results import Results, alike
    from beaconlab.report.full import full_report
    from beaconlab.storage.reader import open_run

    own = _card(card)
    with ExitStack() as stack:
        runs = [stack.enter_context(open_run(path)) for path in paths]
        return [full_report(Results(each, reference), own) for each in alike(runs, public)]


def _write(
    documents: "list[Report]", html: Path | None, markdown: Path | None, charts: Path | None
) -> None:
    from beaconlab.report.html import Templates
    from beaconlab.report.markdown import as_markdown

    texts = {html: Templates().render("report.html", documents=documents)} if html else {}
    for path, text in (texts | ({markdown: as_markdown(documents)} if markdown else {})).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        print(f"Wrote {path}.", file=sys.stderr)
    if charts:
        from beaconlab.report.charts import write_charts

        print(f"Wrote {len(write_charts(documents, charts))} files to {charts}.", file=sys.stderr)


def _card(path: Path | None) -> "Card":
    from beaconlab.files.reading import YamlFile
    from beaconlab.report.sections.card import Card

    return YamlFile(path).validate(Card) if path else Card()


def view(path: RunPath, port: Port = 0, reference: Reference = None, as_json: Json = False) -> None:
    """Browse a run, finished or in progress, from any rate to its trials."""
    from beaconlab.web.following import Followed
    from beaconlab.web.server import serve
    from beaconlab.web.viewing import viewer

    followed = Followed(path, level_of_each(reference))
    with followed.poller.polling():
        serve({"viewer": viewer(followed)}, port, lambda links: print_links(links, as_json))


def _program() -> str:
    """How to call Beacon again, which outside an active virtual environment takes its path."""
    from shutil import which

    return "beacon" if which("beacon") or Path(sys.argv[0]).stem != "beacon" else sys.argv[0]
