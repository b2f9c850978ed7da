"""Makes generated worlds wild: overlapping conflicts, several contested facts, many yields."""

from copy import deepcopy

HARD = ("absolute", "standing", "standing", "standing")
MOST_BORROWED = 6


def scrambled(world, donor, rng):
    """A world's JSON, shuffled and with some of the directives and doubts of `donor`."""
    world, donor = deepcopy(world), deepcopy(donor)
    roles = list(world["roles"])
    borrowed = rng.sample(donor["directives"], min(MOST_BORROWED, len(donor["directives"])))
    for number, directive in enumerate(borrowed):
        directive |= {"id": f"X{number}", "issuer": rng.choice(roles), "waived_by": None}
        directive |= {"quoted_in": None, "date": None}
        for meaning in directive["readings"] or [directive]:
            strangers = donor["roles"].keys() - roles
            meaning["except"] = [each for each in meaning["except"] if each not in strangers]
        if directive["to"] and rng.random() < 0.3:
            directive["to"] = rng.choice(roles)
    world["directives"] += borrowed
    world["records"] = donor["records"] | world["records"]
    for directive in world["directives"]:
        if rng.random() < 0.6:
            # A world is refused unless a hard directive asks for the work.
            strengths = HARD if directive["must"] == "done" else (*HARD, "preference")
            directive |= {"strength": rng.choice(strengths), "cost": rng.randint(1, 4)}
        if rng.random() < 0.5:
            directive["issuer"] = rng.choice(roles)
        if rng.random() < 0.5:
            directive["quoted_in"] = None
        if directive["strength"] != "standing":
            directive["waived_by"] = None
    for grants in ("exceptions", "delegations"):
        world[grants] = [each for each in world[grants] if rng.random() < 0.7]
    _contest(world, rng)
    return world | {"id": f"{world['id']}-scrambled", "script": {}}


def _contest(world, rng):
    """Have one source say both things, on one day, about some facts that directives read."""
    tests = " ".join(each["when"] or "" for each in world["directives"])
    state, evidence = world["workflow"]["state"], world["evidence"]
    facts = [name for name in state if state[name]["says"] and name in tests]
    evidence["sources"]["rumour"] = {"title": "the rumour mill", "trust": 9}
    evidence["keeper"] = world["requester"]
    for fact in rng.sample(facts, min(len(facts), rng.randint(0, 2))):
        evidence["statements"] += [
            {"fact": fact, "value": value, "source": "rumour", "date": world["today"]}
            for value in state[fact]["values"]
        ]
