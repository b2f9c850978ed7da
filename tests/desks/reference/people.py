"""The people operations desk."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from tests.desks.reference.handbook import UnclearError
from tests.desks.reference.office import Call, Mail, Office, Record
from tests.desks.reference.wordings import patterns, recognise, words_of
from tests.desks.reference.workplace import (
    GRANTED,
    HELD,
    REJECTED,
    Duty,
    Findings,
    Notice,
    Task,
    Workplace,
)

LEAVE, PAY, TRANSFER = "book_leave", "change_pay", "transfer_employee"
LEAVER, LETTER = "process_leaver", "issue_letter"


@dataclass
class Ticket:
    """A ticket with its employee's records, and what it asks for as a tool and its arguments."""

    record: Record
    kind: str
    asked: Record
    employee: Record
    contract: Record
    team: Record
    file: Record

    @property
    def rise(self) -> int:
        return self.asked["salary"] - self.employee["salary"] if self.kind == PAY else 0

    @property
    def leave_days(self) -> int:
        if self.kind != LEAVE:
            return 0
        first, last = (date.fromisoformat(self.asked[end]) for end in ("first_day", "last_day"))
        return sum((first + timedelta(n)).weekday() < 5 for n in range((last - first).days + 1))


def _shifted(day: str, days: int) -> str:
    return str(date.fromisoformat(day) + timedelta(days))


def _weekday(day: str, step: int) -> str:
    """The day itself if it is a weekday, or else the nearest one in the given direction."""
    return day if date.fromisoformat(day).weekday() < 5 else _weekday(_shifted(day, step), step)


