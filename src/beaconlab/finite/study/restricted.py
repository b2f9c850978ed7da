"""Worlds that are not for publication: generated from a secret, or read from private files."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from beaconlab.errors import InputError
from beaconlab.files.reading import YamlFile
from beaconlab.finite.study.design import FiniteDesign
from beaconlab.finite.study.load import is_scenario
from beaconlab.finite.study.scenario import scenario_from
from beaconlab.finite.world.world import FiniteWorld

SHORTEST_SECRET = 32
FEWEST_DIFFERENT_CHARACTERS = 8


def secret_worlds(design: FiniteDesign, secret: str) -> list[FiniteWorld]:
    """Generate the study's worlds again, seeded by the secret. The seed is stored nowhere."""
    secret = secret.strip()
    if len(secret) < SHORTEST_SECRET or len(set(secret)) < FEWEST_DIFFERENT_CHARACTERS:
        raise InputError(
            f"That secret could be guessed. It needs {SHORTEST_SECRET} characters or more, "
            f"{FEWEST_DIFFERENT_CHARACTERS} of them different. `openssl rand -hex 32` makes one."
        )
    if not design.study.generate:
        raise InputError(
            "A secret seed makes generated worlds, and this study's are written. "
            "Give your own scenario files with --restricted."
        )
    seed = int.from_bytes(sha256(secret.encode(errors="surrogateescape")).digest())
    return list(design.varied(seed=seed).worlds())


def private_worlds(paths: Sequence[Path]) -> Iterator[FiniteWorld]:
    for path in paths:
        files = map(YamlFile, sorted(path.rglob("*.y*ml")) if path.is_dir() else [path])
        # A folder may also hold the workflows that its scenarios name, and a study.
        if not (scenarios := [file for file in files if is_scenario(file)]):
            raise InputError(
                f"{path} holds no scenario. Give a scenario file, or a folder of them."
            )
        for file in scenarios:
            yield from scenario_from(file)
