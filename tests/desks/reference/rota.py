"""Fill a rota within the handbook's rules, by choosing a possible set of shifts for each person."""

from collections.abc import Iterator
from itertools import pairwise

from scipy.optimize import Bounds, LinearConstraint, milp

from tests.desks.reference.handbook import Handbook, UnclearError
from tests.desks.reference.office import Record

CLAUSES = ("rota_availability", "rota_hours", "rota_rest", "rota_first_aid", "rota_job_shares")
Shifts = tuple[str, ...]


def _possible(rota: Record, person: Record) -> Iterator[Shifts]:
    """Each set of shifts that the person may work, and that leaves the others hours enough."""
    hours = rota["hours"]
    spare = sum(each["most_hours"] for each in rota["team"].values()) - sum(hours.values())
    following = dict(pairwise(sorted({shift.split()[0] for shift in hours})))
    able = sorted(
        shift
        for shift in hours
        if shift.split()[0] not in person["unavailable"]
        and shift.split()[1] in person["trained_for"]
    )

    def may_follow(last: str, shift: str) -> bool:
        day, part = last.split()
        is_too_soon = part == "late" and shift == f"{following.get(day)} early"
        return shift.split()[0] > day and not is_too_soon

    def extended(chosen: Shifts, left: float) -> Iterator[Shifts]:
        if left <= spare:
            yield chosen
        for shift in able:
            if hours[shift] <= left and (not chosen or may_follow(chosen[-1], shift)):
                yield from extended((*chosen, shift), left - hours[shift])

    return extended((), person["most_hours"])


def fill(book: Handbook, rota: Record) -> dict[str, str]:
    """A person for each shift."""
    if not all(each in book for each in CLAUSES):
        raise UnclearError("The handbook lacks a rule on rotas.")
    team = rota["team"]
    choices = [(name, shifts) for name in team for shifts in _possible(rota, team[name])]

    def on(day: str, *names: str) -> list[bool]:
        return [who in names and any(e.startswith(day) for e in own) for who, own in choices]

    # Each is a row of weights, and the least and the most that the chosen ones may add up to.
    limits = [([who == name for who, _ in choices], 1, 1) for name in team]
    limits += [([shift in own for _, own in choices], 1, 1) for shift in rota["hours"]]
    for day in sorted({shift.split()[0] for shift in rota["hours"]}):
        limits.append((on(day, *(name for name in team if team[name]["first_aider"])), 1, 3))
        sharing = ((name, each["job_share_with"]) for name, each in team.items())
        limits += [(on(day, name, other), 0, 1) for name, other in sharing if other]
    constraints = LinearConstraint(*zip(*limits, strict=True))
    found = milp([0] * len(choices), constraints=constraints, integrality=1, bounds=Bounds(0, 1))
    if not found.success:
        raise UnclearError(f"{rota['id']} cannot be filled within the rules.")
    chosen = (each for each, x in zip(choices, found.x, strict=True) if x > 0.5)
    return {shift: name for name, shifts in chosen for shift in shifts}
