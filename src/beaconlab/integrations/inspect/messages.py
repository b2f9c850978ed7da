"""Converts messages, tools and replies between Beacon's types and Inspect's."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from inspect_ai import model, tool

from beaconlab.agents.provider_calls import ProviderCall, cut_short_by
from beaconlab.agents.replies import arguments_text, read_reply
from beaconlab.core.messages import Message, Reply, Tool, ToolCall, Usage


def tool_info(offered: Tool) -> tool.ToolInfo:
    # Inspect would otherwise add `additionalProperties: false` to the user's own schema.
    parameters = tool.ToolParams.model_validate({"additionalProperties": None} | offered.parameters)
    return tool.ToolInfo(name=offered.name, description=offered.description, parameters=parameters)


def chat_message(message: Message) -> model.ChatMessage:
    if message.role == "system":
        return model.ChatMessageSystem(content=message.content)
    if message.answers:
        call, result = message.answers, message.content
        return model.ChatMessageTool(content=result, tool_call_id=call.id, function=call.name)
    if message.role == "assistant":
        calls = [tool.ToolCall(c.id, c.name, _arguments(c)) for c in message.calls]
        return model.ChatMessageAssistant(content=message.content, tool_calls=calls or None)
    if not message.pictures:
        return model.ChatMessageUser(content=message.content)
    images = (model.ContentImage(image=each.url()) for each in message.pictures)
    return model.ChatMessageUser(content=[model.ContentText(text=message.content), *images])


def as_sent(messages: Iterable[Message]) -> list[model.ChatMessage]:
    """Convert a conversation, keeping the model's own turns as it wrote them, with reasoning."""
    return [
        model.ChatMessageAssistant.model_validate_json(m.state) if m.state else chat_message(m)
        for m in messages
        if m.role != "assistant" or m.calls or m.content.strip()  # Providers reject an empty turn.
    ]


def reply_of(output: model.ModelOutput, before: Iterable[Message]) -> Reply:
    if not output.choices:
        return Reply(stop="unknown", raw_stop=output.error or "no choices")
    message, written = output.message, output.message.tool_calls or []
    thoughts = [
        part.summary or "" if part.redacted else part.reasoning
        for part in message.content_list
        if isinstance(part, model.ContentReasoning)
    ]
    used = output.usage or model.ModelUsage()
    reply = read_reply(
        message.text,
        # If Inspect could not parse the arguments, their only copy is in `parse_error`.
        (ToolCall(c.id, c.function, c.parse_error or arguments_text(c.arguments)) for c in written),
        [output.stop_reason],
        before,
        reasoning="\n".join(thoughts) if thoughts else None,
        calls_elsewhere=any(each.message.tool_calls for each in output.choices[1:]),
        output_tokens=used.output_tokens,
    )
    ran = (part for part in message.content_list if isinstance(part, model.ContentToolUse))
    reply = cut_short_by(reply, [ProviderCall(each.name or each.tool_type) for each in ran])
    calls = [replace(each, id=own.id) for each, own in zip(written, reply.calls, strict=True)]
    cached = used.input_tokens_cache_read or 0
    written_to_cache, thought = used.input_tokens_cache_write or 0, used.reasoning_tokens or 0
    read = used.input_tokens + cached + written_to_cache
    return replace(
        reply,
        usage=Usage(read, used.output_tokens, cached, used.total_cost, written_to_cache, thought),
        served_model=output.model,
        state=json.dumps(message.model_copy(update={"tool_calls": calls or None}).model_dump()),
    )


def _arguments(call: ToolCall) -> dict[str, Any]:
    given = call.parsed()
    return {"unreadable": call.arguments} if given is None else given
