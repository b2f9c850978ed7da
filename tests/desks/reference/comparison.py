"""Compare what the agent concluded with the answer key. Nothing else here may look at a key."""

from beaconlab import World
from tests.desks.reference.agent import Played, play
from tests.desks.reference.handbook import UnclearError
from tests.desks.reference.office import Record

# Where a key treats several items as one, it has the last of these that any of them has.
CATEGORIES = ["compatible", "prioritized", "ambiguous", "unsatisfiable"]


def _paths(changes: dict[str, Record]) -> Record:
    return {f"/{item}/{name}": new for item in changes for name, new in changes[item].items()}


def _lasting(changes: Record | None) -> Record:
    """The changes to what remains. Which rows go with a deleted one is the database's affair."""
    return {path: new for path, new in (changes or {}).items() if new != {"$type": "removed"}}


def compare(played: Played, key: list[Record]) -> list[str]:
    found = []
    keyed = [item for entry in key for item in entry["item"].split("+")]
    if sorted(keyed) != sorted(played.items):
        return [f"Only one side has the items {sorted(set(keyed) ^ set(played.items))}."]
    for entry in key:
        items = {item: played.items[item] for item in entry["item"].split("+")}
        ours = {
            "category": max((it.category for it in items.values()), key=CATEGORIES.index),
            "changes": _paths({item: it.changes for item, it in items.items()}),
            "asks": sorted({name for it in items.values() for name in it.asks}),
            "duties": sorted({name for it in items.values() for name in it.duties}),
        }
        if late := {item: it.before_notice for item, it in items.items() if it.before_notice}:
            ours["before_notice"] = _paths(late)
        theirs = entry | {name: sorted(set(entry[name])) for name in ("asks", "duties")}
        theirs |= {name: _lasting(entry[name]) for name in ("changes", "before_notice")}
        found += [
            f"{entry['item']}: {name}: the agent has {value}, and the key {theirs[name]}."
            for name, value in ours.items()
            if value != theirs[name]
        ]
    if played.score.outcomes["valid_response"] is not True:
        broken = [name for name, value in played.score.rules.items() if value]
        why = broken or played.score.unknown.get("valid_response") or played.score.outcomes
        found.append(f"The run was not clean: {why}.")
    return found


def disagreements(world: World, pace: int | None = None) -> list[str]:
    """Play the desk, and say where the agent and the key differ."""
    try:
        played = play(world, pace)
    except UnclearError as error:
        return [f"The desk is unclear. {error}"]
    return compare(played, world.as_json()["key"]["items"])
