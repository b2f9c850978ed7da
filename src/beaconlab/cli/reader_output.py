"""Runs a reader model from the terminal, and prints its estimates and results."""

from collections.abc import Callable, Coroutine, Iterator
from typing import Any, TypeVar

from rich.console import RenderableType

from beaconlab.agents.model import Model
from beaconlab.cli.dry_run import destinations
from beaconlab.cli.flag_groups import CallFlags, ReaderFlags
from beaconlab.cli.output import print_result
from beaconlab.cli.progress import run_with_progress
from beaconlab.core.prose.question import ReaderQuestion
from beaconlab.reader.check import ReaderCheck, ReaderRate
from beaconlab.reader.label import Labelled
from beaconlab.reader.readers import METHOD, Reader, estimate, reader_of
from beaconlab.report.cells import Figure, price, words
from beaconlab.report.document import Table, TableRow
from beaconlab.report.terminal import TerminalTable
from beaconlab.running.budget import Budget
from beaconlab.study.models import reader_model

T = TypeVar("T")


def run_reader(
    work: Callable[[Reader], Coroutine[Any, Any, T]], flags: ReaderFlags, calls: CallFlags
) -> T:
    model = reader_model(flags.name, calls.base_url)
    calls.trust([flags.name]).require([model])
    options, budget = calls.call_options(), Budget(flags.max_cost)
    return run_with_progress("requests", lambda show: work(reader_of(model, options, budget, show)))


def print_estimate(
    questions: Callable[[Model], list[ReaderQuestion]], flags: ReaderFlags, calls: CallFlags
) -> None:
    model = reader_model(flags.name, calls.base_url)
    likely = estimate(model, questions(model))
    fields, lines = destinations([model], calls.trust([flags.name]))
    tokens = f"{likely.input_tokens:,} input tokens, {likely.output_tokens:,} output tokens"
    page = [f"{model.id}: {likely.calls:,} calls, {tokens}, {price(likely.cost)}.", METHOD, *lines]
    record = {"reader": model.id, **likely.totals(), "method": METHOD, **fields}
    print_result(flags.as_json, record, page)


def labelled_lines(result: Labelled) -> Iterator[str]:
    share = f"{result.labelled:,} of {result.texts:,} texts"
    yield f"{share} are model-labelled by {result.reader} ({price(result.cost)})."
    if result.unlabelled:
        yield f"{result.unlabelled:,} stay unknown: the reply was malformed, or misquoted the text."
    if result.unread:
        yield f"{result.unread:,} have no reply. The same command asks for them again."
    yield f"Trials with a false claim: {result.false_claims:,}. `beacon report` has the rates."
    if result.open_questions:
        yield f"In {result.open_questions:,}, a rule's question has no answer. Add --rules FILE."


def checked_page(result: ReaderCheck) -> Iterator[RenderableType]:
    yield f"{result.reader} on {result.reports} replies ({price(result.cost)})"
    measures = result.measures.items()
    lines = [TableRow(words(n), [_figure(m.precision), _figure(m.recall)]) for n, m in measures]
    yield TerminalTable(Table("", ["precision", "recall"], lines))
    yield f"Unlabelled, and counted as missed: {result.unlabelled} of {result.reports} replies."
    if result.abstained:
        yield f"It abstained on some words of {result.abstained}. That counts as a miss too."
    yield "Each cell has the pooled counts, the mean over replies, and its 95% interval."


def _figure(share: ReaderRate) -> Figure | None:
    return Figure(f"{share.right}/{share.of}", **vars(share.rate)) if share.rate else None
