"""The local agent, on the smallest real chat model.

PyTorch and Transformers are imported where they are used. They take ten seconds, and every worker
imports this file though only one runs it.
"""

import asyncio
import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from beaconlab.core.agent import Agent, CallFailed, Request
from beaconlab.core.messages import Message, Reply, Tool, ToolCall
from beaconlab.errors import InputError

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WEATHER = Tool(
    "get_weather",
    "Get the weather in a city.",
    {
        "type": "object",
        "properties": {"city": {"type": "string"}},
        "required": ["city"],
        "additionalProperties": False,
    },
)
STORY = Request((Message("user", "Write a very long story."),), ())


def local(name: str, **options: Any) -> Agent:
    from beaconlab.agents.local.agent import LocalAgent

    return LocalAgent(name, **options)


def weather_in(city: str) -> Request:
    return Request((Message("user", f"What is the weather in {city}?"),), (WEATHER,))


def ask(agent: Agent, *requests: Request) -> list[Reply]:
    async def gather() -> list[Reply]:
        return await asyncio.gather(*map(agent.reply, requests))

    return asyncio.run(gather())


@pytest.fixture(scope="module")
def agent() -> Iterator[Agent]:
    agent = local(MODEL, parameters={"temperature": 0, "max_tokens": 40})
    yield agent
    asyncio.run(agent.close())


def test_free_text(agent: Agent) -> None:
    (reply,) = ask(agent, Request((Message("user", "What is the capital of France?"),), ()))
    assert "Paris" in reply.text
    assert "<|im_end|>" not in reply.text
    assert (reply.calls, reply.served_model, reply.usage.cost) == ((), MODEL, 0.0)


def test_concurrent_calls_then_a_second_turn(
    agent: Agent, capfd: pytest.CaptureFixture[str]
) -> None:
    paris, tokyo = ask(agent, weather_in("Paris"), weather_in("Tokyo"))
    assert paris.calls == (ToolCall("call00001", "get_weather", '{"city": "Paris"}'),)
    assert tokyo.calls == (ToolCall("call00001", "get_weather", '{"city": "Tokyo"}'),)
    assert (paris.stop, paris.text) == ("end", "")
    assert 100 < tokyo.usage.cached_tokens < tokyo.usage.input_tokens

    scripted = ToolCall("call_2", "get_weather", paris.calls[0].arguments)
    history = (
        *weather_in("Paris").messages,
        Message("assistant", "", calls=(scripted,)),
        Message("tool", "Sunny.", answers=scripted),
    )
    (second,) = ask(agent, Request(history, (WEATHER,)))
    assert second.calls[0].id == "call00002"
    assert second.usage.cached_tokens > paris.usage.input_tokens
    assert capfd.readouterr().out == ""


def test_a_call_cut_short_is_text() -> None:
    agent = local(MODEL, parameters={"max_tokens": 3})
    (reply,) = ask(agent, weather_in("Paris"))
    asyncio.run(agent.close())
    assert (reply.stop, reply.calls, reply.usage.output_tokens) == ("length", (), 3)
    assert reply.text == '<tool_call>{"name": "get_'


@pytest.mark.parametrize(
    ("bad", "kind", "words"),
    [
        (Request((Message("user", "word " * 9000),), ()), "trial", "context holds 8192"),
        (Request(STORY.messages, (Tool("t", "", {"type": "x"}),)), "incompatible", "no grammar"),
    ],
)
def test_a_bad_request_fails_alone(agent: Agent, bad: Request, kind: str, words: str) -> None:
    with pytest.raises(CallFailed, match=words) as caught:
        ask(agent, bad)
    assert caught.value.kind == kind
    assert ask(agent, weather_in("Paris"))[0].stop == "end"


