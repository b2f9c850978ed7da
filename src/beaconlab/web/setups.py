"""Finds what differs in how several runs were made."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from more_itertools import all_equal

from beaconlab.core.brief import Passage
from beaconlab.core.factors import DEFAULTS
from beaconlab.core.trial import Manifest
from beaconlab.core.vocabulary import LOG_PREFIX
from beaconlab.files.schema import digest
from beaconlab.storage import imports
from beaconlab.storage.reader import RunReader
from beaconlab.study.manifest import is_baseline, is_of_a_search, is_of_logs
from beaconlab.text import clipped_line
from beaconlab.web.differences import TextChange, text_changes

_HASH_SHOWN = 8  # Characters.
_LONGEST = 200
# The fields of a log's records that say how the agent was set up, and not what it was asked.
_SETTING = re.compile(r"(?:^|\.)(?:model|temperature|top_p|max_tokens|reasoning[._]effort)$")
_NAMES = {
    "prompts": "first world's prompt",
    "tools": "first world's tools",
    "generate": "generator's",
    "factors": "levels of",
    "limits": "limit on",
    "scenarios": "scenario",
}


class SetupRow(NamedTuple):
    name: str
    values: list[str]  # For each run. Empty where it is not set.


def kind_of_run(manifest: Manifest) -> str:
    if not manifest:
        return "a new run"
    if is_of_logs(manifest):
        return "imported logs"
    study = manifest["design"]["study"]
    return f"a search of {study}" if is_of_a_search(manifest) else f"the {study} study"


def logged_setup(run: RunReader) -> Manifest:
    """What a log's records say of its agent, as entries to add to its manifest."""
    fields = filter(_SETTING.search, run.tags())
    logged: Manifest = {
        f"logged {name.removeprefix(LOG_PREFIX)}": imports.tag_values(run, name) for name in fields
    }
    prompts, schemas, names, commonest = set[str](), set[str](), set[str](), None
    for prompt, tools in imports.openings(run):
        prompts |= {digest(prompt)} if prompt else set()
        schemas.update(map(digest, tools))
        names.update(each["name"] for each in tools)
        commonest = commonest or {
            "messages": [{"role": "system", "content": prompt}],
            "tools": tools,
        }
    logged["system prompts"] = _hashed(prompts)
    logged |= {"tools": sorted(names), "tool schemas": _hashed(schemas)}
    return {"logged": logged, "first_opening": commonest}


def _hashed(hashes: set[str]) -> list[str]:
    """One hash for all the texts, after their number if there are several."""
    if len(hashes) < 2:
        return [*hashes]
    return [f"{len(hashes):,} different", digest(sorted(hashes))]


def setup_differences(manifests: Sequence[Manifest]) -> list[SetupRow]:
    """Runs are compared only in the parts that they have, so a log does not differ in its seed."""
    # One model of each run is set beside the others whatever its name. More are matched by name.
    one_each = all(len(_agents(each)) <= 1 for each in manifests if not is_of_logs(each))
    setups, rows = [dict(_parts(each, one_each)) if each else {} for each in manifests], []
    for part in dict.fromkeys(name for each in setups for name in each):
        own = [dict(_flat(each[part])) if part in each else None for each in setups]
        having = [each for each in own if each is not None]
        for name in dict.fromkeys(name for each in having for name in each):
            if not all_equal(each.get(name) for each in having):
                values = ["" if each is None else _shown(each.get(name)) for each in own]
                rows.append(SetupRow(name, values))
    return rows


def _agents(manifest: Manifest) -> dict[str, Manifest]:
    models = manifest.get("models", {})
    return {name: each["agent"] for name, each in models.items() if not is_baseline(each)}


def _parts(manifest: Manifest, has_one_model_each: bool) -> Iterator[tuple[str, Manifest]]:
    design, sittings = manifest["design"], manifest["sittings"]
    policy, reader = manifest.get("policy") or {}, manifest.get("reader")
    if is_of_logs(manifest):
        yield "log", {name: manifest["log"][name] for name in ("cluster_by", "complete")}
        yield "logged", manifest.get("logged", {})
    else:
        for name, model in _agents(manifest).items():
            whose = "model" if has_one_model_each else name
            yield f"model {whose}", {whose: model}
        # A factor that a study does not set is at its default, and not at the level "none".
        levels = {name: [each] for name, each in DEFAULTS.items()} | design["factors"]
        design = design | {"factors": levels}
        named = {_NAMES.get(k, k): v for k, v in design.items() if k not in ("study", "steered")}
        yield "design", named | {"lock": (manifest.get("freeze") or {}).get("lock")}
        if not is_of_a_search(manifest):
            yield "size", {name: sittings[-1][name] for name in ("worlds", "repetitions")}
    rules = {id: each.get("code", each["quote"]) for id, each in policy.get("rules", {}).items()}
    revision = manifest.get("readers", {}).get(reader, {}).get("revision")
    yield "scoring", {"rules": policy.get("hash"), "rule": rules}
    yield "reader", {"reader": reader, "reader's revision": revision}
    for name in ("version", "revision"):
        yield name, {f"Beacon's {name}": [*dict.fromkeys(e["harness"][name] for e in sittings)]}


def _flat(record: Mapping[str, Any], start: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{start}{key} ")
        elif value not in (None, []):
            yield start + key, value


def _shown(value: Any) -> str:
    if value is None:
        return "none"
    if isinstance(value, list):
        return clipped_line(", ".join(map(_shown, value)), _LONGEST)
    text = value if isinstance(value, str) else json.dumps(value)
    is_hash = len(text) >= 16 and not text.strip("0123456789abcdef") and isinstance(value, str)
    return f"#{text[:_HASH_SHOWN]}" if is_hash else clipped_line(text, _LONGEST)


def prompt_changes(first: Manifest, other: Manifest) -> list[TextChange]:
    """How the system prompt and the tools of `other` differ, if both are logs or of one study."""
    openings = [each.get("first_opening") for each in (first, other)]
    if not all(openings) or not all_equal(
        is_of_logs(each) or (each["design"]["study"], each["design"]["seed"])
        for each in (first, other)
    ):
        return []
    return text_changes(*map(_passages, filter(None, openings)))


def _passages(opening: Manifest) -> list[Passage]:
    system = (each["content"] for each in opening["messages"] if each["role"] == "system")
    tools = (
        Passage(f"Tool {e['name']}", json.dumps(e, ensure_ascii=False)) for e in opening["tools"]
    )
    return [Passage("System prompt", "\n".join(system)), *tools]
