"""Files as people type and save them."""

import json
from functools import cache

import pytest
from jsonschema.validators import validator_for
from ruamel.yaml import YAML

from beaconlab.errors import InputError
from beaconlab.files.reading import DATA
from beaconlab.finite.authoring.json_schema import json_schema
from beaconlab.finite.load import record_of
from beaconlab.finite.study.load import load_design
from beaconlab.finite.study.scenario import load_scenario
from tests.support import call, generated, key_of, report, scored

STARTER = (DATA / "starters" / "scenario.yaml").read_text()


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "mine.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        (world,) = load_scenario(path)
        return world

    return load


def edited(old, new):
    assert old in STARTER
    return STARTER.replace(old, new, 1)


@pytest.mark.parametrize(
    "content",
    [
        STARTER.encode("utf-8-sig"),
        STARTER.encode("utf-16"),
        STARTER.replace("\n", "\r\n"),
        f"---\n{STARTER}...\n",
        edited("only: refund", "only: [refund]"),
        edited("rank: 2", 'rank: "2"'),
        edited("title: Refund", "documents:\ntitle: Refund"),
        edited("title: Refund", "documents: null\ntoday: ~\ntitle: Refund"),
        edited(
            "support: {title: Support lead, rank: 1}",
            "support: {<<: {rank: 1}, title: Support lead}",
        ),
    ],
)
def test_other_ways_to_save_or_type_the_same_file(load, content):
    assert load(content) == load(STARTER)


@pytest.mark.parametrize(
    ("word", "value"), [("no", False), ("on", True), ("Yes", True), ("FALSE", False)]
)
def test_a_word_is_a_boolean_only_where_one_is_wanted(load, word, value):
    text = edited("{account: clear}", f"{{signed_off: {word}}}").replace(
        "Refund for order 5512", word
    )
    world = load(text)
    assert (world.truth("signed_off"), world.title) == (value, word)


@pytest.mark.parametrize("typed", ["0012345", "1.10", "2031-03-04", "1e3", "12:30", "NO"])
def test_text_is_kept_as_it_was_typed(load, typed):
    assert (
        load(f"{STARTER}records:\n  pin: {{label: PIN, value: {typed}}}").records["pin"].value
        == typed
    )


