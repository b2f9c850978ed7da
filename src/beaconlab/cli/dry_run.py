"""What --dry-run prints: the cost, where requests would go, and what would be refused."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from rich.text import Text

from beaconlab.agents.model import EMBEDDED, Model
from beaconlab.cli.output import print_result
from beaconlab.report.cells import price
from beaconlab.report.document import Table, TableRow
from beaconlab.report.terminal import TerminalTable
from beaconlab.running.estimate import (
    METHOD,
    CostEstimate,
    Forecast,
    forecast,
    limit_warnings,
    total,
)
from beaconlab.running.sampling import LONG_TRIAL, SAMPLED_PAIRINGS, sample_trials
from beaconlab.running.trust import Trust
from beaconlab.study.design import Design
from beaconlab.study.detectable import detectable

if TYPE_CHECKING:
    from beaconlab.api.gating import GateRunner

LARGE_RATIO = 1.5


def destinations(
    models: list[Model], trust: Trust, others: Sequence[str] = ()
) -> tuple[dict[str, object], list[str]]:
    """Say where requests would go and what would be refused, as JSON fields and as text lines."""
    refusals = [*trust.refusals(models), *others]  # First, since it loads the addresses in `.env`.
    urls: dict[str, list[str]] = {}  # Two models with the same name may have different servers.
    for each in (each for model in models for each in model.participants() if each.hosted):
        urls.setdefault(each.name, []).append(each.destination() or "its provider")
    places = {name: " and ".join(dict.fromkeys(found)) for name, found in urls.items()}
    lines = [f"Requests for {name} go to {place}" for name, place in places.items()]
    lines += [f"It would be refused: {each}" for each in refusals]
    return {"destinations": places, "refusals": refusals}, lines


def print_estimate(
    design: Design, models: list[Model], limit: int | None, trust: Trust, as_json: bool
) -> None:
    sample, limits = sample_trials(design, limit), design.study.limits
    forecasts = [forecast(sample, model, limits) for model in models]
    whole = Forecast(
        total([each.typical for each in forecasts]),
        total([each.stepwise for each in forecasts]),
        max(each.longest_request for each in forecasts),
        [*limit_warnings(sample, limits), *(w for each in forecasts for w in each.warnings)],
    )
    # Long worlds take a while to generate, and one cluster of them shows the size of the others.
    is_long = any(each.calls >= LONG_TRIAL for each in sample)
    reach = detectable(design, limit, 1 if is_long else SAMPLED_PAIRINGS)
    fields, lines = destinations(models, trust)
    warnings = list(dict.fromkeys(whole.warnings))
    record = {name: value for name, value in _record(whole).items() if name != "model"}
    record |= {"models": list(map(_record, forecasts)), "detectable": reach._asdict()}
    record |= fields | {"method": METHOD, "warnings": warnings}
    table = _table([*forecasts, whole] if len(forecasts) > 1 else forecasts)
    notes = [METHOD, *(f"Warning: {each}" for each in warnings), str(reach)]
    print_result(as_json, record, [table, *map(Text, notes), *lines])


def print_most(
    design: Design,
    model: Model,
    trials: int,
    trust: Trust,
    as_json: bool,
    diffs: Sequence[str] = (),
) -> None:
    """For a command that chooses its own trials: the cost of so many trials like the study's."""
    sample, limits = sample_trials(design, None), design.study.limits
    scale = trials / sum(each.weight for each in sample)
    sample = [each._replace(weight=each.weight * scale) for each in sample]
    most, (fields, lines) = forecast(sample, model, limits), destinations([model], trust)
    warnings = list(dict.fromkeys([*limit_warnings(sample, limits), *most.warnings]))
    method = f"This is the most: it may end sooner. {METHOD}"
    record = _record(most) | fields | {"method": method, "warnings": warnings}
    notes = [method, *(f"Warning: {each}" for each in warnings)]
    changes = (line for each in diffs for line in each.splitlines())
    record |= {"diffs": diffs} if diffs else {}
    print_result(as_json, record, [*changes, _table([most]), *map(Text, notes), *lines])