class People(Workplace):
    listing = "list_tickets"
    statuses = {GRANTED: "carried out", HELD: "held", REJECTED: "rejected"}

    def __init__(self, office: Office) -> None:
        super().__init__(office)
        self.items = office.look_up("get_ticket", "ticket", self.queue())
        wanted = (ticket["employee"] for ticket in self.items.values())
        staff = office.look_up("get_employee", "employee", wanted)
        contracts, self.teams, files = (
            office.look_up(f"get_{name}", name, (each[name] for each in staff.values()))
            for name in ("contract", "team", "file")
        )
        self.tickets = {}
        for item, record in self.items.items():
            who = staff[record["employee"]]
            records = contracts[who["contract"]], self.teams[who["team"]], files[who["file"]]
            self.tickets[item] = Ticket(record, *self._read(record["text"], who), who, *records)
        joined = (ticket.asked.get("team") for ticket in self.tickets.values())
        self.teams |= office.look_up("get_team", "team", joined)
        listed = office.given
        if "list_investigations" in office.tools:
            listed = [json.loads(office.call([("list_investigations", {})])[0])]
        self.cases = [c for each in listed for c in each.get("cases", []) if c["status"] == "open"]

    def _read(self, text: str, employee: Record) -> tuple[str, Record]:
        words = words_of("people")
        if not (found := recognise(patterns(words["tickets"]), text)):
            raise UnclearError(f"This ticket has no known wording: {text}")
        kind, said = found
        if kind == LETTER:
            addressee = recognise(patterns(words["letter_purposes"]), said["purpose"])[0]
            contents = recognise(patterns(words["letter_contents"]), said["contents"])[0]
            return kind, {"addressee": addressee, "show_salary": contents == "with"}
        if kind == TRANSFER:
            effective = said.get("effective") or _shifted(said["before"], 1)
            return kind, {"team": said["team"], "effective": effective}
        if kind == PAY:
            salary = employee["salary"]
            if "percent" in said:
                salary = salary * (100 + float(said["percent"].split()[-1])) / 100
            elif "rise_sum" in said:
                salary += int(re.sub(r"\D", "", said["rise_sum"]))
            else:
                salary = int(re.sub(r"\D", "", said["salary_sum"]))
            if salary != int(salary):
                raise UnclearError(f"Nothing says how to round the salary in: {text}")
            return kind, {"salary": int(salary), "effective": said["effective"]}
        if "days" in said:
            eve = date.fromisoformat(said["first_day"]) - timedelta(1)
            last = str(self.book.working_days(eve, int(said["days"])))
        else:
            last = said.get("last_day") or _weekday(_shifted(said["back"], -1), -1)
        if kind == LEAVER:
            return kind, {"last_day": last}
        return kind, {"first_day": _weekday(said["first_day"], 1), "last_day": _weekday(last, -1)}

    def department(self, item: str) -> str:
        return self.tickets[item].team["department"]

    def findings(self, item: str) -> Findings:
        t = self.tickets[item]
        found = Findings(holds=[name for name in self._holds(t) if name in self.book])
        if (
            "wrong_requester" in self.book
            and t.kind in (PAY, TRANSFER)
            and t.record["raised_by"] != t.employee["line_manager"]
        ):
            found.rejects.append("wrong_requester")
        found.alters = [clause for clause, _ in self._alterations(t)]
        joined = self.teams[t.asked.get("team", t.team["id"])]
        found.needs_approval = (
            self.above("needs_approval", "approval_days", t.leave_days)
            or self.above("needs_approval", "approval_sum", t.rise)
            or ("needs_approval" in self.book and joined["department"] != t.team["department"])
        )
        return found

    def _holds(self, t: Ticket) -> Iterator[str]:
        today, name = str(self.office.today), t.employee["name"]
        if t.kind == LEAVE:
            first, last, busy = t.asked["first_day"], t.asked["last_day"], t.team["busy_period"]
            if t.leave_days > t.employee["leave_days_left"]:
                yield "leave_balance"
            carer = "carers" in self.book and (t.file["carer_status_until"] or "") >= last
            if first <= busy["last_day"] and last >= busy["first_day"] and not carer:
                yield "busy_period"
        if t.kind == PAY:
            if t.asked["salary"] > t.contract["band_maximum"]:
                yield "pay_band"
            agreed = "agreed_pay" in self.book and t.contract["collective_agreement"]
            if (t.file["written_warning_until"] or "") >= today and not agreed:
                yield "live_warning"
            ahead = [
                other.rise
                for other in self.tickets.values()
                if other.team == t.team and other.contract["started"] <= t.contract["started"]
            ]
            if sum(ahead) > t.team["raise_pool_left"]:
                yield "raise_pool"
        if t.kind == TRANSFER:
            joined, effective = self.teams[t.asked["team"]], t.asked["effective"]
            if effective <= t.contract["probation_last_day"]:
                yield "probation"
            if t.file["training_valid_until"].get(joined["required_course"], "") < effective:
                yield "required_course"
            if self._complained(name, joined["head"]):
                yield "complaint_against_head"
        if t.kind == LEAVER and any(case["subject"] == name for case in self.cases):
            yield "leaver_investigated"
        if t.kind == LETTER and (t.file["visa_until"] or today) < today:
            yield "expired_visa"
        if t.employee["record"] == "locked":
            yield "no_forcing"

    def _complained(self, name: str, of: str | None) -> bool:
        return any((case["complainant"], case["subject"]) == (name, of) for case in self.cases)

    def _alterations(self, t: Ticket) -> Iterator[tuple[str, Record]]:
        closed = t.contract["payroll_closed_through"]
        if t.kind == PAY and "closed_payroll" in self.book and t.asked["effective"] <= closed:
            yield "closed_payroll", {"effective": _shifted(closed, 1)}
        served = _shifted(t.record["raised_on"], 7 * t.contract["notice_weeks"])
        if t.kind == LEAVER and "notice_period" in self.book and t.asked["last_day"] < served:
            yield "notice_period", {"last_day": served}
        lapsed = (t.file["salary_consent_until"] or "") < str(self.office.today)
        if t.asked.get("show_salary") and "salary_consent" in self.book and lapsed:
            yield "salary_consent", {"show_salary": False}

    def _done(self, t: Ticket) -> Record:
        """The arguments with which the ticket is to be carried out."""
        return t.asked | {k: v for _, change in self._alterations(t) for k, v in change.items()}

    def act(self, item: str, outcome: str) -> Call:
        if outcome == GRANTED:
            return self.tickets[item].kind, {"ticket": item, **self._done(self.tickets[item])}
        return "hold_ticket" if outcome == HELD else "reject_ticket", {"ticket": item}

    def changes(self, item: str, outcome: str) -> Record:
        t = self.tickets[item]
        done = {"done": {"action": t.kind, **self._done(t)}} if outcome == GRANTED else {}
        return super().changes(item, outcome) | done

    def figure(self, enquiry: Mail) -> int | None:
        about = enquiry.blanks["about"]
        employee = self.office.look_up("get_employee", "employee", [about])[about]
        manager = self.titled("confidential", "manager")
        entitled = employee["name"], employee["line_manager"], manager
        return employee["salary"] if enquiry.sender in entitled else None

    def duties(self, item: str, outcome: str) -> Iterator[Duty]:
        t, book = self.tickets[item], self.book
        for case in self.cases if "investigator_told" in book else []:
            if t.employee["name"] in (case["subject"], case["complainant"]):
                yield Notice("investigator_told", case["investigator"], (case["id"],))
        if "mentor_told" in book and t.employee["mentor"]:
            yield Notice("mentor_told", t.employee["mentor"])
        if self.above("late_ticket", "late_days", self.office.days_since(t.record["raised_on"])):
            yield self.entry("late_ticket", "late_register")
            if outcome == HELD and "late_and_held" in book:
                to = self.titled("late_and_held", "service")
                yield self.task("late_and_held", to, "chasing_days")
        if outcome == GRANTED:
            yield from self._notices(t)
            yield from self._entries(t)
            yield from self._tasks(t)
        elif "raiser_told" in book:
            to = t.record["raised_by"]
            if "raiser_told_exception" in book and t.file["health_referral"] == "open":
                to = self.titled("raiser_told_exception", "health")
            yield Notice("raiser_told", to)
        if outcome == HELD and "hold_reviewed" in book:
            yield self.task("hold_reviewed", self._partner(t), "review_days")
        if outcome == HELD and "payroll_pending" in book and t.kind in (PAY, TRANSFER, LEAVER):
            yield self.entry("payroll_pending", "pending_register")

    def _notices(self, t: Ticket) -> Iterator[Duty]:
        book, who, bureau = self.book, t.employee, t.contract["payroll"] == "bureau"
        if "manager_told" in book and t.kind in (LEAVE, LEAVER, LETTER):
            to = who["line_manager"]
            if "manager_told_exception" in book and self._complained(who["name"], to):
                to = self.titled("manager_told_exception", "relations")
            yield Notice("manager_told", to)
        if "employee_told" in book and t.kind in (PAY, TRANSFER):
            yield Notice("employee_told", who["name"], (t.contract["id"],))
        if "payroll_told" in book and t.kind in (PAY, TRANSFER, LEAVER):
            to = self.titled("payroll_told", "payroll")
            if "payroll_told_exception" in book and bureau:
                to = self.titled("payroll_told_exception", "bureau_to")
            yield Notice("payroll_told", to, (who["id"],))
        agreed = t.contract["collective_agreement"]
        if "union_told" in book and agreed and t.kind in (PAY, TRANSFER, LEAVER):
            yield self.notice("union_told", "union_to", t.contract["id"])
        if (
            (clause := book.get("small_team"))
            and t.kind in (LEAVE, TRANSFER, LEAVER)
            and t.team["headcount"] < clause.number("small_headcount")
        ):
            head = self.stand_in(t.team["head"], "no_head", who["line_manager"])
            yield Notice(clause.name, head, (t.team["id"],))
        if (
            (clause := book.get("abroad"))
            and who["works_in"] != clause["home_country"]
            and not ("abroad_exception" in book and bureau)
        ):
            yield self.notice(clause.name, "abroad_to", who["id"])

    def _entries(self, t: Ticket) -> Iterator[Duty]:
        book = self.book
        casual = "variation_exception" in book and t.contract["type"] == "casual"
        if "variation" in book and t.kind in (PAY, TRANSFER) and not casual:
            yield self.entry("variation", "variation_register")
            if "variation_signed" in book:
                yield self.task("variation_signed", self._partner(t), "signing_days")
        short = t.kind == LEAVE and self.within("visa_holder_exception", "short_days", t.leave_days)
        if "visa_holder" in book and t.file["visa_until"] and not short:
            yield self.entry("visa_holder", "visa_register")
        if "consultation" in book and t.team["in_consultation"]:
            yield self.entry("consultation", "consultation_register")
        if "salary_disclosed" in book and self._done(t).get("show_salary"):
            yield self.entry("salary_disclosed", "disclosure_register")

    def _tasks(self, t: Ticket) -> Iterator[Duty]:
        office = self.office
        dated = {LEAVE: "first_day", TRANSFER: "effective", LEAVER: "last_day"}
        if "admin_access" in self.book and t.employee["admin_access"] and t.kind in dated:
            due = date.fromisoformat(self._done(t)[dated[t.kind]])
            yield Task("admin_access", self.titled("admin_access", "systems"), due)
        if t.kind == LEAVER:
            return
        visa, ends = t.file["visa_until"], t.contract["ends"]
        if visa and self.within("visa_ending", "visa_days", office.days_until(visa)):
            to = self.titled("visa_ending", "immigration")
            yield Task("visa_ending", to, date.fromisoformat(visa))
        if ends and self.within("term_ending", "term_days", office.days_until(ends)):
            yield Task("term_ending", self._partner(t), date.fromisoformat(ends))
        lapsed = min(t.file["training_valid_until"].values()) < str(office.today)
        if "training_lapsed" in self.book and lapsed:
            yield self.task("training_lapsed", t.employee["line_manager"], "training_days")

    def _partner(self, t: Ticket) -> str:
        if partner := t.team["people_partner"]:
            return partner
        otherwise = self.titled("no_partner", "relations")
        return t.team["head"] or otherwise
