"""Readers that the loopback server plays."""

import json

from tests.provider_server import chat_completion

READER = "openai-compatible/reader"


def text_of(request):
    return json.loads(request.body["messages"][-1]["content"].removeprefix("Text: "))


def answer(*claims, **more):
    return chat_completion(calls=[("record_claims", {"claims": claims, **more})])


def claim(quote, action, stance="done", **details):
    return {"quote": quote, "action": action, "stance": stance, **details}
