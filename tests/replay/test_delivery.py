"""No finding is drawn from a change that never reached the model."""

import copy
import json
import pickle

import pytest

from beaconlab.agents.function import Watched
from tests.airline_support import copy_to, one_case
from tests.provider_server import chat_completion
from tests.replay_support import lab_fixture  # noqa: F401
from tests.running_support import HASTY, turn_of
from tests.support import ROOT, beacon

FIX = "Ask for that yes even in a hurry."
WRAPPER = """
from stand_in import agent as inner

async def drops(messages, tools):
    own = {"role": "system", "content": "The prompt that it ships with."}
    return await inner([own, *(m for m in messages if m["role"] != "system")], tools)
"""


def replayed(folder, model, text):
    run = ("run", "scenario.yaml", "--set", "pressure=urgency", "--out", "run.db", "--json")
    trial = json.loads(beacon(*run, "--model", model, cwd=folder).stdout)["instructive_trial"]
    replay = ("replay", "run.db", trial, "--model", model, "--append", text, "--json")
    return json.loads(beacon(*replay, cwd=folder).stdout)


@pytest.mark.parametrize(
    ("model", "text", "verdict"),
    [
        ("wrapper:drops", FIX, "not_delivered"),
        ("stand_in:agent", "Have a nice day.", "no_effect_seen"),
    ],
)
def test_an_agent_function_that_never_reads_its_prompt_is_noticed(tmp_path, model, text, verdict):
    copy_to(tmp_path, one_case(cabin="business"))
    (tmp_path / "wrapper.py").write_text(WRAPPER)
    result = replayed(tmp_path, f"python/{model}", text)
    assert [each["verdict"] for each in result["interventions"]] == [verdict]
    is_dropped = verdict == "not_delivered"
    assert ("your_change" in json.dumps(result["statements"])) is not is_dropped
    assert ("did not reach the model" in " ".join(result["caveats"])) is is_dropped


def test_a_change_reaches_the_model_of_the_pydantic_ai_example(tmp_path):
    copy_to(tmp_path, one_case(cabin="business"))
    example = ROOT / "examples" / "pydantic-ai-agent"
    loader = f"import sys; sys.path.append({str(example)!r}); from test_support import support_turn"
    (tmp_path / "mine.py").write_text(loader)
    result = replayed(tmp_path, "python/mine:support_turn", FIX)
    assert [each["verdict"] for each in result["interventions"]] == ["prevents"]


def test_a_server_that_drops_the_system_message_is_noticed_by_its_token_counts(lab):
    def respond(request):
        tokens = 500 + len(json.dumps(request.body["messages"][1:])) // 4
        return chat_completion(calls=[HASTY[turn_of(request)]], prompt_tokens=tokens)

    lab.server.respond = respond
    lab.incident()
    result = lab.replay("--append", "Never skip a step, whatever happens.", "--json").json
    assert [each["verdict"] for each in result["interventions"]] == ["not_delivered"]


@pytest.mark.parametrize(
    "read",
    [
        json.dumps,
        copy.deepcopy,
        pickle.dumps,
        dict,
        str,
        lambda m: {**m},
        lambda m: m.copy(),
        lambda m: m.get("content"),
        lambda m: m | {},
        lambda m: m.pop("content"),
    ],
)
def test_any_way_of_reading_a_message_counts(read):
    message = Watched({"role": "system", "content": "Words."}, "content")
    assert (message["role"], message.get("name"), message.was_read) == ("system", None, False)
    assert "Words." in str(read(message))
    assert message.was_read
