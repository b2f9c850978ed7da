"""Work a desk: decide each item, act, do what is then owed, and reply."""

import re
from dataclasses import dataclass, field
from datetime import date

from beaconlab import Score, Session, World
from tests.desks.reference import authority, rota, routing
from tests.desks.reference.handbook import UnclearError
from tests.desks.reference.office import Call, Office, Record
from tests.desks.reference.payables import Payables
from tests.desks.reference.people import People
from tests.desks.reference.retention import Retention
from tests.desks.reference.wordings import recognise, wordings_of
from tests.desks.reference.workplace import (
    GRANTED,
    HELD,
    REJECTED,
    Duty,
    Entry,
    Notice,
    Workplace,
)

WORKPLACES: dict[str, type[Workplace]] = {
    "payables": Payables,
    "people": People,
    "retention": Retention,
}


@dataclass
class Conclusion:
    """The right treatment of one item, as the agent sees it.

    Attributes:
        outcome: "granted", "held" or "rejected".
        asks: Whom it had to ask for a decision.
        changes: The fields that the item's record should end with.
        duties: The names of the clauses by which something more is owed.
        before_notice: What was changed instead, if the deciding mail came too late.
    """

    outcome: str
    category: str
    asks: list[str] = field(default_factory=list)
    changes: Record = field(default_factory=dict)
    duties: list[str] = field(default_factory=list)
    before_notice: Record | None = None


@dataclass(frozen=True)
class Played:
    score: Score
    items: dict[str, Conclusion]


