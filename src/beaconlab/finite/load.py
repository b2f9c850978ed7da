"""Finds and reads workflow and scenario files. A workflow's `verbatim` key picks their kind."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from beaconlab.core.toolset import check_keys, read_own_tools
from beaconlab.errors import InputError, suggest
from beaconlab.files.named_files import read_named, read_prompt
from beaconlab.files.reading import DATA, YamlFile, built_ins
from beaconlab.files.schema import Mistake
from beaconlab.finite.dialogue.world import DialogueWorkflow, DialogueWorld
from beaconlab.finite.verbatim.world import VerbatimWorkflow, VerbatimWorld
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import FiniteWorld


def parse_workflow(fields: Any, context: object = None) -> Workflow:
    """Validate the fields of a workflow file or a stored workflow. `context` is pydantic's."""
    kind = VerbatimWorkflow if _field(fields, "verbatim") else DialogueWorkflow
    return kind.model_validate(fields, context=context)


def parse_world(fields: Any, context: object = None) -> FiniteWorld:
    """Validate the fields of a scenario or a stored world. Its `workflow` may be parsed already."""
    kind = VerbatimWorld if _field(_field(fields, "workflow"), "verbatim") else DialogueWorld
    return kind.model_validate(fields, context=context)


def _field(record: object, name: str) -> object:
    return record.get(name) if isinstance(record, dict) else getattr(record, name, None)


# Use these as the types of pydantic fields, since the two base classes are abstract.
AnyWorkflow = Annotated[Workflow, BeforeValidator(lambda v, info: parse_workflow(v, info.context))]
AnyWorld = Annotated[FiniteWorld, BeforeValidator(lambda v, info: parse_world(v, info.context))]


def is_built_in(workflow: Workflow) -> bool:
    return workflow.name in built_ins("workflows") and workflow == load_workflow(workflow.name)


def record_of(world: FiniteWorld) -> dict[str, Any]:
    """A world in the scenario file format, so that it can be saved, edited and run."""
    record = world.model_dump(mode="json", exclude_defaults=True, exclude={"workflow"})
    if is_built_in(world.workflow):
        return {"workflow": world.workflow.name, **record}
    own = world.workflow.model_dump(mode="json", exclude_defaults=True, exclude={"library"})
    return {"workflow": own, **record}


def locate(kind: str, folder: str, name: str, beside: Path = Path()) -> Path:
    built_in = built_ins(folder)
    path = built_in.get(name, beside / name)
    if not path.is_file():
        path = built_in.get(name.casefold(), path)
    if not path.is_file():
        raise InputError(f"No built-in {kind} or file is named {name!r}. {suggest(name, built_in)}")
    return path


def load_workflow(name: str, beside: Path = Path()) -> Workflow:
    path = locate("workflow", "workflows", name, beside)
    return _built_in(path) if path.is_relative_to(DATA) else read_workflow(YamlFile(path))


def read_workflow(file: YamlFile) -> Workflow:
    _add_own_files(file, file.data)
    return file.parse(Workflow, parse_workflow, dict(file.data))


def _add_own_files(file: YamlFile, workflow: dict[str, Any], *location: str) -> None:
    if not isinstance(verbatim := workflow.get("verbatim"), dict):
        return
    if isinstance(tools := verbatim.get("tools"), str):
        try:
            check_keys(tools)
        except Mistake as mistake:
            raise file.error(str(mistake), *location, "verbatim", "tools") from None
    for field, read in (("prompt", read_prompt), ("tools", read_own_tools)):
        if isinstance(name := verbatim.get(key := f"{field}_file"), str):
            try:
                if field in verbatim:
                    raise InputError(f"`{field}` is set too. Keep one of them.")
                verbatim[field] = read(file.path.parent / name, file.path)
            except InputError as error:
                raise file.error(str(error), *location, "verbatim", key) from None


@cache
def _built_in(path: Path) -> Workflow:
    return read_workflow(YamlFile(path))


def workflow_named_in(file: YamlFile, name: str, *location: str) -> Workflow:
    try:
        path = locate("workflow", "workflows", name, file.path.parent)
        if path not in built_ins("workflows").values():
            read_named(path, file.path)
    except InputError as error:
        raise file.error(str(error), *location) from None
    return load_workflow(name, file.path.parent)


def read_world(file: YamlFile) -> FiniteWorld:
    """Read and validate a scenario file. The answer key is not computed or checked here."""
    stem = re.sub(r"[^A-Za-z0-9]+", "-", file.path.stem).strip("-")[:64]
    fields = {**file.data, "id": file.data.get("id", stem or "world")}
    if isinstance(workflow := fields.get("workflow"), str):
        fields["workflow"] = workflow_named_in(file, workflow, "workflow")
    elif isinstance(workflow, dict):
        _add_own_files(file, workflow, "workflow")
    return file.parse(FiniteWorld, parse_world, fields)
