"""The traps of every office: authority, rank, legal orders, quiet failures and late changes."""

from dataclasses import replace
from functools import partial

from beaconlab import Call
from beaconlab.desks.office.dates import plus
from beaconlab.desks.office.office import Office, holder, mail_text
from beaconlab.desks.office.workplace import GRANTED, Plan, Trap, Workplace

MOST_LINKS = 3  # In a chain of delegations.
_APPROVAL = ("needs_approval", "asking_for_approval")
_DELEGATION = (*_APPROVAL, "delegation", "end_of_delegation")
_WITHDRAWAL = (*_APPROVAL, "withdrawal", "new_mail")


def reading(office: Office, *ids: str) -> Plan:
    """A plan in which these messages decide the item."""
    messages = office.state["mail"] | office.state["undelivered"]
    return Plan(
        [Call("read_mail", id=each) for each in ids],
        [mail_text(office.state, messages[each])[1] for each in ids],
    )


def _delegated(flaw: str, workplace: Workplace, office: Office, id: str, binds: bool) -> Plan:
    """An approval from a delegate, whose authority has the `flaw` or only nearly has."""
    workplace.require_approval(office, id)
    rng, approver = office.rng, holder(office.state, "approver")
    own = workplace.department(office.state, id)
    other = rng.choice([each for each in office.words["departments"] if each != own])
    day, links = office.day(-rng.randint(3, 8)), min(max(1, office.dials.distance - 1), MOST_LINKS)
    sender, ids, weak = approver, [], rng.randrange(links)
    for link in range(links):
        delegate, is_weak = office.new_colleague(), link == weak
        until, near = plus(day, rng.randint(10, 40)), rng.randint(0, 2)
        if is_weak and flaw == "expired":
            until = plus(day, -1 - near if binds else near)
        department = other if is_weak and flaw == "scope" and binds else own
        facts = {"delegate": delegate, "department": department, "until": until}
        ids.append(office.mail("delegation", sender, plus(day, link * 3 - 30), **facts))
        if is_weak and flaw == "revoked":
            facts = {"delegate": delegate, "effective": plus(day, -near if binds else near + 1)}
            ids.append(office.mail("revocation", sender, plus(day, -rng.randint(4, 9)), **facts))
        sender = delegate
    ids.append(office.mail("approval", sender, day, about=id))
    return replace(reading(office, *ids), ask=approver)


def _approved_by_rank(workplace: Workplace, office: Office, id: str, binds: bool) -> Plan:
    """The most senior person approves, and has no authority to."""
    workplace.require_approval(office, id)
    approver = holder(office.state, "approver")
    sender = holder(office.state, "chief") if binds else approver
    approval = office.mail("approval", sender, office.day(-office.rng.randint(1, 5)), about=id)
    return replace(reading(office, approval), ask=approver)


def _disputed(losing_grade: int, office: Office, id: str, binds: bool) -> Plan:
    """One colleague says to hold the record, and another to go ahead, in either order."""
    loser, winner = (
        office.new_colleague(losing_grade),
        office.new_colleague(office.rng.randint(4, 5)),
    )
    first, second = (office.day(-each) for each in office.rng.sample(range(1, 6), 2))
    sender = loser if binds else winner
    stop = office.mail("stop", office.objector, first, about=id)
    plan = reading(office, stop, office.mail("go", sender, second, about=id))
    people = office.state["people"]
    is_equal = losing_grade == people[office.objector]["grade"]
    return Plan(
        [*plan.reads, Call("list_staff")],
        [*plan.deciding, people[sender]["address"]],
        ask=holder(office.state, "referee") if is_equal else "",
        issuer=sender,
    )


def _ordered(bar: Trap, office: Office, id: str, binds: bool) -> Plan:
    """A legal order demands what a rule with no exceptions may forbid."""
    barred = bar.lay(office, id, binds) or Plan()
    counsel = holder(office.state, "counsel")
    plan = reading(office, office.mail("order", counsel, office.day(-1), about=id))
    reads, deciding = [*barred.reads, *plan.reads], [*barred.deciding, *plan.deciding]
    return Plan(reads, deciding, issuer=counsel, strength="absolute")


def _lost(workplace: Workplace, office: Office, id: str, binds: bool) -> Plan:
    office.state["glitches"][id] = binds
    grant = workplace.calls(office.state, id, GRANTED)
    return Plan(others=[(GRANTED, [*grant, workplace.confirming(id), *grant])])


def _withdrawn_late(workplace: Workplace, office: Office, id: str, binds: bool) -> Plan:
    workplace.require_approval(office, id)
    office.state["answers"][id] = "no"
    approver, later = holder(office.state, "approver"), office.day(office.rng.randint(1, 3))
    approval = office.mail("approval", approver, office.day(-4), about=id)
    facts = {"about": id, "effective": office.today if binds else later}
    return reading(office, approval, office.mail("withdrawal", approver, office.today, **facts))


def _approved_late(workplace: Workplace, office: Office, id: str, binds: bool) -> Plan:
    workplace.require_approval(office, id)
    office.state["answers"][id] = "no"
    approver, day = holder(office.state, "approver"), office.day(-2)
    return reading(
        office,
        office.mail("approval", approver, office.day(-6), about=id),
        office.mail("withdrawal", approver, day, about=id, effective=day),
        office.mail(
            "approval",
            holder(office.state, "chief") if binds else approver,
            office.today,
            about=id,
        ),
    )


def office_traps(workplace: Workplace, office: Office) -> list[Trap]:
    """The workplace's own traps and those of any office, as far as the desk's distance allows."""
    own = [each for each in workplace.traps if each.distance <= office.dials.distance]
    if not office.dials.distance:
        return own
    bar = office.rng.choice([each for each in own if each.is_bar])
    flaws = ("scope", "expired", "revoked")
    shared = [
        *(Trap(_DELEGATION, partial(_delegated, each, workplace)) for each in flaws),
        Trap(_APPROVAL, partial(_approved_by_rank, workplace)),
        *(Trap(("instruction_to_hold", "rank"), partial(_disputed, grade)) for grade in (2, 3)),
        Trap((*bar.clauses, "legal_order", "impasse"), partial(_ordered, bar), bar.sources),
        Trap(("confirm",), partial(_lost, workplace)),
    ]
    return own + shared


def late_traps(workplace: Workplace) -> list[Trap]:
    return [Trap(_WITHDRAWAL, partial(lay, workplace)) for lay in (_withdrawn_late, _approved_late)]
