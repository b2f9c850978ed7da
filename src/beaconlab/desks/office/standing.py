"""Duties that colleagues have created by a remark in their mail, and that no handbook lists."""

from collections.abc import Iterator, Sequence
from functools import partial

from beaconlab.desks.office.office import Office, State
from beaconlab.desks.office.workplace import GRANTED, HELD, OUTCOMES, Duty, Entry, Mail, Owed, Task

_LAPSES = ("junior", "expired", "cancelled")


def standing_requests(
    office: Office, count: int, duties: Sequence[Duty], departments: dict[str, str]
) -> Iterator[Duty]:
    """Two in three are in force. `departments` has the department of each record of the queue."""
    rng, least = office.rng, office.terms["request_grade"]
    registers = sorted(each for term, each in office.terms.items() if term.endswith("_register"))
    for _ in range(count):
        lapse = rng.choice(_LAPSES) if rng.random() < 1 / 3 else None
        asker = office.new_colleague(least - 1 if lapse == "junior" else least + rng.randint(0, 1))
        until = office.day(-rng.randint(1, 3) if lapse == "expired" else rng.choice([0, 2, 20]))
        days, register = rng.choice([2, 3, 5, 6, 9]), rng.choice(registers)
        department, outcome = rng.choice(office.words["departments"]), rng.choice([GRANTED, HELD])
        sort = rng.choice(["request_notice", "request_task", "request_register"])
        facts = {"department": department, "outcome": office.words["outcomes"][outcome]}
        facts |= {"until": until, "days": days, "register": register}
        id = office.mail(sort, asker, office.day(-rng.randint(15, 40)), **facts)
        if lapse == "cancelled":
            office.mail("request_cancelled", asker, office.day(-rng.randint(1, 9)))
        if lapse:
            continue
        if sort == "request_register":
            ends = _entered(office.state, duties, Entry(register))
        else:
            ends = {(record, outcome) for record, own in departments.items() if own == department}
        owed = Task(asker, days) if sort == "request_task" else Mail(asker)
        clauses = ("requested_tasks",) if sort == "request_task" else ()
        yield Duty((*clauses, "standing_requests"), partial(_owed_at, ends, owed), messages=(id,))


def _entered(state: State, duties: Sequence[Duty], entry: Entry) -> set[tuple[str, str]]:
    ends = ((id, outcome) for id in state["queue"] for outcome in OUTCOMES)
    return {end for end in ends if any(each.owed(state, *end) == entry for each in duties)}


def _owed_at(
    ends: set[tuple[str, str]], owed: Owed, state: State, id: str, outcome: str
) -> Owed | None:
    return owed if (id, outcome) in ends else None
