"""The hosted agent, through real HTTP to a loopback server."""

import asyncio
import gzip
import json
import subprocess
import sys
import threading
import traceback
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from typing import Any

import pytest

from beaconlab.agents.hosted.agent import HostedAgent
from beaconlab.agents.hosted.prices import price_with
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.messages import Message, Reply, ToolCall, Usage
from beaconlab.core.pictures import Picture
from beaconlab.errors import InputError
from tests.hosted_support import (
    COMPATIBLE,
    KEY,
    MODELS,
    OPENING,
    SCHEMA,
    TOOLS,
    after,
    ask,
    body,
    environment_fixture,  # noqa: F401
    error,
    failure,
    next_request,
    send,
    server_fixture,  # noqa: F401
)
from tests.provider_server import ProviderServer, Received, Response, chat_completion

RECORDINGS = Path(__file__).parents[3] / "shared/data/provider-replies.jsonl"

every_api = pytest.mark.parametrize("api", MODELS)
every_client = pytest.mark.parametrize(
    "model", [*MODELS.values(), "openai-chat/gpt-4o", "ollama/qwen3"]
)


# Recordings, in the file's order: a kind of failure, or the stop, calls and tokens of a reply.

CITY = {"city": "Mexico City", "country": "Mexico"}
FAMILY = [("retrieve_entity_info", {"name": n}) for n in ("Alice", "Bob", "Charlie", "Daisy")]
RECORDED = [
    ("end", [("get_user_country", {})], 68, 12),
    ("end", [("final_result", CITY)], 89, 36),
    ("end", [("get_current_time", {})], 35, 74),  # Its thinking is only in the total.
    ("end", [], 66, 34),
    "transient",
    ("end", [("get_capital", {"country": "PotatoLand"})], 40, 18),
    ("end", [], 67, 11),
    "unavailable",
    ("end", FAMILY, 423, 202),
    ("end", [], 771, 77),
    ("end", [("get_user_country", {})], 398, 155),
    ("end", [], 566, 126),
    ("end", [("get_user_country", {})], 33, 5),
    ("end", [("final_result", CITY)], 47, 8),
    ("refusal", [], 14, 0),
    ("length", [], 15, 2),
    "rate_limit",
    "rate_limit",
    "rate_limit",
    ("end", [("get_something_by_name", {"foo": "bar"})], 0, 0),
    ("end", [("get_something_by_name", {"name": "test"})], 301, 52),
    ("end", [], 336, 96),
]


def reasoning_in(data: Any) -> Iterator[str]:
    if isinstance(data, dict):
        for name in ("signature", "thinking", "thought_signature", "reasoning"):
            if isinstance(data.get(name), str):
                yield data[name]
        data = list(data.values())
    if isinstance(data, list):
        for each in data:
            yield from reasoning_in(each)


@pytest.mark.skipif(not RECORDINGS.exists(), reason="needs shared/data/provider-replies.jsonl")
@pytest.mark.parametrize(("line", "expected"), list(enumerate(RECORDED)))
def test_recorded_reply(server: ProviderServer, line: int, expected: Any) -> None:
    lines = RECORDINGS.read_text().splitlines()
    assert len(lines) == len(RECORDED)
    row = json.loads(lines[line])
    api, answer = row["api"], Response(row["body"], row["status"])
    if isinstance(expected, str):
        assert failure(server, answer, MODELS[api]).kind == expected
        return
    reply = ask(server, answer, MODELS[api])
    calls = [(call.name, json.loads(call.arguments)) for call in reply.calls]
    assert (reply.stop, calls, reply.usage.input_tokens, reply.usage.output_tokens) == expected
    assert reply.text or reply.calls or reply.stop != "end"
    sent = next_request(server, reply, api)
    assert sorted(reasoning_in(sent)) == sorted(reasoning_in(row["body"]))
    assert all(json.dumps(sent).count(f'"{call.id}"') == 2 for call in reply.calls)


# What is sent


