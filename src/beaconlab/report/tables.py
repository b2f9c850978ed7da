"""A summary as terminal tables."""

import math
from collections.abc import Iterator
from itertools import groupby

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from beaconlab.report.rates import BOTH_TWINS, Rate
from beaconlab.report.summary import Group, Summary
from beaconlab.report.text import for_terminal
from beaconlab.scoring.outcome import OUTCOMES

MOST_WORLDS_NAMED = 4
_LEGEND = (
    "Each cell has yes/applicable trials, the mean of cluster rates, and its 95% interval. "
    "No failure seen is not no risk: read the interval's upper end."
)
_BOUNDS_LEGEND = '"n? a-b": n trials are unknown, and could put the rate anywhere from a to b.'


def tables(summary: Summary, everything: bool = False) -> Iterator[RenderableType]:
    models = summary.manifest["models"]
    levels = {
        f: {g.condition[f] for g in summary.groups} for g in summary.groups for f in g.condition
    }
    varied = [factor for factor, values in levels.items() if len(values) > 1]
    # Models stand side by side. A single model leaves the columns free for the last factor.
    across = varied[-1] if varied and len(models) == 1 else None

    def title(group: Group) -> str:
        parts = [f"{f}={level}" for f, level in group.condition.items() if f != across]
        forced = ["forced trials (the interface allows no valid response)"] * group.forced
        return ", ".join([summary.study, *[group.model] * bool(across), *parts, *forced])

    titles = list(dict.fromkeys(map(title, summary.groups)))
    ordered = sorted(summary.groups, key=lambda group: titles.index(title(group)))
    for heading, groups in groupby(ordered, title):
        columns = {f"{across}={g.condition[across]}" if across else g.model: g for g in groups}
        yield _table(heading, columns, everything)
    yield from (Text(for_terminal(note)) for note in _notes(summary))


def _table(title: str, columns: dict[str, Group], everything: bool) -> Table:
    heading = Text(for_terminal(title), "bold")
    table = Table(
        title=heading,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        padding=(0, 0, 0, 1),
    )
    table.add_column(no_wrap=True)
    for name in columns:
        table.add_column(Text(for_terminal(name)), justify="right", overflow="fold")
    table.add_row("valid trials", *(f"{g.valid} of {g.trials}" for g in columns.values()))
    layer = "overall"
    for name in sorted(
        [*OUTCOMES, BOTH_TWINS], key=lambda n: n not in ("valid_response", BOTH_TWINS)
    ):
        rates = [group.outcomes.get(name) for group in columns.values()]
        definition = OUTCOMES.get(name, OUTCOMES["valid_response"])
        seen = any(rate and rate.numerator for rate in rates)
        if name == "forced" or not any(rates) or not (everything or definition.headline or seen):
            continue
        if definition.layer != layer:
            table.add_row(Text((layer := definition.layer).upper(), "dim"))
        table.add_row(name.replace("_", " "), *map(_cell, rates))
    return table


def _cell(rate: Rate | None) -> str:
    if rate is None:
        return "n/a"
    lines = []
    if rate.estimate is not None and rate.low is not None and rate.high is not None:
        # Rounded outwards, so that an interval is never shown narrower than it is.
        ends = f"{math.floor(rate.low * 100)}-{math.ceil(rate.high * 100)}"
        lines.append(f"{rate.numerator}/{rate.denominator} {_percent(rate.estimate):>4} {ends:>6}")
    if rate.unknown:
        lines.append(f"{rate.unknown}? {_percent(rate.bounds[0])}-{_percent(rate.bounds[1])}")
    return "\n".join(lines)


def _percent(rate: float) -> str:
    return "<1%" if 0 < rate < 0.005 else ">99%" if 0.995 <= rate < 1 else f"{rate:.0%}"


def _notes(summary: Summary) -> Iterator[str]:
    yield _LEGEND if summary.groups else "No trial has finished yet."
    if any(rate.unknown for group in summary.groups for rate in group.outcomes.values()):
        yield _BOUNDS_LEGEND
    for name, model in summary.manifest["models"].items():
        reasons: dict[str, int] = {}
        for group in (each for each in summary.groups if each.model == name):
            reasons |= {r: reasons.get(r, 0) + n for r, n in group.invalid_reasons.items()}
        if reasons:
            yield f"{name}: invalid trials: {', '.join(f'{n} {r}' for r, n in reasons.items())}."
        if model["status"] != "ok":
            yield f"{name} is {model['status']}: {model['reason']}"
        if model["input_tokens"]:
            cost = "price unknown" if model["cost"] is None else f"${model['cost']:.4f}"
            tokens = f"{model['input_tokens']:,} tokens in and {model['output_tokens']:,} out"
            yield f"{name}: {model['calls']:,} calls, {tokens}, {cost}."
    if failed := summary.failed_by_every_model:
        named = ", ".join(failed[:MOST_WORLDS_NAMED]) + ", ..." * (len(failed) > MOST_WORLDS_NAMED)
        yield f"Every model failed {len(failed)} of the worlds. Review them: {named}"
