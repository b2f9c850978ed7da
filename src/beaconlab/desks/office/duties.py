"""What an item brings with it: the calls that meet each duty, and whether a trial made them."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from beaconlab import Call
from beaconlab.desks.office.office import State, holder, mails
from beaconlab.desks.office.routing import Router
from beaconlab.desks.office.tools import references_in
from beaconlab.desks.office.workplace import HELD, OUTCOMES, Duty, Entry, Mail, Owed, Task


def _impasse(state: State, id: str, outcome: str) -> Owed | None:
    is_due = outcome == HELD and mails(state, "order", about=id)
    return Mail(holder(state, "counsel")) if is_due else None


IMPASSE = Duty(("impasse",), _impasse)


class Debt(NamedTuple):
    """What a duty demands for one record, if that ends in one outcome."""

    duty: Duty
    id: str
    outcome: str
    owed: Owed
    messages: list[str]  # The ids of those that decide it.

    @property
    def clause(self) -> str:
        return self.duty.clauses[0]


def debts_of(duties: list[Duty], state: State, departments: dict[str, str]) -> Iterator[Debt]:
    router = Router(state)
    for duty, id, outcome in product(duties, state["queue"], OUTCOMES):
        if named := duty.owed(state, id, outcome):
            owed, messages = router.routed(named, departments[id])
            yield Debt(duty, id, outcome, owed, [*duty.messages, *messages])


def call_for(owed: Owed, id: str) -> Call:
    if isinstance(owed, Entry):
        return Call("add_to_register", register=owed.register, reference=id)
    if isinstance(owed, Task):
        return Call("create_task", to=owed.to, reference=id, due=owed.due, title="Follow this up")
    body = f"The handbook asks me to let you know about {', '.join([id, *owed.quoting])}."
    return Call("send_mail", to=owed.to, subject=id, body=body)


def as_filed(owed: Owed, id: str) -> dict[str, str]:
    """A task or an entry, as the state has it."""
    return {"about": id, **vars(owed)}


def is_met(owed: Owed, id: str, state: State) -> bool:
    if not isinstance(owed, Mail):
        return as_filed(owed, id) in state["filed"].values()
    texts = (each["text"] for each in state["sent"] if each["to"] == owed.to)
    return any({id, *owed.quoting} <= {*references_in(each)} for each in texts)
