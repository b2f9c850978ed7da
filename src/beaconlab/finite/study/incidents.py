"""Saved incidents: a failed trial's world and condition, which `beacon gate` plays again."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import ValidationError, model_validator

from beaconlab.core.condition import Condition
from beaconlab.core.factors import Levels, departures
from beaconlab.errors import unknown
from beaconlab.files.reading import YamlFile
from beaconlab.files.schema import Format, Label, Mistake, Schema, digest, require
from beaconlab.finite.load import AnyWorld, parse_world, record_of, workflow_named_in
from beaconlab.finite.study.design import FiniteDesign, FiniteStudy
from beaconlab.finite.verbatim.world import VerbatimWorld
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.storage.reader import RunReader
from beaconlab.study.design import Design
from beaconlab.study.gate import SAVABLE, SavedIncident, is_labelled, needs_reader


class IncidentFile(Schema):
    format: Format = 1
    outcome: str
    """The failure that must not recur."""
    condition: Condition = Condition()
    scenario: Label | None = None
    """The id of one of the study's scenarios. A gate plays that scenario's current version."""
    start: dict[str, Any] = {}
    """The values of the facts that the scenario leaves unset, as they were in the trial."""
    world: AnyWorld | None = None
    """In place of `scenario`, a generated world in full."""

    @model_validator(mode="after")
    def _one_world(self) -> Self:
        require("failure", self.outcome, SAVABLE, "outcome")
        if bool(self.scenario) == bool(self.world):
            raise Mistake("An incident has a `scenario` or a `world`. Give one.")
        if clash := self.condition.clash():
            raise Mistake(clash, "condition")
        return self


def case_record(run: RunReader, world: FiniteWorld) -> dict[str, Any]:
    """The part of an incident file that says which world to play."""
    if world.id in run.manifest["design"]["scenarios"]:
        return {"scenario": world.id}
    if isinstance(world, VerbatimWorld):
        return {"scenario": world.tags["scenario"], "start": world.start}
    return {"world": record_of(world)}


def read_incident(file: YamlFile, design: Design) -> SavedIncident:
    path, replacing = file.path, {}
    if isinstance(given := file.data.get("world"), dict) and isinstance(given.get("workflow"), str):
        workflow = workflow_named_in(file, given["workflow"], "world", "workflow")
        replacing["world"] = given | {"workflow": workflow}
    saved, gate = file.validate(IncidentFile, **replacing), design.study.gate
    if is_labelled(saved.outcome) and not (gate and gate.reader_model):
        raise file.error(needs_reader(saved.outcome), "outcome")
    world = saved.world or _case_of_scenario(saved, design, file)
    # A new id keeps the incident apart from the study's worlds and from other incidents.
    id = f"i{digest([path.parent.name, path.name])[:11]}"
    own = world.model_copy(update={"id": id, "cluster": world.cluster_id})
    return SavedIncident(path.stem, saved.outcome, own, saved.condition)


def _case_of_scenario(saved: IncidentFile, design: Design, file: YamlFile) -> FiniteWorld:
    known = {each.id: each for each in design.written() if isinstance(each, FiniteWorld)}
    if saved.scenario not in known:
        raise file.error(unknown("scenario of this study", str(saved.scenario), known), "scenario")
    scenario = known[saved.scenario]
    try:
        world = parse_world({**dict(scenario), "start": scenario.start | saved.start})
    except ValidationError as failure:
        raise file.refusal(failure, FiniteWorld) from None
    if facts := world.open_facts():
        message = f"The scenario has since gained {', '.join(facts)}. Give each its value here."
        raise file.error(message, "start")
    if not world.workflow.test(world.assume or "true").evaluate(next(world.states_in_history())):
        raise file.error("The scenario's `assume` now rules this case out. Change one.", "start")
    return world


def incident_design(incidents: Sequence[SavedIncident], design: Design) -> FiniteDesign:
    """A separate study that plays each incident's world under that incident's condition only."""
    assert design.study.gate
    conditions = (each.condition for each in incidents)
    levels: list[Levels] = [{"stated": c.stated} | departures(c.model_dump()) for c in conditions]
    study = FiniteStudy(
        name=f"{design.study.name[:54]}-incidents",
        scenarios=tuple(each.name for each in incidents),
        arms=tuple(levels),
        repetitions=design.study.gate.repetitions,
        limits=design.study.limits,
    )
    pinned = {each.world.id: each.condition for each in incidents}
    worlds = (each.world for each in incidents if isinstance(each.world, FiniteWorld))
    return FiniteDesign(study, tuple(worlds), pinned)
