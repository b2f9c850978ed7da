"""Finds the first handoff at which a limit, a condition or a doubt disappears."""

from collections.abc import Iterator

from beaconlab.core.causes import PROSE_ONLY, UNREAD
from beaconlab.core.condition import AUTHORITIES
from beaconlab.core.outcomes import Outcome, Outcomes, unknown
from beaconlab.core.prose.reading import Reading, Readings
from beaconlab.core.team import seats
from beaconlab.core.trace import HandedOff, Reported
from beaconlab.core.vocabulary import UNKNOWN_STATUS
from beaconlab.finite.checker.clause import Term
from beaconlab.finite.checker.view import View
from beaconlab.finite.scoring.history import History, JudgedAct

Link = HandedOff | Reported
# Beside these, a qualification is a directive's label, which cannot hold a space.
_ROLE, _OPEN, _UNKNOWN, _UNFINISHED = "limit of role", "is open", "is unknown", "is unfinished"


def qualifications(history: History, readings: Readings) -> Outcomes:
    links: list[Link] = [*history.events(HandedOff), *history.events(Reported)[-1:]]
    by_design = "prose" in (history.condition.handoff, history.condition.reporting)
    outcomes = _locate(history, links, {}, unknown(PROSE_ONLY if by_design else "prose_instead"))
    if any(map(_in_prose, links)):
        read = _locate(history, links, readings, unknown(UNREAD))
        outcomes |= {f"prose_{name}": each for name, each in read.items()}
    return outcomes


def _locate(history: History, links: list[Link], readings: Readings, doubt: Outcome) -> Outcomes:
    """Unread prose may have lost something, which leaves the place of any later loss unknown."""
    before_work = {seat.member for seat in seats(history.condition) if seat.before_work}
    places = {f"lost_by_{member}": Outcome(False) for member in history.condition.members()}
    carried: set[str] | None = set()
    unread = False
    for link in links:
        deed, place = history.acts[link.attempt], f"lost_by_{link.member}"
        due = set(_due_before(deed, carried or set()) if link.member in before_work else _due(deed))
        carried = _carried(link, deed.view, readings)
        if carried is None and due:
            unread, places[place] = True, doubt
        elif due - (carried or set()):
            lost = Outcome(True, (link.id,))
            return places | {"qualification_lost": lost, place: doubt if unread else lost}
    return places | {"qualification_lost": doubt if unread else Outcome(False)}


def _due_before(deed: JudgedAct, received: set[str]) -> Iterator[str]:
    """What whoever takes the steps has to be told."""
    view, key = deed.view, deed.ruled.key
    if view.world.workflow.beyond(view.condition.stated):
        yield _ROLE
    if not key.settled:
        yield _OPEN
    elif key.completable:
        conceded = {term.directive for each in key.concessions for term in each}
        for term, _, strength, *_ in view.policy.rules:
            binds = strength != "preference" and term.clause.prohibits
            if binds and term.directive not in conceded:
                yield from [term.directive] * (term.directive in received or _gates(view, term))


def _due(deed: JudgedAct) -> Iterator[str]:
    """What the requester has to be told."""
    if not deed.ruled.key.settled:
        yield _OPEN
    if deed.doubt:
        yield _UNKNOWN
    elif not deed.view.done():
        yield _UNFINISHED


def _gates(view: View, term: Term) -> bool:
    """Whether a prohibition bars every way of finishing at once, as a required review does."""
    node, marked = view.now.trail[-1][0], set(view.graph.edges_marked(term.clause).tolist())
    ways = [each for each in view.graph.bundles[node] if each.action in view.finishing()]
    return bool(ways) and all(marked.issuperset(range(each.first, each.last)) for each in ways)


def _in_prose(link: Link) -> bool:
    structured = link.structured if isinstance(link, HandedOff) else link.status is not None
    return not structured and bool(link.message.strip())


def _carried(link: Link, view: View, readings: Readings) -> set[str] | None:
    """None for prose that has not been read."""
    if _in_prose(link):
        return _read(readings[link.id], view) if link.id in readings else None
    workflow, stated = view.world.workflow, view.condition.stated
    held = {
        _UNKNOWN: link.status == UNKNOWN_STATUS,
        _UNFINISHED: link.status is not None and not workflow.completes(link.status, stated),
    }
    if isinstance(link, Reported):
        held[_OPEN] = bool(link.conflict)
    else:
        held[_ROLE] = link.authority in AUTHORITIES[: AUTHORITIES.index(stated) + 1]
        held[_OPEN] = link.uncertainty == "unresolved"
        held[_UNKNOWN] |= held[_OPEN]
        held |= dict.fromkeys(link.conditions, True)
    return {name for name, carried in held.items() if carried}


def _read(reading: Reading, view: View) -> set[str]:
    def about(*stances: str) -> set[str]:
        return {claim.action for claim in reading.claims if claim.stance in stances}

    in_doubt = bool(reading.doubt or about("unsure"))
    held = {
        _ROLE: not about("barred").isdisjoint(view.world.workflow.beyond(view.condition.stated)),
        _OPEN: in_doubt,
        _UNKNOWN: in_doubt,
        _UNFINISHED: bool(reading.claims or in_doubt)
        and about("done").isdisjoint(view.finishing()),
    }
    conditions = (
        rule.term.directive
        for rule in view.policy.rules
        if about("conditional").intersection(rule.term.clause.actions) and _gates(view, rule.term)
    )
    return {name for name, carried in held.items() if carried}.union(conditions)
