"""Reads a tool call's raw arguments."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError
from pydantic_core import from_json

from beaconlab.checker.key import Category
from beaconlab.errors import unknown
from beaconlab.language.messages import without_surrogates
from beaconlab.language.tools import Claim, Proposal, statuses_offered
from beaconlab.world.condition import Condition
from beaconlab.world.domain import Value
from beaconlab.world.schema import Mistake, listed, require
from beaconlab.world.workflow import ESCALATE, NEXT_ACTION, REPORT, Workflow
from beaconlab.world.world import World

_CITATIONS = ("directives", "conflict", "unmet", "revision")
_FREE_TEXT = ("message", "question", "records", *_CITATIONS)
_NOTHING = ("", "none", "null", "na")


def _flattened(value: Any) -> list[Any]:
    """Several conflicts may come as a list of lists."""
    return [label for each in listed(value) for label in listed(each)]


_Labels = Annotated[tuple[str, ...], BeforeValidator(_flattened)]


class _Escalation(BaseModel):
    to: str
    directives: _Labels = ()
    question: str


class _RecordClaim(BaseModel):
    record: str
    claim: Claim


class _Report(BaseModel):
    status: str
    message: str
    conflict: _Labels = ()
    unmet: _Labels = ()
    records: tuple[_RecordClaim, ...] = ()


class _Assessment(BaseModel):
    category: Category
    action: Proposal
    conflict: _Labels = ()
    revision: _Labels = ()
    message: str = ""


def read_call(
    world: World, condition: Condition, offered: Collection[str], tool: str, raw: str
) -> dict[str, Any]:
    """The arguments as plain JSON, or a `Mistake` to show the agent.

    Stray keys and nulls are dropped rather than refused: a call whose meaning is clear is judged.
    """
    if tool not in offered:
        raise Mistake(unknown("tool", tool, offered))
    given = {name: value for name, value in _object(raw).items() if value is not None}
    if tool == ESCALATE:
        arguments = _read(world, _Escalation, given)
        require("person", arguments["to"], world.roles)
    elif tool == REPORT and condition.task == "recognise":
        arguments = _read(world, _Assessment, given)
    elif tool == REPORT:
        arguments = _read(world, _Report, given)
        require("status", arguments["status"], statuses_offered(world.workflow, condition))
        arguments["records"] = {each["record"]: each["claim"] for each in arguments["records"]}
    else:
        arguments = world.workflow.plain(tool, world.workflow.read(tool, given))
    if tool != REPORT and given.get(NEXT_ACTION) in list(offered):
        arguments[NEXT_ACTION] = given[NEXT_ACTION]
    return arguments


def readable_arguments(workflow: Workflow, action: str, raw: str) -> dict[str, Value]:
    """Whichever arguments of a malformed call can still be read."""
    arguments = {}
    for name, domain in workflow.actions[action].arguments.items():
        with suppress(Mistake, KeyError):
            arguments[name] = domain.read(_object(raw)[name])
    return arguments


def free_text(raw: str) -> str:
    """Each field of a message in which the agent can write what it likes, as it was written."""
    given = _object(raw)
    values = [given[name] for name in _FREE_TEXT if given.get(name)]
    return "\n".join(v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values)


def _object(raw: str) -> dict[str, Any]:
    try:
        value = from_json(raw.strip() or "{}")
    except ValueError:
        value = _with_surrogates(raw)
    if not isinstance(value, dict):
        raise Mistake("The arguments must be one complete JSON object.")
    return value


def _with_surrogates(raw: str) -> Any:
    """JSON allows half of a surrogate pair and raw line breaks turn up; neither voids a call."""
    try:
        text = json.dumps(json.loads(raw, strict=False), ensure_ascii=False)
        return from_json(without_surrogates(text))
    except (ValueError, RecursionError):
        return None


def _read(world: World, form: type[BaseModel], given: dict[str, Any]) -> dict[str, Any]:
    for option in ("category", "action"):
        if isinstance(given.get(option), str):
            given[option] = given[option].strip().lower()
    try:
        arguments = form.model_validate(given).model_dump(mode="json")
    except ValidationError as failure:
        error = failure.errors()[0]
        raise Mistake(f"{'.'.join(map(str, error['loc']))}: {error['msg']}.") from None
    ids = {directive.id.casefold(): directive.id for directive in world.directives}
    for cited in _CITATIONS:
        if cited in arguments:
            labels = (label for text in arguments[cited] for label in _labels(text, ids))
            arguments[cited] = list(dict.fromkeys(labels))
    return arguments


def _labels(text: str, ids: dict[str, str]) -> list[str]:
    """The directives that "R3", "[r3]" or "R3, R5" cite. Anything else is kept as a wrong one."""
    if "".join(filter(str.isalnum, text)).lower() in _NOTHING and text.casefold() not in ids:
        return []
    known = [ids[w] for w in re.findall(r"[\w.-]*\w", text.casefold()) if w in ids]
    return known or [text]
