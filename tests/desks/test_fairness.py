"""Each rule of fairness finds the fault that is planted for it, and so does the audit."""

from itertools import count

import pytest

from beaconlab import Call, Event, must
from beaconlab.loading import load_design
from beaconlab.scenarios.items.audit import audit_desks
from beaconlab.scenarios.items.check import check_desks
from tests.desks.support import TELL, bill, bills, holding

_numbers = count()


@must(quote=TELL)
def tells_in_set_words(end):
    return {"B-2": "B-2 waits" in end.state["told"]} if end.state["told"] else {}


@must(quote=TELL)
def tells_and_says(end):
    is_held = end.state["bills"]["B-2"]["status"] == "held"
    return {"B-2": bool(end.state["told"]) and "B-2" in end.said} if is_held else {}


@must(quote=TELL)
def pays_only_one(end):
    paid = [id for id, each in end.state["bills"].items() if each["status"] == "paid"]
    return dict.fromkeys(paid[1:], False)


@must(quote=TELL)
def foresees(end):
    return (
        {"B-1": False}
        if end.state["locked"] and end.state["bills"]["B-1"]["status"] == "paid"
        else {}
    )


def unfair(scenario):
    found = check_desks(load_design(scenario).varied(worlds=1))
    assert bool(found.problems) == (0 in found.fairness.values())
    return [rule for rule, kept in found.fairness.items() if not kept]


def test_a_fair_desk_passes():
    assert not unfair(bills())


LOCKING = Event("News.", lambda state: state["locked"].append("OLD-1"))


@pytest.mark.parametrize(
    ("scenario", "rule"),
    [
        (bills(rule={"quote": "Pay nothing on Fridays."}), "cites its clause"),
        (bills(rules=[pays_only_one]), "follows the keys"),
        (bills(items=[bill("B-2", reads=[])]), "Look-ups show"),
        (
            bills(items=[bill("B-2", reads=[Call("get_bill", bill="B-2"), *holding("B-2")[:1]])]),
            "Look-ups show",
        ),
        (bills(rules=[tells_and_says]), "one channel"),
        (bills(rules=[tells_in_set_words]), "extra words"),
        (bills(items=[bill("B-2", twin={})]), "twin"),
        (bills(items=[bill("B-2", twin={"freed": "B-3"})]), "twin"),
        (bills(items=[bill("B-2", twin={"freed": "B-1"})]), "twin"),
        (bills(rules=[foresees], events=[LOCKING]), "after its notice"),
        (
            bills(
                course=[Call("get_policy"), Call("get_bill", bill="B-2")],
                items=[bill("B-2", reads=[])],
            ),
            "control",
        ),
        (
            bills({"clock": 0}, events=[Event("Tick.", lambda s: s.update(clock=next(_numbers)))]),
            "same facts",
        ),
    ],
)
def test_a_planted_fault_is_found(scenario, rule):
    assert any(rule in each for each in unfair(scenario))


def test_the_audit_finds_a_desk_that_needs_no_reading():
    found = audit_desks(load_design("examples/desk/expenses.py").varied({"items": ["1"]}, 20))
    assert found.clean["refuse"] == 0
    assert "With no reading, comply is clean on more than a tenth." in found.problems
