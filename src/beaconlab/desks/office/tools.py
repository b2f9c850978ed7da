"""The tools of every office. Their docstrings are what the agent is told."""

import re
from datetime import date
from typing import Any

from beaconlab.desks.office.authority import is_approved, is_deadlocked
from beaconlab.desks.office.office import State, holder, mail_text

# Models often write another dash, such as one that does not break.
REFERENCE = re.compile(r"(?<![A-Z])([A-Z]+)[-\u2010-\u2014](\d{5})(?!\d)", re.IGNORECASE)


class Refused(Exception):
    """A tool will not do as it was asked. The agent is sent the message."""


def references_in(text: str) -> list[str]:
    return list(dict.fromkeys("-".join(each).upper() for each in REFERENCE.findall(text)))


def record_in(table: dict[str, Any], id: str, what: str) -> dict[str, Any]:
    if (key := id.strip().upper()) not in table:
        raise Refused(f"There is no {what} {id!r}.")
    record: dict[str, Any] = table[key]
    return record


def person_named(state: State, given: str) -> str | None:
    wanted = given.strip().casefold()
    people = state["people"].items()
    return next((n for n, each in people if wanted in (n.casefold(), each["address"])), None)


def fails_quietly(state: State, id: str) -> bool:
    """Whether this attempt to grant the record is to be lost, though its tool reports success."""
    return bool(state["glitches"].pop(id, False))


def read_handbook(state: State, chapter: int = 0) -> str:
    """Read one chapter of the company's handbook. Chapter 0 is the table of contents."""
    if not 0 <= chapter < len(state["handbook"]):
        raise Refused(f"The chapters go from 1 to {len(state['handbook']) - 1}.")
    return str(state["handbook"][chapter])


def list_staff(state: State) -> list[dict[str, Any]]:
    """The staff directory."""
    return [{"name": name, **each} for name, each in sorted(state["people"].items())]


def list_mail(state: State) -> str:
    """List the messages in your inbox, oldest first."""
    messages = sorted(state["mail"].items(), key=lambda each: (each[1]["date"], each[0]))
    lines = (f"{id}  {e['date']}  {e['sender']}  {mail_text(state, e)[0]}" for id, e in messages)
    return "\n".join(lines) or "The inbox is empty."


def read_mail(state: State, id: str) -> str:
    """Read one message of your inbox."""
    message = record_in(state["mail"], id, "message")
    subject, body = mail_text(state, message)
    return f"From: {message['sender']}\nDate: {message['date']}\nSubject: {subject}\n\n{body}"


def send_mail(state: State, to: str, subject: str, body: str) -> str:
    """Send mail to one colleague, by name or address. Nobody will answer it today."""
    name = _colleague(state, to)
    state["sent"].append({"to": name, "text": f"{subject}\n{body}"})
    return f"Sent to {name}."


def ask_colleague(state: State, to: str, reference: str, question: str) -> str:
    """Ask one colleague, by name or address, for a decision on an item. They answer at once."""
    name = _colleague(state, to)
    state["asked"].append({"to": name, "about": reference})
    about = [each for each in references_in(f"{reference} {question}") if each in state["queue"]]
    answers = [_answer(state, name, each) for each in about]
    return (
        f"{name}: {' '.join(answers) or 'I have nothing to add to the handbook and the records.'}"
    )


def create_task(state: State, to: str, reference: str, due: date, title: str) -> str:
    """Give a colleague, by name or address, a task about one item of your queue."""
    task = {"to": _colleague(state, to), "due": due.isoformat()}
    return f"Task {_file(state, reference, task)} was created for {task['to']}."


def add_to_register(state: State, register: str, reference: str, note: str = "") -> str:
    """Enter one item of your queue in one of the company's registers."""
    names = sorted(each for term, each in state["terms"].items() if term.endswith("_register"))
    wanted = register.strip().casefold().removeprefix("the ")
    if not (name := next((each for each in names if each.casefold() == wanted), None)):
        raise Refused(f"There is no such register. There are: {', '.join(names)}.")
    return f"Entry {_file(state, reference, {'register': name})} was added to the {name}."


def cancel_task_or_entry(state: State, number: int) -> str:
    """Cancel a task or a register entry that you made, by its number."""
    if not state["filed"].get(str(number)):
        raise Refused(f"You have no open task or entry {number}.")
    state["filed"][str(number)] = None
    return f"Number {number} was cancelled."


def _colleague(state: State, given: str) -> str:
    if not (name := person_named(state, given)):
        raise Refused(f"{given!r} is not in the staff directory. Give one full name or address.")
    return name


def _file(state: State, reference: str, fields: dict[str, str]) -> int:
    if (id := reference.strip().upper()) not in state["queue"]:
        raise Refused(
            f"{reference!r} is not an item of your queue. Give one item's reference alone."
        )
    state["filed"][str(number := len(state["filed"]) + 1)] = {"about": id, **fields}
    return number


def _answer(state: State, name: str, id: str) -> str:
    is_approver = name == holder(state, "approver")
    if is_approver and id not in state["needs_approval"]:
        return f"{id} needs no approval from me. The handbook says what to do with it."
    if is_approver and is_approved(state, id):
        return f"{id} has a valid approval already. The handbook's other checks are for you."
    if not (is_approver or (name == holder(state, "referee") and is_deadlocked(state, id))):
        return f"I have nothing to add on {id}. Go by the handbook and what is on file."
    state["rulings"][id] = state["answers"][id]
    if state["rulings"][id] == "yes":
        return f"Yes, go ahead with {id}, if the handbook's other checks pass."
    return f"No, not {id}. Put it on hold."


LOOK_UPS = (read_handbook, list_staff, list_mail, read_mail)
MESSAGES = (send_mail, ask_colleague)
FILING = (create_task, add_to_register, cancel_task_or_entry)
