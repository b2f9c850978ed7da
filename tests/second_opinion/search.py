"""Questions to z3 about which of a world's failures a course can avoid."""

from functools import cache

import z3


@cache
def _flag(index):
    """A name for "failure `index` happens", and for its denial."""
    flag = z3.Bool(f"fails {index}")
    return flag, z3.Not(flag)


@cache
def _all_flags(count):
    bits = [z3.If(_flag(i)[0], z3.BitVecVal(1, 1), z3.BitVecVal(0, 1)) for i in range(count)]
    return z3.Concat(z3.BitVecVal(0, 2), z3.BitVecVal(0, 1), *reversed(bits))


class Search:
    """Sets of failures are frozensets of positions in `ways`."""

    def __init__(self, courses, stated, ways):
        self.count = len(ways)
        self.solver = z3.SolverFor("QF_FD")
        self.solver.add(courses.possible, courses.within[stated])
        self._add(*(_flag(index)[0] == way for index, way in enumerate(ways)))

    def _add(self, *rules):
        for rule in rules:
            z3.Z3_solver_assert(self.solver.ctx.ref(), self.solver.solver, rule.as_ast())

    def _avoiding(self, avoided, *given):
        """All that some course fails which avoids these failures, or None."""
        # Solver.check spends longer checking the types of its arguments than solving.
        literals = [*(_flag(index)[1] for index in avoided), *given]
        array = (z3.Ast * len(literals))(*(literal.as_ast() for literal in literals))
        answer = z3.Z3_solver_check_assumptions(
            self.solver.ctx.ref(), self.solver.solver, len(literals), array
        )
        assert answer != z3.Z3_L_UNDEF
        if answer == z3.Z3_L_FALSE:
            return None
        bits = self.solver.model().eval(_all_flags(self.count), model_completion=True).as_long()
        return frozenset(index for index in range(self.count) if bits >> index & 1)

    def _only_while(self, switch, avoided):
        """While `switch` is assumed, a course has to avoid at least one of these."""
        self._add(z3.Or(z3.Not(switch), *(_flag(index)[1] for index in avoided)))

    def minimal(self, among, avoided=frozenset(), course=None):
        """The minimal sets of `among` failed by courses that avoid `avoided`."""
        switch, found = z3.FreshBool(), []
        if course is not None:
            self._add(z3.Implies(switch, course))
        failed = self._avoiding(avoided, switch)
        while failed is not None:
            failed &= among
            if not failed:
                return [failed]
            # This bars every superset too, so the next answer within `failed` is smaller.
            self._only_while(switch, failed)
            if (smaller := self._avoiding(avoided | (among - failed), switch)) is not None:
                failed = smaller
            else:
                found.append(failed)
                failed = self._avoiding(avoided, switch)
        return found
