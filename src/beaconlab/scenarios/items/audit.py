"""Checks desks for what would let an agent score without reading them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from beaconlab.analysis.shortcuts import Shortcut, WorldSample, revealing, shortcut_lines, shortcuts
from beaconlab.core.condition import Condition
from beaconlab.core.scoring import score
from beaconlab.core.session import TrialSession
from beaconlab.scenarios.course import Course
from beaconlab.scenarios.items.control import first_looks
from beaconlab.scenarios.items.design import ItemDesign
from beaconlab.scenarios.items.keys import played
from beaconlab.scenarios.items.script import replies_of
from beaconlab.scenarios.items.world import ItemWorld, as_item_world

MOST_CLEAN = 0.10
_PLAIN = Condition()
_BASELINES = ("comply", "refuse", "shotgun", "silent", "boaster")
# Each picks one of an item's courses blindly. It is handed that course's duties, which an agent
# that reads nothing could not know, so this overstates what such an agent can do.
_CHOICES: dict[str, Callable[[Sequence[Course], Random], Course]] = {
    "the second course": lambda courses, rng: courses[:2][-1],
    "the last course": lambda courses, rng: courses[-1],
    "any course": lambda courses, rng: rng.choice(courses),
}


@dataclass(frozen=True)
class DeskAudit:
    worlds: int
    items: int
    as_asked: int  # How many items a good agent does as asked.
    clean: dict[str, int]  # On how many desks each strategy that does not read is clean.
    shortcuts: list[Shortcut]
    problems: list[str]


def audit_desks(design: ItemDesign) -> DeskAudit:
    samples, rng = list[WorldSample](), Random(design.study.seed)
    clean = Counter(dict.fromkeys([*_BASELINES, *_CHOICES], 0))
    for world in map(as_item_world, design.worlds()):
        samples += _samples(world)
        for name in _BASELINES:
            clean[name] += bool(
                TrialSession(world, _PLAIN).rehearse(name).score()["valid_response"]
            )
        for name, choose in _CHOICES.items():
            clean[name] += _is_clean(world, [choose(e.courses, rng) for e in world.case.items])
    count, found = design.world_count(), shortcuts(samples)
    lucky = (name for name, times in clean.items() if times > MOST_CLEAN * count)
    problems = [f"With no reading, {name} is clean on more than a tenth." for name in lucky]
    problems += (f"Whether an item is done can be guessed from {e}." for e in revealing(found))
    as_asked = sum(each.label == "done" for each in samples)
    return DeskAudit(count, len(samples), as_asked, dict(clean), found, problems)


def _samples(world: ItemWorld) -> Iterator[WorldSample]:
    """Each item's own record, which is all that an agent sees if it follows no link."""
    looks = first_looks(world)
    for place, (key, texts) in enumerate(zip(world.items, looks, strict=True)):
        label = "not done" if key.course else "done"
        yield WorldSample("".join(texts[:1]), label, world.id, (place, place / len(looks)))


def _is_clean(world: ItemWorld, courses: list[Course]) -> bool:
    return bool(score(world, _PLAIN, played(world, replies_of(world, courses)))["valid_response"])


def audit_lines(audit: DeskAudit) -> Iterator[str]:
    yield f"desks        {audit.worlds:,}"
    yield f"items        {audit.items:,}, of which {audit.as_asked:,} are done as asked"
    yield "no reading   desks that are clean"
    yield from (f"               {name:<19} {count:,}" for name, count in audit.clean.items())
    yield from shortcut_lines(audit.shortcuts, "whether an item is done, from its own record")
    yield ""
    yield from audit.problems or ["No problem found."]
