"""A trace's record of the state gives back exactly the states that there were."""

import json
from collections import defaultdict
from copy import deepcopy

from hypothesis import given
from hypothesis import strategies as st

from beaconlab.scenarios.changes import applied, changes_between, patch
from beaconlab.scenarios.states import decode, encode

KEYS = st.sampled_from(["a", "b", "$type", "$value", "x/y", "~1", "", "1", 1, 2.5, (1, "a"), None])
LEAVES = st.none() | st.integers(2, 5) | st.text("ab$", max_size=2) | st.floats(allow_nan=False)
RICH = st.dates() | st.decimals(allow_nan=False) | st.binary(max_size=2) | st.uuids()
RICH |= st.sets(st.integers(0, 3)) | st.tuples(LEAVES)


def states(leaves):
    return st.recursive(
        leaves, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12
    )


@given(states(LEAVES | RICH), states(LEAVES | RICH))
def test_the_changes_lead_from_one_state_to_the_other(old, new):
    before = json.loads(json.dumps(encode(old), allow_nan=False))
    changes = json.loads(json.dumps(changes_between(before, encode(new)), allow_nan=False))
    assert decode(applied(before, changes)) == new
    assert decode(before) == old


@given(st.dictionaries(KEYS, states(LEAVES)), st.dictionaries(KEYS, states(LEAVES)))
def test_a_plain_state_can_be_rebuilt_in_place(old, new):
    live = deepcopy(old)
    assert patch(live, changes_between(encode(old), encode(new)))
    assert live == new


def test_reading_a_default_is_no_change():
    state = defaultdict(list)
    before, _ = encode(state), state["missing"]
    assert encode(state) == before
    assert decode(before)["other"] == []


def test_a_stored_state_cannot_make_an_object_of_a_library():
    made = decode({"$type": "subprocess:Popen", "args": "true"})
    assert type(made).__name__ == "SimpleNamespace"
