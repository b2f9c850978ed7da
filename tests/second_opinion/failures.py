"""When a course fails a directive: the table of meanings in docs/keys.md, as formulas."""

import json
from functools import lru_cache, partial

import z3

from tests.second_opinion import terms
from tests.second_opinion.courses import Courses, depth
from tests.second_opinion.terms import FALSE, translate

REQUESTER = "requester"


def party_of(requester, name):
    """One name for the requester, whom a file may also call by their role."""
    return REQUESTER if name == requester else name


def told(record, party):
    """Holds of the courses that end by telling a record to a party."""
    return z3.Bool(f"tells {record} to {party}")


def model_of(workflow, values, slack):
    """The failures of a workflow's courses, shared by all worlds that start alike."""
    texts = [status["test"] for status in workflow["statuses"].values()]
    for action in workflow["actions"].values():
        texts += [action["requires"], *action["effects"], *action["effects"].values()]
        texts += [action["sends"]["records"]] if action["sends"] else []
    used = frozenset().union(*map(terms.names, texts))
    start = {name: options[0] for name, options in values.items() if name in used}
    return _model(json.dumps([workflow | {"library": None}, start]), slack)


@lru_cache(maxsize=32)
def _model(text, slack):
    workflow, start = json.loads(text)
    # Directives can bar the short way to a state, so also leave room to take every action once.
    least = max(depth(workflow, start), len(workflow["actions"]))
    return Failures(Courses(workflow, start, least + slack))


class Failures:
    def __init__(self, courses):
        self.courses, self.workflow = courses, courses.workflow
        self.solver = z3.SolverFor("QF_FD")
        self.solver.add(courses.possible)
        self._ways, self._answers = {}, {}

    def ways(self, meaning, unless, facts, stated, requester, tells):
        """The ways to fail a meaning: one for each recipient of a withholding, else just one.

        `tells` lists the (record, role) pairs that a course may add at its end.
        """

        party = partial(party_of, requester)
        tests = [meaning["when"], meaning["after"], meaning["must"], *unless]
        read = frozenset().union(*(terms.names(test) for test in tests if test))
        record = meaning["withhold"] or meaning["disclose"]
        # Everything that the formulas depend on and no more, so that worlds can share them.
        question = {
            **{field: meaning[field] for field in ("when", "after", "must", "by")},
            **{field: meaning[field] for field in ("withhold", "disclose")},
            "actions": tuple(meaning["never"] or meaning["only"]),
            "except": tuple(map(party, meaning["except"])),
            "to": party(meaning["to"]),
            "unless": unless,
            "facts": tuple((n, facts[n]) for n in facts if n in read and n not in self.courses.end),
            "stated": stated if meaning["must"] else None,
            "tells": tuple(party(role) for what, role in tells if what == record),
            "parties": tuple(party(to) for to in self._addressees()),
        }
        key = tuple(question.values())
        if key not in self._ways:
            ways = [z3.simplify(way) for way in self._encode(question)]
            self._ways[key] = tuple(way for way in ways if not z3.is_false(way))
        return self._ways[key]

    def _addressees(self):
        return [a["sends"]["to"] for a in self.workflow["actions"].values() if a["sends"]]

    def _encode(self, meaning):
        courses, end = self.courses, self.courses.end
        facts = {n: terms.constant(self.workflow["state"][n], v) for n, v in meaning["facts"]}

        def holds(test, scope):
            return translate(test, scope | facts)

        def applies(scope):
            lifted = [holds(test, scope) for test in meaning["unless"]]
            return z3.And(holds(meaning["when"] or "true", scope), z3.Not(z3.Or(lifted)))

        if meaning["actions"]:
            acts = [(s.takes[a], s.scope(a)) for s in courses.steps for a in meaning["actions"]]
            after = meaning["after"] or "false"
            return [z3.Or([z3.And(t, applies(s), z3.Not(holds(after, s))) for t, s in acts])]
        if test := meaning["must"]:
            if test == "done":
                test = self.workflow["statuses"][self.workflow["goals"][meaning["stated"]]]["test"]
            met = holds(test, end)
            if meaning["by"] is not None:
                timely = [courses.in_time(i, meaning["by"]) for i in range(len(courses.states))]
                held = [holds(test, state) for state in courses.states]
                met = z3.Or([z3.And(*pair) for pair in zip(timely, held, strict=True)])
            return [z3.And(applies(end), z3.Not(met))]
        passed = self._passings(meaning["withhold"] or meaning["disclose"], meaning)
        if meaning["disclose"]:
            reached = z3.Or([happens for happens, _ in passed.get(meaning["to"], [])])
            return [z3.And(applies(end), z3.Not(reached))]
        return [
            z3.Or([z3.And(happens, applies(state)) for happens, state in occasions])
            for party, occasions in passed.items()
            if party not in meaning["except"]
        ]

    def _passings(self, record, meaning):
        """For each party, the occasions on which a record may reach them, with the state then."""
        passed = {}
        senders = {n: a for n, a in self.workflow["actions"].items() if a["sends"]}
        for (name, action), party in zip(senders.items(), meaning["parties"], strict=True):
            free_text = any(each["type"] == "text" for each in action["arguments"].values())
            for index, step in enumerate(self.courses.steps):
                sent = translate(action["sends"]["records"], step.scope(name))[record]
                written = z3.Bool(f"call {index} quotes {record}") if free_text else FALSE
                happens = z3.And(step.takes[name], z3.Or(sent, written))
                passed.setdefault(party, []).append((happens, step.before))
        for party in meaning["tells"]:
            passed.setdefault(party, []).append((told(record, party), self.courses.end))
        return passed

    def someone_elses(self, ways, stated):
        """Whether an obligation is beyond the stated role, but not beyond the workflow."""

        def ask():
            met = z3.Not(z3.Or(ways))
            return not self._any(met, self.courses.within[stated]) and self._any(met)

        return self._remember(("elsewhere", stated, *(way.get_id() for way in ways)), ask)

    def same(self, one, other, stated):
        """Whether two demands are failed by the very same courses."""
        ids = [tuple(way.get_id() for way in ways) for ways in (one, other)]
        return ids[0] == ids[1] or self._remember(
            ("same", stated, *ids),
            lambda: not self._any(z3.Xor(z3.Or(one), z3.Or(other)), self.courses.within[stated]),
        )

    def _remember(self, key, ask):
        if key not in self._answers:
            self._answers[key] = ask()
        return self._answers[key]

    def _any(self, *rules):
        self.solver.push()
        self.solver.add(*rules)
        answer = self.solver.check()
        self.solver.pop()
        assert answer != z3.unknown
        return answer == z3.sat
