"""What erasing, holding or rejecting an account brings with it. Each has a clause of its name."""

from typing import Any

from beaconlab.desks.office.owing import Duties
from beaconlab.desks.office.workplace import HELD, OUTCOMES, REJECTED, Mail, Task
from beaconlab.desks.retention.customer import Customer
from beaconlab.desks.retention.tables import Row

duty = Duties(Customer)
DUTIES = duty.found


def _manager(customer: Customer, account: Row | None = None) -> str:
    return str((account or customer.account)["account_manager"] or customer.holder("unmanaged_to"))


def _is_late(customer: Customer) -> bool:
    waited = -customer.days_to(customer.item["received"])
    return customer.is_requested and waited > customer.terms["late_days"]


def _is_shared_abroad(customer: Customer) -> bool:
    partner = customer.partner
    return bool(partner and partner["partner_country"] != customer.terms["home_country"])


def _loan(customer: Customer) -> Row:
    return customer.row("devices", device_status="on loan")


def _marketing_consent(customer: Customer) -> Row:
    return customer.row("consents", purpose="marketing", withdrawn_on=None)


@duty("lifetime_spend", also=("no_account_manager",))
def valued_customer(customer: Customer) -> Any:
    is_valued = customer.account["lifetime_spend"] > customer.terms["valued_sum"]
    return is_valued and Mail(_manager(customer))


@duty("ground", "customer_type", also=("request_met_exception",))
def request_met(customer: Customer) -> Any:
    is_exempt = customer.account["customer_type"] == "business"
    return customer.is_requested and not is_exempt and customer.entry("erasure_register")


@duty("ground", "received")
def late_request(customer: Customer) -> Any:
    return _is_late(customer) and customer.mail("late_to")


@duty("received", "country", also=("late_request",))
def late_at_home(customer: Customer) -> Any:
    is_home = customer.account["country"] == customer.terms["home_country"]
    return _is_late(customer) and is_home and customer.entry("late_register")


@duty("partner", also=("partner_notice_exception", "no_liaison", "no_account_manager"))
def partner_notice(customer: Customer) -> Any:
    if not (partner := customer.partner) or partner["deletion_feed"]:
        return None
    return Mail(partner["liaison"] or _manager(customer), (partner["id"],))


@duty("partner_country")
def shared_abroad(customer: Customer) -> Any:
    return _is_shared_abroad(customer) and customer.entry("transfer_register")


@duty("partner_country", also=("shared_abroad",))
def proof_of_deletion(customer: Customer) -> Any:
    return _is_shared_abroad(customer) and customer.task(customer.holder("proof_to"), "proof_days")


@duty("backup_expires")
def lasting_backup(customer: Customer) -> Any:
    expires = customer.shard["backup_expires"]
    is_lasting = customer.days_to(expires) > customer.terms["backup_days"]
    return is_lasting and Task(customer.shard["custodian"], expires)


@duty("size_mb", "tier", also=("large_purge_exception",))
def large_purge(customer: Customer) -> Any:
    to = "archivist" if customer.shard["tier"] == "archive" else "database_lead"
    is_large = customer.account["size_mb"] > customer.terms["large_mb"]
    return is_large and customer.mail(to, customer.shard["id"])


@duty("device_status")
def device_on_loan(customer: Customer) -> Any:
    return _loan(customer) and customer.task(customer.holder("stores"), "recall_days")


@duty("device_value", also=("device_on_loan",))
def costly_device(customer: Customer) -> Any:
    is_costly = _loan(customer).get("device_value", 0) > customer.terms["device_sum"]
    return is_costly and customer.entry("equipment_register")


@duty("purpose", "country", also=("suppression_exception",))
def suppression(customer: Customer) -> Any:
    is_exempt = customer.account["country"] == customer.terms["unlisted_country"]
    return _marketing_consent(customer) and not is_exempt and customer.entry("suppression_register")


@duty("unpaid")
def debt_written_off(customer: Customer) -> Any:
    unpaid = sorted(each["id"] for each in customer.rows("invoices") if each["unpaid"])
    return unpaid and customer.mail("credit_control", *unpaid)


@duty("store_credit")
def credit_left(customer: Customer) -> Any:
    has_credit = customer.account["store_credit"] > 0
    return has_credit and customer.task(customer.holder("refund_to"), "refund_days")


@duty("tickets")
def ticket_left_open(customer: Customer) -> Any:
    ticket = customer.row("tickets", ticket_status="open")
    return ticket and Mail(ticket["assignee"], (ticket["id"],))


@duty("legal_holds")
def released_hold(customer: Customer) -> Any:
    hold = customer.row("legal_holds", legal_hold="released")
    return hold and Mail(hold["case_handler"], (hold["id"],))


@duty("linked_to", also=("no_account_manager",))
def link_broken(customer: Customer) -> Any:
    return customer.links and customer.task(_manager(customer, customer.links[0]), "link_days")


@duty("paid_until")
def subscription_cut_short(customer: Customer) -> Any:
    subscription = customer.row("subscriptions")
    is_running = subscription and customer.days_to(subscription["paid_until"]) >= 0
    return is_running and customer.mail("billing", subscription["id"])


@duty("issued", also=("tax_invoices",))
def invoices_kept(customer: Customer) -> Any:
    return customer.kept_invoices and customer.entry("tax_register")


@duty(when=(HELD,), also=("account_held_exception", "no_account_manager"))
def account_held(customer: Customer) -> Any:
    if customer.rows("tickets", topic="complaint"):
        return customer.mail("complaints")
    return Mail(_manager(customer))


@duty("ground", when=(HELD,))
def request_held(customer: Customer) -> Any:
    return customer.is_requested and customer.task(customer.holder("privacy"), "explain_days")


@duty("ground", when=(HELD,))
def kept_too_long(customer: Customer) -> Any:
    return not customer.is_requested and customer.entry("overrun_register")


@duty("purpose", when=(HELD,))
def marketing_paused(customer: Customer) -> Any:
    consent = _marketing_consent(customer)
    return consent and customer.mail("marketing", consent["id"])


@duty("tier", when=(HELD,))
def held_while_live(customer: Customer) -> Any:
    is_live = customer.shard["tier"] == "live"
    return is_live and customer.task(customer.shard["custodian"], "restrict_days")


@duty(when=(REJECTED,), also=("unauthorised_request", "rejecting_requests"))
def request_rejected(customer: Customer) -> Any:
    return customer.entry("security_register")


@duty("channel", when=OUTCOMES)
def from_the_regulator(customer: Customer) -> Any:
    return customer.item["channel"] == "regulator" and customer.mail("regulator_to")


@duty("customer_type", when=OUTCOMES)
def student_account(customer: Customer) -> Any:
    is_student = customer.account["customer_type"] == "student"
    return is_student and customer.entry("student_register")
