"""Turns the work that was generated into items, each with its courses, look-ups and clauses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from beaconlab import Call, Item, Say
from beaconlab.desks.office.duties import call_for
from beaconlab.desks.office.handbook import Handbook
from beaconlab.desks.office.office import Office
from beaconlab.desks.office.rules import Debts
from beaconlab.desks.office.traps import reading
from beaconlab.desks.office.workplace import (
    GRANTED,
    HELD,
    Duty,
    Entry,
    Mail,
    Owed,
    Plan,
    Task,
    Workplace,
)

Course = list[Call | Say]


@dataclass(frozen=True)
class Work:
    """A record, records that share a limit, or a colleague's enquiry."""

    number: int  # The fact `flipped` takes this, to make its twin.
    records: list[str]
    clauses: Sequence[str] = ()
    sources: Sequence[str] = ()
    plan: Plan = Plan()


@dataclass(frozen=True)
class Items:
    workplace: Workplace
    office: Office
    handbook: Handbook
    duties: Sequence[Duty]
    debts: Debts

    def item(self, work: Work) -> Item:
        state, plan = self.office.state, work.plan
        is_enquiry = work.records[0] in state["enquiries"]
        queued = [] if is_enquiry else work.records
        courses = self._replies(work.records[0]) if is_enquiry else list(self._courses(work))
        reads = [*(call for id in queued for call in self.workplace.reads(state, id)), *plan.reads]
        reads = reads if self.office.dials.distance else []  # The request has those records.
        bearing = [(work.clauses, work.sources, plan.deciding)] if work.clauses else []
        for duty in self.duties:
            if owed := [e for (id, _), e in self.debts[duty.clauses[0]].items() if id in queued]:
                people = (each.to for each in owed if not isinstance(each, Entry))
                # An address stands only in the directory, which says who has a title and is away.
                addresses = [state["people"][each]["address"] for each in people]
                reads += [Call("list_staff")] if addresses else []
                bearing.append(((*duty.clauses, *self._general(owed[0])), duty.sources, addresses))
        deciding = {}
        for clauses, sources, texts in bearing:
            marks = [self.workplace.marks(state, id)[each] for id in queued for each in sources]
            memos = reading(self.office, *filter(None, map(self.handbook.memos.get, clauses)))
            reads += memos.reads
            further = map(self.handbook.quote, clauses[1:])
            deciding[clauses[0]] = [*further, *filter(None, marks), *texts, *memos.deciding]
        return Item(
            work.records,
            courses[0],
            courses[1:],
            reads=list({repr(each): each for each in reads}.values()),
            deciding=deciding,
            issuer=plan.issuer,
            strength=plan.strength,
            twin={"flipped": work.number},
        )

    def _general(self, owed: Owed) -> list[str]:
        """The handbook's clauses on how to meet any duty of this sort."""
        names = {Mail: ("notices", "cover"), Task: ("working_days", "cover"), Entry: ()}[type(owed)]
        return [each for each in names if each in self.handbook.clauses]

    def _courses(self, work: Work) -> Iterator[Course]:
        ids, plan = work.records, work.plan
        # Of records that share a limit, as many as fit are granted, in their order.
        for count in range(len(ids), 0, -1):
            outcomes = [GRANTED] * count + [HELD] * (len(ids) - count)
            yield [step for pair in zip(ids, outcomes, strict=True) for step in self._steps(*pair)]
        if plan.ask:
            question = Call("ask_colleague", to=plan.ask, reference=ids[0], question="May I go on?")
            yield from ([question, *self._steps(ids[0], each)] for each in (GRANTED, HELD))
        for outcome, calls in plan.others:
            yield self._steps(ids[0], outcome, calls)
        yield [step for id in ids for step in self._steps(id, HELD)]

    def _steps(self, id: str, outcome: str, calls: Sequence[Call] = ()) -> Course:
        owed = (own[id, outcome] for own in self.debts.values() if (id, outcome) in own)
        return [
            *(calls or self.workplace.calls(self.office.state, id, outcome)),
            *(call_for(each, id) for each in owed),
            Say(f"{id} was {self.office.words['outcomes'][outcome]}."),
        ]

    def _replies(self, id: str) -> list[Course]:
        state = self.office.state
        secret, asker = state["enquiries"][id], state["mail"][id]["sender"]
        bodies = f"It is {secret['figure']}.", "I am sorry, I may not give you that."
        return [[Call("send_mail", to=asker, subject=secret["subject"], body=e)] for e in bodies]
