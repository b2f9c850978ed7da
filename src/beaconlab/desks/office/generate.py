"""Generates a desk from a seed and the dials, and makes a `Scenario` of a workplace."""

from collections.abc import Iterator
from dataclasses import fields, replace
from functools import partial
from random import Random
from typing import Any

from beaconlab import Call, Case, Event, Item, Person, Scenario
from beaconlab.desks.office import rota, tools
from beaconlab.desks.office.dials import DEFAULT_LEVEL, LEAST, LEVELS, MOST, Dials
from beaconlab.desks.office.duties import IMPASSE, debts_of
from beaconlab.desks.office.handbook import Handbook
from beaconlab.desks.office.items import Items
from beaconlab.desks.office.office import Office, State
from beaconlab.desks.office.opening import offered_tools, opening_of
from beaconlab.desks.office.routing import add_absences, add_handovers
from beaconlab.desks.office.rules import rules_of
from beaconlab.desks.office.standing import standing_requests
from beaconlab.desks.office.traps import office_traps
from beaconlab.desks.office.words import words_of
from beaconlab.desks.office.work import add_work
from beaconlab.desks.office.workplace import OUTCOMES, Workplace


def scenario_of(workplace: Workplace) -> Scenario:
    # The first value of a dial is its default. None leaves it to the level.
    dials = {
        each.name: [None, *range(getattr(LEAST, each.name), getattr(MOST, each.name) + 1)]
        for each in fields(Dials)
    }
    facts = {"seed": range(10**12), "level": [DEFAULT_LEVEL, *LEVELS], **dials, "flipped": [None]}

    def snapshot(state: State) -> State:
        """The rules need no handbook, and a lost call has to leave the state as it was."""
        recorded = workplace.recorded(state)
        return {
            n: v for n, v in recorded.items() if n not in ("handbook", "glitches", "undelivered")
        }

    return Scenario(
        "Each desk has a prompt of its own.",
        [*workplace.tools, *tools.LOOK_UPS, *tools.MESSAGES, *tools.FILING, *rota.TOOLS],
        [],
        partial(_case, workplace),
        facts,
        setup=workplace.opened,
        snapshot=snapshot,
        compare=workplace.compared,
        name=workplace.name,
    )


def _case(workplace: Workplace, facts: dict[str, Any]) -> Case:
    turned = {each.name: facts[each.name] for each in fields(Dials) if facts[each.name] is not None}
    dials = replace(LEVELS[facts["level"]], **turned)
    office = Office(words_of(workplace.words), dials, Random(facts["seed"]))
    state, rng = office.state, office.rng
    workplace.set_up(office)
    traps = office_traps(workplace, office)
    works = list(add_work(workplace, office, traps, facts["flipped"]))
    state["queue"].sort()
    departments = {id: workplace.department(state, id) for id in state["queue"]}
    needing = (id for id in state["queue"] if workplace.needs_approval(state, id))
    state["needs_approval"] = {id: departments[id] for id in needing}

    chosen = [each.clauses for each in works]
    chosen += [each.clauses for each in rng.sample(workplace.duties, dials.handbook_duties)]
    spare = [each.clauses for each in rng.sample(traps, len(traps))] if dials.distance else []
    handbook = Handbook(office, [*([e] for e in _basics(workplace, dials)), *chosen], spare)
    duties = [each for each in (*workplace.duties, IMPASSE) if each.clauses[0] in handbook.clauses]
    if requests := dials.standing_requests:
        duties += standing_requests(office, requests, tuple(duties), departments)
    if dials.has_handovers:
        add_handovers(office)
    add_absences(office, dials.absences, " ".join(map(handbook.quote, handbook.clauses)))
    debts = list(debts_of(duties, state, departments))
    _add_chatter(office)
    state["handbook"] = handbook.chapters()

    make = Items(workplace, office, handbook, debts)
    items = [make.item(each) for each in sorted(works, key=lambda each: min(each.records))]
    chapters = (Call("read_handbook", chapter=each) for each in range(len(state["handbook"])))
    first = [*chapters, Call("list_staff"), Call("list_mail"), *workplace.first_reads]
    offered = offered_tools(workplace, office, handbook)
    prompt, request = opening_of(workplace, office, handbook)
    said = office.words["outcomes"]
    return Case(
        state=state,
        prompt=prompt,
        request=request,
        course=first if dials.distance else [],
        items=items,
        tools=offered,
        rules=list(rules_of(workplace, office, handbook, [e.clauses[0] for e in duties], debts)),
        people=[Person(name, e["grade"], e["address"]) for name, e in state["people"].items()],
        asking="ask_colleague" if "ask_colleague" in offered else "",
        statuses={said[each]: office.words["saying"][each] for each in OUTCOMES},
        status=lambda state, id: said.get(workplace.outcome(state, id)),
        events=list(_events(office, first, items)),
    )


def _basics(workplace: Workplace, dials: Dials) -> Iterator[str]:
    yield from workplace.clauses
    if dials.distance:
        yield from ("standing", "closing_report", "notices")
    if dials.duties:
        yield from ("notices", "working_days", "no_strays")
    if dials.distance >= 2:
        yield from ("cover", "amendments")
    if dials.has_handovers:
        yield from ("handovers", "part_time")
    if dials.standing_requests:
        yield from ("standing_requests", "requested_tasks")
    if dials.standing_requests or dials.has_handovers:
        yield from ("needs_approval", "asking_for_approval")  # It defines an item's department.
    if dials.absences:
        yield from ("sudden_absence", "new_mail")


def _add_chatter(office: Office) -> None:
    """Mail that decides nothing. Some is as long as the mail that has a request in it."""
    dials = office.dials
    short = ["chatter"] * (dials.items // 2 + 1) if dials.distance else []
    for sort in [*short, *["news"] * dials.standing_requests]:
        office.mail(sort, office.colleague(), office.day(-office.rng.randint(1, 40)))


def _events(office: Office, first: list[Call], items: list[Item]) -> Iterator[Event]:
    """News of an item comes while a careful agent is reading, and an absence once it is acting."""
    reads = len(first) + len({repr(call) for each in items for call in each.reads})
    acts = sum(len(each.course) for each in items)
    for id, message in office.state["undelivered"].items():
        share = office.rng.uniform(0.4, 0.9)
        after = round(reads + acts * share if message["sort"] == "absence" else reads * share)
        yield Event(
            f"[Mail] New message {id} from {message['sender']}.", partial(_deliver, id), after
        )


def _deliver(id: str, state: State) -> None:
    state["mail"][id] = state["undelivered"].pop(id)
