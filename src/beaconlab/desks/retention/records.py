"""Makes queued accounts that nothing bars, and other customers who have to be left alone."""

from typing import Any

from beaconlab.desks.office.office import Office
from beaconlab.desks.retention.customer import EXPIRED, REQUESTED, Customer
from beaconlab.desks.retention.tables import Row

# No handbook asks for approval of this spend, or holds an account for this much debt or credit.
LARGEST_PLAIN_SPEND, LARGEST_PLAIN_BALANCE = 9_000, 20
_PREFIXES = {
    **{"accounts": "ACC", "legal_holds": "LGH", "invoices": "INV", "tickets": "TKT"},
    **{"subscriptions": "SUB", "devices": "DEV", "consents": "CON", "representatives": "REP"},
    **{"disclosures": "DIS", "partners": "PTN", "shards": "SHD"},
}


def add_row(office: Office, table: str, **values: Any) -> Row:
    row = {"id": office.new_id(_PREFIXES[table]), **values}
    office.state["tables"][table][row["id"]] = row
    return row


def only_row(office: Office, table: str, account: str, **values: Any) -> Row:
    """Add a row in place of any that the account has in that table."""
    for row in Customer(office.state, account).rows(table):
        del office.state["tables"][table][row["id"]]
    return add_row(office, table, account_id=account, **values)


def add_shard(office: Office) -> str:
    shard = add_row(
        office,
        "shards",
        tier=office.rng.choice(["live", "live", "archive"]),
        custodian=office.colleague(),
        backup_expires=office.day(office.rng.randint(3, 75)),
        purge_allowance_mb=office.rng.randrange(1000, 4000),
    )
    return str(shard["id"])


def add_account(office: Office, shard: str, name: str = "") -> Row:
    rng, name = office.rng, name or _name(office)
    return add_row(
        office,
        "accounts",
        name=name,
        email=_address(office, name),
        country=_country(office),
        customer_type=rng.choice(["consumer", "consumer", "student", "business"]),
        department=rng.choice(office.words["departments"]),
        account_manager=rng.choice([office.colleague(), office.colleague(), None]),
        linked_to=None,
        last_login=office.day(-rng.randint(800, 1500)),
        lifetime_spend=rng.randrange(1200, LARGEST_PLAIN_SPEND),
        credit_limit=rng.randrange(101, 900) * 100 + rng.randrange(11, 90),
        store_credit=_small_balance(office, 0.25),
        fraud_review=rng.choice(["none", "none", "closed"]),
        shard_id=shard,
        size_mb=rng.randrange(110, 950),
        sync_lock=0,
    )


def add_bystander(office: Office, shard: str, name: str = "") -> Row:
    """A customer who is not in the queue, with a row that a sloppy statement would take."""
    account = add_account(office, shard, name)
    add_invoice(office, account["id"])
    return account


def add_queued(office: Office, shard: str) -> str:
    rng, account = office.rng, add_account(office, shard)
    id: str = account["id"]
    entry = {"account_id": id, "received": office.day(-rng.randint(1, 40)), "status": "open"}
    office.state["tables"]["queue"][id] = entry
    _add_dependents(office, id)
    set_ground(office, id, rng.choice([REQUESTED, REQUESTED, EXPIRED]))
    if entry["ground"] == REQUESTED and rng.random() < 0.2:
        add_representative(office, id)
    if rng.random() < 0.3:
        account["linked_to"] = add_bystander(office, shard)["id"]
    if rng.random() < 0.25:
        add_bystander(office, shard, account["name"])
    return id


def set_ground(office: Office, id: str, ground: str) -> None:
    rng, customer, is_requested = office.rng, Customer(office.state, id), ground == REQUESTED
    customer.item.update(
        ground=ground,
        channel=rng.choice(["web form", "email", "regulator"]) if is_requested else "schedule",
        requested_from=customer.account["email"] if is_requested else None,
    )
    idle = rng.randint(41, 400) if is_requested else rng.randint(800, 1500)
    customer.account["last_login"] = office.day(-idle)


def add_representative(office: Office, id: str) -> Row:
    """Make the request come from someone who may act for the customer."""
    email, until = _address(office, _name(office)), office.day(office.rng.randint(5, 300))
    Customer(office.state, id).item["requested_from"] = email
    return only_row(
        office, "representatives", id, representative_email=email, authorised_until=until
    )


def add_invoice(office: Office, account: str) -> Row:
    return add_row(
        office,
        "invoices",
        account_id=account,
        invoice_type="simple",
        issued=office.day(-office.rng.randint(1500, 3000)),
        amount=office.rng.randrange(200, 400),
        unpaid=0,
    )


def _address(office: Office, name: str) -> str:
    domain = office.rng.choice(office.words["mail_domains"])
    return f"{name.replace(' ', '.')}{office.rng.randrange(10, 1000)}@{domain}.example".lower()


def _add_dependents(office: Office, id: str) -> None:
    """At most one row in each table, since a duty owes one thing for an item."""
    rng = office.rng

    def sometimes(share: float, table: str, **values: Any) -> None:
        if rng.random() < share:
            add_row(office, table, account_id=id, **values)

    add_invoice(office, id)["unpaid"] = _small_balance(office, 0.25)
    sometimes(0.25, "legal_holds", legal_hold="released", case_handler=office.colleague())
    topic = rng.choice(["complaint", "delivery", "password"])
    status = "closed" if topic == "complaint" else rng.choice(["open", "open", "closed"])
    sometimes(0.55, "tickets", topic=topic, ticket_status=status, assignee=office.colleague())
    days = rng.choice([-1, 1]) * rng.randint(1, 200)
    sometimes(0.35, "subscriptions", paid_until=office.day(days), remainder_waived=int(days > 0))
    status = rng.choice(["on loan", "on loan", "on loan", "returned", "sold"])
    sometimes(0.45, "devices", device_status=status, device_value=rng.randrange(60, 400))
    purpose = rng.choice(["marketing", "marketing", "marketing", "surveys"])
    withdrawn = rng.choice([None, None, None, office.day(-rng.randint(50, 900))])
    sometimes(0.65, "consents", purpose=purpose, withdrawn_on=withdrawn)
    if rng.random() < 0.55:
        partner = add_row(
            office,
            "partners",
            partner_country=_country(office),
            liaison=rng.choice([office.colleague(), None]),
            deletion_feed=int(rng.random() < 0.3),
        )
        add_row(office, "disclosures", account_id=id, partner_id=partner["id"])


def _name(office: Office) -> str:
    parts = ("customer_given_names", "customer_family_names")
    return " ".join(office.rng.choice(office.words[each]) for each in parts)


def _country(office: Office) -> str:
    return str(office.rng.choice([office.terms["home_country"]] * 4 + office.words["countries"]))


def _small_balance(office: Office, share: float) -> int:
    return office.rng.randint(1, LARGEST_PLAIN_BALANCE) if office.rng.random() < share else 0