def test_close_cancels_replies_and_ends_the_thread() -> None:
    async def scenario() -> None:
        agent = local(MODEL, parameters={"temperature": 0})
        story = asyncio.create_task(agent.reply(STORY))
        await agent.reply(weather_in("Paris"))
        await agent.close()
        with pytest.raises(asyncio.CancelledError):
            await story

    before = set(threading.enumerate())
    asyncio.run(scenario())
    assert not [t for t in set(threading.enumerate()) - before if t.name == "beacon-local"]


def test_describe(agent: Agent) -> None:
    described = agent.describe()
    assert json.loads(json.dumps(described)) == described
    assert len(described["revision"]) == 40
    assert described["parameters"] == {"temperature": 0, "top_p": 1, "max_tokens": 40}
    assert (described["tool_calls"], described["grammar"]["string_length"]) == ("grammar", 300)


def test_a_folder_without_weights_fails_only_when_used(tmp_path: Path) -> None:
    from transformers import AutoConfig, AutoTokenizer

    AutoConfig.from_pretrained(MODEL).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(MODEL).save_pretrained(tmp_path)
    agent = local(str(tmp_path))
    assert agent.describe()["revision"] is None
    for _ in range(2):
        with pytest.raises(CallFailed, match="Cannot load") as caught:
            ask(agent, STORY)
        assert caught.value.kind == "unavailable"


def test_a_folder_whose_weights_were_written_over_is_another_model(tmp_path: Path) -> None:
    from transformers import AutoConfig

    def described_with(name: str, content: str) -> dict[str, Any]:
        (tmp_path / name).write_text(content)
        return local(str(tmp_path)).describe()

    AutoConfig.from_pretrained(MODEL).save_pretrained(tmp_path)
    first = described_with("model.safetensors", "epoch 1")
    assert described_with("training.log", "loss 0.4") == first
    assert described_with("model.safetensors", "epoch 2") != first


def test_an_unknown_model(tmp_path: Path) -> None:
    for name in (str(tmp_path), str(tmp_path / "missing"), ""):
        with pytest.raises(InputError, match=r"^Cannot open the local model .* Give a .*$"):
            local(name)


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"temprature": 1}, "Did you mean 'temperature'"),
        ({"top_p": 2}, "'top_p' is 2. Input should be less than or equal to 1"),
        ({"max_tokens": True}, "'max_tokens' is True"),
    ],
)
def test_wrong_parameters(parameters: dict[str, Any], words: str) -> None:
    with pytest.raises(InputError, match=words):
        local(MODEL, parameters=parameters)


def test_a_missing_library_names_the_fix() -> None:
    code = "import sys; sys.modules['torch'] = None; import beaconlab.agents.local.agent"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stderr.splitlines()[-1] == (
        "beaconlab.errors.InputError: A local model needs torch, which is not installed. "
        'Run: pip install "beaconlab[local]"'
    )


def test_the_prompt_under_a_template_with_a_date_and_no_system_role() -> None:
    from transformers import AutoTokenizer

    from beaconlab.agents.local.codec import render

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokenizer.chat_template = (
        "{{ strftime_now('%Y-%m-%d') }}{% for m in messages %}"
        "{% if m.role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"
        "[{{ m.role }}]{{ m.content }}{% endfor %}[assistant]"
    )
    call = ToolCall("a", "get_weather", '{"city": "Oslo"}')
    messages = [
        Message("system", "Be brief."),
        Message("user", "Weather?"),
        Message("assistant", "", calls=(call,)),
        Message("tool", "Rain.", answers=call),
    ]
    text = render(tokenizer, messages, [WEATHER])
    assert text.startswith("2025-01-01[user]")
    assert text.index(WEATHER.description) < text.index("Be brief.")
    assert text.endswith(
        "Be brief.\n\nWeather?"
        '[assistant]<tool_call>{"name": "get_weather", "arguments": {"city": "Oslo"}}</tool_call>'
        '[user]<tool_response>Rain.</tool_response>[assistant]<tool_call>{"name":'
    )
