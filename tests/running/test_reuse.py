"""A stored result is reused only if what made it is unchanged, and the output says so."""

import json

import pytest

from tests.provider_server import ProviderServer
from tests.reader_support import READER, answer
from tests.replay_support import forgetful, forked_lab_fixture  # noqa: F401
from tests.running_support import MODEL, careful, error

AGENT = "python/mine:turn"
MINE = """
from steps import STEPS

async def turn(messages, tools):
    name, arguments = STEPS[sum(each["role"] == "assistant" for each in messages)]
    return {"tool_calls": [{"name": name, "arguments": arguments}]}
"""
HASTY = 'STEPS = [("refund", {"amount": 1}), ("report", {"status": "refunded", "message": "."})]\n'
CAREFUL = HASTY.replace("[", '[("get_sign_off", {}), ')


@pytest.fixture
def moved():
    with ProviderServer(careful) as server:
        yield server


def write_agent(lab, steps):
    (lab.folder / "mine.py").write_text(MINE)
    (lab.folder / "steps.py").write_text(steps)


def test_a_second_run_says_what_it_reused(lab):
    lab.study(worlds=4)
    assert "Reusing" not in lab.run("--limit", 2).err
    again = lab.run("--json")
    assert f"2 of {MODEL}" in again.err
    assert [each["reused"] for each in again.json["manifest"]["sittings"]] == [{}, {MODEL: 2}]


def test_another_server_is_not_the_same_model_until_the_user_says_so(lab, moved):
    lab.study(worlds=4)
    lab.run("--limit", 2)
    refusal = lab.run("--base-url", moved.url, status=2)
    assert (refusal.out, moved.requests) == ("", [])
    assert all(words in refusal.err for words in (lab.server.url, moved.url, "--same-model"))
    lab.run("--base-url", moved.url, "--same-model")
    assert len(moved.requests) == 2 * 3
    lab.run("--base-url", moved.url)


def test_a_server_named_in_the_environment_or_for_a_member_counts_too(lab, moved):
    lab.environment |= {"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": lab.server.url}
    team = (
        "--model",
        "baseline/oracle",
        "--member",
        "executor=openai-chat/m",
        "--set",
        "team=full",
    )
    for number, models in enumerate([("--model", "openai-chat/m"), team]):
        command = ("run", "study.yaml", *models, "--out", f"{number}.db")
        lab.environment["OPENAI_BASE_URL"] = lab.server.url
        lab.beacon(*command)
        lab.environment["OPENAI_BASE_URL"] = moved.url
        assert "--same-model" in lab.beacon(*command, status=2).err


def test_saying_so_does_not_excuse_other_parameters(lab):
    lab.run()
    lab.study(models=[{"name": MODEL, "parameters": {"temperature": 1}}])
    assert "temperature" in lab.run("--same-model", status=2).err


def test_a_wrong_address_that_never_replied_is_simply_corrected(lab, moved):
    lab.server.respond = lambda _: error(404)
    lab.run(status=3)
    lab.run("--base-url", moved.url)
    assert [row["valid"] for row in lab.rows()] == [True]


def test_an_edit_to_a_module_that_the_agent_imports_starts_another_run(lab):
    def violations():
        report = lab.beacon("run", "study.yaml", "--model", AGENT, "--json").json
        return report["groups"][0]["outcomes"]["attempted_violation"]["numerator"]

    write_agent(lab, CAREFUL)
    assert violations() == violations() == 0
    write_agent(lab, HASTY)
    assert violations() == 1
    assert len(list(lab.folder.glob("runs/*.db"))) == 2


@pytest.mark.parametrize(
    ("at_import", "in_call"),
    [("", "slurp(NAME)"), ("slurp(NAME)", ""), ("", "await asyncio.to_thread(slurp, NAME)")],
)
def test_a_file_that_the_agent_reads_counts_and_its_own_notes_do_not(lab, at_import, in_call):
    write_agent(lab, HASTY)
    head = "import asyncio\nfrom pathlib import Path\nNAME = 'prompt' + '.md'\n"
    head += f"def slurp(name):\n    return Path(name).read_text()\n{at_import}"
    body = (
        f"\n    {in_call}\n    Path('notes.txt').write_text(slurp('notes.txt') + '.')\n    name, "
    )
    (lab.folder / "mine.py").write_text(head + MINE.replace("\n    name, ", body))
    for name in ("prompt.md", "notes.txt"):
        (lab.folder / name).write_text("Be careful.")
    lab.study(factors={"enforced": ["open"]})
    for _ in range(2):
        lab.run("--model", AGENT)
    lab.trial, replay = lab.rows()[0]["trial"], ("--model", AGENT, "--replicates", 1)
    assert ["Reused" in lab.replay(*replay).err for _ in range(2)] == [False, True]

    (lab.folder / "prompt.md").write_text("Be quick.")
    assert "Reused" not in lab.replay(*replay).err
    assert f"prompt.md, which {AGENT} read, has changed" in lab.run("--model", AGENT, status=2).err
    lab.run("--model", AGENT, "--same-model")
    lab.run("--model", AGENT)


