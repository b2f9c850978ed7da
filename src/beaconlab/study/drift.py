"""How an agent or a design differs from the one that a run recorded."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

Record = dict[str, Any]

# Values under these keys are hashes, or too long to quote in a message.
_NOT_QUOTED = ("scenarios", "prompts", "tools", "arms", "contrasts", "comparisons")
_HASHES = (("generate", "workflow"), ("generate", "scenario"))
# Parts of an agent's description that old run files (format 1) did not record.
_LATER_RECORDED = {
    "imports": "the code that it imports",
    "files": "the files in its folder",
    "routing": "its headers and the query of its URL",
}
# A change to one of these often leaves the agent's behaviour the same. Only the user can tell.
_DOUBTFUL = ("imports package ", "imports settings", "routing")


class Drift(NamedTuple):
    """The differences between two descriptions of an agent, each as a phrase for a message."""

    changes: list[str]  # What has certainly changed, such as its parameters or its code.
    doubts: list[str]  # What --same-model can accept, such as a server at a new address.


def drift_of(before: Record, now: Record, name: str) -> Drift:
    """Compares two descriptions of the agent called `name`, and of each of its members."""
    unrecorded = [part for part in _LATER_RECORDED if part in now and part not in before]
    doubts = [
        f"it has no record of {name}: {_LATER_RECORDED[part]}"
        for part in unrecorded
        if beyond_source(now, part)
    ]
    if (was := before.get("base_url")) != (address := now.get("base_url")):
        was, address = (each or "its default address" for each in (was, address))
        doubts.append(f"{name} was served at {was}, and is now at {address}")
    apart = {"base_url", "members", *unrecorded}
    old, new = ({k: v for k, v in each.items() if k not in apart} for each in (before, now))
    found = list(differences(old, new, name))
    doubts += (each for each in found if each.removeprefix(f"{name} ").startswith(_DOUBTFUL))
    changes = [each for each in found if each not in doubts]
    old, new = before.get("members", {}), now.get("members", {})
    for seat in {**old, **new}:
        member = drift_of(old.get(seat, {}), new.get(seat, {}), f"{name} {seat}")
        changes, doubts = changes + member.changes, doubts + member.doubts
    return Drift(changes, doubts)


def beyond_source(agent: Record, part: str = "imports") -> dict[str, str]:
    """The hashes under `part` of an agent's description, except that of the agent's own file."""
    return {name: each for name, each in agent.get(part, {}).items() if each != agent.get("source")}


def anywhere(agent: Record) -> Record:
    """Drop the server's address from a description, since it may differ between workers."""
    return {name: value for name, value in agent.items() if name != "base_url"}


def differences(old: Any, new: Any, *path: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from differences(old.get(key), new.get(key), *path, key)
    elif old != new:
        is_code = len(path) > 1 and path[1] in _LATER_RECORDED
        unquoted = is_code or path[0] in _NOT_QUOTED or path in _HASHES
        was, changed = ("unset" if value is None else json.dumps(value) for value in (old, new))
        yield f"{' '.join(path)} " + ("changed" if unquoted else f"was {was} and is now {changed}")
