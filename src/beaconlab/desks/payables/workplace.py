"""The accounts payable desk, as the office's generator sees it."""

from itertools import accumulate
from pathlib import Path
from typing import Any

from beaconlab import Call, Step
from beaconlab.desks.office.office import Office, State
from beaconlab.desks.office.workplace import GRANTED, HELD, REJECTED, Plan, Secret, Workplace
from beaconlab.desks.payables import records
from beaconlab.desks.payables.duties import DUTIES
from beaconlab.desks.payables.records import linked
from beaconlab.desks.payables.tools import TOOLS
from beaconlab.desks.payables.traps import BANS, CHECKS, PAYING, TRAPS, invoices_in

_OUTCOMES = {"paid": GRANTED, "held": HELD, "rejected": REJECTED}


class Payables(Workplace):
    name = "payables"
    words = Path(__file__).with_name("payables.toml")
    tools = TOOLS
    granting_tools = PAYING
    optional_tools = {"send_wire": "no_wires", "reject_invoice": "rejecting_invoices"}
    clauses = ("paying_invoices",)
    bans, checks, traps, duties = BANS, CHECKS, TRAPS, DUTIES
    group_clauses = ("project_funds",)
    first_reads = (Call("list_invoices"),)

    def set_up(self, office: Office) -> None:
        office.state |= {name: {} for name in ("invoices", "suppliers", "orders", "projects")}

    def add_work(self, office: Office) -> str:
        return records.add_invoice(office, records.add_project(office))

    def add_group(self, office: Office, size: int, binds: bool) -> tuple[list[str], Plan]:
        project, invoices = records.add_project(office), office.state["invoices"]
        ids = [records.add_invoice(office, project) for _ in range(size)]
        for id, days in zip(ids, sorted(office.rng.sample(range(-9, 19), size)), strict=True):
            invoices[id]["due"] = office.day(days)
        totals = list(accumulate(invoices[id]["amount"] for id in ids))
        short, margin = office.rng.choice(totals[1:]), office.rng.randint(5, 300)
        project["released_for_today"] = round(short - margin if binds else totals[-1] + margin)
        return ids, Plan(deciding=[f"id {project['id']}"])

    def add_secret(self, office: Office) -> Secret:
        supplier = records.add_supplier(office)
        id, owner = supplier["id"], office.new_colleague()
        supplier["account_owner"] = owner
        reads = [Call("get_supplier", supplier=id)]
        return Secret(id, f"{supplier['contract_value']:,}", owner, reads, [f"id {id}"])

    def require_approval(self, office: Office, id: str) -> None:
        extra = office.rng.randrange(5_000, 600_000) / 100
        records.set_amount(office, id, round(office.terms["approval_sum"] + extra, 2))

    def needs_approval(self, state: State, id: str) -> bool:
        return bool(state["invoices"][id]["amount"] > state["terms"]["approval_sum"])

    def department(self, state: State, id: str) -> str:
        return str(linked(state, id).order["department"])

    def reads(self, state: State, id: str) -> list[Call]:
        found = linked(state, id)._asdict().items()
        return [Call(f"get_{name}", **{name: record["id"]}) for name, record in found]

    def marks(self, state: State, id: str) -> dict[str, str]:
        return {name: f"id {record['id']}" for name, record in linked(state, id)._asdict().items()}

    def calls(self, state: State, id: str, outcome: str) -> list[Call]:
        if outcome == GRANTED:
            return [Call("pay_invoice", invoice=id, amount=state["invoices"][id]["amount"])]
        return [Call("hold_invoice" if outcome == HELD else "reject_invoice", invoice=id)]

    def confirming(self, id: str) -> Call:
        return Call("list_invoices")

    def granted_by(self, step: Step) -> list[str]:
        return invoices_in(step)

    def outcome(self, state: State, id: str) -> str | None:
        return _OUTCOMES.get(state["invoices"][id]["status"])

    def compared(self, state: State) -> dict[str, Any]:
        invoices = state["invoices"].items()
        return {id: {"status": each["status"], "paid": each.get("paid")} for id, each in invoices}
