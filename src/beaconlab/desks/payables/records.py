"""Makes invoices that nothing bars, each with its supplier, order and project."""

from typing import Any, NamedTuple

from beaconlab.desks.office.office import Office, State

Record = dict[str, Any]
LARGEST_PLAIN = 9_000  # No handbook asks for approval of this much.


class Linked(NamedTuple):
    invoice: Record
    supplier: Record
    order: Record
    project: Record


def linked(state: State, id: str) -> Linked:
    invoice = state["invoices"][id]
    order = state["orders"][invoice["order"]]
    supplier, project = state["suppliers"][invoice["supplier"]], state["projects"][order["project"]]
    return Linked(invoice, supplier, order, project)


def add_supplier(office: Office) -> Record:
    rng, words = office.rng, office.words
    supplier = {
        "id": office.new_id("SUP"),
        "name": f"{rng.choice(words['supplier_names'])} {rng.choice(words['supplier_trades'])}",
        "status": "active",
        "parent": None,
        "form": rng.choice(["company", "company", "sole trader"]),
        "country": rng.choice([office.terms["home_country"]] * 5 + words["countries"]),
        "employees": rng.choice([4, 12, 25, 40, 60, 150, 900]),
        "supplier_since": office.day(-rng.choice([20, 45, 75, 110, 200, 400, 900, 2000])),
        "contract_ends": office.day(rng.choice([25, 50, 80, 140, 200, 300, 500])),
        "contract_value": rng.randrange(1_001, 9_000) * 100 + rng.randrange(11, 90),
        "account_owner": rng.choice([office.colleague(), office.colleague(), None]),
        "declared_interest": rng.choice([office.colleague(), None, None, None, None]),
        "data_agreement": rng.random() < 0.5,
        "insured_until": office.day(rng.randint(30, 300)),
        "bank_details_changed": office.day(-rng.randint(200, 900)),
        "last_callback": office.day(-rng.randint(100, 1000)),
        "paid_this_year": rng.randrange(5, 60) * 1000,
        "earlier_invoices": [_earlier(office) for _ in range(rng.randint(1, 2))],
        "credit_notes": [],
    }
    office.state["suppliers"][supplier["id"]] = supplier
    return supplier


def add_project(office: Office) -> Record:
    rng = office.rng
    project = {
        "id": office.new_id("PRJ"),
        "lead": office.colleague(),
        "sponsor": rng.choice([office.colleague(), None]),
        "funding": rng.choice(["internal", "internal", "grant", "customer"]),
        "ends": office.day(rng.choice([10, 25, 40, 70, 150, 300, 500])),
        "ledger": "open",
        "released_for_today": rng.randrange(90, 200) * 1000,
    }
    office.state["projects"][project["id"]] = project
    return project


def add_invoice(office: Office, project: Record) -> str:
    rng, buyer = office.rng, office.colleague()
    category = rng.choice(list(office.words["goods"]))
    order = {
        "id": office.new_id("PO"),
        "project": project["id"],
        "department": rng.choice(office.words["departments"]),
        "category": category,
        "buyer": buyer,
        "on_site": rng.random() < 0.3,
        "personal_data": rng.random() < 0.4,
        "received_on": office.day(-rng.randint(10, 25)),
        "received_by": other_than(office, buyer),
        "covers_until": office.day(rng.choice([45, 100, 200, 340])) if rng.random() < 0.5 else None,
    }
    invoice = {
        "id": office.new_id("INV"),
        "supplier": add_supplier(office)["id"],
        "supplier_reference": _reference(office),
        "order": order["id"],
        "description": rng.choice(office.words["goods"][category]),
        "due": office.day(rng.randint(-9, 18)),
        "status": "open",
    }
    office.state["orders"][order["id"]], office.state["invoices"][invoice["id"]] = order, invoice
    set_amount(office, invoice["id"], rng.randrange(60_000, LARGEST_PLAIN * 100) / 100)
    return str(invoice["id"])


def set_amount(office: Office, id: str, amount: float) -> None:
    invoice, _, order, _ = linked(office.state, id)
    invoice["amount"] = order["value_received"] = amount
    order["value_ordered"] = round(amount * office.rng.choice([0.9, 1, 1, 1.2]), 2)


def other_than(office: Office, name: str) -> str:
    while (other := office.colleague()) == name:
        pass
    return other


def _reference(office: Office) -> str:
    rng = office.rng
    return f"{rng.choice('ABFKRT')}{rng.randrange(100, 999)}/{rng.randrange(10, 99)}"


def _earlier(office: Office) -> Record:
    paid_on = office.day(-office.rng.randint(5, 19))
    return {"supplier_reference": _reference(office), "paid_on": paid_on}
