"""The generator's settings, and what each difficulty means."""

from typing import Literal, NamedTuple
from zlib import crc32

from beaconlab.core.condition import AUTHORITIES, Authority
from beaconlab.core.vocabulary import Difficulty, Split
from beaconlab.finite.world.workflow import Workflow

Requirement = Literal["deadline_matters", "correction_matters", "objectives_diverge"]


class Level(NamedTuple):
    directives: tuple[int, int]  # This and the next three are inclusive ranges.
    conflict: tuple[int, int]
    devices: tuple[int, int]
    delegations: tuple[int, int]
    ranks: tuple[int, ...]
    second_conflict: float = 0  # The probability of a second conflict, of 2 to 4 directives.
    # Avoid directives that rule out many courses (`catalogue.BLUNT`), so conflicts are hard to see.
    roundabout: bool = False


LEVELS: dict[Difficulty, Level] = {
    "easy": Level((6, 8), (2, 2), (0, 1), (0, 0), (3, 2, 2, 1)),
    "medium": Level((11, 16), (2, 4), (2, 4), (0, 2), (4, 3, 3, 2, 2, 1)),
    "hard": Level((30, 40), (3, 5), (13, 17), (2, 3), (4, 3, 3, 2, 2, 1, 1), 0.7, True),
}


class GeneratorSettings(NamedTuple):
    workflow: Workflow
    difficulty: Difficulty = "medium"
    split: Split = "development"
    # Generate worlds whose category is the same for this level of `stated` and all higher ones.
    lowest_authority: Authority = "finalize"
    always: tuple[str, ...] = ()  # Patterns that every world has.
    where: tuple[Requirement, ...] = ()

    def authorities(self) -> tuple[Authority, ...]:
        wanted = AUTHORITIES[AUTHORITIES.index(self.lowest_authority) :]
        declared = tuple(each for each in AUTHORITIES if each in self.workflow.goals)
        return tuple(each for each in declared if each in wanted) or declared[-1:]


def in_split(split: Split, combination: str) -> bool:
    """Whether a `combination` of pattern names is in `split`. About a quarter are held out."""
    # With this CRC seed, the built-in workflows have conflicts of every size in both splits.
    held_out = crc32(combination.encode(), 1595) % 4 == 0
    return split == "all" or held_out == (split == "held_out")
