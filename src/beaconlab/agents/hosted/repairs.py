"""Corrections to requests and replies that no setting of pydantic-ai or of an SDK can make.

They are applied to the HTTP bodies, so they work for every provider that uses the same API.
"""

import json
import re
from contextlib import suppress
from typing import Any

import httpx2

from beaconlab.agents.completion import plain_choice
from beaconlab.agents.hosted.endpoints import Endpoint
from beaconlab.agents.hosted.transport import Transport

# Some models reject a history in which an assistant turn lacks one of these reasoning fields.
# Scripted turns have no reasoning, and replays may remove it, so a placeholder is sent instead.
SIGNATURE, REASONING = "thought_signature", "reasoning_content"
# From https://ai.google.dev/gemini-api/docs/thought-signatures
PLACEHOLDER_SIGNATURE = {"google": {SIGNATURE: "skip_thought_signature_validator"}}
# The models known to need each field. Others do not get it, since strict servers would reject it.
NEEDED_BY = {
    SIGNATURE: re.compile(r"gemini-(?![12]\b)", re.IGNORECASE),
    REASONING: re.compile(r"deepseek(?!.*distill)", re.IGNORECASE),
}
# The errors with which a server demands a field, for models whose names `NEEDED_BY` misses.
MISSING_FIELD = re.compile(
    rf"missing\W+(?:a\W+)?({SIGNATURE}|{REASONING})"
    rf"|({SIGNATURE}|{REASONING})[^.]{{0,40}}(?:is missing|must be passed back)",
    re.IGNORECASE,
)


class RepairingTransport(Transport):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__()
        self._name = endpoint.name
        self._needed = {field for field, names in NEEDED_BY.items() if names.search(endpoint.name)}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        path = request.url.path
        is_chat, is_gemini = path.endswith("/chat/completions"), path.endswith(":generateContent")
        if is_chat and self._needed:
            request = _with_placeholders(request, self._needed)
        response = await super().handle_async_request(request)
        if not (is_chat or is_gemini):
            return response
        await response.aread()
        if not response.is_success:
            if asked := MISSING_FIELD.search(response.text):
                self._needed.add((asked[1] or asked[2]).lower())  # The runner will retry.
            return response
        # A malformed body is passed on unchanged, and the code that parses it reports the error.
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            body = response.json()
            if is_chat:
                _fill_missing_fields(body, self._name)
            else:
                # Drop `continuationToken`, or Google's SDK pays for more requests to continue.
                for candidate in body["candidates"]:
                    candidate.pop("continuationToken", None)
            headers = _without(response.headers, "content-length", "content-encoding")
            return httpx2.Response(response.status_code, headers=headers, content=json.dumps(body))
        return response


def _with_placeholders(request: httpx2.Request, needed: set[str]) -> httpx2.Request:
    body = json.loads(request.content)
    for turn in (message for message in body["messages"] if message["role"] == "assistant"):
        if turn.keys() & {"reasoning_details", "extra_content", SIGNATURE}:
            continue  # The turn already has real reasoning, in another field.
        if REASONING in needed and "reasoning" not in turn:
            turn.setdefault(REASONING, "")
        if SIGNATURE in needed and turn.get("tool_calls"):
            # Gemini signs only the first of the calls in one turn.
            turn["tool_calls"][0].setdefault("extra_content", PLACEHOLDER_SIGNATURE)
    headers = _without(request.headers, "content-length")
    return httpx2.Request(
        request.method, request.url, headers=headers, json=body, extensions=request.extensions
    )


def _fill_missing_fields(body: dict[str, Any], model: str) -> None:
    """Fill in required fields that some servers omit, so that the reply passes validation."""
    body.update(object="chat.completion", id=body.get("id") or "", model=body.get("model") or model)
    created = body.get("created")
    body["created"] = int(created) if isinstance(created, int | float) else 0
    if usage := body.get("usage"):
        for count in ("prompt_tokens", "completion_tokens", "total_tokens"):
            usage[count] = int(usage.get(count) or 0)
    body["choices"] = [plain_choice(each) | {"index": n} for n, each in enumerate(body["choices"])]
    for choice in body["choices"]:
        for call in choice["message"].get("tool_calls") or ():
            function = call["function"]
            function.update({field: function.get(field) or "" for field in ("name", "arguments")})


def _without(headers: httpx2.Headers, *names: str) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, value in headers.raw if name.decode().lower() not in names]
