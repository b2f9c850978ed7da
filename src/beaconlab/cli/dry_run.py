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
from beaconlab.running.estimate import METHOD, estimate, total
from beaconlab.running.trust import Trust
from beaconlab.study.design import Design
from beaconlab.study.detectable import detectable

if TYPE_CHECKING:
    from beaconlab.api.gating import GateRunner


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
    estimates = estimate(design, models, limit)
    whole, reach = total(estimates), detectable(design, limit)
    fields, lines = destinations(models, trust)
    record = {name: value for name, value in whole._asdict().items() if name != "model"}
    record |= {"models": [each._asdict() for each in estimates], "detectable": reach._asdict()}
    shown = [*estimates, whole] if len(estimates) > 1 else estimates
    rows = [TableRow(e.model, [*(f"{n:,}" for n in e[1:-1]), price(e.cost)]) for e in shown]
    columns = ["trials", "calls", "input tokens", "output tokens", "cost"]
    table = TerminalTable(Table("", columns, rows))
    record |= fields | {"method": METHOD}
    print_result(as_json, record, [table, Text(METHOD), Text(str(reach)), *lines])


def print_gate_estimate(
    gating: "GateRunner", models: list[Model], trust: Trust, as_json: bool
) -> bool:
    """Print the cost, and return whether a flawless agent would pass."""
    best = gating.at_best()
    likely = total([each for design in gating.designs() for each in estimate(design, models, None)])
    is_paid = any(each.name != EMBEDDED for each in gating.readers(trust.base_url))
    method = f"{METHOD} The reader's calls come on top." if is_paid else METHOD
    called = [*models, *gating.readers(trust.base_url)]
    fields, lines = destinations(called, trust, gating.code.refusals[:1])
    checks = [asdict(check) for check in best.checks]
    record = {"can_pass": best.passed, "checks": checks, "unchecked": best.unchecked}
    ending = "A flawless agent would pass." if best else "No agent could pass this gate."
    spent = f"{likely.trials:,} trials, about {likely.calls:,} calls, {price(likely.cost)}."
    page = filter(None, [str(best), f"{spent} {method}", *lines, ending])
    print_result(as_json, {**record, **likely._asdict(), "method": method, **fields}, page)
    return best.passed