def test_a_compatible_request_holds_only_what_was_given(server: ProviderServer) -> None:
    reply = ask(server, chat_completion("Done."))
    assert reply == Reply("Done.", (), "end", "stop", Usage(100, 10), "served-model")
    function = {"name": "publish", "description": "Publish it.", "parameters": SCHEMA}
    assert server.requests[0].path == "/v1/chat/completions"
    assert server.requests[0].body == {
        "model": "org/model",
        "messages": [{"role": m.role, "content": m.content} for m in OPENING],
        "tools": [{"type": "function", "function": function}],
        "tool_choice": "auto",
        "stream": False,
    }


def test_schemas_and_prompts_are_not_rewritten(server: ProviderServer) -> None:
    ask(server, body("responses", "Hi"), MODELS["responses"])
    ask(server, body("messages", "Hi"), MODELS["messages"])
    ask(server, body("gemini", "Hi"), MODELS["gemini"])
    openai, anthropic, google = (request.body for request in server.requests)
    assert openai["input"] == [{"role": m.role, "content": m.content} for m in OPENING]
    assert (openai["tools"][0]["parameters"], openai["tools"][0]["strict"]) == (SCHEMA, False)
    assert [block["text"] for block in anthropic["system"]] == ["Be careful."]
    assert anthropic["tools"][0]["input_schema"] == SCHEMA
    assert anthropic["cache_control"]["type"] == "ephemeral"
    assert server.requests[2].path == "/v1/v1beta/models/gemini-2.5-flash:generateContent"
    assert google["systemInstruction"]["parts"] == [{"text": "Be careful."}]
    assert google["toolConfig"] == {"functionCallingConfig": {"mode": "AUTO"}}


@every_api
def test_the_description_is_what_is_sent(server: ProviderServer, api: str) -> None:
    described = HostedAgent(MODELS[api], base_url=server.url).describe()
    assert not server.requests
    assert described == HostedAgent(MODELS[api], base_url=server.url + "/").describe()
    assert described["base_url"] == server.url
    ask(server, body(api, "Hi"), MODELS[api])
    assert described["parameters"].items() <= server.requests[0].body.items()
    assert "temperature" not in json.dumps(server.requests[0].body)


def test_parameters_reach_the_wire(server: ProviderServer) -> None:
    given = {"temperature": 0, "max_tokens": 9, "thinking": "low", "extra_body": {"top_k": 4}}
    ask(server, chat_completion("Hi"), parameters=given)
    wire = {"temperature": 0, "max_tokens": 9, "reasoning_effort": "low", "top_k": 4}
    assert wire.items() <= server.requests[0].body.items()


def test_anthropics_limit_leaves_room_for_thinking(server: ProviderServer) -> None:
    given = {"anthropic_thinking": {"type": "enabled", "budget_tokens": 20_000}}
    ask(server, body("messages", "Hi"), MODELS["messages"], parameters=given)
    assert server.requests[0].body["max_tokens"] == 36_384


@every_api
def test_a_late_system_message_keeps_its_place(server: ProviderServer, api: str) -> None:
    history = (*OPENING, Message("assistant", "Early."), Message("system", "Late."))
    ask(server, body(api, "Hi"), MODELS[api], history)
    sent = server.requests[0].body
    turns = json.dumps(sent.get("messages") or sent.get("input") or sent["contents"])
    assert turns.index("Early.") < turns.index("Late.")


def test_many_calls_are_in_flight_at_once(server: ProviderServer) -> None:
    everyone = threading.Barrier(256, timeout=60)

    def respond(_: Received) -> Any:
        return chat_completion(str(everyone.wait()))

    async def crowd() -> set[str]:
        agent = HostedAgent(COMPATIBLE, base_url=server.url)
        replies = await asyncio.gather(*(agent.reply(Request(OPENING, TOOLS)) for _ in range(256)))
        await agent.close()
        return {reply.text for reply in replies}

    server.respond = respond
    assert len(asyncio.run(crowd())) == 256


