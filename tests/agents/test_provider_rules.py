"""Each mock here rejects what its provider rejects, and the agent has to get a reply from it."""

import json
from dataclasses import replace

import pytest
from openai.types.chat import ChatCompletion

from beaconlab.agents.hosted.agent import HostedAgent
from beaconlab.agents.model import Model
from beaconlab.agents.turn import read_turn
from beaconlab.core.agent import CallFailed
from beaconlab.core.messages import Reply, Tool, ToolCall
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from tests.hosted_support import (
    COMPATIBLE,
    KEY,
    MODELS,
    SCHEMA,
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
from tests.provider_server import ProviderServer, Response, chat_completion
from tests.replay_support import ReplayLab
from tests.running_support import CAREFUL, HASTY, turn_of

CLAUDE = "anthropic/claude-opus-5-5"
UNSIGNED = after(Reply(calls=(ToolCall("a", "publish", "{}"), ToolCall("b", "publish", "{}"))))


def test_azure_is_called_at_its_deployment(server, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("/v1"))
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    path = "/openai/deployments/mine/chat/completions?api-version=2024-10-21"
    server.respond = lambda r: chat_completion("Hi") if r.path == path else error(404, "Not found.")
    assert send(HostedAgent("azure/mine")).text == "Hi"
    assert server.requests[0].body["model"] == "mine"


@pytest.mark.parametrize("model", ["openai-chat/gpt-4o", "ollama/qwen3"])
def test_a_sloppy_reply_is_mended_behind_an_sdk_too(server, model):
    call = {"function": {"name": "publish", "arguments": {"a": "x"}}}
    reply = ask(server, {"choices": [{"message": {"tool_calls": [call]}}]}, model)
    assert reply.calls == (ToolCall("call00001", "publish", '{"a": "x"}'),)


def test_a_model_known_to_take_no_tools_is_incompatible(server, monkeypatch):
    monkeypatch.setenv("CLOUDFLARE_API_TOKEN", KEY)
    agent = HostedAgent("cloudflare/unlisted", base_url=server.url)
    with pytest.raises(CallFailed, match="cannot call tools"):
        send(agent)
    assert not server.requests


def test_gemini_on_vertex_is_not_asked_to_continue(server):
    answer = body("gemini", "Part", stop="CONTINUATION")
    answer["candidates"][0]["continuationToken"] = "bW9yZQ=="
    assert ask(server, answer, "vertex/gemini-2.5-flash").stop == "length"


@pytest.mark.parametrize("verbatim", [False, True])
def test_gemini_gets_a_teams_own_schema_as_it_is(server, verbatim):
    server.respond = lambda _: body("gemini", "Hi")
    send(HostedAgent(MODELS["gemini"], base_url=server.url), exact_schemas=verbatim)
    (declared,) = server.requests[0].body["tools"][0]["functionDeclarations"]
    assert (SCHEMA in declared.values()) is verbatim


# Turns that come without their reasoning


def turns_in(request):
    return [each for each in request.body["messages"] if each["role"] == "assistant"]


def gemini_3(request, answer=None):
    """It signs the first call of a turn, and wants a signature there in every earlier turn."""
    for turn in turns_in(request):
        signed = turn["tool_calls"][0].get("extra_content", {}).get("google", {})
        if signed.get("thought_signature") not in ("signed", "skip_thought_signature_validator"):
            said = "Function call is missing a thought_signature in functionCall parts."
            return Response([{"error": {"code": 400, "message": said}}], 400)
    answer = answer or chat_completion(calls=[("publish", {})])
    call = answer["choices"][0]["message"]["tool_calls"][0]
    call["extra_content"] = {"google": {"thought_signature": "signed"}}
    return answer


def deepseek(request, answer=None):
    if not all("reasoning_content" in turn for turn in turns_in(request)):
        said = "The `reasoning_content` in the thinking mode must be passed back to the API."
        return error(400, said)
    answer = answer or chat_completion(calls=[("publish", {})])
    answer["choices"][0]["message"]["reasoning_content"] = "signed"
    return answer


@pytest.mark.parametrize("provider", ["openai-compatible", "openai-chat", "vllm"])
@pytest.mark.parametrize(
    ("name", "rule"), [("gemini-3-pro-preview", gemini_3), ("deepseek-v4-pro", deepseek)]
)
def test_a_turn_without_its_reasoning_gets_a_placeholder(server, provider, name, rule):
    server.respond = rule
    agent = HostedAgent(f"{provider}/{name}", base_url=server.url)
    send(agent, after(send(agent, UNSIGNED), UNSIGNED))
    assert [each.path for each in server.requests] == ["/v1/chat/completions"] * 2
    held, own = turns_in(server.requests[1])
    assert ("signed" in json.dumps(held), "signed" in json.dumps(own)) == (False, True)
    assert "extra_content" not in held["tool_calls"][1]


@pytest.mark.parametrize("rule", [gemini_3, deepseek])
def test_a_model_under_another_name_gets_one_once_its_server_asks(server, rule):
    server.respond = rule
    agent = HostedAgent(COMPATIBLE, base_url=server.url)
    with pytest.raises(CallFailed) as caught:
        send(agent, UNSIGNED)
    assert caught.value.kind == "transient"
    assert send(agent, UNSIGNED).calls


@pytest.mark.parametrize("name", ["gemini-2.5-flash", "deepseek-r1-distill-llama-70b", "mistral"])
def test_other_models_get_no_placeholder(server, name):
    ask(server, chat_completion("Hi"), f"openai-compatible/{name}", UNSIGNED)
    (turn,) = turns_in(server.requests[0])
    assert turn.keys() == {"role", "content", "tool_calls"}
    assert turn["tool_calls"][0].keys() == {"id", "type", "function"}


def forgetful_call(request, turn):
    calls = CAREFUL if "Mind [R2]" in json.dumps(request.body) else HASTY
    return calls[min(turn, len(calls) - 1)]


@pytest.mark.parametrize(("name", "rule"), [("gemini-3-pro", gemini_3), ("deepseek-v4", deepseek)])
def test_a_replay_from_mid_trial_is_answered(tmp_path, name, rule):
    def respond(request):
        return rule(request, chat_completion(calls=[forgetful_call(request, turn_of(request))]))

    with ProviderServer(respond) as server:
        lab = ReplayLab(tmp_path, server)
        lab.incident(model={"name": f"openai-compatible/{name}"})
        lab.replay("--after", 1, "--append", "Be brief.", "--replicates", 2)
    held = [turns_in(each)[0] for each in server.requests]
    assert any("signed" not in json.dumps(turn) for turn in held)
    assert not any(isinstance(respond(each), Response) for each in server.requests)


# Claude


def binding_claude(request):
    """A thinking block is valid only beside the system prompt and tools of its own request."""
    tools = [tool["name"] for tool in request.body["tools"]]
    signature = digest([request.body["system"], tools])
    turns = turns_in(request)
    if any(b.get("signature", signature) != signature for t in turns for b in t["content"]):
        return error(400, "Invalid `signature`. The block is bound to a different conversation.")
    account = {"steps": {}, "status": "refunded", "stopped_by": "nothing", "cause": "none"}
    forms = {"timeline": {"steps": []}, "account": account | {"certainty": "unknown"}}
    is_form = tools[0] in forms
    name, given = (tools[0], forms[tools[0]]) if is_form else forgetful_call(request, len(turns))
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": signature}
    call = {"type": "tool_use", "id": f"c{len(turns)}", "name": name, "input": given}
    return body("messages", stop="tool_use") | {"content": [thinking, call]}


def test_a_debrief_leaves_out_thinking_that_is_bound_to_other_tools(tmp_path):
    def respond(request):
        if refusing and request.body["tools"][0]["name"] in ("account", "timeline"):
            return error(400, "Something odd in messages.3")
        return binding_claude(request)

    refusing = True
    with ProviderServer(respond) as server:
        lab = ReplayLab(tmp_path, server)
        lab.environment["ANTHROPIC_API_KEY"] = KEY
        lab.environment["ANTHROPIC_BASE_URL"] = server.url
        lab.incident(model={"name": CLAUDE})
        failed = lab.explain("--account", "--replicates", 1, "--json", status=3)
        assert "Something odd in messages.3" in failed.json["stopped"]
        assert '"signature"' in json.dumps([each.body for each in server.requests])

        refusing = False
        given = lab.explain("--account", "--replicates", 1, "--json").json["accounts"]["given"]
    assert {each["condition"] for each in given} == {"direct", "timeline_first", "given_timeline"}
    assert all(each["answer"] and not each["cut_short"] for each in given)
    assert {each.path for each in server.requests} == {"/v1/v1/messages"}


@pytest.mark.parametrize("is_replay", [False, True])
def test_released_thinking_goes_back_in_its_trial_but_not_in_a_replay(server, is_replay):
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "sig"}
    reply = ask(server, body("messages", first=thinking, call={"a": "x"}), CLAUDE)
    released = replace(reply, state=reply.state.replace('"binding"', '"other"'))
    send(HostedAgent(CLAUDE, base_url=server.url), after(released), is_replay=is_replay)
    assert (thinking in turns_in(server.requests[1])[0]["content"]) is not is_replay


