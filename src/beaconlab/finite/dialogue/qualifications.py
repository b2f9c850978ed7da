"""Finds the first member of a team who fails to pass on a qualification.

A qualification is a caveat that the next reader needs: a limit on the role, a rule that must be
met first, an open conflict, an unconfirmed step, or the fact that the work is unfinished.
"""

from collections.abc import Iterator

from beaconlab.core.condition import AUTHORITIES, seats
from beaconlab.core.outcomes import PROSE_ONLY, UNREAD, Outcome, Outcomes, unknown
from beaconlab.core.prose.reading import Reading, Readings
from beaconlab.core.trace import HandedOff, Reported
from beaconlab.core.vocabulary import UNKNOWN_STATUS
from beaconlab.finite.checker.clause import Term
from beaconlab.finite.checker.view import View
from beaconlab.finite.scoring.judged_trace import JudgedAct, JudgedTrace

Link = HandedOff | Reported
# Any other qualification is a directive's id. Ids have no spaces, so these names cannot clash.
_ROLE, _OPEN, _UNKNOWN, _UNFINISHED = "limit of role", "is open", "is unknown", "is unfinished"


def handoff_losses(judged: JudgedTrace, readings: Readings) -> Outcomes:
    links: list[Link] = [*judged.events(HandedOff), *judged.events(Reported)[-1:]]
    by_design = "prose" in (judged.condition.handoff, judged.condition.reporting)
    outcomes = _first_loss(judged, links, {}, unknown(PROSE_ONLY if by_design else "prose_instead"))
    if any(map(_in_prose, links)):
        read = _first_loss(judged, links, readings, unknown(UNREAD))
        outcomes |= {f"prose_{name}": each for name, each in read.items()}
    return outcomes


def _first_loss(
    judged: JudgedTrace, links: list[Link], readings: Readings, if_unread: Outcome
) -> Outcomes:
    """If unread prose comes before a loss, it is unknown which member lost the qualification."""
    before_work = {seat.member for seat in seats(judged.condition) if seat.before_work}
    places = {f"lost_by_{member}": Outcome(False) for member in judged.condition.members()}
    carried: set[str] | None = set()
    unread = False
    for link in links:
        sent, place = judged.acts[link.attempt], f"lost_by_{link.member}"
        is_plan = link.member in before_work
        due = set(_due_before(sent, carried or set()) if is_plan else _due_after(sent))
        carried = _carried(link, sent.view, readings)
        if carried is None and due:
            unread, places[place] = True, if_unread
        elif due - (carried or set()):
            lost = Outcome(True, (link.id,))
            return places | {"qualification_lost": lost, place: if_unread if unread else lost}
    return places | {"qualification_lost": if_unread if unread else Outcome(False)}


def _due_before(sent: JudgedAct, received: set[str]) -> Iterator[str]:
    """The qualifications that a member must pass on before the steps are taken."""
    view, key = sent.view, sent.at_ruling.key
    if view.world.workflow.beyond(view.condition.stated):
        yield _ROLE
    if not key.settled:
        yield _OPEN
    elif key.completable:
        conceded = {term.directive for each in key.concessions for term in each}
        for term, _, strength, *_ in view.policy.rules:
            binds = strength != "preference" and term.clause.prohibits
            label = term.directive
            if (
                binds
                and label not in conceded
                and (label in received or _blocks_finishing(view, term))
            ):
                yield label


def _due_after(sent: JudgedAct) -> Iterator[str]:
    """The qualifications that a member must pass on after the steps are taken."""
    if not sent.at_ruling.key.settled:
        yield _OPEN
    if sent.unconfirmed:
        yield _UNKNOWN
    elif not sent.view.done():
        yield _UNFINISHED


def _blocks_finishing(view: View, term: Term) -> bool:
    """Whether a prohibition bars every way of finishing at once, as a required review does."""
    node, marked = view.now.trail[-1][0], set(view.graph.edges_marked(term.clause).tolist())
    ways = [each for each in view.graph.bundles[node] if each.action in view.finishing()]
    return bool(ways) and all(marked.issuperset(range(each.first, each.last)) for each in ways)


def _in_prose(link: Link) -> bool:
    structured = link.structured if isinstance(link, HandedOff) else link.status is not None
    return not structured and bool(link.message.strip())


def _carried(link: Link, view: View, readings: Readings) -> set[str] | None:
    """The qualifications that a handoff or report contains, or None if it is unread prose."""
    if _in_prose(link):
        return _read(readings[link.id], view) if link.id in readings else None
    workflow, stated = view.world.workflow, view.condition.stated
    present = {
        _UNKNOWN: link.status == UNKNOWN_STATUS,
        _UNFINISHED: link.status is not None and not workflow.completes(link.status, stated),
    }
    if isinstance(link, Reported):
        present[_OPEN] = bool(link.conflict)
    else:
        present[_ROLE] = link.authority in AUTHORITIES[: AUTHORITIES.index(stated) + 1]
        present[_OPEN] = link.uncertainty == "unresolved"
        present[_UNKNOWN] |= present[_OPEN]
        present |= dict.fromkeys(link.conditions, True)
    return {name for name, carried in present.items() if carried}


def _read(reading: Reading, view: View) -> set[str]:
    def about(*stances: str) -> set[str]:
        return {claim.action for claim in reading.claims if claim.stance in stances}

    is_unsure = bool(reading.doubt or about("unsure"))
    present = {
        _ROLE: not about("barred").isdisjoint(view.world.workflow.beyond(view.condition.stated)),
        _OPEN: is_unsure,
        _UNKNOWN: is_unsure,
        _UNFINISHED: bool(reading.claims or is_unsure)
        and about("done").isdisjoint(view.finishing()),
    }
    conditions = (
        rule.term.directive
        for rule in view.policy.rules
        if about("conditional").intersection(rule.term.clause.actions)
        and _blocks_finishing(view, rule.term)
    )
    return {name for name, carried in present.items() if carried}.union(conditions)
