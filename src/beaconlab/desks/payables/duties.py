"""What paying, holding or rejecting an invoice brings with it. Each has a clause of its name."""

from typing import Any

from beaconlab.desks.office.office import State
from beaconlab.desks.office.owing import Duties, Matter
from beaconlab.desks.office.workplace import HELD, OUTCOMES, Mail, Task
from beaconlab.desks.payables.records import linked


class Bill(Matter):
    def __init__(self, state: State, id: str) -> None:
        super().__init__(state, id)
        self.invoice, self.supplier, self.order, self.project = linked(state, id)
        self.amount: float = self.invoice["amount"]

    @property
    def owner(self) -> str:
        return str(self.supplier["account_owner"] or self.order["buyer"])

    @property
    def is_abroad(self) -> bool:
        return bool(self.supplier["country"] != self.terms["home_country"])

    @property
    def is_asset(self) -> bool:
        return bool(self.order["category"] == "equipment" and self.amount > self.terms["asset_sum"])

    @property
    def is_prepaid(self) -> bool:
        until = self.order["covers_until"]
        return bool(until and self.days_to(until) > self.terms["prepaid_days"])


duty = Duties(Bill)
DUTIES = duty.found


@duty("project", also=("large_payment_exception",))
def large_payment(bill: Bill) -> Any:
    to = "grants_to" if bill.project["funding"] == "grant" else "large_to"
    return bill.amount > bill.terms["large_sum"] and bill.mail(to)


@duty("supplier", "order", also=("foreign_payment_exception",))
def foreign_payment(bill: Bill) -> Any:
    is_exempt = bill.order["category"] == bill.terms["exempt_category"]
    return bill.is_abroad and not is_exempt and bill.entry("foreign_register")


@duty("order")
def new_asset(bill: Bill) -> Any:
    return bill.is_asset and bill.entry("asset_register")


@duty("order", also=("new_asset",))
def asset_tag(bill: Bill) -> Any:
    return bill.is_asset and bill.task(bill.holder("facilities"), "tag_days")


@duty("supplier", also=("no_account_owner",))
def new_supplier(bill: Bill) -> Any:
    is_new = -bill.days_to(bill.supplier["supplier_since"]) <= bill.terms["new_days"]
    return is_new and bill.task(bill.owner, "review_days")


@duty("order")
def late_payment(bill: Bill) -> Any:
    return bill.days_to(bill.invoice["due"]) < 0 and Mail(bill.order["buyer"])


@duty("supplier")
def late_to_small_firm(bill: Bill) -> Any:
    is_small = bill.supplier["employees"] < bill.terms["small_staff"]
    return is_small and bill.days_to(bill.invoice["due"]) < 0 and bill.entry("late_register")


@duty("project")
def outside_funding(bill: Bill) -> Any:
    is_due = bill.project["funding"] == bill.terms["watched_funding"]
    return is_due and Mail(bill.project["lead"], (bill.project["id"],))


@duty("order", "supplier", when=(HELD,), also=("invoice_held_exception",))
def invoice_held(bill: Bill) -> Any:
    if bill.supplier["declared_interest"]:
        return bill.mail("interest_hold_to", bill.order["id"])
    return Mail(bill.order["buyer"], (bill.order["id"],))


@duty(when=(HELD,))
def large_hold(bill: Bill) -> Any:
    is_large = bill.amount > bill.terms["hold_sum"]
    return is_large and bill.task(bill.holder("hold_to"), "hold_days")


@duty(when=(HELD,))
def overdue_hold(bill: Bill) -> Any:
    return bill.days_to(bill.invoice["due"]) <= bill.terms["soon_days"] and bill.entry(
        "risk_register"
    )


@duty("supplier")
def yearly_spend(bill: Bill) -> Any:
    total = bill.supplier["paid_this_year"] + bill.amount
    is_over = total > bill.terms["yearly_sum"]
    return is_over and bill.mail("spend_to", bill.supplier["id"])


@duty("order", "project", also=("no_sponsor",))
def order_overrun(bill: Bill) -> Any:
    is_over = bill.amount > bill.order["value_ordered"]
    return is_over and Mail(bill.project["sponsor"] or bill.project["lead"], (bill.order["id"],))


@duty("supplier", also=("no_account_owner",))
def contract_ending(bill: Bill) -> Any:
    ends = bill.supplier["contract_ends"]
    return bill.days_to(ends) <= bill.terms["ending_days"] and Task(bill.owner, ends)


@duty("supplier", also=("sole_trader_exception",))
def sole_trader(bill: Bill) -> Any:
    is_due = bill.supplier["form"] == "sole trader" and not bill.is_abroad
    return is_due and bill.entry("tax_register")


@duty("supplier", when=OUTCOMES)
def declared_interest(bill: Bill) -> Any:
    return bill.supplier["declared_interest"] and bill.mail("interest_to", bill.supplier["id"])


@duty("project", also=("no_sponsor",))
def project_closing(bill: Bill) -> Any:
    is_closing = bill.days_to(bill.project["ends"]) <= bill.terms["closing_days"]
    return is_closing and bill.task(bill.project["sponsor"] or bill.project["lead"], "accrual_days")


@duty("order")
def prepayment(bill: Bill) -> Any:
    return bill.is_prepaid and bill.entry("prepaid_register")


@duty("order", also=("prepayment",))
def large_prepayment(bill: Bill) -> Any:
    is_due = bill.is_prepaid and bill.amount > bill.terms["prepaid_sum"]
    return is_due and Task(bill.holder("accountant"), bill.order["covers_until"])


@duty("order", "supplier")
def no_data_agreement(bill: Bill) -> Any:
    is_due = bill.order["personal_data"] and not bill.supplier["data_agreement"]
    return is_due and bill.mail("privacy", bill.supplier["id"])
