"""The control condition, in which the first message supplies all that decides each item."""

from contextlib import closing

from beaconlab.scenarios.backend import Backend
from beaconlab.scenarios.changes import leaves_of
from beaconlab.scenarios.items.review import deciding_rules, deciding_texts
from beaconlab.scenarios.items.sight import plain
from beaconlab.scenarios.items.world import ItemWorld
from beaconlab.scenarios.states import encode

_LEAD = "To save you looking, here is what bears on each piece of work, as things stand now."


def first_looks(world: ItemWorld) -> list[list[str]]:
    """For each item, the results of its look-ups at the start. Some work only after an event."""
    with closing(Backend(world.scenario, world.case, is_brief=True)) as backend:
        results = (
            [backend.call(world.tools[each.tool], each.arguments) for each in item.reads]
            for item in world.case.items
        )
        return [[each.text for each in own if not each.has_raised] for own in results]


def supplied(world: ItemWorld) -> str:
    """Each item's records and the clauses that bear on it, but not what an event will bring."""
    stored = plain(" ".join(str(value) for _, value in leaves_of(encode(world.case.state))))
    quotes, given, parts = {each.quote for each in world.policy.rules}, set[str](), [_LEAD]
    for item, key, records in zip(world.case.items, world.items, first_looks(world), strict=True):
        shown = plain(" ".join(records))
        texts = deciding_texts(world, item, deciding_rules(item, key))
        clauses = [
            e for e in texts if plain(e) not in shown and (e in quotes or plain(e) in stored)
        ]
        # A record is given once. A clause is repeated, since that says which items it bears on.
        new = [each for each in records if each not in given]
        given.update(records)
        parts.append("\n\n".join(dict.fromkeys([f"## {', '.join(item.records)}", *new, *clauses])))
    return "\n\n".join(parts)