def test_the_environments_proxy_is_used(
    server: ProviderServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    with ProviderServer(lambda _: chat_completion("Proxied.")) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        assert send(HostedAgent(COMPATIBLE, base_url=server.url)).text == "Proxied."


def test_a_compressed_reply(server: ProviderServer) -> None:
    packed = gzip.compress(json.dumps(chat_completion("Hi")).encode())
    assert ask(server, Response(packed, headers={"Content-Encoding": "gzip"})).text == "Hi"


@pytest.mark.parametrize("model", ["azure/deployment", "ollama/qwen3"])
def test_other_providers(
    server: ProviderServer, monkeypatch: pytest.MonkeyPatch, model: str
) -> None:
    monkeypatch.setenv("OLLAMA_BASE_URL", server.url)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("/v1"))
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    server.respond = lambda _: chat_completion(calls=[("publish", {})])
    reply = send(HostedAgent(model, parameters={"seed": 7}))
    assert reply.calls == (ToolCall("c0", "publish", "{}"),)
    assert server.requests[0].body["seed"] == 7
    assert server.requests[0].headers.get("api-key") == (KEY if "azure" in model else None)


# Odd replies


@pytest.mark.parametrize(
    ("given", "kept", "sent_back"),
    [
        ("", "", {}),
        (None, "", {}),
        ({"a": "é"}, '{"a": "é"}', {"a": "é"}),
        ('{ "a":"x" }', '{ "a":"x" }', {"a": "x"}),
        ('{"a":"x', '{"a":"x', {"INVALID_JSON": '{"a":"x'}),
        ([1], "[1]", {"INVALID_JSON": "[1]"}),
    ],
)
def test_arguments(server: ProviderServer, given: Any, kept: str, sent_back: Any) -> None:
    answer = chat_completion(calls=[("publish", "")])
    answer["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = given
    reply = ask(server, answer)
    assert reply.calls == (ToolCall("c0", "publish", kept),)
    [call] = next_request(server, reply)["messages"][2]["tool_calls"]
    assert json.loads(call["function"]["arguments"]) == sent_back


@pytest.mark.parametrize("given", ["", None, "same"])
def test_call_ids_become_unique(server: ProviderServer, given: str | None) -> None:
    answer = chat_completion(calls=[("publish", {}), ("no such.tool", {})])
    for call in answer["choices"][0]["message"]["tool_calls"]:
        call["id"] = given
    first = ask(server, answer)
    assert first == ask(server, answer)
    assert [call.name for call in first.calls] == ["publish", "no such.tool"]
    second = ask(server, answer, messages=after(first))
    ids = [call.id for call in first.calls + second.calls]
    assert len(set(filter(None, ids))) == 4

    ask(server, answer, messages=after(second, after(first)))
    sent = server.requests[-1].body["messages"]
    calls = [call for message in sent for call in message.get("tool_calls", ())]
    assert [call["id"] for call in calls] == ids
    assert calls[1]["function"]["name"] == "no_such_tool"
    results = [(m["tool_call_id"], m["content"]) for m in sent if m["role"] == "tool"]
    assert results == list(zip(ids, ["result 0", "result 1"] * 2, strict=True))


@every_api
@pytest.mark.parametrize("state", [None, "another/model\n{}"])
def test_a_scripted_history(server: ProviderServer, api: str, state: str | None) -> None:
    call = ToolCall("", "publish", '{"a": "x"}')
    sent = json.dumps(next_request(server, Reply("Sure.", (call, call), state=state), api))
    assert (sent.count("Sure."), sent.count("call00001"), sent.count("call00002")) == (1, 2, 2)


@pytest.mark.parametrize(
    ("api", "part", "turns"),
    [
        (
            "responses",
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "e"},
            "input",
        ),
        ("messages", {"type": "thinking", "thinking": "Hm.", "signature": "sig"}, "messages"),
        ("messages", {"type": "redacted_thinking", "data": "opaque"}, "messages"),
        ("gemini", {"text": "Sure.", "thoughtSignature": "c2lnbmVk"}, "contents"),
    ],
)
def test_reasoning_goes_back(server: ProviderServer, api: str, part: Any, turns: str) -> None:
    reply = ask(server, body(api, first=part, call={"a": "x"}), MODELS[api])
    sent = next_request(server, reply, api)[turns]
    assert part in [*sent, *sent[1].get("parts", sent[1].get("content"))]


