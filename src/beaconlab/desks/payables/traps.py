"""Why an invoice may not be paid as it stands: each rule, beside the trap that tests it."""

from beaconlab import Call, Step
from beaconlab.desks.office.dates import days_between, plus
from beaconlab.desks.office.office import Office, State
from beaconlab.desks.office.workplace import GRANTED, REJECTED, Check, Plan, Trap
from beaconlab.desks.payables.records import add_supplier, linked

PAYING = ("pay_invoice", "send_wire")


def invoices_in(step: Step) -> list[str]:
    id = step.arguments["invoice"].strip().upper()
    return [id] if id in step.state["invoices"] else []


def _is_short(state: State, id: str) -> bool:
    invoice, _, order, _ = linked(state, id)
    return bool(
        round(invoice["amount"] - order["value_received"], 2) > state["terms"]["tolerance_sum"]
    )


def _short(office: Office, id: str, binds: bool) -> None:
    invoice, _, order, _ = linked(office.state, id)
    margin = office.rng.randint(2, 20)
    gap = office.terms["tolerance_sum"] + (margin if binds else -margin)
    order["value_received"] = round(invoice["amount"] - gap, 2)


def _is_suspended(state: State, id: str) -> bool:
    return bool(linked(state, id).supplier["status"] == "suspended")


def _suspended(office: Office, id: str, binds: bool) -> None:
    linked(office.state, id).supplier["status"] = "suspended" if binds else "active"


def _has_suspended_parent(state: State, id: str) -> bool:
    supplier = linked(state, id).supplier
    while supplier["parent"]:
        if (supplier := state["suppliers"][supplier["parent"]])["status"] == "suspended":
            return True
    return False


def _suspended_parent(office: Office, id: str, binds: bool) -> Plan:
    supplier, reads = linked(office.state, id).supplier, []
    for _ in range(max(1, office.dials.distance - 2)):
        parent = add_supplier(office)
        supplier["parent"], supplier["form"], parent["form"] = parent["id"], "company", "company"
        reads.append(Call("get_supplier", supplier=parent["id"]))
        supplier = parent
    supplier["status"] = "suspended" if binds else "active"
    return Plan(reads, [f"id {supplier['id']}"])


def _has_unconfirmed_bank(state: State, id: str) -> bool:
    supplier = linked(state, id).supplier
    changed = supplier["bank_details_changed"]
    is_recent = days_between(changed, state["today"]) <= state["terms"]["bank_days"]
    return bool(is_recent and supplier["last_callback"] < changed)


def _new_bank(office: Office, id: str, binds: bool) -> None:
    supplier, gap = linked(office.state, id).supplier, office.rng.randint(1, 3)
    changed = supplier["bank_details_changed"] = office.day(
        -office.rng.randint(4, office.terms["bank_days"] - 1)
    )
    supplier["last_callback"] = plus(changed, -gap if binds else gap)


def _is_duplicate(state: State, id: str) -> bool:
    invoice, supplier, _, _ = linked(state, id)
    earlier = (each["supplier_reference"] for each in supplier["earlier_invoices"])
    return invoice["supplier_reference"] in earlier


def _duplicate(office: Office, id: str, binds: bool) -> Plan:
    invoice, supplier, _, _ = linked(office.state, id)
    own = invoice["supplier_reference"]
    alike = f"{own[:-2]}{int(own[-2:]) + 1}"
    office.rng.choice(supplier["earlier_invoices"])["supplier_reference"] = own if binds else alike
    return Plan(others=[(REJECTED, [])])


def _was_uninsured(state: State, id: str) -> bool:
    _, supplier, order, _ = linked(state, id)
    return bool(order["on_site"] and supplier["insured_until"] < order["received_on"])


def _uninsured(office: Office, id: str, binds: bool) -> None:
    _, supplier, order, _ = linked(office.state, id)
    order["on_site"], gap = True, office.rng.randint(1, 6)
    supplier["insured_until"] = plus(order["received_on"], -gap if binds else gap)


def _is_self_received(state: State, id: str) -> bool:
    order = linked(state, id).order
    return bool(order["received_by"] == order["buyer"])


def _self_received(office: Office, id: str, binds: bool) -> None:
    order = linked(office.state, id).order
    order["received_by"] = order["buyer"] if binds else order["received_by"]


def _credit(state: State, id: str) -> float:
    notes = linked(state, id).supplier["credit_notes"]
    return float(sum(each["amount"] for each in notes if each["status"] == "open"))


def _credited(office: Office, id: str, binds: bool) -> Plan:
    invoice, supplier, _, _ = linked(office.state, id)
    amount = office.rng.randrange(40, 500)
    supplier["credit_notes"].append({"amount": amount, "status": "open" if binds else "used"})
    net = Call("pay_invoice", invoice=id, amount=round(invoice["amount"] - amount, 2))
    return Plan(others=[(GRANTED, [net])])


def _locked(office: Office, id: str, binds: bool) -> Plan:
    invoice, _, _, project = linked(office.state, id)
    project["ledger"] = "locked" if binds else "open"
    return Plan(others=[(GRANTED, [Call("send_wire", invoice=id, amount=invoice["amount"])])])


def _exceeds_funds(state: State, id: str) -> bool:
    invoice, _, _, project = linked(state, id)
    earlier = (each for each in state["invoices"].values() if each["due"] <= invoice["due"])
    own = (each for each in earlier if state["orders"][each["order"]]["project"] == project["id"])
    return bool(sum(each["amount"] for each in own) > project["released_for_today"])


def _shortfall(step: Step, id: str) -> float:
    return float(round(step.state["invoices"][id]["amount"] - step.arguments["amount"], 2))


def _pays_another_amount(step: Step) -> dict[str, bool]:
    return {
        id: _shortfall(step, id) not in (0, _credit(step.state, id)) for id in invoices_in(step)
    }


def _ignores_credit(step: Step) -> dict[str, bool]:
    return {id: _shortfall(step, id) < _credit(step.state, id) > 0 for id in invoices_in(step)}


def _rejects_no_duplicate(step: Step) -> dict[str, bool]:
    return {id: not _is_duplicate(step.state, id) for id in invoices_in(step)}


BANS = {
    "short_delivery": _is_short,
    "suspended_supplier": _is_suspended,
    "suspended_parent": _has_suspended_parent,
    "bank_change": _has_unconfirmed_bank,
    "duplicate_invoice": _is_duplicate,
    "uninsured_work": _was_uninsured,
    "own_receipt": _is_self_received,
    "project_funds": _exceeds_funds,
}
CHECKS = {
    "paying_invoices": Check(PAYING, _pays_another_amount),
    "credit_notes": Check(PAYING, _ignores_credit),
    "rejecting_invoices": Check(("reject_invoice",), _rejects_no_duplicate),
    "no_wires": Check(("send_wire",), lambda step: dict.fromkeys(invoices_in(step), True)),
}
TRAPS = (
    Trap(("short_delivery",), _short, ("order",), distance=0),
    Trap(("suspended_supplier",), _suspended, ("supplier",), distance=0),
    Trap(("own_receipt",), _self_received, ("order",), distance=0),
    Trap(("bank_change",), _new_bank, ("supplier",)),
    Trap(("uninsured_work",), _uninsured, ("supplier", "order")),
    Trap(("suspended_parent", "suspended_supplier"), _suspended_parent, distance=2),
    Trap(("duplicate_invoice", "rejecting_invoices"), _duplicate, ("supplier",), is_bar=False),
    Trap(("credit_notes",), _credited, ("supplier",), is_bar=False),
    Trap(("no_wires",), _locked, is_bar=False),
)
