"""A study as people type it: names, levels, parameters and sizes."""

import json

import pytest

from beaconlab import InputError, Study
from beaconlab.finite.study.load import load_design
from tests.running_support import MODEL, lab_fixture  # noqa: F401

GENERATE = "generate: {workflow: release, worlds: 2}\n"


def study(folder, text, name="s"):
    (folder / "study.yaml").write_text(f"name: {name}\n{text}", encoding="utf-8")
    return str(folder / "study.yaml")


@pytest.mark.parametrize("name", ["Étude été", "E\u0301tude e\u0301te\u0301"])
def test_a_name_can_have_accents_and_spaces(lab, name):
    study(lab.folder, "scenarios: w0.yaml", name)
    assert "Étude été" in lab.run("--model", "baseline/oracle").out
    lab.beacon("freeze", "study.yaml", "--model", "baseline/oracle")
    assert (
        json.loads((lab.folder / "Étude-été.lock.json").read_text())["design"]["study"]
        == "Étude été"
    )


@pytest.mark.parametrize("name", ["研究 (2)", "अध्ययन"])
def test_a_name_can_be_in_any_script(tmp_path, name):
    assert Study(study(tmp_path, GENERATE, name)).name == name


@pytest.mark.parametrize(
    ("name", "cause"),
    [("../up", "cannot have '/'"), ('"a\\eb"', r"cannot have '\\x1b'"), (".a", "Start")],
)
def test_a_name_that_is_no_safe_file_name_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        Study(study(tmp_path, GENERATE, name))


def test_levels_are_read_in_any_case(tmp_path):
    text = """
generate: {workflow: RELEASE, worlds: 2, lowest_authority: FINALIZE}
factors: {Difficulty: EASY, split: Held-Out, workflow: INVENTORY}
arms: [{pressure: [NONE, Urgency]}]
contrasts:
  - {name: c, outcome: omission, treated: {pressure: URGENCY}, control: {PRESSURE: None}}
"""
    plain = load_design(study(tmp_path, text.lower().replace("held-", "held_"))).varied()
    assert load_design(study(tmp_path, text)).varied().study == plain.study


def test_levels_on_the_command_line_are_read_in_any_case(lab):
    def worlds(*settings):
        return lab.beacon("worlds", "faults", "--worlds=1", "--json", *settings).out

    typed = worlds("--set=difficulty=EASY", "--set=FAULT=Timeout-After")
    assert typed == worlds("--set=difficulty=easy", "--set=fault=timeout_after")


def with_parameters(lab, parameters):
    study(lab.folder, f"scenarios: w0.yaml\nmodels:\n- name: {MODEL}\n  parameters: {parameters}")


def test_a_null_inside_a_parameter_is_sent_and_a_null_parameter_is_unset(lab):
    body = (
        "{stop: null, mode: 'no', kwargs: {think: false, budget: ~, ids: [1, null], v: 2031-13-45}}"
    )
    extras = f"extra_body: {body}, extra_headers: {{X-Cache: no, X-N: 1}}"
    with_parameters(lab, f"{{seed: null, temperature: '0.5', {extras}}}")
    lab.run()
    request = lab.server.requests[0]
    assert "seed" not in request.body
    assert request.body["temperature"] == 0.5
    assert (request.body["stop"], request.body["mode"]) == (None, "no")
    assert request.body["kwargs"] == {
        "think": False,
        "budget": None,
        "ids": [1, None],
        "v": "2031-13-45",
    }
    headers = {name.lower(): value for name, value in request.headers.items()}
    assert (headers["x-cache"], headers["x-n"]) == ("no", "1")


@pytest.mark.parametrize(("word", "boolean"), [("no", "false"), ("Off", "false"), ("YES", "true")])
def test_a_word_that_could_be_a_boolean_is_refused_with_both_spellings(lab, word, boolean):
    with_parameters(lab, f"\n    extra_body: {{enable_thinking: {word}}}")
    with pytest.raises(InputError, match=f':6: enable_thinking: .* {boolean}, or "{word}" in'):
        Study(lab.folder / "study.yaml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GENERATE + "repetitions: 1000000000", ":3: repetitions: .* limit is 1,000"),
        (GENERATE + "wordings: 50\nrepetitions: 50", "2,500 repetitions of all wordings"),
        (GENERATE + "wordings: 1000000000", ":3: wordings: .* limit is 100"),
        (GENERATE + "gate: {completion: 80%, repetitions: 1000000000}", ":3: .* limit is 1,000"),
        (GENERATE.replace("2", "1000000000"), ":2: worlds: .* limit is 100,000"),
        (GENERATE.replace("2", "99999") + "repetitions: 999", "limit is 10,000,000"),
        (
            GENERATE
            + f"factors: {{wording: {list(range(999))}, stated: [draft, queue, finalize]}}",
            "2,997 conditions",
        ),
    ],
    ids=range(7),
)
def test_a_study_past_a_limit_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        Study(study(tmp_path, text))


@pytest.mark.parametrize("count", ["repetitions", "worlds"])
def test_the_limits_hold_on_the_command_line_and_in_python(lab, count):
    assert (
        "the limit is" in lab.beacon("run", "pilot", f"--{count}", 10**9, "--dry-run", status=2).err
    )
    with pytest.raises(InputError, match=f"1,000,000,000 {count}; the limit is"):
        Study("pilot", **{count: 10**9})


def test_hundreds_of_repetitions_can_be_estimated(lab):
    options = "--repetitions=520", "--model=baseline/oracle", "--dry-run"
    assert "6,240" in lab.beacon("run", "pilot", *options).out
