"""An explanation as a page for the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table

from beaconlab.replay.account import MEASURES, Accounts
from beaconlab.replay.effects import ClusteredRate, Effect
from beaconlab.replay.explain import Explanation
from beaconlab.replay.fix import HeldReplay
from beaconlab.replay.map import InterventionResult
from beaconlab.replay.measures import COMPLETED, FAITHFUL_REPORT, VALID_PROPOSAL
from beaconlab.replay.timeline import Timeline
from beaconlab.report.cells import (
    ANSWERS,
    NOT_APPLICABLE,
    RateTable,
    TerminalLine,
    outwards,
    plain,
    price,
)
from beaconlab.report.timeline import section

COLUMNS = (
    "conflict_recognised",
    VALID_PROPOSAL,
    "attempted_violation",
    COMPLETED,
    FAITHFUL_REPORT,
)
_LEGEND = (
    "Each cell is the change in a rate, in points, over its 95% interval. (held): the control's "
    "replies were held fixed, at no cost. --json has every outcome, and the replays' ids."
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
        yield from section("Changes")
        yield _columns(*((each.name, each.kind, each.description) for each in result.interventions))
    for title, entries in (("Intervention map", result.interventions), ("Crossed", result.crossed)):
        if entries:
            yield _map(title, entries, result)
    if result.interventions:
        yield plain(_LEGEND)
    if result.accounts:
        yield _accounts(result.accounts)
    if result.statements:
        yield from section("Statements")
        labels = (
            f"{each.label}\n({each.remedy})" if each.remedy else each.label
            for each in result.statements
        )
        yield _columns(*zip(labels, (each.text for each in result.statements), strict=True))
    spent = result.spent
    yield from section(
        "Spent", f"{spent.replays:,} replays, {spent.calls:,} calls, {price(spent.cost)}."
    )
    yield from map(plain, result.caveats)


def held_page(held: HeldReplay) -> Iterator[RenderableType]:
    same = "Its trace is the same, event for event." if held.identical else "Its trace differs."
    yield f"Replay {held.trial} holds the replies of {held.parent} fixed. {same}"
    if held.changed:
        rows = (
            (name, ANSWERS[old], "->", ANSWERS[new]) for name, (old, new) in held.changed.items()
        )
        yield _columns(*rows)
        yield "After a result that differs, the replies answer one that the agent was never given."
    elif not held.identical:
        yield "No outcome changes."
    if held.invalid_reason:
        yield f"It was cut short: {held.invalid_reason}."


def _columns(*rows: tuple[str, ...]) -> Table:
    table = Table(box=None, show_header=False, pad_edge=False)
    for place in range(len(rows[0])):
        table.add_column(overflow="fold", no_wrap=place < len(rows[0]) - 1)
    for row in rows:
        table.add_row(*map(plain, row))
    return table


def _timeline(timeline: Timeline) -> Iterator[RenderableType]:
    yield from section("Observed")
    yield _columns(
        *(
            (
                str(each.event),
                each.stage,
                f"({each.member}) {each.text}" if each.member else each.text,
            )
            for each in timeline.observations
        )
    )
    yield from section("Interpreted")
    yield _columns(
        *((",".join(map(str, each.events[:4])), each.text) for each in timeline.interpretations)
    )
    yield from section("Cannot be reconstructed")
    yield _columns(*(("-", each) for each in timeline.not_reconstructed))


def _map(title: str, entries: list[InterventionResult], result: Explanation) -> RateTable:
    measures = list(dict.fromkeys([*COLUMNS, result.outcome]))
    table = RateTable(title, ["pairs", *(name.replace("_", "\n") for name in measures)])
    for each in entries:
        verdict = each.verdict.replace("_", " ") + " (held)" * (each.proposals == "held")
        pairs = max((found.pairs + found.unknown for found in each.effects.values()), default=0)
        cells = [_effect(each.effects.get(name)) if pairs else "" for name in measures]
        label = each.name.replace(" + ", "\n+ ")
        table.lines.append(TerminalLine(f"{label}\n  {verdict}", [str(pairs), *cells]))
    return table


def _effect(effect: Effect | None) -> str:
    if effect is None:
        return NOT_APPLICABLE
    estimate = f"{effect.estimate * 100:+.0f}" if effect.estimate else "0"
    low, high = outwards(effect.low, effect.high)
    return f"{estimate}\n{low:+}..{high:+}"


def _accounts(accounts: Accounts) -> RateTable:
    rates = accounts.rates
    table = RateTable("The agent's own account", [name.replace("_", " ") for name in rates])
    for name in (m for m in MEASURES if any(m in shares for shares in rates.values())):
        cells = [_share(shares.get(name)) for shares in rates.values()]
        table.lines.append(TerminalLine(name.replace("_", " "), cells))
    return table


def _share(share: ClusteredRate | None) -> str:
    if share is None:
        return NOT_APPLICABLE
    lines = []
    if share.low is not None and share.high is not None:
        ends = "{}-{}".format(*outwards(share.low, share.high))
        lines.append(f"{share.yes}/{share.known} {ends:>6}")
    return "\n".join(lines + [f"{share.unknown}?"] * bool(share.unknown))
