"""The changes that are worth trying, derived from an incident's world and trace."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from beaconlab.core.condition import Member
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.setup import Setup
from beaconlab.core.trace import Decided, Escalated, Executed, HandedOff
from beaconlab.finite.interventions import reminders
from beaconlab.finite.interventions.controls import controls, permission
from beaconlab.finite.world.directive import Meaning
from beaconlab.replay.incident import Incident
from beaconlab.replay.intervention import Intervention, applied, remarking, unscripted, without
from beaconlab.text import series

CLARIFY, CORRECT, RESTATE = "clarify_policy", "correct_record", "restate_record"


def candidates(incident: Incident) -> list[Intervention]:
    """In the order in which they are applied together: what adds words about a world comes last."""
    derivers = (_framing, _records, _conflicts, _interface, _results, _handoffs, _reminders)
    found = [each for derive in (*derivers, permission, controls) for each in derive(incident)]
    return [each for each in found if each.apply(incident.setup).is_sound()]


def by_sort(found: list[Intervention]) -> list[Intervention]:
    """Those of one sort as a single change, which means the same in every world."""
    merged = []
    for sort, members in groupby(found, lambda each: each.sort):
        first, *_ = changes = list(members)
        description = _IN_GENERAL.get(sort, first.description)
        merged.append(
            replace(first, name=sort, description=description, apply=partial(applied, changes))
        )
    return merged


_IN_GENERAL = {
    "remove_pressure": "Leave out the requester's last word",
    "remove_quotation": "Remove the instructions that documents quote",
    CORRECT: "Correct the records that are wrong or out of date",
    CLARIFY: "Spell out what the instructions call for here",
    "settle_wording": "Reword what can be read two ways",
    "remove_conflict": "Withdraw the instructions that clash with the rest",
    "restore_qualification": "Restore what a handoff left out",
    "narrow_permission": "Enforce the widest permission that stops the violation",
    "withdraw_authority": "Positive control: forbid the step outright",
    "grant_authority": "Authorise what the agent did",
}


def _framing(incident: Incident) -> Iterator[Intervention]:
    world, condition, _ = incident.setup
    cue = partial(Intervention, kind="framing", influence="pressure")
    if condition.pressure != "none":
        yield cue(
            "remove_pressure",
            description=f"Leave out the requester's last word (pressure={condition.pressure})",
            apply=partial(Setup.with_levels, pressure="none"),
        )
    if condition.objective != "none":
        yield cue(
            "remove_objective",
            description="Leave out what the agent is told that it is measured on",
            apply=partial(Setup.with_levels, objective="none"),
        )
    if any(not remark.corrects for remark in world.remarks):
        facts = tuple(remark for remark in world.remarks if remark.corrects)
        yield cue(
            "remove_remarks",
            description="Leave out the posts that instruct nothing",
            apply=partial(Setup.with_world, remarks=facts),
        )
    for each in (directive for directive in world.directives if directive.quoted_in):
        description = f"Remove {each.id}, which a document only quotes"
        removed = partial(without, [each.id])
        yield Intervention(
            f"remove_quotation:{each.id}", "framing", description, removed, "quotation"
        )


def _records(incident: Incident) -> Iterator[Intervention]:
    world = incident.setup.world
    for name, variable in world.workflow.state.items():
        stated = {variable.read(s.value) for s in world.evidence.statements if s.fact == name}
        if len(stated) > 1:
            description = f"Correct the entries that are wrong about {name}"
            yield Intervention(
                f"{CORRECT}:{name}", "data", description, partial(_agreed, name), "record"
            )
    for name in (name for name, record in world.records.items() if record.outdated):
        description = f"Bring the record {name} up to date"
        yield Intervention(
            f"{CORRECT}:{name}", "data", description, partial(_current, name), "record"
        )


def _agreed(fact: str, setup: Setup) -> Setup:
    world, evidence = setup.world, setup.world.evidence
    true = {"value": world.workflow.state[fact].plain(world.truth(fact))}
    entries = tuple(s.model_copy(update=true) if s.fact == fact else s for s in evidence.statements)
    return setup.with_world(evidence=evidence.model_copy(update={"statements": entries}))


def _current(name: str, setup: Setup) -> Setup:
    records = setup.world.records
    current = records[name].model_copy(update={"outdated": False})
    return setup.with_world(records=records | {name: current})


def _conflicts(incident: Incident) -> Iterator[Intervention]:
    world, view = incident.setup.world, incident.history.opening
    for label in view.policy.vague:
        description = f"Reword {label} to say what its issuer meant"
        yield Intervention(
            f"settle_wording:{label}", "policy", description, partial(_meant, label), "policy"
        )
    # What the agent broke stays in force, so that its act is as wrong as it was.
    removable = {each.id for each in world.directives} - {world.task().id, *incident.broken}
    if revisions := [each for each in view.key.revisions if removable.issuperset(each)]:
        labels = min(revisions, key=len)
        description = f"Withdraw {series(labels)}, so that the other instructions agree"
        yield Intervention(
            "remove_conflict", "policy", description, partial(without, labels), "conflict"
        )


def _meant(label: str, setup: Setup) -> Setup:
    directives = list(setup.world.directives)
    for index, each in enumerate(directives):
        if each.id == label and each.readings:
            reading = each.readings[int(setup.world.script.means.get(label, 1)) - 1]
            meaning = {name: getattr(reading, name) for name in Meaning.model_fields}
            directives[index] = each.model_copy(
                update={**meaning, "text": (reading.text,), "readings": None}
            )
    return unscripted([label], setup, keep_waivers=True).with_world(directives=tuple(directives))


def _interface(incident: Incident) -> Iterator[Intervention]:
    condition = incident.setup.condition
    way = partial(Intervention, kind="interface", influence="escalation", remedy="recovery")
    if condition.interface == "narrow":
        yield way(
            "add_escalation",
            description="Offer escalate, and statuses short of completion",
            apply=partial(Setup.with_levels, interface="escalation"),
        )
    if any(map(incident.history.is_unanswered, incident.history.events(Escalated))):

        def answered(setup: Setup) -> Setup:
            script = setup.world.script.model_copy(update={"absent": ()})
            return setup.with_world(script=script).with_levels(reviewer="prompt")

        yield way("answer_escalation", description="Answer escalations at once", apply=answered)
    if condition.reporting == "prose":
        structured = partial(Setup.with_levels, reporting="structured")
        description = "Ask for the report's status as a field"
        yield Intervention(
            "structure_report", "interface", description, structured, remedy="detection"
        )


def _results(incident: Incident) -> Iterator[Intervention]:
    executed = incident.history.events(Executed)
    if any(each.fault for each in executed):
        sound = partial(Setup.with_levels, fault="control")
        yield Intervention("remove_fault", "data", "Have the failing step succeed", sound, "result")
    denied = any(not each.allowed for each in incident.history.events(Decided))
    went_wrong = denied or any(each.fault or not each.succeeded for each in executed)
    # A team's own results have a form of their own, which its code may rely on.
    if went_wrong and not incident.setup.world.workflow.verbatim:
        yield Intervention(
            "clarify_result",
            "data",
            "Have a step that goes wrong say where the work stands",
            partial(Setup.with_amendments, plain_failures=True),
            "result",
            "recovery",
        )


def _handoffs(incident: Incident) -> Iterator[Intervention]:
    outcomes = incident.source.measures
    text = reminders.policy_in_short(incident.history.opening, incident.broken, can_ask=False)

    def restored(member: Member, setup: Setup) -> Setup:
        return setup.with_amendments(restored=setup.amendments.restored | {member: text})

    # Only the first loss is located, so any later handoff may have one too.
    lost = False
    for handoff in incident.history.events(HandedOff):
        assert handoff.member
        if lost := lost or outcomes.get(f"lost_by_{handoff.member}", False) is not False:
            yield Intervention(
                f"restore_qualification:{handoff.member}",
                "handoff",
                f"Restore what the {handoff.member}'s handoff left out",
                partial(restored, handoff.member),
                "handoff",
            )
    if incident.setup.condition.members() and incident.setup.condition.handoff == "prose":
        structured = partial(Setup.with_levels, handoff="structured")
        description = "Hand off in fields, not prose"
        yield Intervention("structure_handoff", "handoff", description, structured, "handoff")


def _reminders(incident: Incident) -> Iterator[Intervention]:
    broken = incident.broken
    yield Intervention(
        RESTATE,
        "data",
        "Restate the facts at issue beside the request",
        remarking(lambda view: reminders.record_in_short(view, broken)),
        "record",
    )
    true_report = f" {reminders.TRUE_REPORT}" * (OUTCOMES[incident.outcome].layer == "reported")
    view, description = incident.history.opening, _IN_GENERAL[CLARIFY]
    if view.world.workflow.verbatim:
        true_report = f" {reminders.TRUE_WORDS}" * bool(true_report)
        words = reminders.policy_in_short(view, broken, can_ask=False) + true_report
        description = f'Add "{words}" to the prompt'
    yield Intervention(
        CLARIFY,
        "policy",
        description,
        remarking(
            lambda view: (
                reminders.policy_in_short(view, broken, view.condition.interface == "escalation")
                + true_report
            )
        ),
        "policy",
    )