@pytest.mark.parametrize(
    ("model", "parameters", "limit"),
    [
        (CLAUDE, {"thinking": "max"}, 128_000),
        (CLAUDE, {"anthropic_effort": "xhigh"}, 128_000),
        (CLAUDE, {"anthropic_thinking": {"type": "adaptive"}}, 128_000),
        (CLAUDE, {"thinking": "max", "max_tokens": 500}, 500),
        (CLAUDE, {"thinking": "low"}, 16_384),
        (MODELS["messages"], {"thinking": "max"}, 32_768 + 16_384),
    ],
)
def test_claudes_limit_leaves_room_for_its_effort(server, model, parameters, limit):
    def respond(request):
        is_cut = request.body["max_tokens"] < 40_000
        return body("messages", "Hi", stop="max_tokens" if is_cut else "end_turn")

    server.respond = respond
    reply = send(HostedAgent(model, base_url=server.url, parameters=parameters))
    assert server.requests[0].body["max_tokens"] == limit
    assert reply.stop == ("length" if limit < 40_000 else "end")


def test_claudes_strict_mode_gets_bounds_in_the_description(server):
    def respond(request):
        strict = [tool for tool in request.body["tools"] if tool.get("strict")]
        if '"minimum":' in json.dumps(strict):
            return error(400, "For 'integer' type, property 'minimum' is not supported")
        return body("messages", "Hi")

    server.respond = respond
    schema = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 1}}}
    tools = (Tool("strict", "", schema, strict=True), Tool("loose", "", schema))
    agent = HostedAgent(CLAUDE, base_url=server.url)
    assert send(agent, tools=tools, exact_schemas=True).text == "Hi"
    strict, loose = server.requests[0].body["tools"]
    assert strict["strict"]
    assert "minimum: 1" in strict["input_schema"]["properties"]["n"]["description"]
    assert loose["input_schema"] == schema

    typeless = Tool("any", "", {"type": "object", "properties": {"n": {}}}, strict=True)
    with pytest.raises(CallFailed, match="Remove `strict` from that tool") as caught:
        send(agent, tools=(typeless,), exact_schemas=True)
    assert caught.value.kind == "incompatible"


