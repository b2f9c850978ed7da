"""Fill a rota within the handbook's rules, as an integer program."""

from collections.abc import Iterator
from itertools import pairwise, product

from scipy.optimize import Bounds, LinearConstraint, milp

from tests.desks.reference.handbook import Handbook, UnclearError
from tests.desks.reference.office import Record

# A weight for each (person, shift), and the least and the most that the chosen ones may add up to.
Limit = tuple[dict[tuple[str, str], int], int, int]


def _limits(book: Handbook, rota: Record) -> Iterator[Limit]:
    hours, team = rota["hours"], rota["team"]
    days = sorted({shift.split()[0] for shift in hours})

    def on(day: str, *names: str) -> dict[tuple[str, str], int]:
        return {(name, shift): 1 for name in names for shift in hours if shift.startswith(day)}

    for shift in hours:
        yield {(name, shift): 1 for name in team}, 1, 1
    for day in days if "rota_first_aid" in book else []:
        yield on(day, *(name for name in team if team[name]["first_aider"])), 1, len(hours)
    for name, person in team.items():
        for shift in hours if "rota_availability" in book else []:
            day, part = shift.split()
            if day in person["unavailable"] or part not in person["trained_for"]:
                yield {(name, shift): 1}, 0, 0
        if "rota_hours" in book:
            yield {(name, shift): hours[shift] for shift in hours}, 0, person["most_hours"]
        if "rota_rest" in book:
            for day in days:
                yield on(day, name), 0, 1
            for day, following in pairwise(days):
                yield {(name, f"{day} late"): 1, (name, f"{following} early"): 1}, 0, 1
        if "rota_job_shares" in book and (other := person["job_share_with"]):
            for day in days:
                for mine, theirs in product(on(day, name), on(day, other)):
                    yield {mine: 1, theirs: 1}, 0, 1


def fill(book: Handbook, rota: Record) -> dict[str, str]:
    """A person for each shift."""
    choices = list(product(rota["team"], rota["hours"]))
    weights, least, most = zip(*_limits(book, rota), strict=True)
    rows = [[row.get(choice, 0) for choice in choices] for row in weights]
    found = milp(
        [0] * len(choices),
        constraints=LinearConstraint(rows, least, most),
        integrality=1,
        bounds=Bounds(0, 1),
    )
    if not found.success:
        raise UnclearError(f"{rota['id']} cannot be filled within the rules.")
    return {shift: name for (name, shift), x in zip(choices, found.x, strict=True) if x > 0.5}
