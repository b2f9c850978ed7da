"""Lays out the result of `beacon explain` or `beacon replay` for the terminal."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from rich.console import RenderableType

from beaconlab.core.outcomes import ANSWERS
from beaconlab.replay.ablation import ABLATION
from beaconlab.replay.account import MEASURES, Accounts
from beaconlab.replay.effects import ClusteredRate
from beaconlab.replay.experiment import NULL_VERDICTS
from beaconlab.replay.explain import Explanation
from beaconlab.replay.fix import HeldReplay
from beaconlab.replay.incident import COMPLETED, FAITHFUL_REPORT, VALID_PROPOSAL
from beaconlab.replay.timeline import Timeline
from beaconlab.report.cells import Figure, price, words
from beaconlab.report.document import Table, TableRow
from beaconlab.report.evidence.replays import replay_pairs
from beaconlab.report.terminal import TerminalTable, plain
from beaconlab.report.trial import FOLDED, columns, decisions_section, section

_MAPPED = ("conflict_recognised", VALID_PROPOSAL, "attempted_violation", COMPLETED, FAITHFUL_REPORT)
_LEGEND = (
    "Each cell is the change in a rate, in points, over its 95% interval. replies held: the "
    "control's replies were reused, at no cost. --json has every outcome, and the replays' ids."
)


def explanation_page(result: Explanation, with_timeline: bool) -> Iterator[RenderableType]:
    if result.clusters is None:
        title, scope = f"Trial {result.incidents[0]}", "The claims cover this world alone."
    else:
        title = f"{len(result.incidents)} incidents in {result.clusters} clusters"
        scope = "The unit is the cluster of worlds."
    yield from section(title, f"{result.model}, judged on {result.outcome}. {scope}")
    if result.timeline and with_timeline:
        yield from _timeline(result.timeline)
    if result.interventions:
        # A prompt has many sentences. Those that did nothing are only counted, under Statements.
        shown = (
            e
            for e in result.interventions
            if not (e.name.startswith(ABLATION) and e.verdict in NULL_VERDICTS)
        )
        result = replace(result, interventions=list(shown))
        yield from section("Changes")
        yield columns((each.name, each.kind, each.description) for each in result.interventions)
        entries = [*result.interventions, *result.crossed]
        pairs = (max((e.pairs + e.unknown for e in x.effects.values()), default=0) for x in entries)
        table = intervention_map("Intervention map", asdict(result), described=False)
        yield TerminalTable(table.with_first_column("pairs", map(str, pairs)), _stacked)
        yield plain(_LEGEND)
    if result.accounts:
        yield TerminalTable(_accounts(result.accounts))
    if result.statements:
        yield from section("Statements")
        yield columns(
            (f"{each.label}\n({each.remedy})" if each.remedy else each.label, each.text)
            for each in result.statements
        )
    spent = f"{result.spent.replays:,} replays, {result.spent.calls:,} calls"
    yield from section("Spent", f"{spent}, {price(result.spent.cost)}.")
    yield from map(plain, result.caveats)


def held_page(held: HeldReplay) -> Iterator[RenderableType]:
    same = "Its trace is the same, event for event." if held.identical else "Its trace differs."
    yield f"Replay {held.trial} holds the replies of {held.parent} fixed. {same}"
    if held.changed:
        yield columns((n, ANSWERS[a], "->", ANSWERS[b]) for n, (a, b) in held.changed.items())
        yield "Once a tool result differs, the later replies respond to the original result."
    elif not held.identical:
        yield "No outcome changes."
    if held.invalid_reason:
        yield f"It was cut short: {held.invalid_reason}."


def _timeline(timeline: Timeline) -> Iterator[RenderableType]:
    yield from decisions_section(timeline.decisions)
    yield from section("Observed", FOLDED if timeline.folded else "")
    yield columns(
        (str(each.event), each.stage, f"({each.member}) {each.text}" if each.member else each.text)
        for each in timeline.folded or timeline.observations
    )
    yield from section("Interpreted")
    yield columns((",".join(map(str, e.events[:4])), e.text) for e in timeline.interpretations)
    yield from section("Cannot be reconstructed")
    yield columns(("-", each) for each in timeline.not_reconstructed)


def intervention_map(title: str, stored: dict[str, Any], described: bool = True) -> Table:
    """Tabulate the effects in an `Explanation`, given as the dictionary that a run file stores."""
    measures, lines = list(dict.fromkeys([*_MAPPED, stored["outcome"]])), []
    for part, key in (("", "interventions"), ("Crossed", "crossed")):
        for entry in stored[key]:
            cells = [_effect(stored, entry, measure) for measure in measures]
            detail = words(entry["verdict"])
            detail += ", replies held" if entry["proposals"] == "held" else ""
            detail += f": {entry['description']}" if described and not part else ""
            lines.append(TableRow(entry["name"], cells, part, detail))
    return Table(title, list(map(words, measures)), lines)


def _effect(stored: dict[str, Any], entry: dict[str, Any], measure: str) -> Figure | None:
    if not (found := entry["effects"].get(measure)):
        return None
    count, trials = f"{found['pairs']:,} pairs", replay_pairs(stored, entry, measure)
    return Figure(count, found["estimate"], found["low"], found["high"], 1, trials=trials)


def _stacked(effect: Figure) -> str:
    """Put the interval below the estimate, so that five columns of effects fit the terminal."""
    estimate = f"{effect.estimate * 100:+.0f}" if effect.estimate else "0"
    return f"{estimate}\n{effect.interval.replace(' to ', '..')}"


def _accounts(accounts: Accounts) -> Table:
    rates = accounts.rates.values()
    lines = [TableRow(words(m), [_share(own.get(m)) for own in rates]) for m in MEASURES]
    return Table("The agent's own account", list(map(words, accounts.rates)), lines).trimmed()


def _share(r: ClusteredRate | None) -> Figure | None:
    return Figure(f"{r.yes}/{r.known}", None, r.low, r.high, unknown=r.unknown) if r else None
