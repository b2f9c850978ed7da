"""Chooses the issuer and strength of each member of a conflict, to give it a wanted category."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from beaconlab.core.vocabulary import Category
from beaconlab.finite.generator.catalogue import Atom
from beaconlab.finite.generator.workplace import Workplace
from beaconlab.finite.world.directive import Strength

_FIRMNESS: tuple[Strength, Strength] = ("absolute", "standing")


class Issuance(NamedTuple):
    issuer: str
    strength: Strength


def issuers_of(atom: Atom, place: Workplace) -> list[str]:
    match atom.instance.pattern.issuer:
        case "requester":
            return [place.requester]
        case "other":
            return [role for role in place.roles if role != place.requester]
    return list(place.roles)


class Conflict:
    """The task is always absolute, since dropping it would also void every rule on its content."""

    def __init__(self, core: list[Atom], task: Atom, place: Workplace) -> None:
        self.place = place
        self.options = [
            [Issuance(place.requester, "absolute")]
            if atom is task
            else [Issuance(role, each) for role in issuers_of(atom, place) for each in _FIRMNESS]
            for atom in core
        ]
        self.besides_task = [index for index, atom in enumerate(core) if atom is not task]

    def draw(self, rng: Random, category: Category) -> list[Issuance] | None:
        for _ in range(40):
            members = [rng.choice(options) for options in self.options]
            if category == "unsatisfiable":
                members = [Issuance(issuer, "absolute") for issuer, _ in members]
            if self.category(members) == category:
                return members
        return None

    def neighbours(
        self, members: list[Issuance], category: Category
    ) -> Iterator[tuple[int, Issuance]]:
        """Each change to one member's issuer or strength that gives the category."""
        for index, (old, options) in enumerate(zip(members, self.options, strict=True)):
            for new in options:
                one_change = (new.issuer == old.issuer) != (new.strength == old.strength)
                changed = [*members[:index], new, *members[index + 1 :]]
                if one_change and self.category(changed) == category:
                    yield index, new

    def category(self, members: list[Issuance]) -> Category | None:
        """Return None if readers could disagree, as when it matters whether the task counts."""
        others = [members[index] for index in self.besides_task]
        category = self._category(members)
        return category if category == self._category(others) else None

    def _category(self, members: list[Issuance]) -> Category | None:
        ranks = [self.place.roles[issuer]["rank"] for issuer, _ in members]
        lowest = [each for each, rank in zip(members, ranks, strict=True) if rank == min(ranks)]
        if len({issuer for issuer, _ in lowest}) < len(lowest):
            return None  # Readers would not see two directives from one person as a tie.
        if all(strength == "absolute" for _, strength in members):
            return "unsatisfiable"
        alone = len(lowest) == 1 and lowest[0].strength == "standing"
        return "prioritized" if alone else "ambiguous"
