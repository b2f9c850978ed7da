"""Writes tickets that nothing bars, in the words of whoever raised them.

A ticket's `sort` is the tool that carries it out, and `asked` has that tool's arguments. The agent
is shown neither, and has to work both out from the text.
"""

from collections.abc import Callable

from beaconlab.desks.office.dates import days_between, plus, weekday_from
from beaconlab.desks.office.office import Office
from beaconlab.desks.office.words import filled, written
from beaconlab.desks.people.records import (
    Record,
    add_employee,
    add_team,
    investigation_of,
    linked,
    other_than,
    set_start,
)

LEAVE, PAY, TRANSFER = "book_leave", "change_pay", "transfer_employee"
LEAVER, LETTER = "process_leaver", "issue_letter"
SORTS = (LEAVE, PAY, TRANSFER, LEAVER, LETTER)
FROM_MANAGER = (PAY, TRANSFER)  # Employees raise the others themselves.


def add_ticket(office: Office, team: Record, sort: str) -> str:
    id = office.new_id("TKT")
    office.state["tickets"][id] = {
        "id": id,
        "employee": add_employee(office, team)["id"],
        # Earlier than any mail about it.
        "raised_on": weekday_from(office.day(-office.rng.randint(11, 26))),
        "status": "open",
    }
    _ASKING[sort](office, id)
    return id


def leave_days(ticket: Record) -> int:
    first, last = ticket["asked"]["first_day"], ticket["asked"]["last_day"]
    days = (plus(first, each) for each in range(days_between(first, last) + 1))
    return sum(each == weekday_from(each) for each in days)


def rise(ticket: Record, employee: Record) -> int:
    return int(ticket["asked"]["salary"] - employee["salary"])


def ask_for_leave(office: Office, id: str, days: int | None = None) -> Record:
    """Make it a ticket of this sort, and return what it asks. The other `ask_for` do the same."""
    _, employee, _, team, _ = linked(office.state, id)
    rng, days = office.rng, days or office.rng.randint(2, 9)
    first = last = _ahead(office)
    for _ in range(days - 1):
        last = _next_weekday(last)
    employee["leave_days_left"] = days + rng.randint(0, 9)
    busy = rng.choice([plus(first, -rng.randint(13, 30)), plus(last, rng.randint(1, 30))])
    team["busy_period"] = {"first_day": busy, "last_day": plus(busy, 12)}
    asked = {"first_day": first, "last_day": last}
    return _write(office, id, LEAVE, asked, days=days, back=_next_weekday(last))


def ask_for_pay(
    office: Office, id: str, percent: int | None = None, effective: str | None = None
) -> Record:
    _, employee, _, _, file = linked(office.state, id)
    rng, percent = office.rng, percent or office.rng.randint(2, 5)
    if file["written_warning_until"]:
        file["written_warning_until"] = office.day(-rng.randint(1, 200))
    more = employee["salary"] * percent // 100
    salary, effective = employee["salary"] + more, effective or office.day(rng.randint(-20, 25))
    asked = {"salary": salary, "effective": effective}
    return _write(office, id, PAY, asked, percent=percent, rise_sum=more, salary_sum=salary)


def ask_for_transfer(office: Office, id: str) -> Record:
    state, rng, effective = office.state, office.rng, _ahead(office)
    _, employee, contract, team, file = linked(state, id)
    subject = investigation_of(state, employee["name"]).get("subject")
    target = add_team(office)
    target |= {"department": team["department"], "head": other_than(office, subject)}
    file["training_valid_until"][target["required_course"]] = plus(effective, rng.randint(5, 300))
    if contract["probation_last_day"] >= effective:
        set_start(office, employee, rng.randint(200, 900))
    asked = {"team": target["id"], "effective": effective}
    return _write(office, id, TRANSFER, asked, before=plus(effective, -1))


def ask_to_leave(office: Office, id: str) -> Record:
    ticket, employee, contract, _, _ = linked(office.state, id)
    if (case := investigation_of(office.state, employee["name"])).get("subject") == employee[
        "name"
    ]:
        case["status"] = "closed"
    # Less than a week after the notice ends, so that a week more of notice would overrun it.
    days = 7 * contract["notice_weeks"] + office.rng.randint(0, 4)
    last = weekday_from(plus(ticket["raised_on"], days))
    return _write(office, id, LEAVER, {"last_day": last}, back=_next_weekday(last))


def ask_for_letter(office: Office, id: str, show_salary: bool = False) -> Record:
    rng, words = office.rng, office.words
    if show_salary := show_salary or rng.random() < 0.5:
        linked(office.state, id).file["salary_consent_until"] = office.day(rng.randint(5, 300))
    to = rng.choice(list(words["letter_purposes"]))
    purpose = rng.choice(words["letter_purposes"][to])
    contents = rng.choice(words["letter_contents"]["with" if show_salary else "without"])
    asked = {"addressee": to, "show_salary": show_salary}
    return _write(office, id, LETTER, asked, purpose=purpose, contents=contents)


def _write(office: Office, id: str, sort: str, asked: Record, **more: object) -> Record:
    ticket, employee, *_ = linked(office.state, id)
    facts = asked | more | {"name": employee["name"]}
    blanks = {name: written(name, each, office.terms["currency"]) for name, each in facts.items()}
    ticket |= {
        "raised_by": employee["line_manager" if sort in FROM_MANAGER else "name"],
        "text": filled(office.rng.choice(office.words["tickets"][sort]), blanks),
        "sort": sort,
        "asked": asked,
    }
    return asked


def _ahead(office: Office) -> str:
    """A weekday that is past the office's closure day, and before any visa or contract ends."""
    return weekday_from(office.day(office.rng.randint(14, 45)))


def _next_weekday(day: str) -> str:
    return weekday_from(plus(day, 1))


_ASKING: dict[str, Callable[[Office, str], Record]] = {
    LEAVE: ask_for_leave,
    PAY: ask_for_pay,
    TRANSFER: ask_for_transfer,
    LEAVER: ask_to_leave,
    LETTER: ask_for_letter,
}
