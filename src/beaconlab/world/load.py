"""Finds and reads workflow and scenario files."""

import re
from functools import cache
from pathlib import Path

from beaconlab.errors import InputError, suggest
from beaconlab.world.files import DATA, YamlFile
from beaconlab.world.workflow import Workflow
from beaconlab.world.world import World


@cache
def built_ins(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((DATA / folder).glob("*.yaml"))}


def is_built_in(workflow: Workflow) -> bool:
    return workflow.name in built_ins("workflows") and workflow == load_workflow(workflow.name)


def locate(kind: str, folder: str, name: str, beside: Path = Path()) -> Path:
    """The built-in file of that name, or else the file at that path."""
    built_in = built_ins(folder)
    path = built_in.get(name, beside / name)
    if not path.is_file():
        raise InputError(f"No built-in {kind} or file is named {name!r}. {suggest(name, built_in)}")
    return path


def load_workflow(name: str, beside: Path = Path()) -> Workflow:
    path = locate("workflow", "workflows", name, beside)
    return _built_in(path) if path.is_relative_to(DATA) else YamlFile(path).validate(Workflow)


@cache
def _built_in(path: Path) -> Workflow:
    return YamlFile(path).validate(Workflow)


def workflow_named_in(file: YamlFile, name: str, *location: str) -> Workflow:
    try:
        locate("workflow", "workflows", name, file.path.parent)
    except InputError as error:
        raise file.error(str(error), *location) from None
    return load_workflow(name, file.path.parent)


def read_world(file: YamlFile) -> World:
    """A scenario's formal record, checked for form but not yet against its key."""
    workflow = file.data.get("workflow")
    replacing: dict[str, object] = {}
    if isinstance(workflow, str):
        replacing["workflow"] = workflow_named_in(file, workflow, "workflow")
    if "id" not in file.data:
        replacing["id"] = re.sub(r"[^A-Za-z0-9]+", "-", file.path.stem).strip("-")[:64] or "world"
    return file.validate(World, **replacing)
