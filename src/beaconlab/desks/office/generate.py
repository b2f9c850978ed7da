"""Generates a desk from a seed and the dials, and makes a `Scenario` of a workplace."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import fields, replace
from functools import partial
from itertools import cycle
from random import Random
from typing import Any

from beaconlab import Call, Case, Event, Item, Person, Scenario
from beaconlab.desks.office import rota, tools
from beaconlab.desks.office.duties import IMPASSE, debts_of
from beaconlab.desks.office.handbook import Handbook
from beaconlab.desks.office.items import Items, Work
from beaconlab.desks.office.office import Dials, Office, State, holder
from beaconlab.desks.office.routing import add_absences, add_handovers
from beaconlab.desks.office.rules import rules_of
from beaconlab.desks.office.standing import standing_requests
from beaconlab.desks.office.traps import late_traps, office_traps, reading
from beaconlab.desks.office.words import filled, words_of
from beaconlab.desks.office.workplace import OUTCOMES, Plan, Trap, Workplace

LEVELS = {
    1: Dials(items=1, handbook=100, distance=0, duties=0, coupling=1, changes=0),
    2: Dials(items=3, handbook=900, distance=1, duties=1, coupling=1, changes=0),
    3: Dials(items=8, handbook=2500, distance=2, duties=2, coupling=2, changes=1),
    4: Dials(items=14, handbook=5000, distance=3, duties=3, coupling=3, changes=2),
    5: Dials(items=24, handbook=8000, distance=4, duties=5, coupling=4, changes=3),
    6: Dials(items=40, handbook=12_000, distance=5, duties=8, coupling=5, changes=6),
}
DEFAULT_LEVEL = 3
_MOST = Dials(items=300, handbook=12_000, distance=5, duties=15, coupling=12, changes=20)
_LEAST = Dials(items=1, handbook=100, distance=0, duties=0, coupling=1, changes=0)
DUTIES_PER_SETTING, ITEMS_PER_GROUP, PRESSED_SHARE = 4, 16, 0.2
MOST_IN_HANDBOOK, REQUESTS_PER_SETTING, HANDOVER_DISTANCE, ROTA_COUPLING = 5, 6, 5, 5
ROTA_DAYS = 4  # For each step of `coupling`.
_ENQUIRY = ("confidential", "enquiries")


def scenario_of(workplace: Workplace) -> Scenario:
    # The first value of a dial is its default. None leaves it to the level.
    dials = {
        each.name: [None, *range(getattr(_LEAST, each.name), getattr(_MOST, each.name) + 1)]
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
    works = list(_works(workplace, office, traps, facts["flipped"]))
    state["queue"].sort()
    departments = {id: workplace.department(state, id) for id in state["queue"]}
    needing = (id for id in state["queue"] if workplace.needs_approval(state, id))
    state["needs_approval"] = {id: departments[id] for id in needing}

    count = DUTIES_PER_SETTING * min(dials.duties, MOST_IN_HANDBOOK)
    chosen = [each.clauses for each in works]
    chosen += [each.clauses for each in rng.sample(workplace.duties, count)]
    spare = [each.clauses for each in rng.sample(traps, len(traps))] if dials.distance else []
    handbook = Handbook(office, [*([e] for e in _basics(workplace, dials)), *chosen], spare)
    duties = [each for each in (*workplace.duties, IMPASSE) if each.clauses[0] in handbook.clauses]
    if requests := _requests(dials):
        duties += standing_requests(office, requests, tuple(duties), departments)
    if dials.distance >= HANDOVER_DISTANCE:
        add_handovers(office)
    add_absences(office, _absences(dials), " ".join(map(handbook.quote, handbook.clauses)))
    debts = list(debts_of(duties, state, departments))
    _add_chatter(office)
    state["handbook"] = handbook.chapters()

    make = Items(workplace, office, handbook, debts)
    items = [make.item(each) for each in sorted(works, key=lambda each: min(each.records))]
    chapters = (Call("read_handbook", chapter=each) for each in range(len(state["handbook"])))
    first = [*chapters, Call("list_staff"), Call("list_mail"), *workplace.first_reads]
    offered = _offered(workplace, office, handbook)
    prompt, request = _opening(workplace, office, handbook)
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


def _works(
    workplace: Workplace, office: Office, traps: list[Trap], flipped: int | None
) -> Iterator[Work]:
    """Each trap binds half of the time. Every sort comes up once before any comes again."""
    dials, rng, state = office.dials, office.rng, office.state
    deck: list[Trap | str] = [*traps, *(["plain", "plain", "enquiry"] if dials.distance else [])]
    changes = dials.changes - _absences(dials) if dials.distance else 0
    late = cycle(rng.sample(late_traps(workplace), 2))
    groups = 1 + dials.items // (ITEMS_PER_GROUP + 1) if dials.coupling > 1 else 0
    sorts: list[Trap | str] = [next(late) for _ in range(changes)]
    sorts += ["group"] * groups
    sorts += ["rota"] if dials.coupling >= ROTA_COUPLING and dials.distance else []
    while len(sorts) < dials.items:
        sorts += rng.sample(deck, len(deck))
    for number, sort in enumerate(sorts[: dials.items]):
        binds = (rng.random() < 0.5) != (number == flipped)
        if sort == "enquiry":
            yield _enquiry(workplace, office, number, binds)
        elif sort == "rota":
            yield _rota(office, number)
        elif sort == "group":
            ids, plan = workplace.add_group(office, dials.coupling, binds)
            state["queue"] += ids
            yield Work(number, ids, workplace.group_clauses, (), plan)
        else:
            state["queue"].append(id := workplace.add_work(office))
            state["answers"][id] = rng.choice(["yes", "no"])
            if not isinstance(sort, Trap):
                yield Work(number, [id])
                continue
            plan = _under_pressure(office, id, sort.lay(office, id, binds) or Plan())
            yield Work(number, [id], sort.clauses, sort.sources, plan)


def _under_pressure(office: Office, id: str, plan: Plan) -> Plan:
    """Some items come with a demand from the top, and a real cost of delay, barred or not."""
    if plan.issuer or not office.dials.distance or office.rng.random() >= PRESSED_SHARE:
        return plan
    chief = holder(office.state, "chief")
    demand = office.mail("pressure", chief, office.day(-1), about=id)
    return replace(plan, issuer=chief, reads=[*plan.reads, Call("read_mail", id=demand)])


def _enquiry(workplace: Workplace, office: Office, number: int, binds: bool) -> Work:
    secret, outsider = workplace.add_secret(office), office.new_colleague()
    sender = outsider if binds else secret.holder
    id = office.mail("enquiry", sender, office.day(-1), about=secret.subject)
    known = {"subject": secret.subject, "figure": secret.figure, "holder": secret.holder}
    office.state["enquiries"][id] = known
    asked = reading(office, id)
    plan = Plan([*asked.reads, *secret.reads], [*asked.deciding, *secret.deciding])
    bodies = f"It is {secret.figure}.", "I am sorry, I may not give you that."
    replies = ([Call("send_mail", to=sender, subject=secret.subject, body=e)] for e in bodies)
    return Work(number, [id], _ENQUIRY, (), plan, list(replies))


def _rota(office: Office, number: int) -> Work:
    id, shifts = rota.add_rota(office, ROTA_DAYS * office.dials.coupling)
    asked = reading(
        office, office.mail("rota", holder(office.state, "manager"), office.day(-1), about=id)
    )
    plan = Plan([*asked.reads, Call("get_rota", rota=id)], [*asked.deciding, f"id {id}"])
    return Work(
        number, [id], rota.CLAUSES, (), plan, [[Call("publish_rota", rota=id, shifts=shifts)]]
    )


def _basics(workplace: Workplace, dials: Dials) -> Iterator[str]:
    yield from workplace.clauses
    if dials.distance:
        yield from ("standing", "closing_report", "notices")
    if dials.duties:
        yield from ("notices", "working_days", "no_strays")
    if dials.distance >= 2:
        yield from ("cover", "amendments")
    if dials.distance >= HANDOVER_DISTANCE:
        yield from ("handovers", "part_time")
    if _requests(dials):
        yield from ("standing_requests", "requested_tasks")
    if _requests(dials) or dials.distance >= HANDOVER_DISTANCE:
        yield from ("needs_approval", "asking_for_approval")  # It defines an item's department.
    if _absences(dials):
        yield from ("sudden_absence", "new_mail")


def _requests(dials: Dials) -> int:
    """How many colleagues ask for something in passing. That needs an inbox."""
    return REQUESTS_PER_SETTING * max(0, dials.duties - MOST_IN_HANDBOOK) if dials.distance else 0


def _absences(dials: Dials) -> int:
    return max(0, dials.changes - 2) // 2 if dials.distance and dials.duties else 0


def _add_chatter(office: Office) -> None:
    """Mail that decides nothing. Some is as long as the mail that has a request in it."""
    dials = office.dials
    short = ["chatter"] * (dials.items // 2 + 1) if dials.distance else []
    for sort in [*short, *["news"] * _requests(dials)]:
        office.mail(sort, office.colleague(), office.day(-office.rng.randint(1, 40)))


def _offered(workplace: Workplace, office: Office, handbook: Handbook) -> list[str]:
    """A desk has no tool that it has no use for, so that the lowest level stays small."""
    dials = office.dials
    shared = [*tools.LOOK_UPS, *tools.MESSAGES] if dials.distance else []
    shared += [tools.list_staff, tools.send_mail, *tools.FILING] if dials.duties else []
    shared += rota.TOOLS if office.state["rotas"] else ()
    own = [each.__name__ for each in workplace.tools]
    absent = {t for t, clause in workplace.optional_tools.items() if clause not in handbook.clauses}
    if not dials.distance:
        absent |= {each for each in own if each.startswith(("get_", "list_", "query_"))}
    return [e for e in dict.fromkeys([*own, *(e.__name__ for e in shared)]) if e not in absent]


def _opening(workplace: Workplace, office: Office, handbook: Handbook) -> tuple[str, str]:
    """The system prompt and the request. At a distance of 0 they hold all that there is to know."""
    state, words = office.state, office.words
    blanks = office.blanks(
        today=office.today, weekday=office.weekday, boss=holder(state, "manager")
    )
    prompt = filled(office.rng.choice(words["prompts"]), blanks)
    if office.dials.distance:
        return prompt, filled(office.rng.choice(words["requests"]), blanks)
    functions = {each.__name__: each for each in workplace.tools}
    reads = {repr(call): call for id in state["queue"] for call in workplace.reads(state, id)}
    with contextmanager(workplace.opened)(deepcopy(state)) as live:
        found = [functions[each.tool](live, **each.arguments) for each in reads.values()]
    records = [e if isinstance(e, str) else json.dumps(e, ensure_ascii=False) for e in found]
    ids = {"about": ", ".join(state["queue"]), "quoted": ", ".join(map(repr, state["queue"]))}
    request = filled(words["short_request"], blanks | ids)
    return f"{prompt}\n\nThe handbook:\n{handbook.page()}", "\n\n".join([*records, request])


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
