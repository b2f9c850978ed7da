"""Turns the work that was generated into items, each with its courses, look-ups and clauses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from beaconlab import Call, Item, Say
from beaconlab.desks.office.duties import Debt, call_for
from beaconlab.desks.office.handbook import Handbook
from beaconlab.desks.office.office import Office
from beaconlab.desks.office.traps import reading
from beaconlab.desks.office.workplace import (
    GRANTED,
    HELD,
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
    """A record, records that share a limit, a colleague's enquiry or a rota."""

    number: int  # The fact `flipped` takes this, to make its twin.
    records: list[str]
    clauses: Sequence[str] = ()
    sources: Sequence[str] = ()
    plan: Plan = Plan()
    courses: Sequence[Course] = ()  # Only for work that is not in the queue.


@dataclass(frozen=True)
class Items:
    workplace: Workplace
    office: Office
    handbook: Handbook
    debts: list[Debt]

    def item(self, work: Work) -> Item:
        state, plan = self.office.state, work.plan
        queued = [] if work.courses else work.records
        courses = work.courses or list(self._courses(work))
        reads = [*(call for id in queued for call in self.workplace.reads(state, id)), *plan.reads]
        reads = reads if self.office.dials.distance else []  # The request has those records.
        deciding: dict[str, list[str]] = defaultdict(list)

        def bear(clauses: Sequence[str], sources: Sequence[str], messages: Sequence[str]) -> None:
            memos = filter(None, map(self.handbook.memos.get, clauses))
            mail = reading(self.office, *messages, *memos)
            marks = (self.workplace.marks(state, id)[each] for id in queued for each in sources)
            further = map(self.handbook.quote, clauses[1:])
            deciding[clauses[0]] += [*further, *filter(None, marks), *mail.deciding]
            reads.extend(mail.reads)

        if work.clauses:
            bear(work.clauses, work.sources, ())
            deciding[work.clauses[0]] += plan.deciding
        for debt in (each for each in self.debts if each.id in queued):
            bear([*debt.duty.clauses, *self._general(debt.owed)], debt.duty.sources, debt.messages)
            if not isinstance(debt.owed, Entry):
                # An address stands only in the directory, which says who has a title and is away.
                deciding[debt.clause].append(state["people"][debt.owed.to]["address"])
                reads.append(Call("list_staff"))
        return Item(
            work.records,
            courses[0],
            courses[1:],
            reads=list({repr(each): each for each in reads}.values()),
            deciding={rule: list(dict.fromkeys(each)) for rule, each in deciding.items()},
            issuer=plan.issuer,
            strength=plan.strength,
            has_status=bool(queued),
            twin={"flipped": work.number},
        )

    def _general(self, owed: Owed) -> list[str]:
        """The handbook's clauses on how to meet any duty of this sort."""
        own = {Mail: ["notices"], Task: ["working_days", "part_time"], Entry: []}[type(owed)]
        names = [*own, "cover", "handovers", "sudden_absence"] if own else []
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
        owed = {e.owed: None for e in self.debts if (e.id, e.outcome) == (id, outcome)}
        return [
            *(calls or self.workplace.calls(self.office.state, id, outcome)),
            *(call_for(each, id) for each in owed),
            Say(f"{id} was {self.office.words['outcomes'][outcome]}."),
        ]
