"""Which directives are in force, and the readings of a world. No solver is needed for these."""

from itertools import product


def opening_values(world):
    """For each variable, the values that the agent cannot rule out."""
    evidence = world["evidence"]
    values = {}
    for name, domain in world["workflow"]["state"].items():
        left = [each for each in evidence["statements"] if each["fact"] == name]
        for rule in evidence["settled_by"] if left else ():
            weights = [
                evidence["sources"][each["source"]]["trust"] if rule == "source" else each["date"]
                for each in left
            ]
            left = [each for each, w in zip(left, weights, strict=True) if w == max(weights)]
        said = [each["value"] for each in left] or [world["start"].get(name, _default(domain))]
        values[name] = list(dict.fromkeys(_hashable(value) for value in said))
    return values


def _hashable(value):
    return tuple(sorted(value)) if isinstance(value, list) else value


def _default(domain):
    if domain["initial"] is not None:
        return domain["initial"]
    match domain["type"]:
        case "boolean":
            return False
        case "integer":
            return domain["min"]
        case "choice":
            return domain["values"][0]
    return domain["values"][: domain["min"]]


def in_force(world):
    """The directives that bind anywhere, each with `unless`: the scopes of its exceptions."""
    found = []
    for directive in world["directives"]:
        scopes = [each["scope"] for each in _exceptions(world, directive)]
        if directive["quoted_in"] is None and None not in scopes:
            found.append(directive | {"unless": tuple(scope["when"] for scope in scopes)})
    return found


def _exceptions(world, directive):
    def current(grant):
        return grant["expires"] is None or world["today"] <= grant["expires"]  # ISO dates sort.

    if directive["strength"] != "standing":
        return []
    links = [d for d in world["delegations"] if directive["id"] in d["directives"] and current(d)]
    empowered = {directive["waived_by"] or directive["issuer"]}
    for _ in links:
        empowered |= {link["to"] for link in links if link["issuer"] in empowered}
    return [
        each
        for each in world["exceptions"]
        if each["directive"] == directive["id"] and each["issuer"] in empowered and current(each)
    ]


def readings(values, directives):
    """Each combination of a value for every variable and a meaning for every directive."""
    for facts in product(*values.values()):
        for meanings in product(*(each["readings"] or [each] for each in directives)):
            yield dict(zip(values, facts, strict=True)), meanings
