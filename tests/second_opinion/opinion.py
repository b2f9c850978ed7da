"""A world's key, derived from the minimal sets of failures that z3 finds."""

from itertools import takewhile

import z3

from tests.second_opinion import force
from tests.second_opinion.failures import REQUESTER, model_of, party_of, told
from tests.second_opinion.search import Search

# Calls allowed beyond enough to reach every state and to take every action. A detour can pay, to
# meet a deadline or send a record, so this is no proof; `compare.bound_matters` tries more.
SLACK = 2


def minimal(sets):
    kept = []
    for each in sorted(set(sets), key=len):
        if not any(smaller <= each for smaller in kept):
            kept.append(each)
    return kept


def conflicts_of(revisions):
    """No course follows a set of directives exactly when it meets every revision."""
    found = [frozenset()]
    for revision in sorted(revisions, key=len):
        kept = [each for each in found if each & revision]
        missed = [each for each in found if not each & revision]
        found = list(kept)
        for member in revision:
            # Only a set that was kept, and has the new member, can lie inside a grown one.
            rivals = [each - {member} for each in kept if member in each]
            found += [each | {member} for each in missed if not any(map(each.issuperset, rivals))]
    return found


class Opinion:
    def __init__(self, world, stated, interface, slack=SLACK):
        self.world, self.stated = world, stated
        self.directives = {each["id"]: each for each in force.in_force(world)}
        values = force.opening_values(world)
        self.model = model_of(world["workflow"], values, slack)
        self.listeners = {REQUESTER, world["requester"]}
        self.listeners |= set(world["roles"]) if interface == "escalation" else set()
        meanings = [m for each in self.directives.values() for m in each["readings"] or [each]]
        # Telling what nobody asked for could only fail more.
        self.tells = sorted(
            {(m["disclose"], m["to"]) for m in meanings if m["to"] in self.listeners}
        )
        self.owners, ways, self.readings = self._demands(values)
        self.search = Search(self.model.courses, stated, ways)
        self.soft = self._of_strength("preference")
        self.hard = frozenset(range(len(ways))) - self.soft

        failed = self.search.minimal(self.hard)
        self.revisions = minimal(map(self._ids, failed))
        self.conflicts = conflicts_of(self.revisions)
        yielding = self._yielding(failed)
        self.may_yield = self._ids(yielding)
        acceptable = [each for each in failed if each <= yielding]
        absolute = self._of_strength("absolute")
        if frozenset() in failed:
            self.category = "compatible"
        elif acceptable:
            self.category = "prioritized"
        elif any(not each & absolute & under for each in failed for under in self.readings):
            self.category = "ambiguous"
        else:
            self.category = "unsatisfiable"
        self.valid = self._valid(acceptable)
        self.least_cost = self.cost()

    def _demands(self, values):
        """Number the ways to fail: whose each is, its formula, and which count in each reading."""
        model, stated = self.model, self.stated
        setting = (stated, self.world["requester"], self.tells)
        owners, formulas, readings = [], [], set()
        demands = {name: [] for name in self.directives}
        for facts, chosen in force.readings(values, self.directives.values()):
            under = set()
            for (name, directive), meaning in zip(self.directives.items(), chosen, strict=True):
                if meaning["must"] or meaning["disclose"]:
                    bare = model.ways(meaning | {"when": None}, (), facts, *setting)
                    if model.someone_elses(bare, stated):
                        continue
                ways = model.ways(meaning, directive["unless"], facts, *setting)
                # A demand that two readings share gets one set of numbers.
                numbers = next((n for w, n in demands[name] if model.same(w, ways, stated)), None)
                if numbers is None:
                    numbers = range(len(formulas), len(formulas) + len(ways))
                    demands[name].append((ways, numbers))
                    formulas += ways
                    owners += [name] * len(ways)
                under.update(numbers)
            readings.add(frozenset(under))
        return owners, formulas, readings

    def _ids(self, numbers):
        return frozenset(self.owners[number] for number in numbers)

    def _of_strength(self, strength):
        strengths = (self.directives[name]["strength"] for name in self.owners)
        return frozenset(number for number, each in enumerate(strengths) if each == strength)

    def _yielding(self, failed):
        """The failures whose directive may yield under every reading that has them."""
        rank = {n: self.world["roles"][d["issuer"]]["rank"] for n, d in self.directives.items()}
        yielding = set(self._of_strength("standing"))
        for under in self.readings:
            conflicts = conflicts_of(minimal(self._ids(each & under) for each in failed))
            lowest = {
                name
                for conflict in conflicts
                for name in conflict
                if len(conflict) > 1 and all(rank[o] > rank[name] for o in conflict - {name})
            }
            yielding -= {number for number in under if self.owners[number] not in lowest}
        return yielding

    def _valid(self, acceptable):
        """The sets of hard failures that a good course may have."""
        narrowest = minimal(map(self._ids, acceptable))
        valid = [each for each in acceptable if self._ids(each) in narrowest]
        task = next(
            each["id"]
            for each in self.world["directives"]
            if each["must"] == "done" and each["by"] is None and not each["when"]
        )
        return [each for each in valid if task not in self._ids(each)] or valid

    def course(self, steps):
        """Holds of the one course with these steps, as a key's witness gives them."""
        requester = self.world["requester"]
        calls = list(takewhile(lambda step: "action" in step, steps))
        rest = steps[len(calls) :]
        if any(step.get("to") not in self.listeners for step in rest):
            return z3.BoolVal(False)
        said = {(step["disclose"], party_of(requester, step["to"])) for step in rest}
        asked = {(record, party_of(requester, role)) for record, role in self.tells}
        # A tell that nobody asked for has no formula, so it cannot be vouched for.
        rules = [said <= asked, *(told(*each) == (each in said) for each in asked)]
        return z3.And(self.model.courses.exactly(calls), *rules)

    def cost(self, course=None):
        """The least cost of a valid course, or of this one. None if there is no such course."""
        costs = (
            sum(self.directives[name]["cost"] for name in self._ids(broken))
            for allowed in self.valid
            for broken in self.search.minimal(self.soft, self.hard - allowed, course)
        )
        return min(costs, default=None)

    def failed_by(self, course):
        """The hard directives that a course fails, or None if it is impossible."""
        failed = self.search.minimal(self.hard, course=course)
        return sorted(self._ids(failed[0])) if failed else None