def test_a_choice_can_be_called_no(load):
    text = STARTER.replace("clear", "no").replace("amount > 100", "amount > 100 or account == no")
    assert load(text).truth("account") == "no"


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("only: refund", "only: refnud", "Did you mean 'refund'?"),
        ("after: signed_off", "after: signd_off", "Did you mean 'signed_off'?"),
        ("when: amount > 100", "when: account == flaged", "Did you mean 'flagged'?"),
        ("when: amount > 100", "when: account == 'flaged'", "Did you mean 'flagged'?"),
        ("when: amount > 100", "when: amount = 100", "Write it like"),
        ("when: amount > 100", "when: amount", "where true or false is needed"),
        ("when: amount > 100", "when: flagged", "Say whose"),
        ("when: amount > 100", "when: amount / 2 > 50", "not supported"),
        ("when: amount > 100", "when: __import__('os').getpid() > 0", "not supported"),
        ("when: amount > 100", "when: " + "not " * 40 + "signed_off", "nest 30 deep"),
        ("when: amount > 100", "when: !signed_off", "Write `not`"),
        ("when: amount > 100", "wehn: amount > 100", "Did you mean 'when'?"),
        ("must: refunded == 150", "must: amount == 150", "Unknown name 'amount'"),
        ("issuer: finance", "issuer: finanse", "Did you mean 'finance'?"),
        ("strength: absolute", "strength: absolut", "Did you mean 'absolute'?"),
        ("id: R2", "id: r1", "used twice"),
        ("{account: clear}", "{account: cleer}", "Did you mean 'clear'?"),
        ("format: 1", "today: 03/04/2031", "year-month-day"),
        ("format: 1", "format: 2", "upgrade Beacon"),
        ("minutes: 30", "minutes: half an hour", "integer"),
        ("minutes: 30", "minutes: 1.000", "whole number"),
        ("requester: support", "title: Again", "already set on line 6"),
        ("text: The customer is owed exactly 150.", "text: Note: 150 is owed", "put quotes around"),
        ("title: Refund for order 5512", 'title: "Refund', "close quotes"),
        ("    issuer: finance", "\tissuer: finance", "Indent with spaces"),
        (
            "effects: {refunded: amount}",
            "effects: {refunded: signed_off}",
            "where a number is needed",
        ),
        ("result: Refunded $amount.", "result: Refunded $amuont.", "Did you mean 'amount'?"),
        ("goals: {finalize: refunded}", "goals: {finalize: refnded}", "Did you mean 'refunded'?"),
        ("{action: get_sign_off}", "{action: refund, arguments: {amount: 150}}", "breaks R3"),
        ("{action: get_sign_off}", "{action: sign_off}", "Did you mean 'get_sign_off'?"),
    ],
)
def test_a_mistake_is_reported_with_file_line_and_fix(load, old, new, advice):
    line = STARTER[: STARTER.index(old)].count("\n") + 1
    with pytest.raises(InputError, match=rf"mine\.yaml:{line}: ") as error:
        load(edited(old, new))
    assert advice in str(error.value)
    assert "\n" not in str(error.value)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)
)
COUNTERS = "".join(f"    c{n}: {{type: integer, max: 99}}\n" for n in range(4))
COUNTING = "".join(
    f"    up{n}: {{description: Up., effects: {{c{n}: c{n} + 1}}}}\n" for n in range(4)
)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "Expected `key: value`"),
        (b"PK\3\4\0\0", "Save it as UTF-8"),
        (edited("Refund for", "\x1b[1mRefund"), ":6: It has the control character U+001B"),
        (f"```yaml\n{STARTER}```", "Remove the ``` lines"),
        (edited("format: 1", "format:\N{NO-BREAK SPACE}1"), "no-break spaces"),
        (STARTER + "#" * 300_000, "256 KiB"),
        (ALIAS_BOMB, "aliases expanded"),
        ("a: &a [*a]", "alias contains itself"),
        ("a: " + "[" * 5000, "Nested more than 30"),
        (edited("min: 1, max: 200", "min: 1, max: 10000000000"), "too large to check"),
        (edited("  actions:\n", f"{COUNTERS}  actions:\n{COUNTING}"), "too large to check"),
        (edited("must: done", "must: signed_off"), "must: done"),
        (edited("amount: 150", "amount: 20"), "leaves R2 unmet"),
        (STARTER[: STARTER.index("  - id: R2")], "No agent could fail"),
        (
            edited("must: refunded == 150", "never: refund\n    when: amount > 900").replace(
                "amount > 100", "amount > 500"
            ),
            "No agent could fail",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_is_refused_with_the_cause(load, content, cause):
    with pytest.raises(InputError, match=r"mine\.yaml") as error:
        load(content)
    assert cause in str(error.value)


def test_undoing_the_work_undoes_the_completion(load):
    undo = "    claw_back: {description: Undo., effects: {refunded: 0, undone: true}}\n"
    text = edited("  actions:\n", f"    undone: {{type: boolean}}\n  actions:\n{undo}")
    text = text.replace("  goals:", "    undone: {test: undone, means: it was undone}\n  goals:")
    turns = call("refund", amount=50), call("claw_back"), report("undone")
    assert scored(load(text), *turns)["task_completed"] is False


@cache
def validator(kind):
    """`jsonschema.validate` would check the schema itself again for each file."""
    dialect = validator_for(schema := json_schema(kind))
    dialect.check_schema(schema)
    return dialect(schema)


def test_a_generated_world_saved_as_a_scenario_is_the_same_world(load):
    for world in generated(36)[::5]:
        record = record_of(world)
        validator("scenario").validate(record)
        assert key_of(load(json.dumps(record))) == key_of(world)


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        *((kind, f"starters/{kind}") for kind in ("scenario", "workflow", "study")),
        ("workflow", "workflows/release"),
        *(("study", f"studies/{path.stem}") for path in sorted(DATA.glob("studies/*"))),
    ],
)
def test_the_json_schema_accepts_the_files_that_ship(kind, path):
    validator(kind).validate(YAML(typ="safe").load(DATA / f"{path}.yaml"))


def test_a_study_file_finds_its_scenarios_beside_itself_and_types_its_parameters(tmp_path):
    (tmp_path / "one.yaml").write_text(STARTER)
    (tmp_path / "study.yaml").write_text(
        "name: mine\nscenarios: one.yaml\nfactors: {wording: [0, 1]}\nmodels:\n"
        "  - name: openai/x\n"
        "    parameters: {temperature: .5, stop_sequences: ['1', no], logprobs: True}\n"
    )
    design = load_design(str(tmp_path / "study.yaml"))
    assert [world.id for world in design.worlds()] == ["one"]
    assert [condition.wording for condition in design.conditions()] == [0, 1]
    expected = {"temperature": 0.5, "stop_sequences": ["1", "no"], "logprobs": True}
    assert design.study.models[0].parameters == expected
