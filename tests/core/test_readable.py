"""JSON is laid out as text, and none of it is lost or changed on the way."""

import pytest

from beaconlab.core.readable import call_in_words, readable


def test_records_and_lists_become_indented_lines():
    given = '{"note": "a\\nb", "rows": [{"id": "A", "paid": null}, {"id": "B, C"}], "to": [1, 2]}'
    lines = ["note:", "  a", "  b", "rows:", "  - id: A, paid: null", "  - id: B, C", "to: [1, 2]"]
    assert readable(given).splitlines() == lines


def test_numbers_stay_as_written_and_a_repeated_name_keeps_both_values():
    assert readable('{"amount": 1.10, "amount": 1e400}') == "amount: 1.10\namount: 1e400"


@pytest.mark.parametrize("text", ["Done.", '{"cut": ', "[]", "[" * 50 + "]" * 50, "[" * 100_000])
def test_anything_else_is_left_as_it_is(text):
    assert readable(text) == text


def test_a_long_argument_does_not_hide_the_next():
    assert call_in_words("pay", {"note": "x" * 999, "amount": 5}).endswith(", amount: 5)")
