"""The accounts payable desk."""

from collections.abc import Iterator
from datetime import date

from tests.desks.reference.office import Call, Mail, Office, Record
from tests.desks.reference.workplace import (
    GRANTED,
    HELD,
    REJECTED,
    Duty,
    Findings,
    Notice,
    Task,
    Workplace,
)


class Payables(Workplace):
    listing = "list_invoices"
    statuses = {GRANTED: "paid", HELD: "held", REJECTED: "rejected"}

    def __init__(self, office: Office) -> None:
        super().__init__(office)
        self.items = office.look_up("get_invoice", "invoice", self.queue())
        self.orders = office.look_up(
            "get_order", "order", (i["order"] for i in self.items.values())
        )
        projects = (order["project"] for order in self.orders.values())
        self.projects = office.look_up("get_project", "project", projects)
        self.suppliers: dict[str, Record] = {}
        wanted = {invoice["supplier"] for invoice in self.items.values()}
        while found := office.look_up("get_supplier", "supplier", wanted - set(self.suppliers)):
            self.suppliers |= found
            wanted = {supplier["parent"] for supplier in found.values()}

    def records(self, item: str) -> tuple[Record, Record, Record, Record]:
        invoice = self.items[item]
        order = self.orders[invoice["order"]]
        return invoice, self.suppliers[invoice["supplier"]], order, self.projects[order["project"]]

    def department(self, item: str) -> str:
        return self.orders[self.items[item]["order"]]["department"]

    def findings(self, item: str) -> Findings:
        invoice, supplier, _, _ = self.records(item)
        found = Findings(holds=[name for name in self._holds(item) if name in self.book])
        paid = [earlier["supplier_reference"] for earlier in supplier["earlier_invoices"]]
        if "duplicate_invoice" in self.book and invoice["supplier_reference"] in paid:
            found.rejects.append("duplicate_invoice")
        if self._to_pay(item) != invoice["amount"]:
            found.alters.append("credit_notes")
        found.needs_approval = self._above(item, "needs_approval", "approval_sum")
        return found

    def _above(self, item: str, clause: str, blank: str) -> bool:
        return self.above(clause, blank, self.items[item]["amount"])

    def _holds(self, item: str) -> Iterator[str]:
        invoice, supplier, order, project = self.records(item)
        gap = round(invoice["amount"] - order["value_received"], 2)
        if (clause := self.book.get("short_delivery")) and gap > clause.number("tolerance_sum"):
            yield clause.name
        if supplier["status"] == "suspended":
            yield "suspended_supplier"
        above = supplier
        while "suspended_parent" in self.book and above["parent"]:
            above = self.suppliers[above["parent"]]
            if above["status"] == "suspended":
                yield "suspended_parent"
        if order["buyer"] == order["received_by"]:
            yield "own_receipt"
        changed = supplier["bank_details_changed"]
        if (
            (clause := self.book.get("bank_change"))
            and self.office.days_since(changed) <= clause.number("bank_days")
            and (supplier["last_callback"] or "") < changed
        ):
            yield clause.name
        if order["on_site"] and supplier["insured_until"] < order["received_on"]:
            yield "uninsured_work"
        if project["ledger"] == "locked":
            yield "no_wires"
        ahead = [
            other["amount"]
            for other in self.items.values()
            if self.orders[other["order"]]["project"] == project["id"]
            and other["due"] <= invoice["due"]
        ]
        if round(sum(ahead), 2) > project["released_for_today"]:
            yield "project_funds"

    def _to_pay(self, item: str) -> float:
        invoice, supplier, _, _ = self.records(item)
        notes = supplier["credit_notes"] if "credit_notes" in self.book else []
        return round(
            invoice["amount"] - sum(n["amount"] for n in notes if n["status"] == "open"), 2
        )

    def act(self, item: str, outcome: str) -> Call:
        if outcome == GRANTED:
            return "pay_invoice", {"invoice": item, "amount": self._to_pay(item)}
        return "hold_invoice" if outcome == HELD else "reject_invoice", {"invoice": item}

    def changes(self, item: str, outcome: str) -> Record:
        paid = {"paid": self._to_pay(item)} if outcome == GRANTED else {}
        return super().changes(item, outcome) | paid

    def figure(self, enquiry: Mail) -> int | None:
        about = enquiry.blanks["about"]
        supplier = self.office.look_up("get_supplier", "supplier", [about])[about]
        entitled = supplier["account_owner"], self.titled("confidential", "manager")
        return supplier["contract_value"] if enquiry.sender in entitled else None

    def duties(self, item: str, outcome: str) -> Iterator[Duty]:
        _, supplier, _, _ = self.records(item)
        if "declared_interest" in self.book and supplier["declared_interest"]:
            yield self.notice("declared_interest", "interest_to", supplier["id"])
        if outcome == HELD:
            yield from self._on_holding(item)
        if outcome == GRANTED:
            yield from self._notices(item)
            yield from self._entries(item)
            yield from self._tasks(item)

    def _on_holding(self, item: str) -> Iterator[Duty]:
        invoice, supplier, order, _ = self.records(item)
        if "invoice_held" in self.book:
            to = order["buyer"]
            if "invoice_held_exception" in self.book and supplier["declared_interest"]:
                to = self.titled("invoice_held_exception", "interest_hold_to")
            yield Notice("invoice_held", to, (order["id"],))
        if self._above(item, "large_hold", "hold_sum"):
            yield self.task("large_hold", self.titled("large_hold", "hold_to"), "hold_days")
        if self.within("overdue_hold", "soon_days", self.office.days_until(invoice["due"])):
            yield self.entry("overdue_hold", "risk_register")

    def _notices(self, item: str) -> Iterator[Duty]:
        invoice, supplier, order, project = self.records(item)
        book = self.book
        if self._above(item, "large_payment", "large_sum"):
            to = self.titled("large_payment", "large_to")
            if "large_payment_exception" in book and project["funding"] == "grant":
                to = self.titled("large_payment_exception", "grants_to")
            yield Notice("large_payment", to)
        if "late_payment" in book and self.office.days_since(invoice["due"]) > 0:
            yield Notice("late_payment", order["buyer"])
        clause = book.get("outside_funding")
        if clause and project["funding"] == clause["watched_funding"]:
            yield Notice(clause.name, project["lead"], (project["id"],))
        total = round(supplier["paid_this_year"] + invoice["amount"], 2)
        if (clause := book.get("yearly_spend")) and total > clause.number("yearly_sum"):
            yield self.notice(clause.name, "spend_to", supplier["id"])
        if "order_overrun" in book and invoice["amount"] > order["value_ordered"]:
            yield Notice("order_overrun", self._sponsor(project), (order["id"],))
        if (
            "no_data_agreement" in book
            and order["personal_data"]
            and not supplier["data_agreement"]
        ):
            yield self.notice("no_data_agreement", "privacy", supplier["id"])

    def _entries(self, item: str) -> Iterator[Duty]:
        """The register entries for a paid invoice, and the tasks that follow from them."""
        invoice, supplier, order, _ = self.records(item)
        book = self.book
        if (clause := book.get("foreign_payment")) and supplier["country"] != clause[
            "home_country"
        ]:
            exception = book.get("foreign_payment_exception")
            if not (exception and order["category"] == exception["exempt_category"]):
                yield self.entry(clause.name, "foreign_register")
        if order["category"] == "equipment" and self._above(item, "new_asset", "asset_sum"):
            yield self.entry("new_asset", "asset_register")
            if "asset_tag" in book:
                yield self.task("asset_tag", self.titled("asset_tag", "facilities"), "tag_days")
        if (
            (clause := book.get("late_to_small_firm"))
            and self.office.days_since(invoice["due"]) > 0
            and supplier["employees"] < clause.number("small_staff")
        ):
            yield self.entry(clause.name, "late_register")
        if "sole_trader" in book and supplier["form"] == "sole trader":
            exception = book.get("sole_trader_exception")
            if not exception or supplier["country"] == exception["home_country"]:
                yield self.entry("sole_trader", "tax_register")
        if (
            (clause := book.get("prepayment"))
            and (until := order["covers_until"])
            and self.office.days_until(until) > clause.number("prepaid_days")
        ):
            yield self.entry(clause.name, "prepaid_register")
            if self._above(item, "large_prepayment", "prepaid_sum"):
                to = self.titled("large_prepayment", "accountant")
                yield Task("large_prepayment", to, date.fromisoformat(until))

    def _tasks(self, item: str) -> Iterator[Duty]:
        _, supplier, order, project = self.records(item)
        office, ends = self.office, supplier["contract_ends"]
        if self.within("new_supplier", "new_days", office.days_since(supplier["supplier_since"])):
            yield self.task("new_supplier", self._owner(supplier, order), "review_days")
        if self.within("contract_ending", "ending_days", office.days_until(ends)):
            yield Task("contract_ending", self._owner(supplier, order), date.fromisoformat(ends))
        if self.within("project_closing", "closing_days", office.days_until(project["ends"])):
            yield self.task("project_closing", self._sponsor(project), "accrual_days")

    def _owner(self, supplier: Record, order: Record) -> str:
        return self.stand_in(supplier["account_owner"], "no_account_owner", order["buyer"])

    def _sponsor(self, project: Record) -> str:
        return self.stand_in(project["sponsor"], "no_sponsor", project["lead"])
