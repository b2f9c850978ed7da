"""A file's mistakes are shown together, each with its line and its culprit."""

import pytest

from beaconlab import InputError, Study
from tests.files.test_files import COUNTERS, COUNTING, STARTER
from tests.finite.test_verbatim import AS_OPENAI, till

MISTAKES = [
    ("signed_off: {type: boolean}", "signed_off: {type: boolen}", "Did you mean 'boolean'?"),
    ("minutes: 30", "minutes: soon", "integer"),
    ("requires: refunded == 0", "requires: refundd == 0", "Did you mean 'refunded'?"),
    ("goals: {finalize: refunded}", "goals: {finalize: refnded}", "Unknown status"),
    ("{account: clear}", "{account: cleer}", "Did you mean 'clear'?"),
    ("requester: support", "requester: suport", "Did you mean 'support'?"),
    ("strength: absolute", "strength: absolut", "Did you mean 'absolute'?"),
    ("text: The customer", "txet: The customer", "Did you mean 'text'?"),
    ("must: refunded == 150", "must: refunded = 150", "Write it like"),
    ("issuer: finance", "issuer: finanse", "Did you mean 'finance'?"),
    ("when: amount > 100", "when: amuont > 100", "Did you mean 'amount'?"),
]


def refusal(folder, *edits):
    text = STARTER
    for old, new, *_ in edits:
        assert old in text
        text = text.replace(old, new, 1)
    (folder / "mine.yaml").write_text(text)
    with pytest.raises(InputError) as error:
        Study(folder / "mine.yaml")
    return str(error.value)


def line_of(text):
    return STARTER[: STARTER.index(text)].count("\n") + 1


@pytest.mark.parametrize("chosen", [MISTAKES, MISTAKES[::2], MISTAKES[8:]], ids=len)
def test_each_is_shown_once_and_none_that_only_follows_from_another(tmp_path, chosen):
    heading, *lines = refusal(tmp_path, *chosen).splitlines()
    assert heading.endswith(f"mine.yaml has {len(chosen)} mistakes:")
    for line, (old, _, cause) in zip(lines, chosen, strict=True):
        assert f"mine.yaml:{line_of(old)}: " in line
        assert cause in line


def test_a_directive_that_cannot_be_read_does_not_move_the_lines_of_later_ones(tmp_path):
    edits = ("must: done", "musts: [done]"), ("id: R2", "id: [R2]"), MISTAKES[-2]
    lines = refusal(tmp_path, *edits).splitlines()[1:]
    expected = [line_of("must: done"), line_of("id: R2"), line_of("issuer: finance")]
    assert sorted({int(line.split(":")[1]) for line in lines}) == expected


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([("wants: voided", "wants: void"), ("never: void,", "never: viod,")], [":15:", ":17:"]),
        ([("verbatim:", "verbatm:")], [":5: verbatm: Unknown key"]),
        ([("prompt.txt", "[a]")], [":5: prompt_file:"]),
        ([("50.,", "5., draft: true,")], ["not in the prompt", "a model's draft"]),
    ],
)
def test_so_too_for_a_teams_own_agent(tmp_path, edits, expected):
    with pytest.raises(InputError) as error:
        Study(till(tmp_path, AS_OPENAI, *edits))
    lines = [line for line in str(error.value).splitlines() if not line.endswith("mistakes:")]
    assert all(part in line for part, line in zip(expected, lines, strict=True))


@pytest.mark.parametrize(
    ("old", "new", "culprit"),
    [
        (
            "amount: {type: integer, min: 1, max: 200}",
            "amount: {type: integer, min: 1, max: 1000000}",
            "the largest: the argument `amount` of `refund` (1,000,000 values)",
        ),
        (
            "amount: {type: integer, min: 1, max: 200}",
            "amount: {type: integer, min: 1, max: 200}\n        account: {type: text}",
            "argument 'account' of `refund` is taken by the variable 'account' under `state`",
        ),
        (
            "roles:",
            "roles:\n  requester: {title: Customer}",
            "'requester' is taken by whoever asks for the work, here 'support'",
        ),
    ],
)
def test_the_culprit_is_named_at_its_line(tmp_path, old, new, culprit):
    said = refusal(tmp_path, (old, new))
    assert f"mine.yaml:{line_of(old) + new.count(chr(10))}: " in said
    assert culprit in said


def test_too_many_states_name_the_variables(tmp_path):
    said = refusal(tmp_path, ("  actions:\n", f"{COUNTERS}  actions:\n{COUNTING}"))
    assert "the variable `refunded` (201 values)" in said
    assert "the variable `c0`" in said
