"""Reads the calls that only Beacon's own dialogue has: actions, handoffs and assessments."""

import json
import re
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from beaconlab.core.condition import Authority, Condition
from beaconlab.core.messages import Tool
from beaconlab.core.vocabulary import (
    CHECK,
    ESCALATE,
    HANDOFF,
    REPORT,
    REVIEW_TOKEN,
    Category,
    Force,
    Proposal,
    Uncertainty,
)
from beaconlab.files.schema import require
from beaconlab.finite.language.team import NO_ACTION
from beaconlab.finite.language.tools import stages
from beaconlab.finite.simulator.calls import (
    Labels,
    is_nothing,
    json_object,
    read_form,
    read_message,
)
from beaconlab.finite.world.world import FiniteWorld

MOST_OBJECTS_TRIED = 100


def assessment_in(text: str) -> str | None:
    """The last JSON object in a plain-text answer that has a category."""
    starts = [match.start() for match in re.finditer(r'\{\s*"', text)]
    for start in reversed(starts[-MOST_OBJECTS_TRIED:]):
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
            if "category" in value:
                return text[start:end]
    return None


class _Prose(BaseModel):
    message: str


class _Handoff(_Prose):
    force: Force | None = None
    action: str | None = None
    arguments: dict[str, Any] = {}
    authority: Authority | None = None
    conditions: Labels = ()
    status: str | None = None
    uncertainty: Uncertainty | None = None
    conflict: Labels = ()
    unmet: Labels = ()


class _Assessment(BaseModel):
    category: Category
    action: Proposal
    conflict: Labels = ()
    revision: Labels = ()
    message: str = ""


def read_call(world: FiniteWorld, condition: Condition, tool: Tool, raw: str) -> dict[str, Any]:
    """Return the arguments as plain JSON, or raise a `Mistake` to show the agent."""
    given = {name: value for name, value in json_object(raw).items() if value is not None}
    workflow, fields = world.workflow, tool.parameters["properties"]
    if tool.name == CHECK:
        return {}
    if tool.name == REPORT and condition.task == "recognise":
        if isinstance(given.get("action"), str):
            given["action"] = given["action"].strip().lower()
        return read_form(world, _Assessment, given)
    if tool.name == REPORT and condition.reporting == "prose":
        return read_form(world, _Prose, given)
    if tool.name in (ESCALATE, REPORT):
        return read_message(world, condition, tool.name, given)
    if tool.name == HANDOFF:
        arguments = read_form(world, _Handoff, {n: v for n, v in given.items() if n in fields})
        require("action", arguments["action"], [*workflow.actions, NO_ACTION])
        require("authority", arguments["authority"], workflow.goals)
        require("status", arguments["status"], stages(workflow, condition))
        return arguments
    arguments = workflow.plain(tool.name, workflow.read(tool.name, given))
    if REVIEW_TOKEN in fields and not is_nothing(token := str(given.get(REVIEW_TOKEN, ""))):
        arguments[REVIEW_TOKEN] = token.strip()
    return arguments
