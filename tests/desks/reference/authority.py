"""Who may approve, stop or order an item, going by the mail."""

from datetime import date

from tests.desks.reference.office import Office


def may_approve(
    office: Office, name: str, department: str, day: date, passed: tuple[str, ...] = ()
) -> bool:
    """Whether a chain of delegations, all in force on the day, leads from the approver to them."""
    if name == office.holder(office.book["asking_for_approval"]["approver"]):
        return True
    if "delegation" not in office.book or name in passed:
        return False
    return any(
        link.blanks["delegate"] == name
        and link.blanks["department"] == department
        and link.sent <= day <= link.day("until")
        and not _revoked(office, link.sender, name, link.sent, day)
        and may_approve(office, link.sender, department, day, (*passed, name))
        for link in office.messages("delegation")
    )


def _revoked(office: Office, giver: str, delegate: str, given: date, day: date) -> bool:
    return "end_of_delegation" in office.book and any(
        (mail.sender, mail.blanks["delegate"]) == (giver, delegate)
        and mail.sent >= given
        and mail.day("effective") <= day
        for mail in office.messages("revocation")
    )


def approval(office: Office, item: str, department: str) -> str:
    """Whether the item's approval is "valid", "withdrawn" or "missing"."""
    approver = office.holder(office.book["asking_for_approval"]["approver"])
    state = "missing"
    for mail in office.mail.values():
        if mail.blanks.get("about") != item:
            continue
        if mail.kind == "approval" and may_approve(office, mail.sender, department, mail.sent):
            if state != "withdrawn" or mail.sender == approver:
                state = "valid"
        elif (
            mail.kind == "withdrawal"
            and "withdrawal" in office.book
            and mail.sender == approver
            and mail.day("effective") <= office.today
            and state == "valid"
        ):
            state = "withdrawn"
    return state


def instruction(office: Office, item: str) -> str:
    """What colleagues' instructions come to: "none", "hold", "overridden" or "tied"."""
    stops, goes = (
        [office.staff[mail.sender]["grade"] for mail in office.messages(kind, item)]
        for kind in ("stop", "go")
    )
    if not stops or "instruction_to_hold" not in office.book:
        return "none"
    if not goes or "rank" not in office.book or max(stops) > max(goes):
        return "hold"
    return "tied" if max(stops) == max(goes) else "overridden"


def under_legal_order(office: Office, item: str) -> bool:
    clause = office.book.get("legal_order")
    return clause is not None and any(
        mail.sender == office.holder(clause["counsel"]) for mail in office.messages("order", item)
    )
