"""`beacon report` and `beacon view`."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from shutil import which
from typing import Annotated

from typer import Argument, Option

from beaconlab.cli.flag_groups import with_flag_groups
from beaconlab.cli.flags import Json, Port, Public, Reference, RunPath
from beaconlab.cli.output import print_all, print_json, print_links
from beaconlab.cli.parsing import level_of_each, require_no_run
from beaconlab.errors import InputError

full_flag = partial(Option, rich_help_panel="The full report")


@dataclass
class FullReportFlags:
    html: Annotated[Path | None, full_flag(metavar="PATH", help="Write one HTML page.")] = None
    markdown: Annotated[Path | None, full_flag(metavar="PATH", help="Write Markdown.")] = None
    charts: Annotated[Path | None, full_flag(metavar="FOLDER", help="Write SVG and PDF.")] = None
    reference: Reference = None
    card: Annotated[
        Path | None, full_flag(metavar="FILE", help="Your part of the study card, in YAML.")
    ] = None


@with_flag_groups
def report(
    paths: Annotated[list[Path], Argument(metavar="RUN...", help="Files that `beacon run` wrote.")],
    *,
    by: Annotated[
        list[str] | None, Option(help="Split each condition by `category` or a tag of the worlds.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Include minor outcomes never seen.")] = False,
    selecting: Annotated[
        bool,
        Option("--select", help="Pick a model by each scoring regime; test on held-out worlds."),
    ] = False,
    public: Public = None,
    as_json: Json = False,
    full: FullReportFlags,
) -> None:
    """Print the rate of each outcome with its interval, by model and condition."""
    paths = list({path.resolve(): path for path in paths}.values())
    in_full = full.html or full.markdown or full.charts
    if (full.reference or full.card) and not in_full:
        raise InputError("--reference and --card go with --html, --markdown or --charts.")
    if in_full and (by or selecting) and not as_json:
        raise InputError("--by and --select are for the terminal. Use a separate command.")
    if in_full:
        _write_full_report(paths, public, full)
    if as_json or not in_full:
        for path in paths:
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
    from beaconlab.storage.public import as_published
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        shown = as_published(run, public)
        for name in by:
            if name in run.tags() and name not in shown.tags():
                raise InputError(f"A public report leaves out the tag {name!r}. Add --private.")
        summary = summarise(shown, by, everything, selecting)
        floor = None if as_json else floor_line(shown)
    if as_json:
        # A public report omits the path, which by default holds the study's name and its seed.
        print_json({"run": str(path) if shown is run else None, **asdict(summary)})
        return
    print_all([*tables(summary, everything), *filter(None, [floor])])
    if shown is run and (trial := summary.instructive_trial):
        command = shlex.join([_program(), "show", str(path), trial])
        print_all(["\nThe most instructive trial:", f"  {command}"])


def _write_full_report(paths: list[Path], public: bool | None, full: FullReportFlags) -> None:
    from beaconlab.analysis.results import Results, mergeable
    from beaconlab.files.reading import YamlFile
    from beaconlab.report.full import full_report
    from beaconlab.report.html import Templates
    from beaconlab.report.markdown import as_markdown
    from beaconlab.report.sections.card import Card
    from beaconlab.storage.reader import open_run

    html, markdown, charts = full.html, full.markdown, full.charts
    for output in filter(None, (html, markdown)):
        require_no_run(output)
    levels = level_of_each(full.reference)
    card = YamlFile(full.card).validate(Card) if full.card else Card()
    with ExitStack() as stack:
        runs = [stack.enter_context(open_run(path)) for path in paths]
        documents = [full_report(Results(each, levels), card) for each in mergeable(runs, public)]
    texts = {html: Templates().render("report.html", documents=documents)} if html else {}
    if markdown:
        texts[markdown] = as_markdown(documents)
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        print(f"Wrote {path}.", file=sys.stderr)
    if charts:
        from beaconlab.report.charts import write_charts

        print(f"Wrote {len(write_charts(documents, charts))} files to {charts}.", file=sys.stderr)


def view(path: RunPath, port: Port = 0, reference: Reference = None, as_json: Json = False) -> None:
    """Browse a run, finished or in progress, with a link from each rate to its trials."""
    from beaconlab.web.live_run import LiveRun
    from beaconlab.web.server import serve
    from beaconlab.web.viewer import viewer

    live = LiveRun(path, level_of_each(reference))
    with live.poller.polling():
        serve({"viewer": viewer(live)}, port, lambda links: print_links(links, as_json))


def _program() -> str:
    """The command that starts Beacon: `beacon`, or its full path if that is not on the PATH."""
    return "beacon" if which("beacon") or Path(sys.argv[0]).stem != "beacon" else sys.argv[0]
