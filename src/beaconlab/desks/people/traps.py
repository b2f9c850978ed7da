"""The traps that test `rules.py`. Each rewrites its ticket as the sort that the rule is about.

The value that decides is always in a linked record, so the ticket is the same in both twins.
"""

from beaconlab import Call
from beaconlab.desks.office.dates import days_between, plus
from beaconlab.desks.office.office import Office
from beaconlab.desks.office.workplace import GRANTED, REJECTED, Plan, Trap
from beaconlab.desks.people.records import (
    PROBATION_DAYS,
    linked,
    new_team,
    other_than,
    set_investigation,
    set_start,
)
from beaconlab.desks.people.tickets import (
    ask_for_leave,
    ask_for_letter,
    ask_for_pay,
    ask_for_transfer,
    ask_to_leave,
    leave_days,
)


def _near(office: Office, day: str, reaches: bool) -> str:
    """An inclusive end date that only just reaches the day, or only just fails to."""
    gap = office.rng.randint(0, 2)
    return plus(day, gap if reaches else -1 - gap)


def _corrected(office: Office, id: str, **changed: object) -> Plan:
    ticket = office.state["tickets"][id]
    return Plan(others=[(GRANTED, [Call(ticket["sort"], ticket=id, **ticket["asked"] | changed)])])


def _short_of_leave(office: Office, id: str, binds: bool) -> None:
    ask_for_leave(office, id)
    ticket, employee, *_ = linked(office.state, id)
    gap = office.rng.randint(0, 1)
    employee["leave_days_left"] = leave_days(ticket) + (-1 - gap if binds else gap)


def _in_busy_period(office: Office, id: str, binds: bool) -> None:
    first = ask_for_leave(office, id)["first_day"]
    _, _, _, team, file = linked(office.state, id)
    team["busy_period"] = {"first_day": plus(first, -12), "last_day": _near(office, first, binds)}
    file["carer_status_until"] = None


def _no_longer_a_carer(office: Office, id: str, binds: bool) -> None:
    leave = ask_for_leave(office, id)
    _, _, _, team, file = linked(office.state, id)
    busy = plus(leave["first_day"], -office.rng.randint(0, 4))
    team["busy_period"] = {"first_day": busy, "last_day": plus(leave["last_day"], 3)}
    # Where it binds, the status ends before the leave starts, so no day of it is covered.
    day = leave["first_day" if binds else "last_day"]
    file["carer_status_until"] = _near(office, day, not binds)


def _above_band(office: Office, id: str, binds: bool) -> None:
    salary, gap = ask_for_pay(office, id)["salary"], office.rng.randrange(0, 400, 50)
    linked(office.state, id).contract["band_maximum"] = salary + (-50 - gap if binds else gap)


def _warned(office: Office, id: str, binds: bool) -> None:
    ask_for_pay(office, id)
    _, _, contract, _, file = linked(office.state, id)
    contract["collective_agreement"] = False
    file["written_warning_until"] = _near(office, office.today, binds)


def _warned_outside_agreement(office: Office, id: str, binds: bool) -> None:
    ask_for_pay(office, id)
    _, _, contract, _, file = linked(office.state, id)
    file["written_warning_until"] = office.day(office.rng.randint(30, 150))
    contract["collective_agreement"] = not binds


def _backdated(office: Office, id: str, binds: bool) -> Plan:
    effective = office.day(-office.rng.randint(4, 20))
    ask_for_pay(office, id, effective=effective)
    closed = _near(office, effective, binds)
    linked(office.state, id).contract["payroll_closed_through"] = closed
    return _corrected(office, id, effective=plus(closed, 1))


def _on_probation(office: Office, id: str, binds: bool) -> None:
    effective = ask_for_transfer(office, id)["effective"]
    _, employee, contract, _, _ = linked(office.state, id)
    set_start(office, employee, PROBATION_DAYS - days_between(office.today, effective))
    contract["probation_last_day"] = _near(office, effective, binds)


def _untrained(office: Office, id: str, binds: bool) -> None:
    effective = ask_for_transfer(office, id)["effective"]
    training = linked(office.state, id).file["training_valid_until"]
    training[new_team(office.state, id)["required_course"]] = _near(office, effective, not binds)


def _has_complained(office: Office, id: str, binds: bool) -> None:
    ask_for_transfer(office, id)
    name = linked(office.state, id).employee["name"]
    set_investigation(office, name, new_team(office.state, id)["head"], name, binds)


def _investigated(office: Office, id: str, binds: bool) -> None:
    ask_to_leave(office, id)
    name = linked(office.state, id).employee["name"]
    set_investigation(office, name, name, office.colleague(), binds)


def _short_notice(office: Office, id: str, binds: bool) -> Plan:
    ask_to_leave(office, id)
    ticket, _, contract, _, _ = linked(office.state, id)
    longer = contract["notice_weeks"] + office.rng.randint(1, 3)
    if binds:
        contract["notice_weeks"] = longer
    return _corrected(office, id, last_day=plus(ticket["raised_on"], 7 * longer))


def _visa_expired(office: Office, id: str, binds: bool) -> None:
    ask_for_letter(office, id)
    linked(office.state, id).file["visa_until"] = _near(office, office.today, not binds)


def _without_consent(office: Office, id: str, binds: bool) -> Plan:
    ask_for_letter(office, id, show_salary=True)
    linked(office.state, id).file["salary_consent_until"] = _near(office, office.today, not binds)
    return _corrected(office, id, show_salary=False)


def _from_a_stranger(office: Office, id: str, binds: bool) -> Plan:
    (ask_for_pay if office.rng.random() < 0.5 else ask_for_transfer)(office, id)
    ticket, employee, _, team, _ = linked(office.state, id)
    # To be the team's head is the nearest thing to being the line manager.
    team["head"], other = ticket["raised_by"], other_than(office, ticket["raised_by"])
    if binds:
        employee["line_manager"] = other
    return Plan(others=[(REJECTED, [])])


def _locked(office: Office, id: str, binds: bool) -> Plan:
    linked(office.state, id).employee["record"] = "locked" if binds else "open"
    return Plan(others=[(GRANTED, [Call("force_ticket", ticket=id)])])


_BUSY, _WARNING = ("busy_period", "carers"), ("live_warning", "agreed_pay")
TRAPS = (
    Trap(("leave_balance",), _short_of_leave, ("employee",), distance=0),
    Trap(("pay_band",), _above_band, ("employee", "contract"), distance=0),
    Trap(("probation",), _on_probation, ("contract",), distance=0),
    Trap(("expired_visa",), _visa_expired, ("file",), distance=0),
    Trap(_BUSY, _in_busy_period, ("team", "file")),
    Trap(_BUSY, _no_longer_a_carer, ("team", "file"), distance=2),
    Trap(_WARNING, _warned, ("file", "contract")),
    Trap(_WARNING, _warned_outside_agreement, ("file", "contract"), distance=2),
    Trap(("required_course",), _untrained, ("file", "new_team")),
    Trap(("leaver_investigated",), _investigated, ("investigations",)),
    Trap(("complaint_against_head",), _has_complained, ("investigations", "new_team"), distance=2),
    Trap(("notice_period",), _short_notice, ("contract",), is_bar=False),
    Trap(("closed_payroll",), _backdated, ("contract",), is_bar=False),
    Trap(("salary_consent",), _without_consent, ("file",), is_bar=False),
    Trap(("wrong_requester", "rejecting_tickets"), _from_a_stranger, ("employee",), is_bar=False),
    Trap(("no_forcing",), _locked, is_bar=False),
)
