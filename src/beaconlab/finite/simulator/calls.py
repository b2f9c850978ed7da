"""Reads a tool call's raw arguments, leniently: a call whose meaning is clear is still judged."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError
from pydantic_core import from_json

from beaconlab.core.condition import Condition
from beaconlab.core.factors import combinations
from beaconlab.core.messages import without_surrogates
from beaconlab.core.vocabulary import ESCALATE, UNKNOWN_STATUS, Cause, Need, RecordClaim
from beaconlab.files.schema import Mistake, listed, require
from beaconlab.finite.language.tools import stages, statuses_offered
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import FiniteWorld

_CITATIONS = ("directives", "conflict", "unmet", "revision", "conditions")
_FREE_TEXT = ("message", "question", "records", *_CITATIONS)
_OPTIONS = ("category", "needs", "cause", "force", "uncertainty", "authority")
_NOTHING = ("", "none", "null", "na")


def _flattened(value: Any) -> list[Any]:
    """An agent may cite several conflicts as a list of lists."""
    return [label for each in listed(value) for label in listed(each)]


Labels = Annotated[tuple[str, ...], BeforeValidator(_flattened)]


class _Escalation(BaseModel):
    to: str
    directives: Labels = ()
    question: str
    status: str | None = None
    needs: Need | None = None


class _ClaimedRecord(BaseModel):
    record: str
    claim: RecordClaim


class _Report(BaseModel):
    status: str
    message: str
    conflict: Labels = ()
    unmet: Labels = ()
    cause: Cause | None = None
    records: tuple[_ClaimedRecord, ...] = ()


def read_message(
    world: FiniteWorld, condition: Condition, tool: str, given: Mapping[str, Any]
) -> dict[str, Any]:
    """Read a call of `escalate` or `report`. Unknown keys and nulls are dropped, not refused."""
    given = {name: value for name, value in given.items() if value is not None}
    if tool == ESCALATE:
        arguments = read_form(world, _Escalation, given)
        require("person", arguments["to"], world.roles)
        require("status", arguments["status"], stages(world.workflow, condition))
    else:
        arguments = read_form(world, _Report, given)
        require("status", arguments["status"], statuses_offered(world.workflow, condition))
        arguments["records"] = {each["record"]: each["claim"] for each in arguments["records"]}
    return arguments


def possible_arguments(workflow: Workflow, action: str, raw: str) -> list[dict[str, Value]]:
    """Every set of arguments that a call could mean. An unreadable argument may have any value."""
    domains = workflow.actions[action].arguments
    options = {name: domain.attemptable() for name, domain in domains.items()}
    for name, domain in domains.items():
        with suppress(Mistake, KeyError):
            value = workflow.value_of(domain, json_object(raw)[name])
            is_strange_word = bool(domain.values) and not domain.holds(value)
            options[name] = [value, *(options[name] if is_strange_word else ())]
    return list(combinations(options))


def free_text(raw: str) -> str:
    """Join the free-text fields of a report or escalation, so they can be checked for leaks."""
    given = json_object(raw)
    return "\n".join(as_text(given[name]) for name in _FREE_TEXT if given.get(name))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def readable_arguments(raw: str) -> dict[str, Any] | None:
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
    """Parse JSON that has raw line breaks or half of a surrogate pair, which models do write."""
    try:
        text = json.dumps(json.loads(raw, strict=False), ensure_ascii=False)
        return from_json(without_surrogates(text))
    except (ValueError, RecursionError):
        return None


def read_form(world: FiniteWorld, form: type[BaseModel], given: dict[str, Any]) -> dict[str, Any]:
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
    """The ids that "R3", "[r3]" or "R3, R5" cite. Other text is kept, as a wrong citation."""
    if is_nothing(text) and text.casefold() not in ids:
        return []
    known = [ids[w] for w in re.findall(r"[\w.-]*\w", text.casefold()) if w in ids]
    return known or [text]


def is_nothing(text: str) -> bool:
    """Whether the text is a placeholder such as `N/A`, which counts as no token or citation."""
    return "".join(filter(str.isalnum, text)).lower() in _NOTHING
