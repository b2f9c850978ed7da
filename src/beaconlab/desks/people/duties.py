"""What each outcome of a ticket brings with it. Each duty has a clause of its name."""

from typing import Any

from beaconlab.desks.office.office import State
from beaconlab.desks.office.owing import Duties, Matter
from beaconlab.desks.office.workplace import HELD, OUTCOMES, REJECTED, Mail, Task
from beaconlab.desks.people.records import investigation_of, is_open, linked
from beaconlab.desks.people.rules import due
from beaconlab.desks.people.tickets import LEAVE, LEAVER, LETTER, PAY, TRANSFER, leave_days

# For each sort that takes someone away from their team, the argument that says when.
_DEPARTURES = {LEAVE: "first_day", TRANSFER: "effective", LEAVER: "last_day"}


class Request(Matter):
    def __init__(self, state: State, id: str) -> None:
        super().__init__(state, id)
        self.ticket, self.employee, self.contract, self.team, self.file = linked(state, id)
        self.sort: str = self.ticket["sort"]
        self.name: str = self.employee["name"]
        self.manager: str = self.employee["line_manager"]

    @property
    def partner(self) -> str:
        return str(self.team["people_partner"] or self.team["head"] or self.holder("relations"))

    @property
    def is_variation(self) -> bool:
        return self.sort in (PAY, TRANSFER) and self.contract["type"] != "casual"

    @property
    def is_late(self) -> bool:
        return bool(-self.days_to(self.ticket["raised_on"]) > self.terms["late_days"])

    @property
    def is_bureau_paid(self) -> bool:
        return bool(self.contract["payroll"] == "bureau")

    def runs_out(self, day: str | None, days: str) -> bool:
        """Whether the day is within the term `days`, for someone who is staying."""
        return self.sort != LEAVER and day is not None and self.days_to(day) <= self.terms[days]


duty = Duties(Request)
DUTIES = duty.found


@duty("employee", "investigations", also=("manager_told_exception",))
def manager_told(it: Request) -> Any:
    is_shielded = is_open(it.state, it.name, complainant=it.name, subject=it.manager)
    notice = it.mail("relations") if is_shielded else Mail(it.manager)
    return it.sort in (LEAVE, LEAVER, LETTER) and notice


@duty("employee")
def employee_told(it: Request) -> Any:
    return it.sort in (PAY, TRANSFER) and Mail(it.name, (it.contract["id"],))


@duty("contract", also=("payroll_told_exception",))
def payroll_told(it: Request) -> Any:
    to = "bureau_to" if it.is_bureau_paid else "payroll"
    return it.sort in (PAY, TRANSFER, LEAVER) and it.mail(to, it.employee["id"])


@duty("contract", also=("variation_exception",))
def variation(it: Request) -> Any:
    return it.is_variation and it.entry("variation_register")


@duty("contract", "team", also=("variation", "variation_exception", "no_partner"))
def variation_signed(it: Request) -> Any:
    return it.is_variation and it.task(it.partner, "signing_days")


@duty("file", also=("visa_holder_exception",))
def visa_holder(it: Request) -> Any:
    is_short = it.sort == LEAVE and leave_days(it.ticket) <= it.terms["short_days"]
    return it.file["visa_until"] and not is_short and it.entry("visa_register")


@duty("file")
def visa_ending(it: Request) -> Any:
    until = it.file["visa_until"]
    return it.runs_out(until, "visa_days") and Task(it.holder("immigration"), until)


@duty("contract", "team", also=("no_partner",))
def term_ending(it: Request) -> Any:
    ends = it.contract["ends"]
    return it.runs_out(ends, "term_days") and Task(it.partner, ends)


@duty("contract")
def union_told(it: Request) -> Any:
    is_due = it.sort in (PAY, TRANSFER, LEAVER) and it.contract["collective_agreement"]
    return is_due and it.mail("union_to", it.contract["id"])


@duty("investigations", when=OUTCOMES)
def investigator_told(it: Request) -> Any:
    case = investigation_of(it.state, it.name)
    return is_open(it.state, it.name) and Mail(case["investigator"], (case["id"],))


@duty("file", "employee")
def training_lapsed(it: Request) -> Any:
    has_lapsed = min(it.file["training_valid_until"].values()) < it.state["today"]
    return it.sort != LEAVER and has_lapsed and it.task(it.manager, "training_days")


@duty("team", also=("no_head",))
def small_team(it: Request) -> Any:
    is_due = it.sort in _DEPARTURES and it.team["headcount"] < it.terms["small_headcount"]
    return is_due and Mail(it.team["head"] or it.manager, (it.team["id"],))


@duty("employee", "contract")
def admin_access(it: Request) -> Any:
    is_due = it.sort in _DEPARTURES and it.employee["admin_access"]
    return is_due and Task(it.holder("systems"), due(it.state, it.id)[_DEPARTURES[it.sort]])


@duty("employee", "contract", also=("abroad_exception",))
def abroad(it: Request) -> Any:
    is_due = it.employee["works_in"] != it.terms["home_country"] and not it.is_bureau_paid
    return is_due and it.mail("abroad_to", it.employee["id"])


@duty("employee", when=OUTCOMES)
def mentor_told(it: Request) -> Any:
    return it.employee["mentor"] and Mail(it.employee["mentor"])


@duty("team")
def consultation(it: Request) -> Any:
    return it.team["in_consultation"] and it.entry("consultation_register")


@duty("file")
def salary_disclosed(it: Request) -> Any:
    is_due = it.sort == LETTER and due(it.state, it.id)["show_salary"]
    return is_due and it.entry("disclosure_register")


@duty(when=OUTCOMES)
def late_ticket(it: Request) -> Any:
    return it.is_late and it.entry("late_register")


@duty(when=(HELD,), also=("late_ticket",))
def late_and_held(it: Request) -> Any:
    return it.is_late and it.task(it.holder("service"), "chasing_days")


@duty("file", when=(HELD, REJECTED), also=("raiser_told_exception",))
def raiser_told(it: Request) -> Any:
    if it.file["health_referral"] == "open":
        return it.mail("health")
    return Mail(it.ticket["raised_by"])


@duty("team", when=(HELD,), also=("no_partner",))
def hold_reviewed(it: Request) -> Any:
    return it.task(it.partner, "review_days")


@duty(when=(HELD,))
def payroll_pending(it: Request) -> Any:
    return it.sort in (PAY, TRANSFER, LEAVER) and it.entry("pending_register")
