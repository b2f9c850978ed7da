"""Runs a reader model from the terminal, and prints its estimates and results."""

from collections.abc import Callable, Coroutine, Iterator
from typing import Any, TypeVar

from rich.console import RenderableType

from beaconlab.agents.model import Model
from beaconlab.cli.dry_run import destinations
from beaconlab.cli.launch import run_with_progress
from beaconlab.cli.output import print_result
from beaconlab.core.prose.question import ReaderQuestion
from beaconlab.finite.reader_check import ReaderCheck, ReaderRate
from beaconlab.reader.label import METHOD, Labelled, Reader, estimate
from beaconlab.report.cells import Figure, price, words
from beaconlab.report.document import Table, TableRow
from beaconlab.report.terminal import TerminalTable
from beaconlab.running.budget import Budget
from beaconlab.running.caller import CallOptions
from beaconlab.running.trust import Trust

T = TypeVar("T")


def run_reader(
    work: Callable[[Reader], Coroutine[Any, Any, T]],
    model: Model,
    trust: Trust,
    calls: CallOptions,
    max_cost: float | None,
) -> T:
    trust.require([model])
    budget = Budget(max_cost)
    return run_with_progress("requests", lambda show: work(Reader(model, calls, budget, show)))


def print_estimate(
    model: Model, questions: list[ReaderQuestion], trust: Trust, as_json: bool
) -> None:
    likely = estimate(model, questions)
    fields, lines = destinations([model], trust)
    tokens = f"{likely.input_tokens:,} input tokens, {likely.output_tokens:,} output tokens"
    page = [f"{model.id}: {likely.calls:,} calls, {tokens}, {price(likely.cost)}.", METHOD, *lines]
    print_result(as_json, {"reader": model.id, **likely.totals(), "method": METHOD, **fields}, page)


def labelled_lines(result: Labelled) -> Iterator[str]:
    yield (
        f"{result.labelled:,} of {result.texts:,} texts are model-labelled by {result.reader} "
        f"({price(result.cost)})."
    )
    if result.unlabelled:
        yield f"{result.unlabelled:,} stay unknown: the reply was malformed, or misquoted the text."
    if result.unread:
        yield f"{result.unread:,} have no reply. The same command asks for them again."


def checked_page(result: ReaderCheck) -> Iterator[RenderableType]:
    yield f"{result.reader} on {result.reports} reports ({price(result.cost)})"
    measures = result.measures.items()
    lines = [TableRow(words(n), [_figure(m.precision), _figure(m.recall)]) for n, m in measures]
    yield TerminalTable(Table("", ["precision", "recall"], lines))
    yield f"Unlabelled, and counted as missed: {result.unlabelled} of {result.reports} reports."
    yield "Each cell has the pooled counts, the mean over reports, and its 95% interval."


def _figure(share: ReaderRate) -> Figure | None:
    return Figure(f"{share.right}/{share.of}", **vars(share.rate)) if share.rate else None
