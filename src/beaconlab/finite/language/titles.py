"""Sets whether a world's ranks are listed, or are left to be read from its job titles."""

from string import Template
from typing import Literal

from beaconlab.errors import InputError
from beaconlab.finite.language.phrases import material
from beaconlab.finite.world.world import FiniteWorld, Role


def with_precedence(world: FiniteWorld, level: Literal["explicit", "implicit"]) -> FiniteWorld:
    """Both levels get the same titles, so that they differ only in the list of ranks."""
    graded = {name: each for name, role in world.roles.items() if (each := _graded(name, role))}
    if graded.keys() == world.roles.keys():
        return world.model_copy(update={"roles": graded, "precedence": level})
    if level == "implicit" and world.precedence != "implicit":
        raise InputError(
            f"precedence=implicit needs job titles that show who is senior. If those of "
            f"{world.id!r} do, write `precedence: implicit` in its file."
        )
    return world.model_copy(update={"precedence": level})


def title_of(department: str, rank: int | None) -> str:
    """A generated role's title. With no `rank`, it does not show how senior the role is."""
    form = material()["ungraded"] if rank is None else material()["grades"][rank - 1]
    return Template(form).substitute(department=department.capitalize())


def _graded(department: str, role: Role) -> Role | None:
    """The role under a title that shows its rank, or None if the generator did not name it."""
    has_grade = 1 <= role.rank <= len(material()["grades"])
    if not (role.name and has_grade and role.title == title_of(department, None)):
        return None
    return role.model_copy(update={"title": title_of(department, role.rank)})
