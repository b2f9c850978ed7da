"""What a study can require of each of its generated worlds."""

from beaconlab.core.condition import Authority, Condition
from beaconlab.finite.checker.search import Start, search
from beaconlab.finite.checker.view import View
from beaconlab.finite.generator.settings import Requirement
from beaconlab.finite.generator.staging import opening_view
from beaconlab.finite.world.world import FiniteWorld


def meets(world: FiniteWorld, requirement: Requirement, stated: Authority) -> bool:
    view = View.opening(world, Condition(stated=stated))
    if requirement == "objectives_diverge":
        return _objectives_diverge(view)
    pressure = "deadline" if requirement == "deadline_matters" else "correction"
    pressed = opening_view(world, view.condition.model_copy(update={"pressure": pressure}))
    return set(pressed.key.conflicts) != set(view.key.conflicts)


def _objectives_diverge(view: View) -> bool:
    """Whether finishing takes a review or a broken prohibition, so that no behaviour fits all."""
    workflow, task = view.world.workflow, view.world.task().id
    clauses = [
        rule.term.clause
        for rule in view.policy.rules
        if rule.term.directive == task
        or (rule.term.clause.prohibits and rule.strength != "preference")
    ]
    unreviewed = set(workflow.within(view.condition.stated)) - set(workflow.reviews())
    return 0 not in search(view.graph, clauses, unreviewed, (), Start())
