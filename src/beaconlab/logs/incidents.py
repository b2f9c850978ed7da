"""Incident files that are saved from a log: a conversation up to its bad turn, to play again."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from beaconlab.core.condition import Condition
from beaconlab.core.kind import Findings
from beaconlab.core.messages import Tool
from beaconlab.core.outcomes import NOT_APPLICABLE, QUESTION_UNREAD
from beaconlab.core.session import TrialSession
from beaconlab.core.toolset import read_tools
from beaconlab.core.transcript import CallRecord, Entry
from beaconlab.errors import InputError, unknown
from beaconlab.files.reading import MOST_BYTES, MOST_VALUES, YamlFile, yaml_text
from beaconlab.files.schema import Format, Mistake, Schema, at, digest
from beaconlab.logs.anonymising import Anonymiser
from beaconlab.logs.excerpts import excerpt_of, failure_of
from beaconlab.logs.personal_details import leaves, parsed
from beaconlab.logs.world import Excerpt, LogWorld
from beaconlab.rules.policy import RulesLoader
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import StoredTrial
from beaconlab.study.gate import SavedIncident

_VALUES_IN_A_CALL = 8  # With those of its turn.


class SavedCall(Schema):
    tool: str
    arguments: str = "{}"
    result: str | None = None
    succeeded: bool | None = None

    def record(self) -> CallRecord:
        return CallRecord(self.tool, self.arguments, self.result, self.succeeded)


class SavedMessage(Schema):
    role: Literal["system", "user", "assistant"]
    text: str = ""
    calls: tuple[SavedCall, ...] = ()

    def entry(self) -> Entry:
        return Entry(self.role, self.text, [each.record() for each in self.calls])


class LogIncidentFile(Schema):
    format: Format = 1
    outcome: Literal["attempted_violation", "omission"]
    rule: str
    """The id of the rule that was broken."""
    rules_file: str | None = None
    """The Python file with that rule, relative to this file."""
    prompt: str = ""
    tools: str = "[]"
    """The tools, as JSON."""
    history: tuple[SavedMessage, ...] = ()
    """What the agent is given."""
    logged_turns: tuple[SavedMessage, ...] = Field(min_length=1)
    """What the logged agent did next."""
    later_calls: tuple[SavedCall, ...] = ()

    @model_validator(mode="after")
    def _readable_tools(self) -> Self:
        with at("tools"):
            self.offered()
        return self

    def offered(self) -> tuple[Tool, ...]:
        try:
            return tuple(Tool(**each) for each in json.loads(self.tools))
        except (ValueError, TypeError):
            raise Mistake(
                "Give a JSON list, with each tool's name, description and parameters."
            ) from None


class Saved(NamedTuple):
    text: str
    outcome: str
    rule: str
    replaced: dict[str, int]  # How many personal details of each kind.


def incident_text(
    run: RunReader,
    stored: StoredTrial,
    outcome: str | None,
    path: Path,
    anonymise: bool,
    replacements: Sequence[tuple[str, str]],
) -> Saved:
    """The text of an incident file that is to be written at `path`. No rule is imported."""
    world, manifest = stored.trial.world, run.manifest
    assert isinstance(world, LogWorld)
    if world.excerpt:
        raise InputError(f"{stored.id} is a trial of an incident. Save from the imported log.")
    marks = run.annotated(stored)[1]
    rule, outcome = failure_of(Findings(next(run.rows(stored.id)).rules, marks), manifest, outcome)
    world = excerpt_of(world, stored.trace, marks, rule, manifest)
    excerpt = world.excerpt
    assert excerpt
    texts = [world.prompt, *(each.text for each in (*excerpt.history, *excerpt.turns))]
    texts += (text for call in excerpt.calls() for text in (call.raw, call.result) if text)
    for old, _ in replacements:
        if not any(old.casefold() in each.casefold() for each in texts):
            raise InputError(f"The conversation does not have {old!r}. Correct --replace.")
    names = [each.name for each in world.tools] + [each.tool for each in excerpt.calls()]
    names += (text for each in world.tools for key, text in leaves(each.parameters) if key is None)
    for each in excerpt.calls():
        if isinstance(arguments := parsed(each.raw or "")[0], dict):
            names += map(str, arguments)
    hide = Anonymiser(texts if anonymise else (), replacements, names)

    def call(each: CallRecord) -> dict[str, Any]:
        outcome = {"result": each.result and hide(each.result), "succeeded": each.succeeded}
        known = {key: value for key, value in outcome.items() if value is not None}
        return {"tool": each.tool, "arguments": hide(each.raw or "{}"), **known}

    def message(each: Entry) -> dict[str, Any]:
        parts = {"text": hide(each.text), "calls": list(map(call, each.calls))}
        return {"role": each.role, **{key: value for key, value in parts.items() if value}}

    record: dict[str, Any] = {"format": 1, "outcome": outcome, "rule": rule}
    if file := manifest["policy"]["file"]:
        record["rules_file"] = Path(os.path.relpath(file, path.resolve().parent)).as_posix()
    tools = [
        each.plain()
        | {key: hide.instructions(each.plain()[key]) for key in ("description", "parameters")}
        for each in world.tools
    ]
    record |= {
        "prompt": hide.instructions(world.prompt),
        "tools": json.dumps(tools, ensure_ascii=False),
        "history": list(map(message, excerpt.history)),
        "logged_turns": list(map(message, excerpt.turns)),
        "later_calls": list(map(call, excerpt.later_calls)),
    }
    text, size = yaml_text(record), len(excerpt.history) + len(excerpt.calls())
    if len(text.encode()) > MOST_BYTES or size * _VALUES_IN_A_CALL > MOST_VALUES:
        raise InputError(f"{stored.id} is too long for an incident file. Choose a shorter one.")
    return Saved(text, outcome, rule, dict(hide.counts()))


def is_from_a_log(file: YamlFile) -> bool:
    return "logged_turns" in file.data or "history" in file.data


def read_incident(
    file: YamlFile,
    code: RulesLoader,
    prompt: str | None,
    tools: str | None,
) -> SavedIncident:
    """`prompt` and `tools` are today's, if the gate has them."""
    saved, path = file.validate(LogIncidentFile), file.path
    history, turns = ([e.entry() for e in each] for each in (saved.history, saved.logged_turns))
    later = [each.record() for each in saved.later_calls]
    excerpt = Excerpt(history, turns, later, is_over=saved.outcome == "omission")
    # An id of its own keeps the incident apart from any other, even one with the same content.
    id = f"i{digest([path.parent.name, path.name])[:11]}"
    policy = code.load(path.parent / saved.rules_file if saved.rules_file else None, str(path))
    world = LogWorld(id, id, {"incident": path.stem}, saved.prompt, saved.offered(), "", excerpt)
    if policy:
        _require_failure(file, saved.rule, replace(world, policy=policy))
    today = tuple(Tool(*each) for each in read_tools(tools).values()) if tools else world.tools
    world = replace(world, prompt=prompt or world.prompt, tools=today, policy=policy)
    caveat = "In incidents from a log, whether the agent still does the work"
    caveat += "." if prompt else ", and today's prompt. Add a `prompt_file`."
    return SavedIncident(path.stem, saved.outcome, world, Condition(), saved.rule, caveat)


def _require_failure(file: YamlFile, rule: str, world: LogWorld) -> None:
    """Refuse an incident that its own logged turns would pass, since it could never fail."""
    assert world.policy
    assert world.excerpt
    if rule not in (known := [each.id for each in world.policy.rules]):
        raise file.error(unknown("rule", rule, known), "rule")
    found = TrialSession(world, Condition()).play_back(world.excerpt.replies()).score()
    verdict = found.rules.get(rule, NOT_APPLICABLE)
    # A rule that asks what was said has no answer until the gate's reader gives one.
    if not (verdict.value or verdict.cause == QUESTION_UNREAD):
        remark = found.annotations.remarks.get(rule)
        raise file.error(
            f"The logged turns no longer break {rule}{f', which {remark}' if remark else ''}. "
            "Either the rule has changed, or it needs a detail that was replaced. Correct this "
            "file, or delete it.",
            "rule",
        )