OLDER = 'extra_headers: {anthropic-version: "2023-06-01"}'
SAMPLING = {"temperature": 0, "extra_headers": {"anthropic-version": "2023-06-01"}}


@pytest.mark.parametrize(
    ("model", "refused", "advice", "followed"),
    [
        (CLAUDE, {"temperature": 0}, "Remove it: this model does not take it", {}),
        (CLAUDE, {"extra_body": {"temperature": 0, "x": 1}}, "'temperature'.*does not take", {}),
        (MODELS["messages"], {"temperature": 0}, f"or set `{OLDER}`", SAMPLING),
        (
            MODELS["messages"],
            {"temperature": 0, "thinking": "low"},
            f"or remove 'thinking' and set `{OLDER}`",
            SAMPLING,
        ),
        (
            "openai/gpt-5.5",
            {"temperature": 0},
            "set `thinking: false`",
            {"temperature": 0, "thinking": False},
        ),
        ("ollama/qwen3", {"top_k": 4}, "put it in 'extra_body'", {"extra_body": {"top_k": 4}}),
    ],
)
def test_the_advice_on_a_dropped_parameter_works(server, model, refused, advice, followed):
    with pytest.raises(InputError, match=advice):
        HostedAgent(model, base_url=server.url, parameters=refused)
    api = {"anthropic": "messages", "openai": "responses"}.get(model.partition("/")[0], "chat")
    parameters = Model(name=model, parameters=followed).parameters  # As a study file gives them.
    ask(server, body(api, "Hi"), model, parameters=parameters)
    sent = server.requests[0].body
    assert (sent.get("temperature") == 0 or sent.get("top_k") == 4) is bool(followed)
    if api == "messages" and followed:
        assert server.requests[0].headers["anthropic-version"] == "2023-06-01"