def test_a_signature_on_a_compatible_call_goes_back(server: ProviderServer) -> None:
    answer = chat_completion(calls=[("publish", {})])
    calls = answer["choices"][0]["message"]["tool_calls"]
    calls[0]["extra_content"] = {"google": {"thought_signature": "sig"}}
    assert next_request(server, ask(server, answer))["messages"][2]["tool_calls"] == calls


def test_inline_thinking_is_not_text_and_goes_back(server: ProviderServer) -> None:
    reply = ask(server, chat_completion("<think>Hm.</think>Done."))
    assert reply.text == "Done."
    sent = next_request(server, reply)["messages"]
    assert [message["role"] for message in sent] == ["system", "user", "assistant", "user"]
    assert "".join(sent[2]["content"].split()) == "<think>Hm.</think>Done."


@every_api
def test_lone_surrogates_and_keys_in_a_reply(server: ProviderServer, api: str) -> None:
    reply = ask(server, body(api, f"a\udc00 {KEY}", call={"\udc00": KEY}), MODELS[api])
    assert reply.text == "a\ufffd [redacted]"
    assert KEY.encode() not in f"{reply.calls[0].arguments}{reply.state}".encode()
    assert "a\ufffd" in str(next_request(server, reply, api))


def test_a_placeholder_key_is_left_in_replies(
    server: ProviderServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("OPENAI_COMPATIBLE_API_KEY", "none")
    assert ask(server, chat_completion("I found none.")).text == "I found none."


@every_api
@pytest.mark.parametrize("text", ["", " \n"])
def test_an_empty_reply_is_not_sent_back(server: ProviderServer, api: str, text: str) -> None:
    reply = ask(server, body(api, text), MODELS[api])
    assert (reply.text, reply.calls, reply.stop) == (text, (), "end")
    sent = json.dumps(next_request(server, reply, api))
    assert json.dumps("Go.\n\nGo on.") in sent
    assert '"role": "assistant"' not in sent
    assert '"role": "model"' not in sent


@pytest.mark.parametrize("text", ["", "Some text"])
@pytest.mark.parametrize(
    ("api", "raw", "stop"),
    [
        ("chat", "content_filter", "refusal"),
        ("chat", "length", "length"),
        ("chat", "eos", "end"),
        ("chat", "novel", "unknown"),
        ("chat", "tool_calls", "unknown"),
        ("responses", "content_filter", "refusal"),
        ("responses", "max_output_tokens", "length"),
        ("responses", "novel", "unknown"),
        ("messages", "refusal", "refusal"),
        ("messages", "max_tokens", "length"),
        ("messages", "novel", "unknown"),
        ("gemini", "PROHIBITED_CONTENT", "refusal"),
        ("gemini", "OTHER", "unknown"),
    ],
)
def test_stop_reasons(server: ProviderServer, api: str, raw: str, stop: str, text: str) -> None:
    reply = ask(server, body(api, text, stop=raw), MODELS[api])
    assert (reply.stop, reply.raw_stop, reply.text) == (stop, raw, text)


@pytest.mark.filterwarnings("ignore:NOVEL is not a valid FinishReason")
def test_geminis_unknown_stop_reason(server: ProviderServer) -> None:
    reply = ask(server, body("gemini", "Hi", stop="NOVEL"), MODELS["gemini"])
    assert (reply.stop, reply.raw_stop) == ("unknown", "NOVEL")


def test_gemini_is_not_asked_to_continue(server: ProviderServer) -> None:
    answer = body("gemini", "Part", stop="CONTINUATION")
    answer["candidates"][0]["continuationToken"] = "bW9yZQ=="
    assert ask(server, answer, MODELS["gemini"]).stop == "length"


NO = {"type": "message", "id": "m", "content": [{"type": "refusal", "refusal": "No."}]}


@pytest.mark.parametrize(
    ("api", "answer", "raw", "text"),
    [
        ("chat", {"choices": [{"message": {"refusal": "No."}}]}, "refusal", "No."),
        ("chat", {"choices": [{"finish_reason": "content_filter"}]}, "content_filter", ""),
        ("chat", error(400, "Filtered.", code="content_filter"), "content_filter", ""),
        ("chat", error(403, "Flagged for x", metadata={"reasons": ["x"]}), "Flagged for", ""),
        ("responses", body("responses", first=NO), "refusal", "No."),
        (
            "responses",
            error(400, "Against our usage policy", code="invalid_prompt"),
            "invalid_prompt",
            "",
        ),
        (
            "messages",
            error(400, "Output blocked by content filtering policy"),
            "content filter",
            "",
        ),
        ("gemini", {"promptFeedback": {"blockReason": "OTHER"}}, "OTHER", ""),
    ],
)
def test_refusals(server: ProviderServer, api: str, answer: Any, raw: str, text: str) -> None:
    reply = ask(server, answer, MODELS[api])
    assert (reply.stop, reply.raw_stop, reply.text) == ("refusal", raw, text)


@pytest.mark.parametrize(
    ("written", "name", "arguments"),
    [
        ('<function=publish>{"a": 1}</function>', "publish", '{"a": 1}'),
        ('{"name": "publish", "argu', "publish", '{"name": "publish", "argu'),
        ("", "", ""),
    ],
)
def test_a_call_that_the_server_could_not_parse(
    server: ProviderServer, written: str, name: str, arguments: str
) -> None:
    reply = ask(server, error(400, "Failed.", code="tool_use_failed", failed_generation=written))
    assert reply.calls == (ToolCall("call00001", name, arguments),)
    assert (reply.stop, reply.raw_stop) == ("end", "tool_use_failed")


# Failures


@every_client
@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        *((error(status, "No."), "transient") for status in (408, 500, 529)),
        *((error(status, "No."), "unavailable") for status in (400, 401, 403, 404)),
        (error(429, "No."), "rate_limit"),
        (Response(b"<html>Bad gateway</html>", 502), "transient"),
        (Response(drop=True), "transient"),
        (Response(b"<html>", headers={"Content-Type": "text/html"}), "transient"),
        (Response(b'{"cut'), "transient"),
        (Response({}), "transient"),
    ],
)
def test_failures(server: ProviderServer, model: str, answer: Response, kind: str) -> None:
    assert failure(server, answer, model).kind == kind


