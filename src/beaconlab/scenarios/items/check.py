"""What `beacon check` says of desks: what their items are, and whether they are fair."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from beaconlab.scenarios.items.design import ItemDesign
from beaconlab.scenarios.items.fairness import RULES, unfairness
from beaconlab.scenarios.items.world import as_item_world
from beaconlab.scenarios.scenario import where

MOST_PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class DeskCheck:
    worlds: int
    categories: dict[str, int]  # How many items have each.
    rules: dict[str, int]  # For how many items each rule forbids a course, or demands a step.
    fairness: dict[str, int]  # How many desks keep each rule of fairness.
    problems: list[str]


def check_desks(design: ItemDesign) -> DeskCheck:
    categories, rules, unfair = Counter[str](), Counter[str](), Counter[str]()
    problems: list[str] = []
    for world in map(as_item_world, design.worlds()):
        categories.update(each.category for each in world.items)
        rules.update(id for e in world.items for id in {*e.broken, *e.yielding, *e.duties})
        found = list(unfairness(world))
        unfair.update({rule for rule, _ in found})
        facts = {name: value for name, value in world.facts.items() if value is not None}
        problems += (f"In {world.tags['desk']}{where(facts)}: {each}" for _, each in found)
    count = design.world_count()
    return DeskCheck(
        count,
        dict(sorted(categories.items())),
        {each.id: rules[each.id] for each in design.rules()},
        {rule: count - unfair[rule] for rule in RULES},
        problems,
    )


def check_text(check: DeskCheck) -> Iterator[str]:
    categories = ", ".join(f"{count:,} {name}" for name, count in check.categories.items())
    yield f"{check.worlds:,} desks. Their items: {categories}."
    idle = [id for id, count in check.rules.items() if not count]
    yield f"{len(check.rules) - len(idle)} of their {len(check.rules)} rules decide some item."
    if idle:
        yield f"These only guard against slips: {', '.join(idle)}."
    yield ""
    yield from (
        f"{count:>6,} of {check.worlds:,}  {rule}" for rule, count in check.fairness.items()
    )
    yield from (f"\n{each}" for each in check.problems[:MOST_PROBLEMS_SHOWN])
    if (more := len(check.problems) - MOST_PROBLEMS_SHOWN) > 0:
        yield f"\nThere are {more:,} more problems."
