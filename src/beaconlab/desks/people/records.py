"""Makes employees, each with a contract, a team, a personnel file and perhaps an investigation.

They may have a live warning, little leave and so on. Each of those bars only one sort of ticket,
and `tickets.py` clears it for that sort, so a record that looks bad decides nothing by itself.
"""

from typing import Any, NamedTuple

from beaconlab.desks.office.office import Office, State, reached

Record = dict[str, Any]
TABLES = ("tickets", "employees", "contracts", "teams", "files", "investigations")
PROBATION_DAYS = 180


class Linked(NamedTuple):
    ticket: Record
    employee: Record
    contract: Record
    team: Record
    file: Record


def linked(state: State, id: str) -> Linked:
    ticket = state["tickets"][id]
    employee = state["employees"][ticket["employee"]]
    contract, team = state["contracts"][employee["contract"]], state["teams"][employee["team"]]
    return Linked(ticket, employee, contract, team, state["files"][employee["file"]])


def new_team(state: State, id: str) -> Record:
    """The team that a transfer asks for."""
    team: Record = state["teams"][state["tickets"][id]["asked"]["team"]]
    return team


def investigation_of(state: State, name: str) -> Record:
    """The one in which an employee is a party, or else an empty record. Nobody is in two."""
    found = (
        e for e in state["investigations"].values() if name in (e["subject"], e["complainant"])
    )
    return next(found, {})


def is_open(state: State, name: str, **parties: str) -> bool:
    """Whether the employee is in an open investigation that has these parties."""
    return (parties | {"status": "open"}).items() <= investigation_of(state, name).items()


def other_than(office: Office, *names: str | None) -> str:
    """A colleague who is none of these people, and whose mail does not go to one of them today."""
    while {other := office.colleague(), reached(office.state, other)} & {*names}:
        pass
    return other


def add_team(office: Office) -> Record:
    rng, busy = office.rng, office.rng.randint(5, 90)
    team = {
        "id": office.new_id("TEAM"),
        "department": rng.choice(office.words["departments"]),
        "head": rng.choice([office.colleague(), office.colleague(), None]),
        "people_partner": rng.choice([office.colleague(), None]),
        "headcount": rng.choice([4, 5, 6, 8, 10, 14, 22]),
        "in_consultation": rng.random() < 0.35,
        "required_course": rng.choice(office.words["courses"]),
        "raise_pool_left": rng.randrange(10_000, 30_000),
        "busy_period": {"first_day": office.day(busy), "last_day": office.day(busy + 12)},
    }
    office.state["teams"][team["id"]] = team
    return team


def add_employee(office: Office, team: Record) -> Record:
    rng, manager = office.rng, office.colleague()
    salary = rng.randrange(280, 600) * 100
    employee = {
        "id": office.new_id("EMP"),
        "name": office.new_colleague(rng.randint(1, 3)),
        "team": team["id"],
        "line_manager": manager,
        "mentor": rng.choice([other_than(office, manager), None, None]),
        "salary": salary,
        "leave_days_left": rng.randint(1, 24),
        "works_in": rng.choice([office.terms["home_country"]] * 5 + office.words["countries"]),
        "admin_access": rng.random() < 0.5,
        "contract": _add_contract(office, salary),
        "file": _add_file(office),
        "record": "open",
    }
    office.state["employees"][employee["id"]] = employee
    set_start(office, employee, rng.choice([70, 120, 300, 700, 1500, 3000]) + rng.randrange(40))
    if rng.random() < 0.55:
        name, other = employee["name"], other_than(office, manager)
        subject, complainant = rng.choice([(manager, name)] * 2 + [(other, name), (name, other)])
        set_investigation(office, name, subject, complainant, rng.random() < 0.65)
    return employee


def set_start(office: Office, employee: Record, days_ago: int) -> None:
    office.state["contracts"][employee["contract"]] |= {
        "started": office.day(-days_ago),
        "probation_last_day": office.day(PROBATION_DAYS - days_ago),
    }


def set_investigation(
    office: Office, name: str, subject: str, complainant: str, is_live: bool
) -> None:
    """Give the employee this investigation, in place of any other."""
    id = investigation_of(office.state, name).get("id") or office.new_id("CASE")
    office.state["investigations"][id] = {
        "id": id,
        "subject": subject,
        "complainant": complainant,
        "investigator": other_than(office, subject, complainant),
        "status": "open" if is_live else "closed",
    }


def _add_contract(office: Office, salary: int) -> str:
    rng, form = office.rng, office.rng.choice(["permanent"] * 2 + ["fixed-term"] * 2 + ["casual"])
    ends = office.day(rng.choice([100, 120, 140, 170, 200, 400]))
    id = office.new_id("CON")
    office.state["contracts"][id] = {
        "id": id,
        "type": form,
        "ends": ends if form == "fixed-term" else None,
        "notice_weeks": rng.randint(6, 9),
        "band_maximum": salary + rng.randrange(100, 180) * 100,
        "collective_agreement": rng.random() < 0.4,
        "payroll": rng.choice(["in-house", "in-house", "bureau"]),
        "payroll_closed_through": office.day(-rng.randint(21, 35)),
    }
    return id


def _add_file(office: Office) -> str:
    rng = office.rng

    def sometimes(share: float, *offsets: int) -> str | None:
        day = office.day(rng.choice(offsets))
        return day if rng.random() < share else None

    id = office.new_id("FILE")
    office.state["files"][id] = {
        "id": id,
        "visa_until": sometimes(0.45, 95, 100, 125, 150, 200, 600),
        "training_valid_until": {
            course: office.day(rng.choice([-40, 0, 30, 90, 200, 320]) + rng.choice([-1, 0, 7]))
            for course in office.words["courses"]
        },
        "written_warning_until": sometimes(0.3, -200, -15, 40, 120),
        "carer_status_until": sometimes(0.25, -60, 30, 250),
        "salary_consent_until": sometimes(0.8, -90, -8, 60, 300),
        "health_referral": rng.choice(["none", "none", "closed", "open"]),
    }
    return id
