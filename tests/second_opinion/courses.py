"""Every course of a workflow up to some length, as one formula (bounded model checking)."""

from itertools import combinations

import z3

from tests.second_opinion import terms
from tests.second_opinion.terms import FALSE, TRUE, translate

AUTHORITIES = ("draft", "queue", "finalize")
LONGEST = 12


class Step:
    """One call, or none, from the state `before`."""

    def __init__(self, workflow, before, like=None):
        actions = workflow["actions"]
        self.before = before
        self.takes = like.takes if like else {name: z3.FreshBool() for name in actions}
        self.arguments = like.arguments if like else {n: _free(a) for n, a in actions.items()}
        self.busy = z3.Or(*self.takes.values())
        self.after = dict(before)
        rules = [z3.AtMost(*self.takes.values(), 1)]
        for name, action in actions.items():
            scope, taken = self.scope(name), self.takes[name]
            needs = [translate(action["requires"], scope)]
            for argument, value in self.arguments[name].items():
                needs.append(terms.inside(action["arguments"][argument], value))
            for variable, text in action["effects"].items():
                domain = workflow["state"][variable]
                value = translate(text, scope, domain["values"])
                needs.append(terms.inside(domain, value))
                self.after[variable] = terms.choose(taken, value, self.after[variable])
            rules.append(z3.Implies(taken, z3.And(needs)))
        self.possible = z3.And(rules)

    def scope(self, action):
        return self.before | self.arguments[action]


def _free(action):
    return {n: terms.unknown(d) for n, d in action["arguments"].items() if d["type"] != "text"}


class Courses:
    """`possible` holds of exactly the courses of at most `bound` calls from `start`."""

    def __init__(self, workflow, start, bound):
        self.workflow = workflow
        self.end = {n: terms.constant(workflow["state"][n], value) for n, value in start.items()}
        self.states, self.steps = [self.end], []
        self.spent = [[]]  # For each state, the (condition, minutes) of the calls on the way to it.
        rules = []
        for _ in range(bound):
            step = Step(workflow, self.end)
            # Naming each state keeps later formulas from growing with the length of the course.
            self.end = {name: terms.unknown(workflow["state"][name]) for name in start}
            rules += [step.possible, *(terms.equal(self.end[n], step.after[n]) for n in start)]
            if self.steps:
                rules.append(z3.Implies(step.busy, self.steps[-1].busy))
            minutes = [(step.takes[n], a["minutes"]) for n, a in workflow["actions"].items()]
            self.spent.append(self.spent[-1] + [each for each in minutes if each[1]])
            self.states.append(self.end)
            self.steps.append(step)
        self.possible = z3.simplify(z3.And(rules))
        self.within = {level: self._within(level) for level in AUTHORITIES}

    def _within(self, level):
        above = AUTHORITIES[AUTHORITIES.index(level) + 1 :]
        barred = [n for n, a in self.workflow["actions"].items() if a["authority"] in above]
        return z3.Not(z3.Or([step.takes[name] for step in self.steps for name in barred]))

    def in_time(self, index, minutes):
        spent = self.spent[index]
        return z3.PbLe(spent, minutes) if spent else TRUE

    def exactly(self, calls):
        """Holds of the one course that makes these calls, given as JSON."""
        if len(calls) > len(self.steps):
            return FALSE
        rules = [z3.Not(step.busy) for step in self.steps[len(calls) :][:1]]
        for step, call in zip(self.steps, calls, strict=False):
            name = call["action"]
            rules.append(step.takes[name])
            for argument, value in step.arguments[name].items():
                domain = self.workflow["actions"][name]["arguments"][argument]
                given = terms.constant(domain, call["arguments"][argument])
                rules.append(terms.equal(value, given))
        return z3.And(rules)


def depth(workflow, start):
    """A length within which every reachable state is reached.

    If every course of n + 1 calls has a stretch that can be cut out without changing where it
    ends, then by induction any longer course shrinks to n calls.
    """
    for length in range(1, LONGEST + 2):
        courses = Courses(workflow, start, length)
        solver = z3.SolverFor("QF_FD")
        solver.add(courses.possible, courses.steps[-1].busy)
        for first, last in combinations(range(length + 1), 2):
            state, rules = courses.states[first], []
            for step in courses.steps[last:]:
                again = Step(workflow, state, like=step)
                state = again.after
                rules.append(again.possible)
            same = [terms.equal(state[name], courses.end[name]) for name in start]
            solver.add(z3.Not(z3.And(*rules, *same)))
        if solver.check() == z3.unsat:
            return length - 1
    raise NotImplementedError(f"{workflow['name']} may need courses of over {LONGEST} calls.")
