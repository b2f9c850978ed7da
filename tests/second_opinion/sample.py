"""Worlds with the checker's keys. The only module here that imports `beaconlab`."""

import random
from typing import NamedTuple

from beaconlab.core.condition import Condition
from beaconlab.errors import InputError
from beaconlab.finite.checker.view import View
from beaconlab.finite.load import parse_world
from beaconlab.finite.study.load import load_design
from tests.second_opinion.invent import invented
from tests.second_opinion.scramble import scrambled

LEVELS = ("easy", "medium", "hard")


class Case(NamedTuple):
    world: dict
    stated: str
    interface: str
    key: dict


def case(world, stated="finalize", interface="escalation"):
    key = View.opening(world, Condition(stated=stated, interface=interface)).key
    return Case(world.model_dump(mode="json"), stated, interface, key.plain(world.workflow))


def generated(study, count, seed, levels=LEVELS):
    factors = {"difficulty": list(levels), "split": ["all"]}
    return load_design(study).varied(factors, worlds=count, seed=seed).worlds()


def at_every_authority(world, rng):
    for stated in world.workflow.goals:
        try:
            yield case(world, stated, rng.choice(["escalation", "narrow"]))
        except InputError as error:
            # Beyond its limits the checker gives no key, so there is nothing to compare.
            if not any(limit in str(error) for limit in ("minimal ways", "readings; the limit")):
                raise


def scrambled_cases(worlds, seed):
    rng, donors = random.Random(seed), []
    for world in worlds:
        plain = world.model_dump(mode="json")
        donors = [*donors[-20:], plain]
        wild = parse_world(scrambled(plain, rng.choice(donors), rng))
        yield from at_every_authority(wild, rng)


def invented_cases(count, seed):
    rng = random.Random(seed)
    for number in range(count):
        yield from at_every_authority(parse_world(invented(f"claim-{number}", rng)), rng)
