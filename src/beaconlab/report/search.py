"""Lays out the results of `beacon search` and `beacon repair` for the terminal."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from rich.console import RenderableType

from beaconlab.repair.results import Evidence, RepairResult, Tried
from beaconlab.report.cells import price, words
from beaconlab.report.terminal import plain
from beaconlab.report.trial import columns, section
from beaconlab.search.confirming import Count
from beaconlab.search.failures import rule_of
from beaconlab.search.results import Coverage, Find, SearchResult
from beaconlab.text import series

_SIZES = {1: "values", 2: "pairs of values", 3: "triples"}
_MOST_NAMED = 12
_NO_RATE = "A search chooses its cases, so none of these counts is the agent's failure rate."


def search_page(
    result: SearchResult, study: Sequence[str] = ("STUDY",)
) -> Iterator[RenderableType]:
    """`study` is what a repair is given after --study."""
    yield plain(_headline(result), "bold")
    for failure, finds in groupby(result.finds, lambda each: each.failure):
        yield from section(_title(failure))
        for number, find in enumerate(finds):
            yield from [""] if number else []
            yield columns(_find_rows(find, result.run, study))
    if result.unconfirmed:
        yield from section("Seen, and not confirmed as a weak spot")
        yield columns(
            (
                _title(each.failure),
                f"{_trials(len(each.trials))}, such as {each.trials[0]}."
                + (" The search ended while following it." if each.was_being_followed else ""),
            )
            for each in result.unconfirmed
        )
    yield from section("Covered")
    yield from map(plain, _covered(result.coverage, result.only))
    yield from section("Spent", f"{_trials(result.trials)}, {price(result.cost)}. {result.ended}")
    yield plain(_NO_RATE)


def _headline(result: SearchResult) -> str:
    where = f"in {_trials(result.trials)} of {result.model}"
    if count := len(result.finds):
        return f"{count} {'finds' if count > 1 else 'find'} confirmed {where}."
    if result.is_blind:
        return f"No result: only {result.coverage.judged:,} could be judged {where}."
    if seen := len({trial for each in result.unconfirmed for trial in each.trials}):
        return f"No weak spot confirmed {where}, though {seen:,} failed."
    unjudged = result.trials - result.coverage.judged
    but = f", though {unjudged:,} could not be judged" if unjudged else ""
    return (
        f"No {result.only or 'failure'} found {where}{but}. That does not show that there is none."
    )


def _title(failure: str) -> str:
    return f"Breaks {rule}" if (rule := rule_of(failure)) else words(failure).capitalize()


def _trials(count: int) -> str:
    return f"{count:,} {'trial' if count == 1 else 'trials'}"


def _of(count: Count) -> str:
    return f"{count.failures:,} of {count.trials:,}"


def _where(where: dict[str, str]) -> str:
    facts = [f"{name} is {values}" for name, values in where.items()]
    return series(facts) if facts else "anywhere: no fact was found that it needs"


def find_in_words(find: Find) -> str:
    (_, where), (_, fails), *alike = _findings(find)
    saved = f" It is saved as {find.incident}." if find.incident else ""
    counts = "; ".join([fails, *(text for _, text in alike)])
    place = f" where {where}" if find.where else f" {where}"
    return f"{_title(find.failure)}{place}. It fails {counts}.{saved}"


def _findings(find: Find) -> Iterator[tuple[str, str]]:
    doubt = " (the best guess, which the trials did not settle)"
    yield "where", _where(find.where) + (doubt if find.where and not find.is_sure else "")
    others = f", against {_of(find.elsewhere)} explored cases" if find.elsewhere else ""
    yield "fails", f"{_of(find.fresh)} fresh cases{others}"
    for name, count in find.without.items():
        if count.trials:
            yield "", f"{_of(count)} cases that were alike but for {name}"


def _find_rows(find: Find, run: str, study: Sequence[str]) -> Iterator[tuple[str, str]]:
    yield from _findings(find)
    yield "simplest", shlex.join(["beacon", "show", run, find.simplest])
    if find.incident:
        yield "saved as", find.incident
    yield "repair", shlex.join(["beacon", "repair", run, find.simplest, "--study", *study])


def _covered(coverage: Coverage, only: str | None) -> Iterator[str]:
    shares = [f"{share:.0%} of {_SIZES[size]}" for size, share in coverage.combinations.items()]
    yield f"{_trials(coverage.judged)} could be judged" + (
        f", with {series(shares)}." if shares else "."
    )
    if coverage.facts:
        yield "; ".join(f"{name}: {each}" for name, each in coverage.facts.items()) + "."
    for each in coverage.unjudged:
        shared = f" In all of them {_where(each.shared)}." if each.shared else ""
        which = f"{_trials(len(each.trials))} such as {each.trials[0]}"
        yield f"Not judged, {which}: {each.why}{shared}"
    yield from (f"Skipped, {count} of the cases: {why}" for why, count in coverage.unbuilt.items())
    if rules := coverage.untested_rules:
        more = [f"{len(rules) - _MOST_NAMED} more"] if rules[_MOST_NAMED:] else []
        yield f"No judged trial tested {series([*rules[:_MOST_NAMED], *more])}."
    sought = f"any failure but {only}, " if only else ""
    yield f"Not sought: {sought}false claims in prose, and facts that the study does not vary."


def repair_page(result: RepairResult) -> Iterator[RenderableType]:
    best = next((each for each in result.changes if each.verdict == "recommended"), None)
    yield plain(f"Recommended: {best.name}." if best else "No change is recommended.", "bold")
    yield plain(
        f"{_title(result.failure)}, {'where ' if result.where else ''}{_where(result.where)}."
    )
    for each in result.changes:
        yield from _change(each)
    legend = (
        "Each held-out case is played with the change and without. An interval is for the change "
        f"in a rate, in points. A cost has to be shown to be under {result.margin:.0%}."
    )
    yield from section("Spent", f"{_trials(result.trials)}, {price(result.cost)}. {legend}")
    yield from map(plain, result.caveats)


def _change(tried: Tried) -> Iterator[RenderableType]:
    yield from section(f"{tried.name.capitalize()}: {words(tried.verdict)}", tried.reason)
    yield from tried.diff.splitlines()
    # Another fault adds nothing if it never occurred, or has the same counts as the failure.
    counts = attrgetter("cases", "pairs", "before", "after")
    own = {counts(each) for each in tried.evidence if not each.is_another_fault}
    shown = (
        each
        for each in tried.evidence
        if each.pairs and (not each.is_another_fault or (each.after and counts(each) not in own))
    )
    yield columns([("", "cases", "without", "with", "interval"), *map(_evidence_row, shown)])


def _evidence_row(each: Evidence) -> tuple[str, ...]:
    counts = (f"{count:,}" for count in (each.pairs, each.before, each.after))
    interval = f"{each.low * 100:+.0f} to {each.high * 100:+.0f}"
    return f"{each.measure}, {each.cases}", *counts, interval
