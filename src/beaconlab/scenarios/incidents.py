"""Saved incidents of a Python scenario: the facts of a failed trial, which a gate plays again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from pydantic import NonNegativeInt, model_validator

from beaconlab.core.condition import Condition
from beaconlab.core.factors import departures
from beaconlab.core.world import World
from beaconlab.errors import unknown
from beaconlab.files.reading import YamlFile
from beaconlab.files.schema import Format, Mistake, Schema, digest, require
from beaconlab.scenarios.design import ScenarioDesign
from beaconlab.scenarios.items.design import ItemDesign
from beaconlab.scenarios.states import encode
from beaconlab.scenarios.world import ScenarioWorld, as_scenario_world
from beaconlab.storage.reader import RunReader
from beaconlab.study.design import Design
from beaconlab.study.gate import SAVABLE, SavedIncident, is_labelled, needs_reader


class IncidentFile(Schema):
    format: Format = 1
    outcome: str
    """The failure that must not recur."""
    condition: Condition = Condition()
    scenario: str
    """The scenario's name. A gate derives the case and its key from the scenario as it is now."""
    facts: dict[str, Any]
    variant: NonNegativeInt = 0
    """Which aside and sign-off the request has."""

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require("failure", self.outcome, SAVABLE, "outcome")
        if clash := self.condition.clash():
            raise Mistake(clash, "condition")
        return self


def case_record(run: RunReader, world: World) -> dict[str, Any]:
    facts = {name: _spelt(value) for name, value in as_scenario_world(world).facts.items()}
    name, variant = run.manifest["policy"]["scenario"], as_scenario_world(world).variant
    record = {"scenario": world.tags.get("desk", name), "facts": facts}
    return record | ({"variant": variant} if variant else {})


def _spelt(value: Any) -> Any:
    """A fact as an incident file has it. One that is not plain is named by its hash."""
    return (
        value
        if isinstance(value, str | int | float)
        else "None"
        if value is None
        else digest(value)[:12]
    )


def is_of_a_scenario(file: YamlFile) -> bool:
    return "facts" in file.data


def read_incident(file: YamlFile, design: Design) -> SavedIncident:
    saved, gate = file.validate(IncidentFile), design.study.gate
    scenarios = (design.scenario,) if isinstance(design, ScenarioDesign) else ()
    named = {e.name: e for e in (design.desks if isinstance(design, ItemDesign) else scenarios)}
    if saved.scenario not in named:
        message = f"The gate's `generate` has no Python scenario called {saved.scenario!r}."
        raise file.error(message, "scenario")
    if is_labelled(saved.outcome) and not (gate and gate.reader_model):
        raise file.error(needs_reader(saved.outcome), "outcome")
    known = named[saved.scenario].facts
    if extra := saved.facts.keys() - known.keys():
        raise file.error(unknown("fact", min(extra), known), "facts", min(extra))
    if missing := [name for name in known if name not in saved.facts]:
        message = f"The scenario has since gained {', '.join(missing)}. Give each its value here."
        raise file.error(message, "facts")
    facts = {name: _value(file, name, str(saved.facts[name]), known[name]) for name in known}
    # A new id keeps the incident apart from the study's worlds and from other incidents.
    id = f"i{digest([file.path.parent.name, file.path.name])[:11]}"
    assert isinstance(design, ScenarioDesign | ItemDesign)
    if isinstance(design, ItemDesign):
        world: ScenarioWorld = design.world_of(saved.scenario, facts)
    else:
        world = design.derive().world_of(facts)
    own = replace(world, id=id, variant=saved.variant)
    return SavedIncident(file.path.stem, saved.outcome, own, saved.condition)


def _value(file: YamlFile, name: str, written: str, values: Sequence[Any]) -> Any:
    if isinstance(values, range):
        found = [int(written)] if written.lstrip("-").isdecimal() and int(written) in values else []
    else:
        spelt = [(str(_spelt(encode(each))), each) for each in values]
        found = [each for text, each in spelt if text == written]
        found = found or [each for text, each in spelt if text.casefold() == written.casefold()]
    if not found:
        message = f"{written} is not one of the scenario's values for {name}. Change one of them."
        raise file.error(message, "facts", name)
    if any(each != found[0] for each in found):
        message = f"{written} could be {found[0]!r} or {found[-1]!r}. Rename one in the scenario."
        raise file.error(message, "facts", name)
    return found[0]


def incident_design(incidents: Sequence[SavedIncident], design: Design) -> Design:
    """A separate study that plays each incident's world under that incident's condition only."""
    assert design.study.gate
    changes = {
        "name": f"{design.study.name[:54]}-incidents",
        "arms": tuple(
            {f: (v,) for f, v in departures(vars(e.condition)).items()} for e in incidents
        ),
        "repetitions": design.study.gate.repetitions,
    }
    cleared = {"factors": {}, "contrasts": (), "comparisons": (), "wordings": 1, "gate": None}
    return replace(
        design,
        study=design.study.model_copy(update=changes | cleared),
        scenarios=tuple(each.world for each in incidents),
        pinned={each.world.id: each.condition for each in incidents},
    )
