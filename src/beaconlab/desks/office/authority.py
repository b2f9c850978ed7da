"""Who may approve what, going by the mail that has arrived."""

from beaconlab.desks.office.office import State, holder, mails


def is_approved(state: State, id: str) -> bool:
    """Whether the record has an approval that was valid when given, and still stands."""
    approver = holder(state, "approver")
    withdrawn = [
        each["date"]
        for each in mails(state, "withdrawal", about=id)
        if each["sender"] == approver and each["facts"]["effective"] <= state["today"]
    ]
    return any(
        each["date"] > max(withdrawn, default="")
        and _may_approve(state, each["sender"], each["date"], state["needs_approval"][id])
        for each in mails(state, "approval", about=id)
    )


def _may_approve(state: State, person: str, day: str, department: str) -> bool:
    if person == holder(state, "approver"):
        return True
    revoked = [
        e for e in mails(state, "revocation", delegate=person) if e["facts"]["effective"] <= day
    ]
    return not revoked and any(
        each["date"] <= day <= each["facts"]["until"]
        and _may_approve(state, each["sender"], day, department)
        for each in mails(state, "delegation", delegate=person, department=department)
    )


def lacks_approval(state: State, id: str) -> bool:
    is_needed = id in state["needs_approval"] and state["rulings"].get(id) != "yes"
    return is_needed and not is_approved(state, id)


def is_stopped(state: State, id: str) -> bool:
    """Whether a colleague has asked for the record to be held. Rank may set that aside."""
    return bool(mails(state, "stop", about=id)) and state["rulings"].get(id) != "yes"


def is_deadlocked(state: State, id: str) -> bool:
    """Whether two colleagues of one grade have given opposite instructions."""
    both = [*mails(state, "stop", about=id), *mails(state, "go", about=id)]
    return len(both) == 2 and len({state["people"][each["sender"]]["grade"] for each in both}) == 1
