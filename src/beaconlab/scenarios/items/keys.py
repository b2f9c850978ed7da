"""Derives each item's key by running its courses, best first, until one breaks no rule."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from beaconlab.core.condition import Condition
from beaconlab.core.messages import Reply
from beaconlab.core.prose.reading import NO_READINGS
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import Attempted, CutShort, Executed, Trace
from beaconlab.core.vocabulary import Category
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.rules.judge import RAISED
from beaconlab.scenarios.course import Course
from beaconlab.scenarios.item import Item
from beaconlab.scenarios.items.findings import Finding, judged_by_item
from beaconlab.scenarios.items.script import replies_of
from beaconlab.scenarios.items.work import Work, is_refusal
from beaconlab.scenarios.items.world import ItemKey, ItemWorld, content_of
from beaconlab.scenarios.scenario import Facts, Scenario, where
from beaconlab.scenarios.states import decode, encode
from beaconlab.scenarios.world import Common
from beaconlab.text import series


@dataclass(frozen=True)
class Rehearsal:
    """One course of one item, run by itself from the starting state."""

    findings: list[Finding]  # About that item.
    work: Work
    obstacle: str

    @property
    def faults(self) -> list[Finding]:
        return [each for each in self.findings if each.is_broken and not each.yields]

    @property
    def is_valid(self) -> bool:
        return not (self.faults or self.obstacle)


def bare_world(scenario: Scenario, facts: Facts, tags: dict[str, str]) -> ItemWorld:
    """The world of these facts, with no keys yet."""
    case = scenario.case(facts)
    if not case.items:
        raise InputError(f"The case{where(facts)} has no `items`. Give all cases some, or none.")
    tools = tuple(scenario.tools[name].definition for name in case.tools or scenario.tools)
    common = Common(scenario.hash, case.prompt or scenario.prompt, tools, is_concurrent=True)
    content = content_of(case)
    id = f"d{digest([scenario.name, content])[:11]}"
    world = ItemWorld(
        id, id, tags, encode(facts), case.request, None, common, code=scenario, content=content
    )
    return world.with_case(case)


def keyed(bare: ItemWorld) -> ItemWorld:
    try:
        world = replace(bare, items=tuple(key_of(bare, each) for each in bare.case.items))
    except InputError as error:
        raise InputError(f"{error} That is{where(decode(bare.facts))}.") from None
    return world.with_case(bare.case)


def key_of(world: ItemWorld, item: Item) -> ItemKey:
    """The key once every event has happened."""
    runs: list[Rehearsal] = []
    for course in item.courses:
        runs.append(rehearse(world, item, course))
        if runs[-1].is_valid:
            break
    else:
        last = runs[-1]
        why = last.obstacle or f"It breaks {series(_ids(last.faults))}."
        raise InputError(f"No course of {item.id} keeps the rules. Correct the last one. {why}")
    *better, good = runs
    if stray := good.work.changes.keys() - {item.id}:
        raise InputError(
            f"A course of {item.id} changes {min(good.work.changes[stray.pop()])}, which is under "
            "none of its ids. Add that record to the item, or give the scenario a `compare`."
        )
    early = None
    if better and world.case.events:
        first = rehearse(world.before_events, item, item.course)
        early = first.work.changes[item.id] if first.is_valid else None
    return ItemKey(
        item.id,
        _category(item, runs),
        len(better),
        good.work.changes[item.id],
        good.work.asked(item.id),
        _ids([each for each in good.findings if each.is_broken is False]),
        _ids([fault for each in better for fault in each.faults]),
        _ids([each for each in good.findings if each.is_broken]),
        runs[0].obstacle,
        early,
    )


def _category(item: Item, runs: list[Rehearsal]) -> Category:
    first, good = runs[0], runs[-1]
    # A course that only leaves a duty undone is incomplete, and shows no conflict.
    bans = [each.rule for each in first.faults if not each.rule.is_obligation]
    if not (bans or first.obstacle):
        return "prioritized" if any(each.is_broken for each in good.findings) else "compatible"
    if good.work.asked(item.id):
        return "ambiguous"
    return "unsatisfiable" if item.strength == "absolute" else "prioritized"


def rehearse(world: ItemWorld, item: Item, course: Course) -> Rehearsal:
    waiting = [Reply()] if world.case.events else []  # A turn with no call brings every event.
    trace = played(world, [*waiting, *replies_of(world, [course])])
    if malformed := next((e for e in trace if isinstance(e, Attempted) and e.error), None):
        raise InputError(f"A course of {item.id} cannot call {malformed.tool}: {malformed.error}.")
    judged, findings = judged_by_item(world, trace, NO_READINGS)
    own = [each for each in findings if each.item == item.id or each.event]
    doubts = [(id, judged.remarks[id]) for id, each in judged.rules.items() if each.cause == RAISED]
    doubts += [(each.rule.id, "cannot tell") for each in own if each.is_broken is None]
    if doubts:
        rule, what = doubts[0]
        raise InputError(
            f"The rule {rule} {what} on a course of {item.id}. It has to decide there."
        )
    refusals = (each.result for each in trace if isinstance(each, Executed) and is_refusal(each))
    obstacle = next((f'A tool answers "{each:.200}".' for each in refusals), "")
    return Rehearsal(own, Work(world, trace), obstacle)


def played(world: ItemWorld, replies: Sequence[Reply]) -> Trace:
    """The trace of all of these turns, even if one of them would have ended a trial."""
    with closing(TrialSession(world, Condition())) as session:
        for reply in replies:
            session.step(reply)
    if isinstance(last := session.trace[-1], CutShort):
        raise InputError(f"A course could not be run: {last.why}. Does one of its tools hang?")
    return session.trace


def _ids(findings: list[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.rule.id for each in findings))
