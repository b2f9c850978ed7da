"""Gives a `send_message` tool to agents that can only call tools, and turns its calls into text."""

import json
from dataclasses import replace

from beaconlab.agents.replies import read_reply
from beaconlab.core.agent import Request
from beaconlab.core.messages import Message, Reply, ToolCall
from beaconlab.core.schemas import text, tool
from beaconlab.core.vocabulary import SPEECH

_DESCRIPTION = "Write to the user, and wait for their answer."


def with_speech(request: Request) -> Request:
    name = free_name(SPEECH, request)
    speak = tool(name, _DESCRIPTION, {"text": text("The words.")})

    def as_call(message: Message) -> Message:
        if message.role != "assistant" or message.calls:
            return message
        call = ToolCall("", name, json.dumps({"text": message.content}, ensure_ascii=False))
        return replace(message, content="", calls=(call,))

    messages = tuple(map(as_call, request.messages))
    only = name if request.only == SPEECH else request.only
    return replace(request, messages=messages, tools=(speak, *request.tools), only=only)


def as_speech(request: Request, reply: Reply) -> Reply:
    if [call.name for call in reply.calls] != [free_name(SPEECH, request)]:
        return reply
    text = json.loads(reply.calls[0].arguments).get("text")
    if not isinstance(text, str):
        return reply
    spoken = read_reply(text, (), [reply.stop])
    return replace(spoken, usage=reply.usage, served_model=reply.served_model)


def free_name(name: str, request: Request) -> str:
    while any(each.name == name for each in request.tools):
        name += "_"
    return name