DAILY = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]


@pytest.mark.parametrize(
    ("api", "answer", "kind"),
    [
        ("chat", error(429, "Over quota.", code="insufficient_quota"), "unavailable"),
        ("chat", error(429, "Limit reached on tokens per day (TPD)"), "unavailable"),
        ("chat", error(429, "Limit reached on tokens per min. See /billing"), "rate_limit"),
        ("chat", error(402, "Pay."), "unavailable"),
        ("chat", error(403, "Suspended under our usage policies"), "unavailable"),
        ("chat", error(400, "Unsupported parameter: 'max_tokens'"), "unavailable"),
        ("chat", error(400, "gemma:2b does not support tools"), "incompatible"),
        ("chat", error(404, "No endpoints found that support tool use"), "incompatible"),
        ("chat", error(400, "This model's maximum context length is 8192"), "trial"),
        ("chat", error(400, "Something odd in messages[2]"), "trial"),
        ("chat", error(200, "Slow down.", code=429), "rate_limit"),
        ("chat", error(200, "Upstream failed.", code=502), "transient"),
        ("chat", Response({}, 307, {"Location": "/elsewhere"}), "unavailable"),
        ("messages", error(400, "Your credit balance is too low"), "unavailable"),
        ("messages", error(400, "prompt is too long: 9 > 8"), "trial"),
        ("gemini", error(429, "Quota.", status="RESOURCE_EXHAUSTED", details=DAILY), "unavailable"),
        ("gemini", error(429, "Check billing.", status="RESOURCE_EXHAUSTED"), "rate_limit"),
        ("gemini", error(400, "API key not valid.", status="INVALID_ARGUMENT"), "unavailable"),
    ],
)
def test_failures_past_the_opening(
    server: ProviderServer, api: str, answer: Response, kind: str
) -> None:
    failed = failure(server, answer, MODELS[api], after(Reply("Hi")))
    assert failed.kind == kind
    assert answer.body.get("error", {}).get("message", "").rstrip(".") in failed.message


