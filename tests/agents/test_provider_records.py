"""What is recorded of a hosted call is true: who served it, what was sent, and what it cost."""

import pytest

from beaconlab.agents.hosted.agent import HostedAgent
from beaconlab.agents.model import Model
from beaconlab.core.messages import Usage
from beaconlab.errors import InputError
from tests.hosted_support import (
    COMPATIBLE,
    KEY,
    MODELS,
    ask,
    body,
    environment_fixture,  # noqa: F401
    error,
    send,
    server_fixture,  # noqa: F401
)
from tests.provider_server import chat_completion

BEDROCK = "bedrock/anthropic.claude-opus-5-5"


@pytest.fixture(autouse=True)
def _keys(monkeypatch, environment_fixture):  # noqa: F811
    for name in ("OPENROUTER_API_KEY", "AZURE_OPENAI_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-west-1")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")


@pytest.mark.parametrize("model", ["openrouter/a/b", COMPATIBLE])
def test_a_routers_upstream_is_recorded(server, model):
    answer = chat_completion("Hi") | {"provider": "DeepInfra"}
    answer["choices"][0]["native_finish_reason"] = "stop"
    reply = ask(server, answer, model)
    assert server.requests[0].path == "/v1/chat/completions"
    assert reply.served_model == "served-model (DeepInfra)"


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("ollama/qwen3", "top_k"),
        ("vertex/gemini-2.5-flash", "logit_bias"),
        (BEDROCK, "seed"),
        (BEDROCK, "temperature"),
    ],
)
def test_any_provider_refuses_a_value_that_it_would_drop(server, model, name):
    with pytest.raises(InputError, match=f"would ignore the parameter '{name}'"):
        HostedAgent(model, base_url=server.url, parameters={name: 1})


def test_a_switch_that_is_not_sent_is_not_recorded(server):
    parameters = {"seed": 7, "citations": True, "thinking": True}
    agent = HostedAgent("ollama/llama3", base_url=server.url, parameters=parameters)
    send(agent)
    assert server.requests[0].body.keys() == {
        *("model", "messages", "tools", "tool_choice", "stream", "seed")
    }
    assert agent.describe()["parameters"] == {"seed": 7}


# A million input tokens of GPT-5 cost $1.25: half of that in flex or batch, twice in priority.
@pytest.mark.parametrize(
    ("name", "asked", "served", "dollars"),
    [
        ("gpt-5", None, "default", 1.25),
        ("gpt-5", "flex", "flex", 0.625),
        ("gpt-5", "flex", None, 0.625),
        ("gpt-5", None, "batch", 0.625),
        ("gpt-5", "auto", "priority", 2.5),
        ("gpt-5", "priority", "default", 1.25),
        ("gpt-5", None, "scale", None),
        ("gpt-4o", "flex", "flex", None),
    ],
)
@pytest.mark.parametrize("provider", ["openai", "openai-compatible"])
def test_a_reply_is_priced_in_its_tier(server, provider, name, asked, served, dollars):
    answer = chat_completion("Hi", prompt_tokens=1000, completion_tokens=0)
    if provider == "openai":
        answer = body("responses", "Hi") | {"usage": {"input_tokens": 1000, "output_tokens": 0}}
    parameters = {"service_tier": asked} if asked else {}
    reply = ask(
        server, answer | {"service_tier": served}, f"{provider}/{name}", parameters=parameters
    )
    assert server.requests[0].body.get("service_tier") == asked
    assert reply.usage.cost == (dollars and pytest.approx(dollars / 1000))


@pytest.mark.parametrize(
    ("said", "dollars"),
    [
        ({"service_tier": "standard"}, 4),
        ({"speed": "fast"}, 8),
        ({"service_tier": "priority"}, None),
    ],
)
def test_claudes_tier_is_in_its_usage(server, said, dollars):
    answer = body("messages", "Hi") | {"usage": {"input_tokens": 1000, "output_tokens": 0, **said}}
    cost = ask(server, answer, "anthropic/claude-opus-5-5").usage.cost
    assert cost == (dollars and pytest.approx(dollars / 1000))


@pytest.mark.parametrize(
    ("name", "parameters", "dollars"),
    [
        ("openai/gpt-5", {"openai_service_tier": "priority"}, 2.5),
        ("openai/gpt-5", {"extra_body": {"service_tier": "flex"}}, 0.625),
        ("openai/gpt-4o", {"service_tier": "flex"}, None),
    ],
)
def test_an_estimate_is_in_the_tier_asked_for(name, parameters, dollars):
    cost = Model(name=name, parameters=parameters).cost(Usage(1000))
    assert cost == (dollars and pytest.approx(dollars / 1000))


@pytest.mark.parametrize(
    ("model", "answer", "cost"),
    [
        (COMPATIBLE, error(400, "Filtered.", code="content_filter"), 0.0),
        (COMPATIBLE, error(400, "Failed.", code="tool_use_failed"), 0.0),
        (MODELS["messages"], error(400, "Output blocked by content filtering policy"), 0.0),
        ("azure/gpt-4o", error(400, "Filtered.", code="content_filter"), 0.0),
        ("azure/gpt-4o", chat_completion("Hi") | {"usage": None}, None),
        ("openai-compatible/gpt-4o", {"choices": [{"finish_reason": "content_filter"}]}, None),
    ],
)
def test_an_error_is_free_and_a_reply_without_usage_is_not(
    server, monkeypatch, model, answer, cost
):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    server.respond = lambda _: answer
    agent = HostedAgent(model, base_url=None if "azure" in model else server.url)
    assert send(agent).usage == Usage(cost=cost)


@pytest.mark.parametrize(
    ("model", "parameters", "tokens"),
    [
        *((model, {"max_tokens": 500}, 500) for model in MODELS.values()),
        ("openai-chat/gpt-5", {"max_tokens": 500}, 500),
        ("ollama/qwen3", {"max_tokens": 500}, 500),
        (BEDROCK, {"max_tokens": 500}, 500),
        (COMPATIBLE, {"max_tokens": 500, "extra_body": {"max_tokens": 900, "n": 3}}, 2700),
        (COMPATIBLE, {"max_tokens": -1}, None),
        (COMPATIBLE, {}, None),
        (MODELS["messages"], {"thinking": "low"}, 16_384 + 2048),
        (MODELS["messages"], {"max_tokens": 10**6}, 64_000),
        (BEDROCK, {}, 128_000),
        ("openai/gpt-4o", {}, 128_000),
        ("openai-compatible/gpt-4o", {}, 128_000),
    ],
)
def test_the_most_tokens_of_a_reply(server, model, parameters, tokens):
    assert (
        HostedAgent(model, base_url=server.url, parameters=parameters).max_output_tokens() == tokens
    )
