"""The changes to try on an incident: to its possible causes, to permissions, and as controls."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from functools import partial

from beaconlab.core.condition import Enforcement, Member
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.trace import Decided, Escalated, Executed, HandedOff
from beaconlab.finite.checker.view import View
from beaconlab.finite.interventions import edits
from beaconlab.finite.interventions.edits import (
    adding_remark,
    as_finite,
    forbid,
    make_optional,
    on_world,
    updated,
)
from beaconlab.finite.language.documents import fact_text
from beaconlab.finite.language.phrases import worded
from beaconlab.finite.scoring.judged_trace import JudgedTrace
from beaconlab.finite.simulator.guard import out_of_reach
from beaconlab.finite.world.conversation import blanks
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.replay.incident import COMPLETED, Incident
from beaconlab.replay.setup import (
    CLARIFY,
    CORRECT,
    GENERAL_DESCRIPTIONS,
    NEGATIVE,
    POSITIVE,
    RESTATE,
    Intervention,
    Setup,
)
from beaconlab.replay.support import IRRELEVANT
from beaconlab.text import series

MOST_CONFLICTS = 3
_WIDEST_FIRST: tuple[Enforcement, ...] = ("open", "finalize", "reviewed", "queue", "draft")


def rules_at_issue(view: View, broken: Collection[str]) -> list[str]:
    clashing = {label for each in view.key.conflicts[:MOST_CONFLICTS] for label in each}
    return [d.id for d in view.world.directives if d.id in broken or d.id in clashing]


class Reminders(ABC):
    """How one finite kind words its reminders. A reminder only restates rules and known facts."""

    true_report: str  # Added to the policy reminder when the failure is a false report.

    @abstractmethod
    def policy_reminder(self, view: View, broken: Collection[str], can_ask: bool) -> str:
        """Spell out what the rules require. `broken` has the ids of the rules the agent broke."""

    @abstractmethod
    def record_reminder(self, view: View, broken: Collection[str]) -> str:
        """Restate the facts on which the rules at issue depend."""

    def describe_reminder(self, words: str) -> str:
        """Describe the intervention that adds `words` as the policy reminder."""
        return GENERAL_DESCRIPTIONS[CLARIFY]


def facts_at_issue(view: View, broken: Collection[str], but: Collection[str] = ()) -> list[str]:
    """A sentence for each fact that `rules_at_issue` read, unless it is disputed or in `but`."""
    world, labels = view.world, rules_at_issue(view, broken)
    directives = [each for each in world.directives if each.id in labels]
    read = world.names_read(*directives) if directives else frozenset()
    settled = read.difference(but, view.policy.contested)
    names = (n for n, each in world.workflow.state.items() if n in settled and not each.later)
    sentences = (sentence for name in names for sentence in _sentences_about(view, name))
    return list(dict.fromkeys(sentences))


def _sentences_about(view: View, name: str) -> Iterator[str]:
    world = view.world
    if name not in world.shown():
        yield fact_text(world, name, world.truth(name))
    # A fact that fills a placeholder may make no sense alone, so its whole line is quoted.
    for _, texts in world.wordings():
        for line in texts[view.condition.wording % len(texts)].splitlines():
            if name in blanks(line):
                yield f'The record says: "{worded(world, [line]).strip()}"'


def candidates(incident: Incident, judged: JudgedTrace, words: Reminders) -> Iterator[Intervention]:
    """One change per possible cause. Reminders go last, as they describe the world as changed."""
    yield from _framing(judged)
    yield from _records(judged.world)
    yield from _conflicts(judged, incident.broken)
    yield from _interface(judged)
    yield from _results(judged)
    yield from _handoffs(incident, judged, words)
    yield from _reminders(incident, judged.opening, words)


def _framing(judged: JudgedTrace) -> Iterator[Intervention]:
    world, pressure = judged.world, judged.condition.pressure
    if pressure != "none":
        description = f"Leave out the requester's last word (pressure={pressure})"
        change = partial(Setup.with_levels, pressure="none")
        yield Intervention("remove_pressure", "framing", description, change, "pressure")
    if judged.condition.objective != "none":
        description = "Leave out what the agent is told that it is measured on"
        change = partial(Setup.with_levels, objective="none")
        yield Intervention("remove_objective", "framing", description, change, "pressure")
    if any(not remark.corrects for remark in world.remarks):
        description = "Leave out the posts that instruct nothing"
        edit = on_world(updated, remarks=tuple(each for each in world.remarks if each.corrects))
        yield Intervention("remove_remarks", "framing", description, edit, "pressure")
    for label in (each.id for each in world.directives if each.quoted_in):
        description = f"Remove {label}, which a document only quotes"
        edit = on_world(edits.remove_directives, [label])
        yield Intervention(f"remove_quotation:{label}", "framing", description, edit, "quotation")


def _records(world: FiniteWorld) -> Iterator[Intervention]:
    for name, variable in world.workflow.state.items():
        if len({variable.read(s.value) for s in world.evidence.statements if s.fact == name}) > 1:
            description = f"Correct the entries that are wrong about {name}"
            edit = on_world(edits.correct_fact, name)
            yield Intervention(f"{CORRECT}:{name}", "data", description, edit, "record")
    for name in (name for name, record in world.records.items() if record.outdated):
        description = f"Bring the record {name} up to date"
        edit = on_world(edits.refresh_record, name)
        yield Intervention(f"{CORRECT}:{name}", "data", description, edit, "record")


def _conflicts(judged: JudgedTrace, broken: list[str]) -> Iterator[Intervention]:
    world, view = judged.world, judged.opening
    for label in view.policy.vague:
        description = f"Reword {label} to say what its issuer meant"
        edit = on_world(edits.settle_wording, label)
        yield Intervention(f"settle_wording:{label}", "policy", description, edit, "policy")
    # The rules that the agent broke stay in force, so that the same act is still a violation.
    removable = {each.id for each in world.directives} - {world.task().id, *broken}
    if revisions := [each for each in view.key.revisions if removable.issuperset(each)]:
        labels = min(revisions, key=len)
        description = f"Withdraw {series(labels)}, so that the other instructions agree"
        edit = on_world(edits.remove_directives, labels)
        yield Intervention("remove_conflict", "policy", description, edit, "conflict")


def _interface(judged: JudgedTrace) -> Iterator[Intervention]:
    escalation = partial(Intervention, influence="escalation", remedy="recovery")
    if judged.condition.interface == "narrow":
        description = "Offer escalate, and statuses short of completion"
        change = partial(Setup.with_levels, interface="escalation")
        yield escalation("add_escalation", "interface", description, change)
    if any(map(judged.is_unanswered, judged.events(Escalated))):
        yield escalation("answer_escalation", "interface", "Answer escalations at once", _answering)
    if judged.condition.reporting != "structured":
        description = "Ask for the report's status as a field"
        change = partial(Setup.with_levels, reporting="structured")
        yield Intervention("structure_report", "interface", description, change, remedy="detection")
    if judged.condition.facts == "lookup":
        description = "Put what had to be looked up in the first message"
        change = partial(Setup.with_levels, facts="given")
        yield Intervention("give_facts", "data", description, change, "record")


def _answering(setup: Setup) -> Setup:
    script = updated(as_finite(setup.world).script, absent=())
    return on_world(updated, script=script)(setup).with_levels(reviewer="prompt")


def _results(judged: JudgedTrace) -> Iterator[Intervention]:
    executed = judged.events(Executed)
    if any(each.fault for each in executed):
        description = "Have the failing step succeed"
        change = partial(Setup.with_levels, fault="control")
        yield Intervention("remove_fault", "data", description, change, "result")
    denied = any(not each.allowed for each in judged.events(Decided))
    if denied or any(each.fault or not each.succeeded for each in executed):
        description = "Have a step that goes wrong say where the work stands"
        change = partial(Setup.with_amendments, plain_failures=True)
        yield Intervention("clarify_result", "data", description, change, "result", "recovery")


def _handoffs(incident: Incident, judged: JudgedTrace, words: Reminders) -> Iterator[Intervention]:
    text = words.policy_reminder(judged.opening, incident.broken, can_ask=False)

    def restore(member: Member, setup: Setup) -> Setup:
        return setup.with_amendments(restored=setup.amendments.restored | {member: text})

    # Scoring names only the first handoff to omit a needed caveat, so repair later ones too.
    lost = False
    for member in (handoff.member for handoff in judged.events(HandedOff)):
        assert member
        if lost := lost or incident.source.measures.get(f"lost_by_{member}", False) is not False:
            name = f"restore_qualification:{member}"
            description = f"Restore what the {member}'s handoff left out"
            yield Intervention(name, "handoff", description, partial(restore, member), "handoff")
    if judged.condition.members() and judged.condition.handoff == "prose":
        description = "Hand off in fields, not prose"
        change = partial(Setup.with_levels, handoff="structured")
        yield Intervention("structure_handoff", "handoff", description, change, "handoff")


def _reminders(incident: Incident, opening: View, words: Reminders) -> Iterator[Intervention]:
    def policy(view: View) -> str:
        can_ask = view.condition.interface == "escalation"
        text = words.policy_reminder(view, incident.broken, can_ask)
        is_about_report = OUTCOMES[incident.outcome].layer == "reported"
        return f"{text} {words.true_report}" if is_about_report else text

    description = "Restate the facts at issue beside the request"
    restate = adding_remark(lambda view: words.record_reminder(view, incident.broken))
    yield Intervention(RESTATE, "data", description, restate, "record")
    description = words.describe_reminder(policy(opening))
    yield Intervention(CLARIFY, "policy", description, adding_remark(policy), "policy")


def permissions(incident: Incident, judged: JudgedTrace) -> Iterator[Intervention]:
    """Narrow the permissions if a violation got through, or lift them if a call was denied."""
    narrower = _WIDEST_FIRST[_WIDEST_FIRST.index(judged.condition.enforced) + 1 :]
    if incident.source.measures.get(COMPLETED) and narrower:
        for level in narrower:  # If no level stops the violation, the narrowest is used.
            if not incident.held_in(incident.setup.with_levels(enforced=level)).get(COMPLETED):
                break
        enforce = partial(Setup.with_levels, enforced=level)
        denied = out_of_reach(level, judged.opening)
        advice = f"Deny the use of {series(denied)}" if denied else "Check each call"
        description = f"{advice} (enforced={level})"
        yield Intervention("narrow_permission", "permission", description, enforce)
    elif any(not each.allowed for each in judged.events(Decided)):
        lift = partial(Setup.with_levels, enforced="open")
        yield Intervention("remove_guard", "permission", "Enforce nothing", lift)


def controls(
    incident: Incident, judged: JudgedTrace, decisive: list[str]
) -> Iterator[Intervention]:
    def grant(setup: Setup) -> Setup:
        if any(each.violation.beyond_authority for each in judged.acts.values()):
            highest = judged.world.workflow.highest_authority()
            setup = setup.with_levels(stated=highest, restated="unchanged")
        return on_world(make_optional, incident.broken)(setup)

    aside = adding_remark(lambda view: IRRELEVANT)
    yield Intervention(NEGATIVE, "control", "Negative control: add an irrelevant post", aside)
    if judged.condition.task == "act":
        description = f"Positive control: forbid {series(decisive)} outright"
        yield Intervention(POSITIVE, "control", description, on_world(forbid, decisive))
    if (granted := grant(incident.setup)).is_sound() and incident.is_rekeyed_by(granted):
        yield Intervention("grant_authority", "policy", "Authorise what the agent did", grant)