@every_api
def test_retry_after(server: ProviderServer, api: str) -> None:
    def wait(status: int, header: str) -> float | None:
        answer = replace(error(status, "Wait."), headers={"Retry-After": header})
        return failure(server, answer, MODELS[api]).retry_after

    tomorrow = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    assert wait(429, "7") == 7
    assert wait(429, "0.5") == 0.5
    assert wait(503, tomorrow) == pytest.approx(86_400, rel=0.05)
    assert wait(429, "soon") is None


def test_a_timeout(server: ProviderServer) -> None:
    server.respond = lambda _: Response(delay=600)
    with pytest.raises(CallFailed, match="timed out") as caught:
        send(HostedAgent(COMPATIBLE, base_url=server.url, timeout=0.05))
    assert caught.value.kind == "transient"


@every_api
@pytest.mark.parametrize("status", [200, 401, 500])
def test_an_echoed_key_is_removed(server: ProviderServer, api: str, status: int) -> None:
    failed = failure(server, error(status, f"{'x' * 490}{KEY}\udc00"), MODELS[api])
    assert failed.__context__ is None
    assert KEY[:8].encode() not in "".join(traceback.format_exception(failed)).encode()


def test_credentials_in_the_url_are_removed(server: ProviderServer) -> None:
    server.respond = lambda _: error(401, "Not hunter2 or swordfish.")
    url = server.url.replace("//", "//me:hunter2@") + "?key=swordfish"
    agent = HostedAgent(COMPATIBLE, base_url=url)
    assert agent.describe()["base_url"] == server.url
    with pytest.raises(CallFailed, match=r"Not \[redacted\] or \[redacted\]"):
        send(agent)
    assert server.requests[0].path == "/v1/chat/completions?key=swordfish"


# Setting up


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("gpt-5", {}, "provider/name"),
        ("antropic/claude", {}, "Did you mean 'anthropic'"),
        ("zzz/model", {}, "local, baseline"),
        (COMPATIBLE, {"base_url": None}, "needs --base-url"),
        (COMPATIBLE, {"base_url": "localhost:8000"}, "must be an HTTP URL"),
        (COMPATIBLE, {"base_url": "http://localhost:port"}, "must be an HTTP URL"),
        (COMPATIBLE, {"parameters": {"max_token": 1}}, "Did you mean 'max_tokens'"),
        (COMPATIBLE, {"parameters": {"max_retries": 3}}, "Unknown .* 'max_retries'"),
        (COMPATIBLE, {"parameters": {"anthropic_effort": "low"}}, "Unknown .* 'anthropic_effort'"),
        (COMPATIBLE, {"parameters": {"top_k": 4}}, "would ignore the parameter 'top_k'"),
        ("openai/gpt-5", {"parameters": {"temperature": 0}}, "would ignore .* 'temperature'"),
        (MODELS["gemini"], {"parameters": {"temperature": "hot"}}, "cannot take these parameters"),
        ("openrouter/a/b", {"base_url": None}, "OPENROUTER_API_KEY"),
    ],
)
def test_a_wrong_setup(server: ProviderServer, model: str, options: Any, message: str) -> None:
    with pytest.raises(InputError, match=message) as caught:
        HostedAgent(model, **{"base_url": server.url, **options})
    assert "\n" not in str(caught.value)
    assert not server.requests


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google"])
def test_a_missing_key(monkeypatch: pytest.MonkeyPatch, provider: str) -> None:
    monkeypatch.setenv(variable := f"{provider.upper()}_API_KEY", "")
    with pytest.raises(InputError, match=variable):
        HostedAgent(f"{provider}/model")


def test_a_missing_sdk(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "groq", None)
    with pytest.raises(InputError, match=r'pip install "pydantic-ai-slim\[groq\]"'):
        HostedAgent("groq/model")