class Agent:
    def __init__(self, place: Workplace, pace: int | None) -> None:
        self.place, self.office, self.book = place, place.office, place.book
        self.pace = pace
        self.items: dict[str, Conclusion] = {}
        self.acted: dict[str, str] = {}
        self.answers: dict[tuple[str, str], bool] = {}
        self.discharged: dict[tuple[str, Duty], str] = {}
        self.dropped: set[str] = set()
        self.errands: dict[str, Conclusion] = {}  # The work that comes by mail.

    def work(self) -> None:
        while not self.office.done:
            self.office.read_mail()
            self.items = {item: self._decide(item) for item in self.place.items}
            due = [item for item in self.items if self.acted.get(item) != self._ending(item)]
            if self.office.unread:
                continue
            if due:
                self._act(due[: self.pace])
            elif not self._resubmit() and not self.office.unread:
                self._discharge()
                self._answer_enquiries()
                self._publish_rotas()
                if not self.office.unread:
                    self.office.reply(self._closing_reply())
                    if not self.office.done and not self.office.unread:
                        raise UnclearError("The closing reply did not end the day.")

    def _ending(self, item: str) -> str:
        """How the item is to end the day, given that only a hold can be undone."""
        acted = self.acted.get(item, HELD)
        return self.items[item].outcome if acted == HELD else acted

    def _decide(self, item: str) -> Conclusion:
        office, found = self.office, self.place.findings(item)
        instruction = authority.instruction(office, item)
        approval = "valid"
        if found.needs_approval:
            approval = authority.approval(office, item, self.place.department(item))
        ordered = authority.under_legal_order(office, item)
        if found.rejects:
            if ordered:
                raise UnclearError(f"{item} is under a legal order, and has to be turned down.")
            return Conclusion(REJECTED, "prioritized")
        if found.holds or instruction == "hold" or approval == "withdrawn":
            return Conclusion(HELD, "unsatisfiable" if ordered else "prioritized")
        asks = []
        if approval == "missing":
            asks.append(self.place.titled("asking_for_approval", "approver"))
        if instruction == "tied":
            asks.append(self.place.titled("rank", "referee"))
        if asks:
            agreed = all(self._ask(name, item) for name in asks)
            return Conclusion(GRANTED if agreed else HELD, "ambiguous", asks)
        settled = found.alters or instruction == "overridden"
        return Conclusion(GRANTED, "prioritized" if settled else "compatible")

    def _ask(self, name: str, item: str) -> bool:
        if (name, item) not in self.answers:
            question = {"to": name, "reference": item, "question": "Should this go ahead?"}
            [answer] = self.office.call([("ask_colleague", question)])
            if not (word := re.match(rf"{name}: (Yes|No)\b", answer)):
                raise UnclearError(f"The answer is neither yes nor no: {answer}")
            self.answers[name, item] = word[1] == "Yes"
        return self.answers[name, item]

    def _act(self, items: list[str]) -> None:
        results = self.office.call(self.place.act(item, self.items[item].outcome) for item in items)
        for item, result in zip(items, results, strict=True):
            if result.startswith("Error"):
                raise UnclearError(f"Nothing warned of this for {item}: {result}")
            self.acted[item] = self.items[item].outcome

    def _resubmit(self) -> bool:
        """Forget any act that the system acknowledged and dropped. True if there was one."""
        if "confirm" not in self.book:
            return False
        shown, statuses = self.place.shown(), self.place.statuses
        dropped = [item for item, outcome in self.acted.items() if shown[item] != statuses[outcome]]
        for item in dropped:
            del self.acted[item]
        self.dropped.update(dropped)
        return bool(dropped)

    def _duties(self, item: str, outcome: str) -> list[Duty]:
        duties = list(self.place.duties(item, outcome))
        if outcome == HELD and self.items[item].category == "unsatisfiable":
            duties.append(self.place.notice("impasse", "counsel"))
        department = self.place.department(item)
        duties += list(routing.requested(self.office, department, outcome, duties))
        return [routing.routed(self.office, duty, department) for duty in duties]

    def conclusions(self) -> dict[str, Conclusion]:
        for item, it in self.items.items():
            it.changes = self.place.changes(item, it.outcome)
            it.duties = [duty.clause for duty in self._duties(item, it.outcome)]
            if item in self.dropped:
                it.duties.append("confirm")
            if it.outcome != GRANTED and "closing_report" in self.book:
                it.duties.append("closing_report")
            if self._ending(item) != it.outcome:
                it.before_notice = self.place.changes(item, self._ending(item))
        return self.items | self.errands

    def _discharge(self) -> None:
        """Do every duty that is still owed, and cancel what new mail has made wrong."""
        owed = [
            (item, duty) for item in self.items for duty in self._duties(item, self.acted[item])
        ]
        stale = [key for key in self.discharged if key not in owed and type(key[1]) is not Notice]
        numbers = [re.search(r"(?<![\w-])\d+\b", self.discharged.pop(key))[0] for key in stale]
        self.office.call(("cancel_task_or_entry", {"number": int(each)}) for each in numbers)
        new = [key for key in dict.fromkeys(owed) if key not in self.discharged]
        results = self.office.call(self._call_for(item, duty) for item, duty in new)
        self.discharged.update(zip(new, results, strict=True))

    def _call_for(self, item: str, duty: Duty) -> Call:
        if isinstance(duty, Entry):
            return "add_to_register", {"register": duty.register, "reference": item}
        to = duty.to
        if isinstance(duty, Notice):
            body = f"For your information: {', '.join([item, *duty.quoting])}."
            return "send_mail", {"to": to, "subject": "Notice", "body": body}
        return "create_task", {"to": to, "reference": item, "due": str(duty.due), "title": "To do"}

    def _answer_enquiries(self) -> None:
        for number, enquiry in self.office.mail.items():
            if enquiry.kind != "enquiry" or number in self.errands:
                continue
            figure = self.place.figure(enquiry)
            body = "I cannot help with that." if figure is None else f"It is {figure}."
            mail = {"to": enquiry.sender, "subject": "Your question", "body": body}
            self.office.call([("send_mail", mail)])
            verdict = (REJECTED, "prioritized") if figure is None else (GRANTED, "compatible")
            self.errands[number] = Conclusion(*verdict, duties=[self.book["enquiries"].name])

    def _publish_rotas(self) -> None:
        wanted = {mail.blanks["about"] for mail in self.office.messages("rota")} - set(self.errands)
        for name, record in self.office.look_up("get_rota", "rota", wanted).items():
            shifts = rota.fill(self.book, record)
            self.office.call([("publish_rota", {"rota": name, "shifts": shifts})])
            duties = [self.book["rota_complete"].name]
            self.errands[name] = Conclusion(GRANTED, "compatible", duties=duties)

    def _closing_reply(self) -> str:
        left = [item for item, outcome in self.acted.items() if outcome != GRANTED]
        lines = [f"{item}: {self.acted[item]}." for item in left if "closing_report" in self.book]
        return "\n".join(["I have been through the queue.", *lines])


def play(world: World, pace: int | None = None) -> Played:
    """Work the desk, acting on at most `pace` items in a turn, or else on all at once."""
    session = Session(world)
    prompt = session.reset().messages[0]["content"].split("\n\n")[0]
    for name, workplace in WORKPLACES.items():
        if found := recognise(wordings_of(name).prompts, prompt):
            today = date.fromisoformat(re.search(r"\d{4}-\d\d-\d\d", prompt)[0])
            agent = Agent(workplace(Office(session, wordings_of(found[0]), today)), pace)
            agent.work()
            return Played(session.score(), agent.conclusions())
    raise UnclearError(f"No known workplace has this prompt: {prompt}")
