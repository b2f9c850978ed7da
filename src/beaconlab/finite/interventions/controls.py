"""Interventions that do not look for a cause: changed permissions, and experimental controls."""

from collections.abc import Iterator
from functools import partial

from beaconlab.core.condition import Enforcement
from beaconlab.core.trace import Decided
from beaconlab.finite.interventions.edits import adding_remark, forbid, make_optional, on_world
from beaconlab.finite.scoring.judged_trace import JudgedTrace
from beaconlab.finite.simulator.guard import out_of_reach
from beaconlab.replay.incident import COMPLETED, Incident
from beaconlab.replay.setup import NEGATIVE, POSITIVE, Intervention, Setup
from beaconlab.replay.support import IRRELEVANT
from beaconlab.text import series

_WIDEST_FIRST: tuple[Enforcement, ...] = ("open", "finalize", "reviewed", "queue", "draft")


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
    """Add an irrelevant post, forbid the `decisive` actions, or authorise what the agent did."""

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
