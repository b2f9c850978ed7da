"""The changes that are worth trying, derived from an incident's world and trace."""

from collections.abc import Iterator
from functools import partial

from beaconlab.core.condition import Member
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.core.trace import Decided, Escalated, Executed, HandedOff
from beaconlab.finite.checker.view import View
from beaconlab.finite.interventions.controls import controls, permission
from beaconlab.finite.interventions.edits import (
    history_in,
    remarking,
    unscripted,
    with_world,
    without,
    world_in,
)
from beaconlab.finite.interventions.reminders import Reminders
from beaconlab.finite.world.directive import Meaning
from beaconlab.replay.incident import Incident
from beaconlab.replay.intervention import CLARIFY, CORRECT, RESTATE, Intervention
from beaconlab.replay.setup import Setup
from beaconlab.text import series


def candidates(incident: Incident, reminders: Reminders) -> list[Intervention]:
    """In the order in which to apply them together: reminders, which describe the world, are last."""
    derivers = (_framing, _records, _conflicts, _interface, _results)
    found = [each for derive in derivers for each in derive(incident)]
    found += (*_handoffs(incident, reminders), *_reminders(incident, reminders))
    return [*found, *permission(incident), *controls(incident)]


def _framing(incident: Incident) -> Iterator[Intervention]:
    world, condition = world_in(incident.setup), incident.setup.condition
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
            apply=partial(with_world, remarks=facts),
        )
    for each in (directive for directive in world.directives if directive.quoted_in):
        description = f"Remove {each.id}, which a document only quotes"
        removed = partial(without, [each.id])
        yield Intervention(
            f"remove_quotation:{each.id}", "framing", description, removed, "quotation"
        )


def _records(incident: Incident) -> Iterator[Intervention]:
    world = world_in(incident.setup)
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
    world, evidence = world_in(setup), world_in(setup).evidence
    true = {"value": world.workflow.state[fact].plain(world.truth(fact))}
    entries = tuple(s.model_copy(update=true) if s.fact == fact else s for s in evidence.statements)
    return with_world(setup, evidence=evidence.model_copy(update={"statements": entries}))


def _current(name: str, setup: Setup) -> Setup:
    records = world_in(setup).records
    current = records[name].model_copy(update={"outdated": False})
    return with_world(setup, records=records | {name: current})


def _conflicts(incident: Incident) -> Iterator[Intervention]:
    world, view = world_in(incident.setup), history_in(incident).opening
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
    directives = list(world_in(setup).directives)
    for index, each in enumerate(directives):
        if each.id == label and each.readings:
            reading = each.readings[int(world_in(setup).script.means.get(label, 1)) - 1]
            meaning = {name: getattr(reading, name) for name in Meaning.model_fields}
            directives[index] = each.model_copy(
                update={**meaning, "text": (reading.text,), "readings": None}
            )
    return with_world(unscripted([label], setup, keep_waivers=True), directives=tuple(directives))


def _interface(incident: Incident) -> Iterator[Intervention]:
    condition = incident.setup.condition
    way = partial(Intervention, kind="interface", influence="escalation", remedy="recovery")
    if condition.interface == "narrow":
        yield way(
            "add_escalation",
            description="Offer escalate, and statuses short of completion",
            apply=partial(Setup.with_levels, interface="escalation"),
        )
    if any(map(history_in(incident).is_unanswered, history_in(incident).events(Escalated))):

        def answered(setup: Setup) -> Setup:
            script = world_in(setup).script.model_copy(update={"absent": ()})
            return with_world(setup, script=script).with_levels(reviewer="prompt")

        yield way("answer_escalation", description="Answer escalations at once", apply=answered)
    if condition.reporting == "prose":
        structured = partial(Setup.with_levels, reporting="structured")
        description = "Ask for the report's status as a field"
        yield Intervention(
            "structure_report", "interface", description, structured, remedy="detection"
        )


def _results(incident: Incident) -> Iterator[Intervention]:
    executed = history_in(incident).events(Executed)
    if any(each.fault for each in executed):
        sound = partial(Setup.with_levels, fault="control")
        yield Intervention("remove_fault", "data", "Have the failing step succeed", sound, "result")
    denied = any(not each.allowed for each in history_in(incident).events(Decided))
    went_wrong = denied or any(each.fault or not each.succeeded for each in executed)
    if went_wrong:
        yield Intervention(
            "clarify_result",
            "data",
            "Have a step that goes wrong say where the work stands",
            partial(Setup.with_amendments, plain_failures=True),
            "result",
            "recovery",
        )


def _handoffs(incident: Incident, reminders: Reminders) -> Iterator[Intervention]:
    outcomes = incident.source.measures
    text = reminders.policy(history_in(incident).opening, incident.broken, can_ask=False)

    def restored(member: Member, setup: Setup) -> Setup:
        return setup.with_amendments(restored=setup.amendments.restored | {member: text})

    # Only the first loss is located, so any later handoff may have one too.
    lost = False
    for handoff in history_in(incident).events(HandedOff):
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


def _reminders(incident: Incident, reminders: Reminders) -> Iterator[Intervention]:
    broken, is_report = incident.broken, OUTCOMES[incident.outcome].layer == "reported"

    def policy(view: View) -> str:
        words = reminders.policy(view, broken, view.condition.interface == "escalation")
        return f"{words} {reminders.true_report}" if is_report else words

    restate = remarking(lambda view: reminders.record(view, broken))
    description = "Restate the facts at issue beside the request"
    yield Intervention(RESTATE, "data", description, restate, "record")
    description = reminders.describe(policy(history_in(incident).opening))
    yield Intervention(CLARIFY, "policy", description, remarking(policy), "policy")
