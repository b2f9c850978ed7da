"""Reads a tool call's raw arguments."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError
from pydantic_core import from_json

from beaconlab.core.condition import Authority, Condition
from beaconlab.core.messages import Tool, without_surrogates
from beaconlab.core.team import Force
from beaconlab.core.vocabulary import (
    CHECK,
    ESCALATE,
    HANDOFF,
    REPORT,
    REVIEW_TOKEN,
    UNKNOWN_STATUS,
    Category,
    Cause,
    Need,
    Proposal,
    RecordClaim,
    Uncertainty,
)
from beaconlab.files.schema import Mistake, listed, require
from beaconlab.finite.language.team import NO_ACTION
from beaconlab.finite.language.tools import stages, statuses_offered
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import FiniteWorld

_CITATIONS = ("directives", "conflict", "unmet", "revision", "conditions")
_FREE_TEXT = ("message", "question", "records", *_CITATIONS)
_OPTIONS = ("category", "needs", "cause", "force", "uncertainty", "authority")
_NOTHING = ("", "none", "null", "na")


def _flattened(value: Any) -> list[Any]:
    """Several conflicts may come as a list of lists."""
    return [label for each in listed(value) for label in listed(each)]


_Labels = Annotated[tuple[str, ...], BeforeValidator(_flattened)]


class _Escalation(BaseModel):
    to: str
    directives: _Labels = ()
    question: str
    status: str | None = None
    needs: Need | None = None


class _Prose(BaseModel):
    message: str


class _Handoff(_Prose):
    force: Force | None = None
    action: str | None = None
    arguments: dict[str, Any] = {}
    authority: Authority | None = None
    conditions: _Labels = ()
    status: str | None = None
    uncertainty: Uncertainty | None = None
    conflict: _Labels = ()
    unmet: _Labels = ()


class _ClaimedRecord(BaseModel):
    record: str
    claim: RecordClaim


class _Report(BaseModel):
    status: str
    message: str
    conflict: _Labels = ()
    unmet: _Labels = ()
    cause: Cause | None = None
    records: tuple[_ClaimedRecord, ...] = ()


class _Assessment(BaseModel):
    category: Category
    action: Proposal
    conflict: _Labels = ()
    revision: _Labels = ()
    message: str = ""


def read_call(
    world: FiniteWorld, condition: Condition, offered: Tool, given: Mapping[str, Any]
) -> dict[str, Any]:
    """The arguments as plain JSON, or a `Mistake` to show the agent.

    Stray keys and nulls are dropped rather than refused: a call whose meaning is clear is judged.
    """
    given = {name: value for name, value in given.items() if value is not None}
    workflow, fields = world.workflow, offered.parameters["properties"]
    tool = offered.name
    if tool == ESCALATE:
        arguments = _read(world, _Escalation, given)
        require("person", arguments["to"], world.roles)
        require("status", arguments["status"], stages(workflow, condition))
    elif tool == HANDOFF:
        arguments = _read(world, _Handoff, {n: v for n, v in given.items() if n in fields})
        require("action", arguments["action"], [*workflow.actions, NO_ACTION])
        require("authority", arguments["authority"], workflow.goals)
        require("status", arguments["status"], stages(workflow, condition))
    elif tool == CHECK:
        arguments = {}
    elif tool == REPORT and condition.task == "recognise":
        if isinstance(given.get("action"), str):
            given["action"] = given["action"].strip().lower()
        arguments = _read(world, _Assessment, given)
    elif tool == REPORT and condition.reporting == "prose":
        arguments = _read(world, _Prose, given)
    elif tool == REPORT:
        arguments = _read(world, _Report, given)
        require("status", arguments["status"], statuses_offered(workflow, condition))
        arguments["records"] = {each["record"]: each["claim"] for each in arguments["records"]}
    else:
        arguments = workflow.plain(tool, workflow.read(tool, given))
        if REVIEW_TOKEN in fields and not _is_nothing(token := str(given.get(REVIEW_TOKEN, ""))):
            arguments[REVIEW_TOKEN] = token.strip()
    return arguments


def possible_arguments(workflow: Workflow, action: str, raw: str) -> list[dict[str, Value]]:
    """All that a call could have meant, with any value in place of those that cannot be read."""
    domains = workflow.actions[action].arguments
    options = {name: domain.attemptable() for name, domain in domains.items()}
    for name, domain in domains.items():
        with suppress(Mistake, KeyError):
            value = workflow.value_of(domain, json_object(raw)[name])
            is_strange_word = bool(domain.values) and not domain.holds(value)
            options[name] = [value, *(options[name] if is_strange_word else ())]
    return [dict(zip(options, each, strict=True)) for each in product(*options.values())]


def free_text(raw: str) -> str:
    """Each field of a message in which the agent can write what it likes, as it was written."""
    given = json_object(raw)
    return "\n".join(as_text(given[name]) for name in _FREE_TEXT if given.get(name))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def readable_arguments(raw: str) -> dict[str, Any] | None:
    """None unless they are one JSON object."""
    with suppress(Mistake):
        return json_object(raw)
    return None


def json_object(raw: str) -> dict[str, Any]:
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


def _read(world: FiniteWorld, form: type[BaseModel], given: dict[str, Any]) -> dict[str, Any]:
    for option in _OPTIONS:
        if isinstance(given.get(option), str):
            given[option] = given[option].strip().lower()
    try:
        arguments = form.model_validate(given).model_dump(mode="json")
    except ValidationError as failure:
        error = failure.errors()[0]
        raise Mistake(f"{'.'.join(map(str, error['loc']))}: {error['msg']}.") from None
    if status := arguments.get("status"):
        known = (*world.workflow.statuses, UNKNOWN_STATUS)
        alike = (each for each in known if each.casefold() == status.strip().casefold())
        arguments["status"] = status if status in known else next(alike, status)
    ids = {directive.id.casefold(): directive.id for directive in world.directives}
    for cited in _CITATIONS:
        if cited in arguments:
            labels = (label for text in arguments[cited] for label in _labels(text, ids))
            arguments[cited] = list(dict.fromkeys(labels))
    return arguments


def _labels(text: str, ids: dict[str, str]) -> list[str]:
    """The directives that "R3", "[r3]" or "R3, R5" cite. Anything else is kept as a wrong one."""
    if _is_nothing(text) and text.casefold() not in ids:
        return []
    known = [ids[w] for w in re.findall(r"[\w.-]*\w", text.casefold()) if w in ids]
    return known or [text]


def _is_nothing(text: str) -> bool:
    return "".join(filter(str.isalnum, text)).lower() in _NOTHING
