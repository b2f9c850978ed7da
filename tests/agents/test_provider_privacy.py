"""A provider gets its own key and no other, at the address shown, and is told to keep nothing."""

import json

import pytest

from beaconlab.agents.hosted.agent import HostedAgent
from beaconlab.agents.hosted.providers import destination
from beaconlab.errors import InputError
from tests.hosted_support import (
    COMPATIBLE,
    KEY,
    MODELS,
    after,
    ask,
    body,
    environment_fixture,  # noqa: F401
    error,
    send,
    server_fixture,  # noqa: F401
)
from tests.provider_server import chat_completion

OPENAI_SECRETS = {
    "OPENAI_API_KEY": "secret-key",
    "OPENAI_ADMIN_KEY": "secret-admin",
    "OPENAI_ORG_ID": "secret-organisation",
    "OPENAI_PROJECT_ID": "secret-project",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: secret-header\nauthorization: Bearer secret-token",
}
ROUTED = chat_completion("Hi") | {"provider": "Upstream"}
ROUTED["choices"][0]["native_finish_reason"] = "stop"


def set_variables(monkeypatch, **variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize(
    ("model", "variable", "authorization"),
    [
        (COMPATIBLE, None, "Bearer no-key"),
        (COMPATIBLE, "OPENAI_COMPATIBLE_API_KEY", "Bearer own"),
        ("ollama/qwen3", None, "Bearer api-key-not-set"),
        ("vllm/qwen3", "VLLM_API_KEY", "Bearer own"),
        ("litellm/qwen3", None, "Bearer litellm-placeholder"),
        ("deepseek/deepseek-chat", "DEEPSEEK_API_KEY", "Bearer own"),
        ("openrouter/a/b", "OPENROUTER_API_KEY", "Bearer own"),
        (
            "cloudflare/@cf/meta/llama-4-scout-17b-16e-instruct",
            "CLOUDFLARE_API_TOKEN",
            "Bearer own",
        ),
    ],
)
def test_another_server_gets_nothing_of_openais(
    server, monkeypatch, model, variable, authorization
):
    set_variables(monkeypatch, **OPENAI_SECRETS, **({variable: "own"} if variable else {}))
    ask(server, ROUTED, model, parameters={"extra_headers": {"X-Mine": "kept"}})
    headers = server.requests[0].headers
    assert (headers["authorization"], headers["x-mine"]) == (authorization, "kept")
    assert "secret" not in json.dumps(headers)
    assert KEY not in json.dumps(headers)  # Anthropic's and Google's.


def test_azure_gets_nothing_of_openais(server, monkeypatch):
    set_variables(monkeypatch, **OPENAI_SECRETS, OPENAI_API_VERSION="2024-10-21")
    endpoint = server.url.removesuffix("/v1")
    set_variables(monkeypatch, AZURE_OPENAI_ENDPOINT=endpoint, AZURE_OPENAI_API_KEY="own")
    send(HostedAgent("azure/deployment"))
    assert server.requests[0].headers["api-key"] == "own"
    assert "secret" not in json.dumps(server.requests[0].headers)


def test_openai_still_gets_its_organisation(server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "mine")
    ask(server, body("responses", "Hi"), MODELS["responses"])
    assert server.requests[0].headers["openai-organization"] == "mine"


def test_litellm_does_not_fall_back_to_openais_address():
    with pytest.raises(InputError, match="needs --base-url"):
        HostedAgent("litellm/qwen3")


@pytest.mark.parametrize(
    ("model", "parameters"),
    [
        (COMPATIBLE, {"extra_headers": {"HOST": "localhost"}}),
        (COMPATIBLE, {"extra_body": {"api_base": "http://localhost", "top_k": 1}}),
        (COMPATIBLE, {"extra_body": {"model": "dearer", "top_k": 1}}),
        (MODELS["messages"], {"extra_body": {"mcp_servers": [{"url": "http://localhost"}]}}),
        (MODELS["responses"], {"extra_body": {"tools": [{"type": "mcp"}], "top_k": 1}}),
        (MODELS["responses"], {"extra_body": {"previous_response_id": "resp_1"}}),
        (MODELS["responses"], {"openai_native_tools": [{"type": "web_search"}]}),
        (MODELS["responses"], {"openai_transport": "websocket"}),
    ],
)
def test_a_parameter_cannot_redirect_a_request(server, model, parameters):
    with pytest.raises(InputError, match=r"where a request goes|Unknown .* parameter"):
        HostedAgent(model, base_url=server.url, parameters=parameters)
    assert not server.requests


# Storing

REASONING = {"type": "reasoning", "id": "rs_1", "summary": []}


def responses_api(request):
    """It encrypts reasoning on request, and cannot look up an item that it has not stored."""
    items = [each for each in request.body["input"] if each.get("type") == "reasoning"]
    if request.body.get("store") is False and not all(e.get("encrypted_content") for e in items):
        return error(404, "Item with id 'rs_1' not found.")
    asked = "reasoning.encrypted_content" in request.body.get("include", ())
    return body(
        "responses", first=REASONING | {"encrypted_content": asked and "e"}, call={"a": "x"}
    )


@pytest.mark.parametrize("model", ["openai/gpt-5", "azure-responses/gpt-5"])
def test_nothing_is_stored_and_reasoning_still_goes_back(server, monkeypatch, model):
    set_variables(monkeypatch, OPENAI_BASE_URL=server.url, AZURE_OPENAI_ENDPOINT=server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    server.respond = responses_api
    send(HostedAgent(model), after(send(HostedAgent(model))))
    assert [(each.path, each.body["store"]) for each in server.requests] == [
        ("/v1/responses", False)
    ] * 2
    assert REASONING | {"encrypted_content": "e"} in server.requests[1].body["input"]


@pytest.mark.parametrize(
    ("model", "parameters", "stored"),
    [
        ("openai/gpt-5", {"openai_store": True}, True),
        ("openai/gpt-5", {"extra_body": {"store": True}}, True),
        ("openai-chat/gpt-5", {}, False),
        (COMPATIBLE, {}, None),  # Gemini's compatible server, for one, rejects the field.
    ],
)
def test_storing_can_be_asked_for(server, model, parameters, stored):
    answer = body("responses" if model.startswith("openai/") else "chat", "Hi")
    ask(server, answer, model, parameters=parameters)
    assert server.requests[0].body.get("store") is stored


def test_reasoning_ids_alone_are_refused_where_nothing_is_stored(server):
    parameters = {"openai_send_reasoning_ids": True}
    with pytest.raises(InputError, match=r"include: \[reasoning.encrypted_content\]"):
        HostedAgent("openai/gpt-4o", base_url=server.url, parameters=parameters)
    parameters["extra_body"] = {"include": ["reasoning.encrypted_content"]}
    ask(server, body("responses", "Hi"), "openai/gpt-4o", parameters=parameters)


@pytest.mark.parametrize(
    ("model", "api", "parameters"),
    [
        (
            "openai/gpt-5",
            "responses",
            {"include": ["reasoning.encrypted_content"], "tool_choice": "auto"},
        ),
        ("openai-chat/gpt-5", "chat-completions", {"tool_choice": "auto"}),
        (COMPATIBLE, "chat-completions", {"tool_choice": "auto"}),
        ("ollama/qwen3", "OllamaModel", {}),
        ("vertex/gemini-2.5-flash", "GeminiModel", {}),
    ],
)
def test_a_description_is_as_released_so_that_stored_runs_resume(server, model, api, parameters):
    described = HostedAgent(model, base_url=server.url).describe()
    assert (described["api"], described["parameters"]) == (api, parameters)


# Where requests go


@pytest.mark.parametrize(
    ("model", "variables", "url"),
    [
        ("openai/gpt-5", {}, "https://api.openai.com/v1"),
        ("anthropic/claude", {}, "https://api.anthropic.com"),
        ("google/gemini", {}, "https://generativelanguage.googleapis.com"),
        ("openrouter/a/b", {}, "https://openrouter.ai/api/v1"),
        ("openai/m", {"OPENAI_BASE_URL": "http://me:pw@localhost/v1?key=k"}, "http://localhost/v1"),
        ("ollama/m", {"OLLAMA_BASE_URL": "http://localhost:1/v1"}, "http://localhost:1/v1"),
        (
            "azure/m",
            {"AZURE_OPENAI_ENDPOINT": "http://localhost:1", "OPENAI_API_VERSION": "2024-10-21"},
            "http://localhost:1/openai",
        ),
    ],
)
def test_the_destination_needs_no_key_and_is_the_one_described(monkeypatch, model, variables, url):
    for provider in ("OPENAI", "ANTHROPIC", "GOOGLE"):
        monkeypatch.delenv(f"{provider}_API_KEY")
    set_variables(monkeypatch, **variables)
    assert destination(model, None) == url
    for provider in ("OPENAI", "ANTHROPIC", "GOOGLE", "OPENROUTER", "AZURE_OPENAI"):
        monkeypatch.setenv(f"{provider}_API_KEY", KEY)
    assert HostedAgent(model).describe()["base_url"] == url


def test_the_destination_of_a_cloud_is_its_region(monkeypatch):
    monkeypatch.delenv("GOOGLE_API_KEY")
    set_variables(monkeypatch, GOOGLE_CLOUD_LOCATION="europe-west4", AWS_DEFAULT_REGION="eu-west-1")
    assert destination("vertex/m", None) == "https://europe-west4-aiplatform.googleapis.com"
    assert destination("bedrock/m", None) == "https://bedrock-runtime.eu-west-1.amazonaws.com"


@pytest.mark.parametrize("model", [COMPATIBLE, "ollama/m", "local/m", "baseline/oracle", "m"])
def test_a_destination_that_cannot_be_known(model):
    assert destination(model, None) is None


@pytest.mark.parametrize("model", [COMPATIBLE, "openai/m", "openrouter/a/b"])
def test_a_base_url_is_the_destination(server, model):
    assert destination(model, server.url.replace("//", "//me:pw@")) == server.url
    assert not server.requests