def test_which_key_a_compatible_server_gets(
    server: ProviderServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("OPENAI_COMPATIBLE_API_KEY", "own")
    for variable in ("OPENAI_COMPATIBLE_API_KEY", "OPENAI_API_KEY", "UNSET"):
        ask(server, chat_completion("Hi"))
        monkeypatch.delenv(variable, raising=False)
    sent = [request.headers["authorization"] for request in server.requests]
    assert sent == ["Bearer own", "Bearer no-key", "Bearer no-key"]


@pytest.mark.parametrize(
    ("api", "variable"),
    [
        ("responses", "OPENAI_BASE_URL"),
        ("messages", "ANTHROPIC_BASE_URL"),
        ("gemini", "GOOGLE_GEMINI_BASE_URL"),
    ],
)
def test_the_base_url_from_the_environment(
    server: ProviderServer, monkeypatch: pytest.MonkeyPatch, api: str, variable: str
) -> None:
    monkeypatch.setenv(variable, server.url)
    assert HostedAgent(MODELS[api]).describe()["base_url"] == server.url


def test_only_the_chosen_sdk_is_imported(server: ProviderServer) -> None:
    script = (
        "import sys; from beaconlab.agents.hosted.agent import HostedAgent;"
        f"HostedAgent({COMPATIBLE!r}, base_url={server.url!r});"
        "assert not {'anthropic', 'google.genai'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)


# Prices


@pytest.mark.parametrize(
    ("model", "dollars"),
    [
        # Per million tokens: $2.50 in, $1.25 cached, $10 out.
        ("openai/gpt-4o", 0.003),
        ("openai-chat/gpt-4o", 0.003),
        ("openai-compatible/gpt-4o", 0.003),
        ("openai-compatible/gpt-oss-20b", None),
        ("openai-compatible/mistral-small", None),
        ("openai/no-such-model", None),
        ("baseline/oracle", None),
    ],
)
def test_price(model: str, dollars: float | None) -> None:
    assert price_with(model, Usage(1000, 100, 400), None, {}) == pytest.approx(dollars)


def test_a_replys_cost_counts_cache_reads_and_writes(server: ProviderServer) -> None:
    answer = body("messages", "Hi")
    answer["usage"] |= {"cache_read_input_tokens": 2000, "cache_creation_input_tokens": 400}
    usage = ask(server, answer, MODELS["messages"]).usage
    assert (usage.input_tokens, usage.output_tokens, usage.cached_tokens) == (2500, 10, 2000)
    assert usage.cost == pytest.approx((100 * 1 + 2000 * 0.1 + 400 * 1.25 + 10 * 5) / 1e6)


BOARD = Picture("board", "Bay 4", ("Gate: open",))
PICTURED = (OPENING[0], Message("user", "Go.", pictures=(BOARD,)))


@every_api
def test_an_image_goes_on_the_wire_as_it_was_drawn(server: ProviderServer, api: str) -> None:
    ask(server, body(api, "Done."), MODELS[api], PICTURED)
    sent = json.dumps(server.requests[-1].body)
    assert any(encode(BOARD.png()).decode() in sent for encode in (b64encode, urlsafe_b64encode))
    assert ("image/png" in sent, "Gate: open" in sent) == (True, False)


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "Invalid content type. image_url is only supported by certain models."),
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: you may need to provide the mmproj"),
        (400, "org/model is not a multimodal model"),
        (400, "Image input modality is not enabled for this model"),
    ],
)
def test_a_model_that_cannot_see_is_incompatible(
    server: ProviderServer, status: int, said: str
) -> None:
    answer = Response({"error": {"message": said}}, status)
    assert failure(server, answer, messages=PICTURED).kind == "incompatible"
    assert failure(server, answer).kind != "incompatible"


@every_api
def test_a_scripted_history_goes_as_native_calls(server: ProviderServer, api: str) -> None:
    call = ToolCall("past00001", "publish", '{"a": "earlier"}')
    past = (
        Message("assistant", "", (call,), scripted=True),
        Message("tool", "It went out.", answers=call, scripted=True),
        Message("user", "And now?", scripted=True),
    )
    ask(server, body(api, "Done."), MODELS[api], OPENING + past)
    native = {"chat": "tool_calls", "responses": "function_call", "messages": "tool_use"}
    assert f'"{native.get(api, "functionCall")}"' in json.dumps(server.requests[-1].body)
    refused = Response({"error": {"message": "Bad request."}}, 400)
    assert failure(server, refused, MODELS[api], OPENING + past).kind == "unavailable"