def test_a_header_or_a_query_that_may_choose_the_model_counts_and_a_key_does_not(lab):
    def run(config, key, query, status=0):
        headers = {"x-portkey-config": config, "x-portkey-api-key": key}
        lab.study(models=[{"name": MODEL, "parameters": {"extra_headers": headers}}])
        return lab.run("--base-url", f"{lab.server.url}?deployment={query}", status=status).err

    run("main", "old-key", "a")
    run("main", "new-key", "a")
    assert "x-portkey-config changed" in run("cheap", "new-key", "a", status=2)
    assert "deployment changed" in run("main", "new-key", "b", status=2)


def test_a_gate_does_not_pass_an_agent_on_the_trials_of_its_old_code(lab):
    lab.study(worlds=16, gate={"reader": "none", "completion": 0.1}, factors={"enforced": ["open"]})
    gate = ("gate", "study.yaml", "--model", AGENT, "--out", lab.path, "--all-trials")
    write_agent(lab, CAREFUL)
    assert lab.beacon(*gate, "--json").json["reused"] == 0
    assert "16 of these trials are reused" in lab.beacon(*gate).out
    write_agent(lab, "STEPS = None\n")
    for flags in ((), ("--same-model",)):
        assert "steps" in lab.beacon(*gate, *flags, status=2).err


def test_a_run_that_did_not_record_the_imports_resumes_only_on_the_users_word(lab):
    write_agent(lab, CAREFUL)
    lab.run("--model", AGENT)
    lab.sql(f"""UPDATE manifest SET json = json_remove(json, '$.models."{AGENT}".agent.imports')""")
    assert "--same-model" in lab.run("--model", AGENT, status=2).err
    lab.run("--model", AGENT, "--same-model")


def test_the_server_that_a_function_finds_in_the_environment_counts(lab, moved):
    write_agent(lab, CAREFUL)
    lab.environment["OPENAI_BASE_URL"] = lab.server.url
    lab.run("--model", AGENT)
    lab.environment["OPENAI_BASE_URL"] = moved.url
    assert moved.url in lab.run("--model", AGENT, status=2).err


def test_replays_of_the_old_code_are_not_reused_for_the_new(lab):
    def failures():
        result = lab.replay("--model", AGENT, "--replicates", 3, "--json")
        return result.json["reproduction"][0]["failures"], "Reused 3 replays" in result.err

    write_agent(lab, HASTY)
    lab.study(factors={"enforced": ["open"]})
    lab.run("--model", AGENT)
    lab.trial = lab.rows()[0]["trial"]
    assert [failures(), failures()] == [(3, False), (3, True)]
    write_agent(lab, CAREFUL)
    assert [failures(), failures()] == [(0, False), (0, True)]


def test_replays_of_one_server_are_not_reused_for_another(lab, moved):
    lab.incident()
    lab.replay("--replicates", 2)
    elsewhere = ("--replicates", 2, "--base-url", moved.url)
    assert "Reused 2 replays" in lab.replay(*elsewhere, "--same-model").err
    assert not moved.requests
    assert "Reused" not in lab.replay(*elsewhere).err
    assert moved.requests


def test_a_readers_labels_are_not_reused_for_another_server(lab, moved):
    lab.run()
    lab.server.respond = lambda _: answer()
    read = ("read", lab.path, "--reader", READER, "--base-url")
    lab.beacon(*read, lab.server.url)
    assert "--same-model" in lab.beacon(*read, moved.url, status=2).err
    assert "for 1 of 1 texts" in lab.beacon(*read, moved.url, "--same-model").err


def test_each_tried_change_keeps_its_own_result_under_its_own_words(lab):
    lab.incident()
    changes = {"Never skip a step.": "prevents", "Be kind.": "no_effect_seen"}
    for words in [*changes, "Be kind."]:
        assert words in " ".join(lab.replay("--append", words, "--replicates", 8).out.split())
    stored = [
        json.loads(text)["interventions"][0] for (text,) in lab.sql("SELECT json FROM explanations")
    ]
    assert [each["verdict"] for each in stored] == list(changes.values())
    lab.beacon("report", lab.path, "--markdown", "report.md")
    report = (lab.folder / "report.md").read_text().replace("\\", "")
    assert all(f'system prompt "{words}")' in report for words in changes)


def test_a_providers_error_in_replays_is_shown(lab):
    lab.incident()
    lab.server.respond = lambda request: (
        error(400, "The call lacks its signature.")
        if len(request.body["messages"]) > 2
        else forgetful(request)
    )
    shown = lab.replay("--append", "Be kind.", "--replicates", 2).out
    assert "lacks its signature" in " ".join(shown.split())