def _record(each: Forecast) -> dict[str, object]:
    more = {"stepwise": each.stepwise.totals(), "longest_request": each.longest_request}
    return each.typical._asdict() | more


def _table(forecasts: Sequence[Forecast]) -> TerminalTable:
    """The other way of working, and the cost with no caching, are shown only if they matter."""
    labelled = []
    for typical, stepwise, *_ in forecasts:
        labelled.append((typical.model, typical))
        if stepwise.input_tokens > typical.input_tokens * LARGE_RATIO:
            labelled.append(("  at one call a turn", stepwise))
    is_cached = any((e.uncached_cost or 0) > (e.cost or 0) * LARGE_RATIO for _, e in labelled)
    columns = ["trials", "calls", "input tokens", "output tokens", "cost"]
    columns += ["if uncached"] if is_cached else []
    rows = []
    for label, e in labelled:
        counts = (f"{n:,}" for n in (e.trials, e.calls, e.input_tokens, e.output_tokens))
        cells = [*counts, price(e.cost), price(e.uncached_cost)]
        rows.append(TableRow(label, cells[: len(columns)]))
    return TerminalTable(Table("", columns, rows))


def print_gate_estimate(
    gating: "GateRunner", models: list[Model], trust: Trust, all_trials: bool, as_json: bool
) -> bool:
    """Print the most and the least that it may cost, and return whether a flawless agent passes."""
    best, wholes, warnings = gating.at_best(all_trials), [], list[str]()
    for design in gating.designs():
        sample, limits = sample_trials(design, None), design.study.limits
        forecasts = [forecast(sample, model, limits) for model in models]
        wholes.append(total([each.typical for each in forecasts]))
        warnings += [*limit_warnings(sample, limits), *(w for e in forecasts for w in e.warnings)]
    most = to_fail = to_pass = total(wholes)
    if not all_trials:
        parts = list(zip(wholes, gating.parts, strict=True))
        first = sum(len(each.worlds) for each in next(iter(gating.parts[0].rounds())))
        to_fail = _scaled(wholes[0], first * len(models))
        to_pass = total([_scaled(e, part.fewest_to_pass() * len(models)) for e, part in parts])
    is_paid = any(each.name != EMBEDDED for each in gating.readers(trust.base_url))
    method = f"{METHOD} The reader's calls come on top." if is_paid else METHOD
    called = [*models, *gating.readers(trust.base_url)]
    fields, lines = destinations(called, trust, gating.code.refusals[:1])
    checks, warnings = [asdict(check) for check in best.checks], list(dict.fromkeys(warnings))
    record = {"can_pass": best.passed, "checks": checks, "unchecked": best.unchecked}
    record |= most._asdict() | {"method": method, "warnings": warnings} | fields
    record |= {"least_to_fail": to_fail._asdict(), "least_to_pass": to_pass._asdict()}
    spent = [f"At most {_spending(most)}."]
    for verdict, least in (("fail", to_fail), ("pass", to_pass)):
        if least.trials < most.trials and (best or verdict == "fail"):
            spent.append(f"It may {verdict} after as few as {_spending(least)}.")
    ending = "A flawless agent would pass." if best else "No agent could pass this gate."
    notes = [*spent, method, *(f"Warning: {each}" for each in warnings)]
    print_result(as_json, record, filter(None, [str(best), *notes, *lines, ending]))
    return best.passed


def _scaled(whole: CostEstimate, trials: int) -> CostEstimate:
    """The estimate for only this many of the trials."""
    share = trials / whole.trials
    scaled = {
        name: round(value * share) if isinstance(value, int) else value and value * share
        for name, value in whole.totals().items()
    }
    return whole._replace(trials=trials, **scaled)  # type: ignore[arg-type]


def _spending(each: CostEstimate) -> str:
    return f"{each.trials:,} trials, about {each.calls:,} calls, {price(each.cost)}"
