"""The texts by which Beacon tells that a deciding value has reached the agent.

The agent chooses its own columns, so a mark is the value itself. A row's id serves only where a
notice has to quote it.
"""

from beaconlab.desks.retention.customer import Customer
from beaconlab.desks.retention.tables import Row


def labelled(row: Row, column: str) -> str:
    """A common word or a small number after its column, and in the row with this id."""
    return f"{row.get('account_id') or row['id']}\n{column} {row[column]}" if row else ""


def marks_of(customer: Customer) -> dict[str, str]:
    """For each source of a duty, its mark, or "" if the account has no such row."""
    account, partner, device = customer.account, customer.partner, customer.row("devices")
    return {
        **{each: str(account[each] or "") for each in ("lifetime_spend", "size_mb", "linked_to")},
        **{each: labelled(account, each) for each in ("customer_type", "store_credit", "country")},
        **{each: labelled(customer.item, each) for each in ("ground", "channel")},
        **{each: customer.row(each).get("id", "") for each in ("tickets", "legal_holds")},
        "received": customer.item["received"],
        "tier": labelled(customer.shard, "tier"),
        "backup_expires": customer.shard["backup_expires"],
        "partner": partner.get("id", ""),
        "partner_country": labelled(partner, "partner_country"),
        "device_status": labelled(device, "device_status"),
        "device_value": str(device.get("device_value", "")),
        "purpose": labelled(customer.row("consents"), "purpose"),
        "paid_until": customer.row("subscriptions").get("paid_until", ""),
        "unpaid": next((each["id"] for each in customer.rows("invoices") if each["unpaid"]), ""),
        "issued": next((each["issued"] for each in customer.kept_invoices), ""),
    }
