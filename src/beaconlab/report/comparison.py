"""Lays out a comparison of models, for the terminal and for a page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from more_itertools import map_reduce
from rich.console import RenderableType

from beaconlab.analysis.compare import Comparison
from beaconlab.analysis.entrants import Usage
from beaconlab.analysis.pairs import PairResult
from beaconlab.analysis.question import ModelRates, basis_key, declared_key
from beaconlab.core.factors import Levels, spelled
from beaconlab.report.cells import PROVISIONAL, Cell, Figure, figure_of
from beaconlab.report.document import Report, Section, Table, TableRow
from beaconlab.report.evidence.comparisons import compared
from beaconlab.report.outcome_words import outcome_name
from beaconlab.report.sections.models import (
    NOT_THE_SAME,
    declared_section,
    doubts,
    pair_cells,
    which_is_good,
)
from beaconlab.report.sections.shared import freeze_lines
from beaconlab.report.terminal import DIFFERENCES, drawn, plain

_USAGE = ("tokens in", "tokens out", "cost")
_PER_TRIAL = "per trial"
_AWAITS_REVIEW = f"{PROVISIONAL} Provisional: some of the trials behind it await review."
_NARROWER = (
    "A question that you chose before seeing this needs fewer intervals, which are then narrower. "
    "--help says how to ask one."
)


def comparison_report(result: Comparison) -> Report:
    outcomes = [each.outcome for each in result.outcomes]
    figures = (
        _with_dagger_explained(replace(each, outcomes=outcomes)) for each in _figures(result)
    )
    sections = [*_declared(result), _findings(result), *figures]
    title = f"A comparison of {len(result.names)} models"
    return Report(title, [f"{_listed(result.names)}."], sections)


def _with_dagger_explained(section: Section) -> Section:
    if not any(each.provisional for table in section.tables for each in table.figures):
        return section
    return replace(section, warnings=[*section.warnings, _AWAITS_REVIEW])


def comparison_page(result: Comparison) -> Iterator[RenderableType]:
    """For the terminal, where the findings come last, since that is what stays on the screen."""
    unit = DIFFERENCES if result.paired else DIFFERENCES.replace("worlds", "conversations")
    yield from drawn([*_figures(result), unit])
    if result.family > 1:
        yield plain(_NARROWER)
    findings = _findings(result)
    yield from ("", plain(findings.title, "bold"))
    yield from (plain(f"{subject}: {text}") for subject, text in findings.terms.items())
    yield from drawn([findings, *_declared(result)])


def _declared(result: Comparison) -> Iterator[Section]:
    for number, each in enumerate(result.declared, 1):
        section = declared_section(each.results, each.freeze, bool(each.reader))
        frozen = [" ".join(freeze_lines(each.freeze))] if each.freeze else []
        of_runs = f", in {' and '.join(each.runs)}" if len(result.declared) > 1 else ""
        title, notes = section.title + of_runs, [*frozen, *section.notes]
        (table,) = section.tables
        lines = [
            line._replace(cells=_linked(result, found, declared_key(each.runs, found)))
            for line, found in zip(table.lines, each.results, strict=True)
        ]
        tables = [replace(table, lines=lines, says_direction=True)]
        yield replace(section, id=f"declared-{number}", title=title, tables=tables, notes=notes)


def pair_figures(result: Comparison) -> Iterator[list[Figure | None]]:
    """For each test, its two rates and their difference. A page of many omits the rates."""
    yield from (_linked(result, each) for each in result.outcomes)
    for each in result.declared:
        yield from (
            _linked(result, found, declared_key(each.runs, found)) for found in each.results
        )


def _linked(
    result: Comparison, found: PairResult, key: tuple[str, ...] = ()
) -> list[Figure | None]:
    key = key or basis_key(found.pair, found.condition, found.outcome)
    return [
        _with_trials(each, result, key, found.condition, found.outcome, place)
        for each, place in zip(pair_cells(found, result.paired), (0, 1, None), strict=True)
    ]


def _rate(result: Comparison, of: ModelRates, outcome: str) -> Cell:
    key, figure = basis_key([of.name], of.condition, outcome), figure_of(of.rates[outcome])
    return _with_trials(figure, result, key, of.condition, outcome, 0)


def _with_trials(
    figure: Figure | None,
    result: Comparison,
    key: tuple[str, ...],
    condition: Levels,
    outcome: str,
    place: int | None,
) -> Figure | None:
    return figure and replace(
        figure,
        provisional=result.bases[key].is_provisional(place),
        trials=compared(result, key, condition, outcome, place),
    )


def _findings(result: Comparison) -> Section:
    """List only the differences that are shown. A ranking would imply many that are not."""
    shown = [each for each in result.outcomes if each.shown]
    groups = map_reduce(shown, lambda each: (outcome_name(each.outcome), spelled(each.condition)))
    terms = {", ".join(filter(None, key)): _in_words(each) for key, each in groups.items()}
    lead = (
        f"A difference is shown in {len(shown):,} of {_counted(result.family, 'test')}. It counts "
        f"only if it stands however the unknown trials went. {NOT_THE_SAME}"
    )
    warnings = [*doubts(result.outcomes), *result.notes]
    return Section("findings", "Exploratory findings", lead, warnings=warnings, terms=terms)


def _in_words(shown: Sequence[PairResult]) -> str:
    def ordered(found: PairResult) -> tuple[str, str]:
        ahead = found.better or found.pair[0 if found.shown == "higher" else 1]
        return found.pair if ahead == found.pair[0] else (found.pair[1], found.pair[0])

    relation = "better" if shown[0].better else "higher"
    behind = map_reduce(map(ordered, shown), lambda pair: pair[0], lambda pair: pair[1])
    alike = map_reduce(behind, lambda name: tuple(behind[name]))
    return " ".join(
        f"{_listed(ahead)} {'are each' if ahead[1:] else 'is'} {relation} than {_listed(rest)}."
        for rest, ahead in alike.items()
    )


def _figures(result: Comparison) -> Iterator[Section]:
    if len(result.names) == 2:
        yield Section("differences", "Exploratory differences", _family(result), [_two(result)])
        return
    outcomes = list(dict.fromkeys(each.outcome for each in result.outcomes))
    over = list(map(outcome_name, outcomes))
    columns = list(map(which_is_good, outcomes))
    yield _rates(result, outcomes, Table("", columns, [], over=over))
    lines = []
    rows = map_reduce(result.outcomes, lambda each: (spelled(each.condition), *each.pair))
    for (condition, first, second), found in rows.items():
        cells = {each.outcome: _linked(result, each)[-1] for each in found}
        lines.append(TableRow(first, list(map(cells.get, outcomes)), condition, f"vs {second}"))
    table = Table("", columns, lines, over=over, says_direction=True)
    yield Section("differences", "Exploratory differences", _family(result), [table])


def _two(result: Comparison) -> Table:
    """Two models fit side by side, with a row for each outcome."""
    lines = [
        TableRow(
            outcome_name(each.outcome),
            _linked(result, each),
            spelled(each.condition),
            which_is_good(each.outcome),
        )
        for each in result.outcomes
    ]
    names = result.outcomes[0].pair
    for label, *cells in zip(_USAGE, *(_usage(result.usage[n]) for n in names), strict=True):
        if any(cells):
            lines.append(TableRow(label, [*cells, None], f"{_PER_TRIAL}, over the whole run"))
    return Table(
        "", [*names, "first less second"], lines, over=["first", "second", ""], says_direction=True
    )


def _rates(result: Comparison, outcomes: list[str], headed: Table) -> Section:
    lines = [
        TableRow(
            each.name,
            [*(_rate(result, each, name) for name in outcomes), *_usage(result.usage[each.name])],
            spelled(each.condition),
        )
        for each in result.rates
    ]
    columns, over = [*headed.columns, *[_PER_TRIAL] * len(_USAGE)], [*headed.over, *_USAGE]
    table = Table("", columns, lines, over=over, says_direction=True).trimmed()
    lead = "The models are in the order given. Each interval holds by itself 95% of the time."
    if result.paired:
        lead += " Rates are over the worlds that every model took."
    if any(each.input_tokens for each in result.usage.values()):
        lead += " Tokens and cost are means over all of a model's trials."
    if not lines:
        return Section(
            "rates", "Rates", "No world was taken by every model, so no rates are shown."
        )
    return Section("rates", "Rates", lead, [table])


def _usage(usage: Usage) -> list[Cell]:
    if usage.input_tokens is None:
        return [None] * len(_USAGE)
    cost = "price unknown" if usage.cost is None else f"${usage.cost:,.4f}"
    return [f"{usage.input_tokens:,.0f}", f"{usage.output_tokens:,.0f}", cost]


def _family(result: Comparison) -> str:
    how = "paired on the worlds that both took" if result.paired else "unpaired"
    start = f"Differences are the first model less the second, in percentage points, {how}."
    if result.family == 1:
        return f"{start} The interval holds 95% of the time."
    found = result.outcomes
    pairs, outcomes = {each.pair for each in found}, {each.outcome for each in found}
    conditions = {spelled(each.condition) for each in found}
    return (
        f"{start} The {result.family:,} intervals, of {_counted(len(pairs), 'pair')} on "
        f"{_counted(len(outcomes), 'outcome')} in {_counted(len(conditions), 'condition')}, "
        "hold together 95% of the time (Bonferroni)."
    )


def _counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
