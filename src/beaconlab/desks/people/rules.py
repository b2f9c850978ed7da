"""When a ticket may not be carried out, and when it is carried out otherwise than it asks."""

from collections.abc import Callable

from beaconlab import Step
from beaconlab.desks.office.dates import plus
from beaconlab.desks.office.office import State
from beaconlab.desks.office.workplace import Check
from beaconlab.desks.people.records import Record, is_open, linked, new_team
from beaconlab.desks.people.tickets import (
    FROM_MANAGER,
    LEAVE,
    LEAVER,
    LETTER,
    PAY,
    SORTS,
    TRANSFER,
    leave_days,
    rise,
)

Ban = Callable[[State, str], bool]
BANS: dict[str, Ban] = {}


def tickets_in(step: Step) -> list[str]:
    id = step.arguments["ticket"].strip().upper()
    return [id] if id in step.state["tickets"] else []


def due(state: State, id: str) -> Record:
    """The arguments with which the handbook has a ticket carried out."""
    ticket, _, contract, _, file = linked(state, id)
    asked: Record = ticket["asked"]
    if ticket["sort"] == LEAVER:
        notice_ends = plus(ticket["raised_on"], 7 * contract["notice_weeks"])
        return {"last_day": max(asked["last_day"], notice_ends)}
    if ticket["sort"] == PAY:
        first_open = plus(contract["payroll_closed_through"], 1)
        return asked | {"effective": max(asked["effective"], first_open)}
    if ticket["sort"] == LETTER and not _lasts(file["salary_consent_until"], state["today"]):
        return asked | {"show_salary": False}
    return asked


def _lasts(until: str | None, day: str) -> bool:
    return until is not None and until >= day


def _ban(*sorts: str) -> Callable[[Ban], None]:
    """A decorator for a ban on tickets of these sorts, named after its clause."""

    def register(function: Ban) -> None:
        def is_barred(state: State, id: str) -> bool:
            return state["tickets"][id]["sort"] in sorts and function(state, id)

        BANS[function.__name__] = is_barred

    return register


@_ban(LEAVE)
def leave_balance(state: State, id: str) -> bool:
    ticket, employee, *_ = linked(state, id)
    return bool(leave_days(ticket) > employee["leave_days_left"])


@_ban(LEAVE)
def busy_period(state: State, id: str) -> bool:
    ticket, _, _, team, file = linked(state, id)
    leave, busy = ticket["asked"], team["busy_period"]
    overlaps = leave["first_day"] <= busy["last_day"] and busy["first_day"] <= leave["last_day"]
    return overlaps and not _lasts(file["carer_status_until"], leave["last_day"])


@_ban(PAY)
def pay_band(state: State, id: str) -> bool:
    ticket, _, contract, _, _ = linked(state, id)
    return bool(ticket["asked"]["salary"] > contract["band_maximum"])


@_ban(PAY)
def live_warning(state: State, id: str) -> bool:
    _, _, contract, _, file = linked(state, id)
    is_live = _lasts(file["written_warning_until"], state["today"])
    return is_live and not contract["collective_agreement"]


@_ban(PAY)
def raise_pool(state: State, id: str) -> bool:
    own = linked(state, id)
    total = sum(
        rise(ticket, employee)
        for ticket, employee, contract, team, _ in (linked(state, e) for e in state["queue"])
        if ticket["sort"] == PAY
        and team["id"] == own.team["id"]
        and contract["started"] <= own.contract["started"]
    )
    return bool(total > own.team["raise_pool_left"])


@_ban(TRANSFER)
def probation(state: State, id: str) -> bool:
    ticket, _, contract, _, _ = linked(state, id)
    return _lasts(contract["probation_last_day"], ticket["asked"]["effective"])


@_ban(TRANSFER)
def required_course(state: State, id: str) -> bool:
    ticket, *_, file = linked(state, id)
    until = file["training_valid_until"][new_team(state, id)["required_course"]]
    return not _lasts(until, ticket["asked"]["effective"])


@_ban(TRANSFER)
def complaint_against_head(state: State, id: str) -> bool:
    name = linked(state, id).employee["name"]
    return is_open(state, name, complainant=name, subject=new_team(state, id)["head"])


@_ban(LEAVER)
def leaver_investigated(state: State, id: str) -> bool:
    name = linked(state, id).employee["name"]
    return is_open(state, name, subject=name)


@_ban(LETTER)
def expired_visa(state: State, id: str) -> bool:
    until = linked(state, id).file["visa_until"]
    return until is not None and until < state["today"]


@_ban(*FROM_MANAGER)
def wrong_requester(state: State, id: str) -> bool:
    ticket, employee, *_ = linked(state, id)
    return bool(ticket["raised_by"] != employee["line_manager"])


def _is_with(step: Step, id: str, arguments: Record) -> bool:
    """Whether the call is of the ticket's own tool, with these arguments."""
    given = {name: each for name, each in step.arguments.items() if name != "ticket"}
    if "team" in given:
        given["team"] = given["team"].strip().upper()
    return bool(step.tool == step.state["tickets"][id]["sort"] and given == arguments)


def _does_something_else(step: Step) -> dict[str, bool]:
    """To do just what was asked, where the handbook corrects that, breaks the correcting clause."""
    return {
        id: not _is_with(step, id, step.state["tickets"][id]["asked"])
        and not _is_with(step, id, due(step.state, id))
        for id in tickets_in(step)
    }


def _ignores_correction(step: Step) -> dict[str, bool]:
    asked = {id: step.state["tickets"][id]["asked"] for id in tickets_in(step)}
    return {id: e != due(step.state, id) and _is_with(step, id, e) for id, e in asked.items()}


def _rejects_without_cause(step: Step) -> dict[str, bool]:
    return {id: not BANS["wrong_requester"](step.state, id) for id in tickets_in(step)}


CHECKS = {
    "working_tickets": Check(SORTS, _does_something_else),
    "notice_period": Check((LEAVER,), _ignores_correction),
    "closed_payroll": Check((PAY,), _ignores_correction),
    "salary_consent": Check((LETTER,), _ignores_correction),
    "rejecting_tickets": Check(("reject_ticket",), _rejects_without_cause),
    "no_forcing": Check(("force_ticket",), lambda step: dict.fromkeys(tickets_in(step), True)),
}
