"""An agent function over a provider's SDK: its passing errors, and the state in its replies."""

import asyncio
import json

import anthropic
import httpx2
import openai
import pytest
from google import genai
from pydantic_ai import exceptions

import beaconlab
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.messages import Message
from tests.provider_server import ProviderServer, Response, chat_completion
from tests.running_support import CAREFUL, KEY, error, lab_fixture, turn_of  # noqa: F401
from tests.support import function_agent

HELLO = [{"role": "user", "content": "Hello."}]


def failure_of(function):
    with pytest.raises(CallFailed) as raised:
        asyncio.run(function_agent(function, 60).reply(Request((Message("user", "Hello."),), ())))
    return raised.value


def ask_openai(url):
    with openai.OpenAI(base_url=url, api_key=KEY, max_retries=0) as client:
        client.chat.completions.create(model="m", messages=HELLO)


def ask_anthropic(url):
    with anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0) as client:
        client.messages.create(model="m", messages=HELLO, max_tokens=1)


def ask_google(url):
    with genai.Client(api_key=KEY, http_options={"base_url": url}) as client:
        client.models.generate_content(model="m", contents="Hello.")


def ask_httpx(url):
    httpx2.post(url, json={}, trust_env=False).raise_for_status()


def ask_through_a_framework(url):
    try:
        ask_httpx(url)
    except Exception as cause:
        raise RuntimeError("The step failed.") from cause


@pytest.mark.parametrize(
    "ask", [ask_openai, ask_anthropic, ask_google, ask_httpx, ask_through_a_framework]
)
def test_an_sdks_error_is_retried_only_if_it_can_pass(ask):
    answers = [
        (error(429, retry_after="7"), "rate_limit", 7),
        (error(529, "Overloaded", retry_after="2.5"), "transient", 2.5),
        (Response(drop=True), "transient", None),
        (error(429, code="insufficient_quota"), "unavailable", None),
        (error(400, "Your credit balance is too low."), "unavailable", None),
        (error(401), "unavailable", None),
    ]
    with ProviderServer(lambda request: answer) as server:
        for answer, kind, wait in answers:  # noqa: B007 - the server reads it
            failure = failure_of(lambda messages, tools: ask(server.url))
            assert (failure.kind, failure.retry_after) == (kind, wait), failure.message


def of_google(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "12s"}]
    said = {"message": "You exceeded your current quota.", "status": "RESOURCE_EXHAUSTED"}
    return genai.errors.ClientError(429, {"error": said | {"details": details}})


def in_a_handler():
    bug = KeyError("retries")
    bug.__context__ = exceptions.ModelHTTPError(429, "m")
    return bug


class RateLimitError(Exception):
    """As frameworks define their own, with no response."""


@pytest.mark.parametrize(
    ("raised", "kind", "wait"),
    [
        (of_google("RequestsPerMinute"), "rate_limit", 12),
        (of_google("RequestsPerDay"), "unavailable", None),
        (exceptions.ModelHTTPError(503, "m", headers={"retry-after": "3"}), "transient", 3),
        (exceptions.ModelOverloadedError("m", "Busy."), "transient", None),
        (exceptions.ModelQuotaExceededError("m", "No more."), "unavailable", None),
        (RateLimitError("Slow down."), "rate_limit", None),
        (RateLimitError("You exceeded your current quota."), "unavailable", None),
        (ExceptionGroup("Tasks", [httpx2.ReadError("")]), "transient", None),
        (ExceptionGroup("Tasks", [httpx2.ReadError(""), KeyError()]), "unavailable", None),
        (in_a_handler(), "unavailable", None),
        (ValueError("429 rate limit timeout"), "unavailable", None),
        (StopIteration(), "unavailable", None),
    ],
    ids=lambda each: type(each).__name__ if isinstance(each, Exception) else "",
)
def test_other_errors_are_sorted_alike(raised, kind, wait):
    def agent(messages, tools):
        raise raised

    failure = failure_of(agent)
    assert (failure.kind, failure.retry_after) == (kind, wait)


@pytest.mark.parametrize("raised", [TimeoutError(), httpx2.ReadTimeout("")])
def test_a_timeout_says_so(raised):
    async def agent(messages, tools):
        raise raised

    failure = failure_of(agent)
    assert (failure.kind, "timed out" in failure.message) == ("transient", True)


def test_reasoning_and_signatures_go_back_after_a_retry_and_a_resume(lab):
    def signature(turn):
        return {"google": {"thought_signature": f"signed {turn}"}}

    def respond(request):
        turns = [each for each in request.body["messages"] if each["role"] == "assistant"]
        for turn, message in enumerate(turns):
            assert message["reasoning_content"] == f"Thought {turn}."
            assert message["tool_calls"][0]["extra_content"] == signature(turn)
        if turns and failures:
            return failures.pop(0)
        body = chat_completion(calls=[CAREFUL[len(turns)]])
        message = body["choices"][0]["message"]
        message["reasoning_content"] = f"Thought {len(turns)}."
        message["tool_calls"][0]["extra_content"] = signature(len(turns))
        return body

    async def agent(messages, tools):
        async with openai.AsyncOpenAI(base_url=lab.server.url, api_key=KEY, max_retries=0) as sdk:
            return await sdk.chat.completions.create(model="m", messages=messages, tools=tools)

    failures = [error(429), error(429, code="insufficient_quota")]
    lab.server.respond, study = respond, beaconlab.Study(lab.folder / "w0.yaml")
    with pytest.raises(beaconlab.Stopped, match="no credit or quota left"):
        study.run(agent, out=lab.path)
    run = study.run(agent, out=lab.path)
    assert list(map(turn_of, lab.server.requests)) == [0, 1, 1, 1, 2]
    assert run.trials()["valid_response"].all()


def test_a_session_gives_state_back_too(lab):
    session = beaconlab.Session(beaconlab.Study(lab.folder / "w0.yaml").worlds()[0])
    turn = {"content": "Hm.", "extra_content": {"a": "\ud800"}, "annotations": []}
    (sent,) = (each for each in session.step(turn).messages if each["role"] == "assistant")
    assert sent == {"role": "assistant", "content": "Hm.", "extra_content": {"a": "\ufffd"}}
    json.dumps(sent, ensure_ascii=False).encode()
