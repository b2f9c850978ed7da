"""What an item brings with it: the calls that meet each duty, and whether a trial made them."""

from dataclasses import replace

from beaconlab import Call
from beaconlab.desks.office.office import State, holder, mails, reached
from beaconlab.desks.office.tools import references_in
from beaconlab.desks.office.workplace import HELD, Duty, Entry, Mail, Owed, Task


def _impasse(state: State, id: str, outcome: str) -> Owed | None:
    is_due = outcome == HELD and mails(state, "order", about=id)
    return Mail(holder(state, "counsel")) if is_due else None


IMPASSE = Duty(("impasse",), _impasse)


def owed_by(duty: Duty, state: State, id: str, outcome: str) -> Owed | None:
    owed = duty.owed(state, id, outcome)
    return replace(owed, to=reached(state, owed.to)) if isinstance(owed, Mail | Task) else owed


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
