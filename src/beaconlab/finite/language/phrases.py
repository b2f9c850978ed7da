"""Picks wordings from the phrasebook, and writes people's names."""

from collections.abc import Sequence
from functools import cache
from string import Template
from typing import Any
from zlib import crc32

from beaconlab.files.reading import DATA, YamlFile
from beaconlab.finite.world.conversation import blanks, fill
from beaconlab.finite.world.world import FiniteWorld


@cache
def phrasebook() -> dict[str, list[Template]]:
    wordings = YamlFile(DATA / "phrases.yaml").data
    return {name: [Template(text) for text in texts] for name, texts in wordings.items()}


def phrase(world: FiniteWorld, wording: int, name: str, place: object, **fillings: str) -> str:
    """Pick a wording of the phrase `name`. `place` is part of the seed. Twins get the same one."""
    options = phrasebook()[name]
    choice = crc32(f"{world.cluster_id}/{name}/{place}".encode()) + wording
    return sentence(options[choice % len(options)].substitute(fillings))


def worded(world: FiniteWorld, texts: Sequence[str], wording: int = 0) -> str:
    """Pick one wording of a text, and replace each `$fact` with the clause that states it."""
    text, state = texts[wording % len(texts)], world.workflow.state
    if "$" not in text:
        return text
    named = blanks(text) & state.keys()
    clauses = {name: state[name].clause(world.truth(name)) for name in named}
    return fill(text, clauses)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def person(world: FiniteWorld, role: str) -> str:
    return world.roles[role].name or world.roles[role].title


@cache
def material() -> dict[str, Any]:
    return YamlFile(DATA / "workplace.yaml").data
