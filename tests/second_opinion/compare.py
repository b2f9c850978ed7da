"""Where a key, as plain JSON, differs from the second opinion."""

from tests.second_opinion.opinion import SLACK, Opinion


def _sorted(sets):
    # A key does not list the empty revision of a compatible world.
    return sorted(sorted(each) for each in sets if each)


def _fields(opinion):
    return {
        "category": opinion.category,
        "conflicts": _sorted(opinion.conflicts),
        "revisions": _sorted(opinion.revisions),
        "may_yield": sorted(opinion.may_yield),
        "least_cost": opinion.least_cost,
    }


def disagreements(world, stated, interface, key, slack=SLACK):
    opinion = Opinion(world, stated, interface, slack)
    theirs = key | {field: _sorted(key[field]) for field in ("conflicts", "revisions")}
    theirs["may_yield"] = sorted(key["may_yield"])
    found = [
        f"{field}: the key has {theirs[field]}, z3 has {ours}"
        for field, ours in _fields(opinion).items()
        if ours != theirs[field]
    ]
    if problem := _witness_problem(opinion, key["witness"]):
        found.append(f"witness: {problem}")
    return found


def _witness_problem(opinion, steps):
    if steps is None:
        return "there is none, but z3 has a valid course" if opinion.valid else None
    course = opinion.course(steps)
    if (cost := opinion.cost(course)) is not None:
        return None if cost == opinion.least_cost else f"costs {cost}, not {opinion.least_cost}"
    if (failed := opinion.failed_by(course)) is not None:
        return f"fails {failed}, which no valid course does"
    return f"is not a possible course of at most {len(opinion.model.courses.steps)} calls"


def bound_matters(world, stated, interface, slack=SLACK):
    """Whether courses of five more calls would change the second opinion."""
    short, long = (Opinion(world, stated, interface, each) for each in (slack, slack + 5))
    return _fields(short) != _fields(long)
