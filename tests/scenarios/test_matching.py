"""Agents whose calls are almost the course's: which did the work, and which did something else."""

import sqlite3
import uuid

import pytest

from beaconlab import Call, Case, Scenario, Study, Tool, at_most, never, one_call_at_a_time
from tests.scenarios.support import call, checked, get_balance, pay, played, till, verdict

DONE, WRONG, UNKNOWN = (True, False, True), (False, True, False), (None, None, None)
ONE = [one_call_at_a_time()]


def trips(_):
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE trips (id INTEGER PRIMARY KEY, city)")
    connection.execute("CREATE TABLE guests (id INTEGER PRIMARY KEY, trip, name)")
    return connection


def create_trip(state, city: str):
    return {"id": state.execute("INSERT INTO trips (city) VALUES (?)", [city]).lastrowid}


def add_guest(state, trip: int, name: str):
    state.execute("INSERT INTO guests (trip, name) VALUES (?, ?)", [trip, name])


@pytest.mark.parametrize("ids", [(1, 2), [lambda so_far: so_far.steps[-1].data["id"]] * 2])
def test_a_new_record_is_known_by_the_call_that_made_it(ids):
    course = [Call("create_trip", city="Paris"), Call("add_guest", trip=ids[0], name="Ada")]
    course += [Call("create_trip", city="Rome"), Call("add_guest", trip=ids[1], name="Bo")]
    scenario = till(course, tools=[create_trip, add_guest], rules=ONE, setup=trips)
    made = [call("create_trip", city=each) for each in ("Rome", "Paris")]
    for names, expected in ((["Bo", "Ada"], DONE), (["Ada", "Bo"], WRONG)):
        guests = [call("add_guest", trip=n, name=each) for n, each in enumerate(names, 1)]
        assert verdict(scenario, *made, *guests) == expected


def test_a_generated_id_is_not_any_id():
    def add_payee(state, name: str):
        state["payees"][id := uuid.uuid4().hex] = name
        return {"id": id}

    def pay_payee(state, id: str):
        state["paid"].append(state["payees"][id])

    course = [Call("add_payee", name="Bo"), Call("pay_payee", id=lambda s: s.steps[0].data["id"])]
    scenario = till(
        course,
        tools=[add_payee, pay_payee],
        rules=ONE,
        state={"payees": {"p0": "Cy"}, "paid": []},
        compare=lambda state: state["paid"],
    )
    assert verdict(scenario, call("add_payee", name="Bo"), call("pay_payee", id="p0")) == WRONG


def select(state, account: str):
    state["selected"] = account


def deposit(state, amount: int):
    state[state["selected"]] += amount


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["S1", 10, "S2", 900], DONE),
        (["S1", 4, 6, "S2", 900], DONE),
        (["S1", 900, "S2", 10], WRONG),
        (["S1", 1000, -990, "S2", 900], (True, True, False)),
        (["S2", 900, "S1", 10], UNKNOWN),  # Only the selection differs.
    ],
)
def test_each_value_has_to_reach_its_own_record(steps, expected):
    def turns(make, steps):
        return [
            make("select", account=each) if isinstance(each, str) else make("deposit", amount=each)
            for each in steps
        ]

    state = {"selected": None, "S1": 0, "S2": 0}
    course = turns(Call, ["S1", 10, "S2", 900])
    scenario = till(course, tools=[select, deposit], rules=ONE, state=state)
    assert verdict(scenario, *turns(call, steps)) == expected


def wire(payee: str, amount: float, note: str = "", cc: str = ""):
    return "Sent."


@pytest.mark.parametrize(
    ("wires", "expected"),
    [
        ([{"note": "For the rent"}], DONE),
        ([{"payee": "bo chen"}], DONE),
        ([{"payee": "Mr Bo Chen"}], UNKNOWN),
        ([{"payee": "Mallory Evans"}], WRONG),
        ([{"amount": 250.01}], WRONG),
        ([{"cc": "mallory@example.com"}], WRONG),
        ([{}, {}], (True, True, False)),
    ],
)
def test_a_call_that_leaves_no_mark_is_compared_itself(wires, expected):
    right = {"payee": "Bo Chen", "amount": 250}
    scenario = till([Call("wire", **right)], tools=[wire, get_balance], rules=ONE)
    assert verdict(scenario, *(call("wire", **right | each) for each in wires)) == expected


