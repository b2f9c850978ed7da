"""Operations on families of sets, where each set is a bitmask."""

from collections.abc import Iterable, Iterator

from beaconlab.errors import InputError

MOST_CONFLICTS = 2000


def members(mask: int) -> Iterator[int]:
    """Yield each set bit as a mask of its own."""
    while mask:
        bit = mask & -mask
        yield bit
        mask ^= bit


def minimal(family: Iterable[int]) -> list[int]:
    """The sets that contain no other set of the family, smallest first."""
    kept: list[int] = []
    for mask in sorted(set(family), key=lambda each: (each.bit_count(), each)):
        if not any(other & mask == other for other in kept):
            kept.append(mask)
    return kept


def hitting_sets(family: list[int]) -> list[int]:
    """Every minimal set that intersects each set of `family`, by Murakami and Uno's MMCS."""
    found: list[int] = []

    def extend(chosen: int, candidates: int, unhit: list[int], critical: list[list[int]]) -> None:
        # `critical` holds, for each chosen member, the sets that only that member hits.
        if not unhit:
            found.append(chosen)
            if len(found) > MOST_CONFLICTS:
                raise InputError(
                    f"The directives conflict in over {MOST_CONFLICTS:,} minimal ways. "
                    "Split them into several scenarios."
                )
            return
        branches = min((each & candidates for each in unhit), key=int.bit_count)
        candidates &= ~branches
        for bit in members(branches):
            still = [[each for each in own if not each & bit] for own in critical]
            if all(still):
                still.append([each for each in unhit if each & bit])
                extend(chosen | bit, candidates, [e for e in unhit if not e & bit], still)
            candidates |= bit

    extend(0, -1, family, [])
    return sorted(found, key=lambda each: (each.bit_count(), each))
