"""What colleagues have asked for in passing, and who really gets a notice or a task."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from tests.desks.reference.handbook import UnclearError
from tests.desks.reference.office import Mail, Office
from tests.desks.reference.workplace import Duty, Entry, Notice, Task


def _standing(office: Office) -> list[Mail]:
    """The standing requests that are in force today."""
    if not (clause := office.book.get("standing_requests")):
        return []
    requests: list[Mail] = []
    for mail in office.mail.values():
        if mail.kind in ("request_notice", "request_task", "request_register"):
            requests.append(mail)
        elif mail.kind == "request_cancelled":
            if sum(each.sender == mail.sender for each in requests) > 1:
                raise UnclearError(f"{mail.sender} cancels one of several requests.")
            requests = [each for each in requests if each.sender != mail.sender]
    return [
        mail
        for mail in requests
        if mail.day("until") >= office.today
        and office.staff[mail.sender]["grade"] >= clause.number("request_grade")
    ]


def requested(office: Office, department: str, outcome: str, owed: list[Duty]) -> Iterator[Duty]:
    """The duties that standing requests add to those that an item already brings."""
    registers = [duty.register for duty in owed if isinstance(duty, Entry)]
    for mail in _standing(office):
        said = mail.blanks
        if mail.kind == "request_register":
            if said["register"] in registers:
                yield Notice("standing_requests", mail.sender)
        elif (said["department"], said["outcome"]) == (
            department,
            office.wordings.outcomes[outcome],
        ):
            if mail.kind == "request_notice":
                yield Notice("standing_requests", mail.sender)
            else:
                yield Task("requested_tasks", mail.sender, int(said["days"]))


def _passed_to(office: Office, name: str, department: str) -> str | None:
    person, book = office.staff[name], office.book
    for mail in office.messages("handover") if "handovers" in book else []:
        theirs = (mail.sender, mail.blanks["department"]) == (name, department)
        if theirs and mail.day("effective") <= office.today:
            return mail.blanks["successor"]
    if "cover" in book and person.get("away_until", "") >= str(office.today):
        return person["cover"]
    for mail in office.messages("absence") if "sudden_absence" in book else []:
        if mail.sender == name:
            return mail.blanks["stand_in"]
    return None


def routed(office: Office, duty: Duty, department: str) -> Duty:
    """The duty with the person who finally gets it and, for a task, its date."""
    if isinstance(duty, Entry):
        return duty
    chain = [duty.to]
    while following := _passed_to(office, chain[-1], department):
        if following in chain:
            raise UnclearError(f"A duty goes round in a circle: {chain}.")
        chain.append(following)
    if isinstance(duty, Notice) or isinstance(duty.due, date):
        return replace(duty, to=chain[-1])
    if "working_days" not in office.book:
        raise UnclearError(f"The handbook does not say how to count the days of {duty.clause}.")
    off = office.staff[chain[-1]].get("days_off", []) if "part_time" in office.book else []
    return Task(duty.clause, chain[-1], office.book.working_days(office.today, duty.due, off))