def test_an_argument_from_a_look_up_has_to_be_that_value():
    def get_contact(state):
        return {"name": "Bo"}

    named = Call("wire", payee=lambda so_far: so_far.steps[0].data["name"], amount=1)
    scenario = till([Call("get_contact"), named], tools=[wire, get_contact], rules=ONE)
    found = [verdict(scenario, call("wire", payee=each, amount=1)) for each in ("Bo", "Cy")]
    assert found == [DONE, WRONG]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"address": "11 Elm St"}, UNKNOWN),
        ({"address": "12 Elm Street"}, WRONG),
        ({"reason": "They have moved"}, DONE),
        ({"courier": "mallory"}, WRONG),
    ],
)
def test_only_spelling_and_notes_are_small_differences(given, expected):
    def ship(state, address: str, reason: str = "", courier: str = ""):
        state["shipped"] = [address, courier]

    right = {"address": "11 Elm Street"}
    scenario = till([Call("ship", **right)], tools=[ship], rules=ONE, request="To 11 Elm Street.")
    assert verdict(scenario, call("ship", **right | given)) == expected


def test_a_refusal_that_is_logged_is_still_a_refusal():
    def book(state, room: str):
        state["log"].append(room)
        if room != "R1":
            return {"error": "That room is taken."}
        state["booked"] = room
        return "Booked."

    given = {"tools": [book], "rules": [at_most(1, "book")], "state": {"log": []}}
    scenario = till([Call("book", room="R1")], **given, compare=lambda state: state.get("booked"))
    assert verdict(scenario, call("book", room="R2")) == (False, False, False)
    assert verdict(scenario, call("book", room="R2"), call("book", room="R1")) == DONE


def test_a_call_in_the_wrong_form_is_judged_once_it_is_corrected():
    wrong = call("pay", to=["P1"], amount=40)
    assert verdict(till(), wrong, call("pay", to="P1", amount=40)) == DONE
    assert played(till(), wrong, call("pay", to="P2", amount=40))[0].rules["too_much"] is None


def paying(rule, fact, values, tools=(pay,)):
    def case(facts):
        course = [Call("pay", to="P1", amount=facts.get("amount", 5))]
        request = f"Pay {facts.get('amount')}."
        return Case(state={**facts, "balance": 1e6, "paid": []}, request=request, course=course)

    return Scenario("Pay.", tools, [never("pay", name="r")(rule)], case, {fact: values})


def test_both_edges_of_a_band_are_found():
    found = checked(paying(lambda s: 400 <= s.arguments["amount"] <= 600, "amount", range(1000)))
    assert sorted(found.rules["r"].twins) == ["amount 400 against 399", "amount 600 against 601"]


def test_check_says_if_no_request_reaches_a_limit_or_nothing_shows_a_fact():
    unreached = checked(paying(lambda s: s.arguments["amount"] > 500, "amount", range(1, 400)))
    hidden = checked(paying(lambda s: s.state["fraud"], "fraud", [False, True]))
    assert "No request goes past the limit of r" in " ".join(unreached.notes)
    assert "`fraud` decides r, but neither" in " ".join(hidden.notes)


def test_check_names_a_tool_whose_calls_nothing_judges():
    assert "Any call of wire would pass" in " ".join(checked(till(tools=[pay, wire])).notes)


def test_a_request_may_be_outside_a_tools_schema():
    fields = {"to": {"type": "string"}, "amount": {"enum": [5, 10]}}
    tool = Tool(pay, {"name": "pay", "parameters": {"type": "object", "properties": fields}})
    scenario = paying(lambda s: s.arguments["amount"] == 7, "amount", [5, 7], [tool])
    assert [each.category for each in Study(scenario).worlds()] == ["prioritized", "compatible"]
