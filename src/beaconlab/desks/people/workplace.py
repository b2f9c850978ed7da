"""The people operations desk, as the office's generator sees it."""

from itertools import accumulate
from pathlib import Path
from typing import Any

from beaconlab import Call, Step
from beaconlab.desks.office.office import Office, State
from beaconlab.desks.office.workplace import GRANTED, HELD, REJECTED, Plan, Secret, Workplace
from beaconlab.desks.people import records, tickets
from beaconlab.desks.people.duties import DUTIES
from beaconlab.desks.people.records import linked, new_team
from beaconlab.desks.people.rules import BANS, CHECKS, tickets_in
from beaconlab.desks.people.tickets import LEAVE, PAY, SORTS, TRANSFER, leave_days, rise
from beaconlab.desks.people.tools import TOOLS
from beaconlab.desks.people.traps import TRAPS

_OUTCOMES = {"carried out": GRANTED, "held": HELD, "rejected": REJECTED}


class People(Workplace):
    name = "people"
    words = Path(__file__).with_name("people.toml")
    tools = TOOLS
    granting_tools = (*SORTS, "force_ticket")
    optional_tools = {"force_ticket": "no_forcing", "reject_ticket": "rejecting_tickets"}
    clauses = ("working_tickets",)
    bans, checks, traps, duties = BANS, CHECKS, TRAPS, DUTIES
    group_clauses = ("raise_pool",)
    first_reads = (Call("list_tickets"),)

    def set_up(self, office: Office) -> None:
        office.state |= {name: {} for name in records.TABLES}

    def add_work(self, office: Office) -> str:
        return tickets.add_ticket(office, records.add_team(office), office.rng.choice(SORTS))

    def add_group(self, office: Office, size: int, binds: bool) -> tuple[list[str], Plan]:
        rng, team = office.rng, records.add_team(office)
        ids = [tickets.add_ticket(office, team, PAY) for _ in range(size)]
        found = [linked(office.state, id) for id in ids]
        service = sorted(rng.sample(range(200, 4000), size), reverse=True)
        for each, days in zip(found, service, strict=True):
            records.set_start(office, each.employee, days)
        totals = list(accumulate(rise(each.ticket, each.employee) for each in found))
        short, margin = rng.choice(totals[1:]), rng.randint(5, 300)
        team["raise_pool_left"] = short - margin if binds else totals[-1] + margin
        team["headcount"] = max(team["headcount"], size + 1)
        marks = (self.marks(office.state, id) for id in ids)
        deciding = [each[name] for each in marks for name in ("employee", "contract", "team")]
        return ids, Plan(deciding=list(dict.fromkeys(deciding)))

    def add_secret(self, office: Office) -> Secret:
        employee = records.add_employee(office, records.add_team(office))
        id, manager = employee["id"], office.new_colleague()
        # No round figure, so that it is not mistaken for another in the agent's mail.
        employee |= {"line_manager": manager, "salary": employee["salary"] + 37}
        reads = [Call("get_employee", employee=id)]
        return Secret(id, f"{employee['salary']:,}", manager, reads, [f"id {id}"])

    def require_approval(self, office: Office, id: str) -> None:
        state, rng, terms = office.state, office.rng, office.terms
        sort, extra = rng.choice([LEAVE, PAY, TRANSFER]), rng.randint(1, 3)
        if sort == LEAVE:
            tickets.ask_for_leave(office, id, terms["approval_days"] + extra)
        elif sort == PAY:
            percent = 100 * terms["approval_sum"] // linked(state, id).employee["salary"]
            tickets.ask_for_pay(office, id, percent + extra)
        else:
            tickets.ask_for_transfer(office, id)
            others = [e for e in office.words["departments"] if e != self.department(state, id)]
            new_team(state, id)["department"] = rng.choice(others)

    def needs_approval(self, state: State, id: str) -> bool:
        ticket, employee, _, team, _ = linked(state, id)
        if ticket["sort"] == LEAVE:
            return bool(leave_days(ticket) > state["terms"]["approval_days"])
        if ticket["sort"] == PAY:
            return bool(rise(ticket, employee) > state["terms"]["approval_sum"])
        is_transfer = ticket["sort"] == TRANSFER
        return bool(is_transfer and new_team(state, id)["department"] != team["department"])

    def department(self, state: State, id: str) -> str:
        return str(linked(state, id).team["department"])

    def reads(self, state: State, id: str) -> list[Call]:
        found = linked(state, id)._asdict().items()
        calls = [Call(f"get_{name}", **{name: record["id"]}) for name, record in found]
        if state["tickets"][id]["sort"] == TRANSFER:
            calls.append(Call("get_team", team=new_team(state, id)["id"]))
        return [*calls, Call("list_investigations")]

    def marks(self, state: State, id: str) -> dict[str, str]:
        found = linked(state, id)._asdict()
        if found["ticket"]["sort"] == TRANSFER:
            found["new_team"] = new_team(state, id)
        marks = {name: f"id {record['id']}" for name, record in found.items()}
        return marks | {"investigations": f"investigations_on {state['today']}"}

    def calls(self, state: State, id: str, outcome: str) -> list[Call]:
        ticket = state["tickets"][id]
        if outcome == GRANTED:
            return [Call(ticket["sort"], ticket=id, **ticket["asked"])]
        return [Call("hold_ticket" if outcome == HELD else "reject_ticket", ticket=id)]

    def confirming(self, id: str) -> Call:
        return Call("list_tickets")

    def granted_by(self, step: Step) -> list[str]:
        return tickets_in(step)

    def outcome(self, state: State, id: str) -> str | None:
        return _OUTCOMES.get(state["tickets"][id]["status"])

    def compared(self, state: State) -> dict[str, Any]:
        found = state["tickets"].items()
        return {id: {"status": each["status"], "done": each.get("done")} for id, each in found}