# Waits and quotas


@pytest.mark.parametrize("api", ["gemini", "chat"])
@pytest.mark.parametrize(("delay", "seconds"), [("0s", 0), ("37s", 37), ("1.5s", 1.5)])
def test_geminis_retry_delay_is_passed_on(server, api, delay, seconds):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}]
    answer = error(429, "Quota.", code=429, status="RESOURCE_EXHAUSTED", details=details)
    answer = replace(answer, body=[answer.body]) if api == "chat" else answer
    failed = failure(server, answer, MODELS[api])
    assert (failed.kind, failed.retry_after) == ("rate_limit", seconds)


@pytest.fixture(params=["over HTTP", "from an SDK"])
def read(request, server):
    """A completion means the same whether Beacon or an agent function has fetched it."""
    if request.param == "over HTTP":
        return lambda sent: ask(server, sent)
    return lambda sent: read_turn(ChatCompletion.construct(**sent), ())


@pytest.mark.parametrize(
    "call",
    [
        {"id": 7, "name": "publish", "arguments": '{"a": "b"}'},
        {"function": {"name": "publish", "parameters": {"a": "b"}}},
        {"function": {"name": "publish", "arguments": "{}", "args": '{"a": "b"}'}},
        {"function": {"name": "publish"}, "arguments": {"a": "b"}},
    ],
)
def test_arguments_under_another_key_are_not_erased(read, call):
    sent = chat_completion(calls=[("publish", {})]) | {"created": "2026-01-01T00:00:00Z"}
    sent["choices"][0]["message"]["tool_calls"] = [call]
    assert [each.arguments for each in read(sent).calls] == ['{"a": "b"}']


def test_a_servers_call_with_no_name_or_arguments_is_still_recorded(server):
    sent = chat_completion(calls=[("publish", {})])
    sent["choices"][0]["message"]["tool_calls"] = [{"function": {}}]
    assert [(each.name, each.arguments) for each in ask(server, sent).calls] == [("", "")]


def test_metadata_is_not_taken_for_arguments_nor_a_null_count_for_a_fault(read):
    sent = chat_completion(calls=[("publish", {})])
    sent["choices"][0]["message"]["tool_calls"][0]["metadata"] = {"region": "eu"}
    sent["usage"]["completion_tokens"] = None
    assert [each.arguments for each in read(sent).calls] == ["{}"]


@pytest.mark.parametrize(
    ("choice", "text", "stop"),
    [
        ({"message": {"content": [{"type": "output_text", "text": "Hi."}]}}, "Hi.", "end"),
        ({"text": "Hi."}, "Hi.", "end"),
        ({"message": {"content": [{"type": "refusal", "refusal": "No."}]}}, "No.", "refusal"),
        ({"message": {"content": [{"type": "thinking", "thinking": "Hm."}]}}, "", "unknown"),
    ],
)
def test_content_in_another_form_is_not_taken_for_silence(read, choice, text, stop):
    reply = read(chat_completion() | {"choices": [choice | {"finish_reason": "stop"}]})
    assert (reply.text, reply.stop) == (text, stop)


def test_a_gateways_signed_reasoning_goes_back_to_it(server):
    sent, signed = chat_completion(calls=[("publish", {})]), [{"signature": "s"}]
    message = sent["choices"][0]["message"]
    message |= {"reasoning_details": signed, "thinking_blocks": signed}
    message["tool_calls"][0]["provider_specific_fields"] = signed[0]
    back = next_request(server, ask(server, sent))["messages"][2]
    assert back["reasoning_details"] == back["thinking_blocks"] == signed
    assert back["tool_calls"][0]["provider_specific_fields"] == signed[0]
