"""`beacon report`, `view`, `show` and `compare`, for reading a run."""

import shlex
import sys
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from shutil import which
from typing import Annotated, Any

from typer import Argument, Option

from beaconlab.cli.flag_groups import with_flag_groups
from beaconlab.cli.flags import Json, LinkPort, NewLinks, Public, Reference, RunPath, TrialId
from beaconlab.cli.output import print_all, print_json, print_links, print_result
from beaconlab.cli.parsing import level_of_each, require_no_run
from beaconlab.errors import InputError
from beaconlab.notices import notify

full_flag = partial(Option, rich_help_panel="The full report")
question_flag = partial(Option, rich_help_panel="Fewer tests, for narrower intervals")


@dataclass
class SummaryFlags:
    by: Annotated[
        list[str] | None, Option(help="Split each condition by `category` or a tag of the worlds.")
    ] = None
    everything: Annotated[bool, Option("--all", help="Include minor outcomes never seen.")] = False
    selecting: Annotated[
        bool,
        Option("--select", help="Pick a model by each scoring regime; test on held-out worlds."),
    ] = False
    public: Public = None
    as_json: Json = False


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
    paths: Annotated[list[Path], Argument(metavar="RUN...", help="Runs, or imported logs.")],
    chosen: SummaryFlags,
    full: FullReportFlags,
) -> None:
    """Print the rate of each outcome with its interval, by model and condition."""
    paths = list({path.resolve(): path for path in paths}.values())
    in_full = full.html or full.markdown or full.charts
    if (full.reference or full.card) and not in_full:
        raise InputError("--reference and --card go with --html, --markdown or --charts.")
    if in_full and (chosen.by or chosen.selecting) and not chosen.as_json:
        raise InputError("--by and --select are for the terminal. Use a separate command.")
    if in_full:
        _write_full_report(paths, chosen.public, full)
    if chosen.as_json or not in_full:
        for path in paths:
            print_summary(path, chosen)


def print_summary(path: Path, chosen: SummaryFlags) -> None:
    from beaconlab.analysis.summary import summarise
    from beaconlab.report.tables import floor_line, tables
    from beaconlab.storage.public import as_published
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        shown, by = as_published(run, chosen.public), chosen.by or []
        if shown.manifest.get("searches"):
            _print_searches(shown.manifest, chosen.as_json)
            return
        for name in by:
            if name in run.tags() and name not in shown.tags():
                raise InputError(f"A public report leaves out the tag {name!r}. Add --private.")
        summary = summarise(shown, by, chosen.everything, chosen.selecting)
        floor = None if chosen.as_json else floor_line(shown)
    if chosen.as_json:
        # A public report omits the path, which by default holds the study's name and its seed.
        print_json({"run": str(path) if shown is run else None, **asdict(summary)})
        return
    print_all([*tables(summary, chosen.everything), *filter(None, [floor])])
    if shown is run and (trial := summary.instructive_trial):
        command = shlex.join([_program(), "show", str(path), trial])
        print_all(["\nThe most instructive trial:", f"  {command}"])


def _print_searches(manifest: dict[str, Any], as_json: bool) -> None:
    from beaconlab.report.search import search_page
    from beaconlab.search.results import searches_in

    for stored, result in zip(manifest["searches"].values(), searches_in(manifest), strict=True):
        print_result(as_json, stored, search_page(result))


def _program() -> str:
    return "beacon" if which("beacon") or Path(sys.argv[0]).stem != "beacon" else sys.argv[0]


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
        _write(path, text)
    if charts:
        from beaconlab.report.charts import write_charts

        notify(f"Wrote {len(write_charts(documents, charts))} files to {charts}.")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    notify(f"Wrote {path}.")


def view(
    paths: Annotated[list[Path], Argument(metavar="RUN...", help="Runs, logs or searches.")],
    port: LinkPort = None,
    new_links: NewLinks = False,
    reference: Reference = None,
    as_json: Json = False,
) -> None:
    """Browse runs, finished or in progress, with a link from each figure to its trials."""
    from beaconlab.storage.read_ahead import reading_ahead

    paths = list({path.resolve(): path for path in paths}.values())
    with reading_ahead(paths):
        import scipy.optimize  # noqa: F401  # The first interval would import it, after the read.

        from beaconlab.web.links import Links
        from beaconlab.web.live_run import LiveRun
        from beaconlab.web.server import serve
        from beaconlab.web.viewer import viewer

    levels = level_of_each(reference)
    if paths[1:]:
        from beaconlab.web.several_runs import SeveralRuns
        from beaconlab.web.several_viewer import several_viewer

        several = SeveralRuns(paths, levels)
        site, following = several_viewer(several), several.following()
    else:
        live = LiveRun(paths[0], levels)
        site, following = viewer(live), live.following()
    links = Links("view", paths, new_links)
    with following:
        serve({"viewer": site}, links, port, partial(print_links, as_json=as_json))


def show(
    path: RunPath,
    trial: TrialId,
    prompt: Annotated[bool, Option("--prompt", help="Also print the system prompt.")] = False,
    everything: Annotated[
        bool, Option("--all", help="Print every event of a long trial in full.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Print one trial as a timeline, with its answer key and outcomes."""
    from beaconlab.report.trial import trial_json, trial_page
    from beaconlab.storage.reader import open_run

    with open_run(path) as run:
        stored = run.find(trial)
        if as_json:
            print_json(trial_json(run, stored))
        else:
            print_all(trial_page(run, stored, prompt, everything))


@dataclass
class QuestionFlags:
    model: Annotated[
        list[str] | None,
        question_flag(help="Only these models. With two runs, two names are a model of each."),
    ] = None
    versus: Annotated[
        str | None, question_flag(metavar="MODEL", help="Compare each with this model, or run.")
    ] = None
    outcome: Annotated[list[str] | None, question_flag(help="Only these outcomes.")] = None
    where: Annotated[
        list[str] | None, question_flag(metavar="FACTOR=LEVEL", help="Only this level.")
    ] = None
    pool: Annotated[
        bool, question_flag("--pool", help="Take all kinds of world together, as contrasts do.")
    ] = False


@with_flag_groups
def compare(
    given: Annotated[list[str], Argument(metavar="RUN...", help="Runs or, with --in, models.")],
    asked: QuestionFlags,
    within: Annotated[
        Path | None, Option("--in", metavar="RUN", help="The run that has the models.")
    ] = None,
    html: Annotated[Path | None, Option(metavar="PATH", help="Write one HTML page.")] = None,
    public: Public = None,
    as_json: Json = False,
) -> None:
    """Compare models or runs, each pair on the worlds that it shares. Logs are unpaired."""
    from beaconlab.analysis.compare import compare_files
    from beaconlab.analysis.question import Question
    from beaconlab.report.comparison import comparison_page, comparison_report
    from beaconlab.report.html import Templates

    if within and asked.model:
        raise InputError("With --in, the arguments are the models. Leave out --model.")
    first = given[0]
    if not within and not Path(first).exists() and "/" in first and not first.endswith(".db"):
        raise InputError(f"There is no run at {first}. To compare models, add --in RUN.")
    if html:
        require_no_run(html)
    paths, models = ([within], given) if within else (list(map(Path, given)), asked.model or [])
    levels = level_of_each(asked.where)
    question = Question(models, asked.versus, asked.outcome or [], levels, asked.pool, public)
    result = compare_files(paths, question)
    if html:
        _write(html, Templates().render("report.html", documents=[comparison_report(result)]))
    if as_json or not html:
        print_result(as_json, result.as_json(), comparison_page(result))
