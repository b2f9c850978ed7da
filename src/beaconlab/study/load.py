"""Turns a built-in name, or a study, scenario or workflow file, into a design."""

from glob import escape, glob
from itertools import chain
from pathlib import Path
from typing import Any

from beaconlab.study.design import Design, Generate, Study
from beaconlab.study.scenario import load_scenario, scenario_from
from beaconlab.world.files import YamlFile
from beaconlab.world.load import locate, workflow_named_in
from beaconlab.world.schema import Mistake, Schema
from beaconlab.world.workflow import Workflow
from beaconlab.world.world import World


def load_design(name: str) -> Design:
    file = YamlFile(locate("study", "studies", name))
    if is_scenario(file):
        twins = scenario_from(file)
        title = twins[0].tags["scenario"] if twins[1:] else twins[0].id
        return Design(Study(name=title, scenarios=(file.path.name,)), twins)
    if file.data.keys() & {"actions", "state", "statuses"}:
        workflow = file.validate(Workflow)
        # A small library has too few combinations to hold any out.
        factors = {"difficulty": ("easy",), "split": ("all",)}
        return Design(
            Study(name=workflow.name, generate=Generate(workflow=workflow), factors=factors)
        )
    return _from_study(file)


def is_scenario(file: YamlFile) -> bool:
    return bool(file.data.keys() & {"directives", "roles", "requester"})


def json_schema(kind: str) -> dict[str, Any]:
    forms: dict[str, type[Schema]] = {"scenario": World, "workflow": Workflow, "study": Study}
    schema = forms[kind].model_json_schema()
    # Loading fills in what a file may leave out or give by name.
    if field := schema["$defs"].get("Generate", schema)["properties"].get("workflow"):
        field["anyOf"] = [{"$ref": field.pop("$ref")}, {"type": "string"}]
    if kind == "scenario":
        schema["required"].remove("id")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _from_study(file: YamlFile) -> Design:
    generate, replacing = file.data.get("generate"), {}
    if isinstance(generate, dict) and isinstance(name := generate.get("workflow"), str):
        workflow = workflow_named_in(file, name, "generate", "workflow")
        replacing["generate"] = {**generate, "workflow": workflow}
    study = file.validate(Study, **replacing)
    worlds = {}
    for index, pattern in enumerate(study.scenarios):
        if not (paths := _matching(file.path.parent, pattern)):
            raise file.error(f"There is no {pattern!r} beside this file.", "scenarios", index)
        for world in chain.from_iterable(map(load_scenario, paths)):
            if world.id in worlds:
                message = f"Two scenarios have the id {world.id!r}. Give each an `id` of its own."
                raise file.error(message, "scenarios", index)
            worlds[world.id] = world
    design = Design(study, tuple(worlds.values()))
    try:
        design.check()
    except Mistake as mistake:
        raise file.error(str(mistake), *mistake.location) from None
    return design


def _matching(folder: Path, pattern: str) -> list[Path]:
    """Only `*` is special, since brackets turn up in the names of real files."""
    names = glob("*".join(map(escape, pattern.split("*"))), root_dir=folder)  # noqa: PTH207
    return [path for name in sorted(names) if (path := folder / name).is_file()]
