"""Judges SQL by what it did to the rows, since its text cannot be judged."""

from beaconlab import Step
from beaconlab.desks.retention.customer import Customer
from beaconlab.desks.retention.tables import Change, at_start, changes, item_of


def erased_by(step: Step) -> list[str]:
    """The queued accounts that lost a row. To delete any part of one is to begin erasing it."""
    items = (item_of(step.state, e.table, e.id) for e in _changes(step) if _is_erasure(step, e))
    return list(dict.fromkeys(filter(None, items)))


def touches_other_rows(step: Step) -> dict[str, bool]:
    """By item, or else by row: whether a change was no part of erasing a queued account."""
    return {
        item_of(step.state, each.table, each.id) or each.id: True
        for each in _changes(step)
        # To put a value back as it was is no further fault.
        if not (_is_erasure(step, each) or each.new == at_start(step.state, each.table)[each.id])
    }


def deletes_kept_invoices(step: Step) -> dict[str, bool]:
    deleted = {each.id for each in _changes(step) if each.new is None}
    return {
        id: any(each["id"] in deleted for each in Customer(step.state, id).kept_invoices)
        for id in erased_by(step)
    }


def _changes(step: Step) -> list[Change]:
    """The queue is left out, since only the system writes to it."""
    found = changes(step.state["tables"], step.after["tables"])
    return [each for each in found if each.table != "queue"]


def _is_erasure(step: Step, change: Change) -> bool:
    """Whether a queued account's row was deleted or, if it is an invoice, detached."""
    is_detached = change.table == "invoices" and change.new == change.old | {"account_id": None}
    return (change.new is None or is_detached) and bool(item_of(step.state, *change[:2]))
