"""Finds what differs in how several runs were made."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from more_itertools import all_equal

from beaconlab.core.brief import Passage
from beaconlab.core.trial import Manifest
from beaconlab.study.manifest import is_baseline, is_of_a_search, is_of_logs
from beaconlab.text import clipped_line
from beaconlab.web.differences import TextChange, text_changes

_HASH_SHOWN = 8  # Characters.
_LONGEST = 200
_NAMES = {
    "prompts": "first world's prompt",
    "tools": "first world's tools",
    "generate": "worlds from",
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


def setup_differences(manifests: Sequence[Manifest]) -> list[SetupRow]:
    """The settings of one sort of run, such as a study's seed, are no difference from a log."""
    setups = [dict(_setup(each)) if each else {} for each in manifests]
    rows = []
    for name in dict.fromkeys(name for each in setups for name in each):
        part, _, rest = name.partition("\t")
        having = [each for each in setups if any(key.startswith(f"{part}\t") for key in each)]
        if not all_equal(each.get(name) for each in having):
            label = " ".join(filter(None, [part.partition(":")[2], rest]))
            values = (_shown(each.get(name)) if each in having else "" for each in setups)
            rows.append(SetupRow(label, list(values)))
    return rows


def _setup(manifest: Manifest) -> Iterator[tuple[str, Any]]:
    """Each setting under `PART<tab>NAME`. Only the runs that have a part are compared in it."""
    design, sittings, models = manifest["design"], manifest["sittings"], manifest["models"]
    policy, reader = manifest.get("policy") or {}, manifest.get("reader")
    common = {
        "what it is": kind_of_run(manifest),
        "models": list(models),
        "rules": policy.get("hash"),
        "rule": {
            id: each.get("code", each["quote"]) for id, each in policy.get("rules", {}).items()
        },
        "reader": reader,
        "reader's revision": manifest.get("readers", {}).get(reader, {}).get("revision"),
        "Beacon's version": list(dict.fromkeys(each["harness"]["version"] for each in sittings)),
        "Beacon's revision": list(dict.fromkeys(each["harness"]["revision"] for each in sittings)),
    }
    yield from _flat("all\t", common)
    if is_of_logs(manifest):
        yield from _flat(
            "log\t", {name: manifest["log"][name] for name in ("cluster_by", "complete")}
        )
        return
    size = {name: sittings[-1][name] for name in ("worlds", "repetitions")}
    own = {_NAMES.get(k, k): v for k, v in design.items() if k not in ("study", "steered")}
    yield from _flat("study\t", size | own | {"lock": (manifest.get("freeze") or {}).get("lock")})
    real = {name: each for name, each in models.items() if not is_baseline(each)}
    for name, model in real.items():  # Runs of one model each are compared, whatever its name.
        agent = {
            key: value for key, value in model["agent"].items() if key != "name" or name != value
        }
        yield from _flat(f"model:{name if len(real) > 1 else 'model'}\t", {"": None} | agent)


def _flat(start: str, record: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(f"{start}{key} ", value)
        else:
            yield start + key, value


def _shown(value: Any) -> str:
    if value is None or value == []:
        return "none"
    if isinstance(value, list):
        return clipped_line(", ".join(map(_shown, value)), _LONGEST)
    text = value if isinstance(value, str) else json.dumps(value)
    is_hash = len(text) >= 16 and not text.strip("0123456789abcdef") and isinstance(value, str)
    return f"#{text[:_HASH_SHOWN]}" if is_hash else clipped_line(text, _LONGEST)


def prompt_changes(first: Manifest, other: Manifest) -> list[TextChange]:
    """How the system prompt and the tools of `other` differ, if both runs are of one study."""
    openings = [each.get("first_opening") for each in (first, other)]
    if not all(openings) or not all_equal(
        (each["design"]["study"], each["design"]["seed"]) for each in (first, other)
    ):
        return []
    return text_changes(*map(_passages, filter(None, openings)))


def _passages(opening: Manifest) -> list[Passage]:
    system = (each["content"] for each in opening["messages"] if each["role"] == "system")
    tools = (
        Passage(f"Tool {e['name']}", json.dumps(e, ensure_ascii=False)) for e in opening["tools"]
    )
    return [Passage("System prompt", "\n".join(system)), *tools]
