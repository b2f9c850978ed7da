"""Turns the spans of one trace into conversations.

It reads OpenInference, and OpenTelemetry's GenAI conventions in their three forms: messages as
attributes, messages as events, and the numbered attributes of OpenLLMetry.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from more_itertools import unique_everseen

from beaconlab.core.transcript import CallRecord
from beaconlab.logs.conversation import NO_CONTENT, UNREAD_PART, Conversation, Place, Used
from beaconlab.logs.formats.contents import HIDDEN, Json, decoded, text_of
from beaconlab.logs.formats.executed import add_executed_calls
from beaconlab.logs.formats.fields import fields_of, thread_in
from beaconlab.logs.formats.messages import MessageReader
from beaconlab.logs.formats.records import Layout, tools_in
from beaconlab.logs.formats.spans import Span
from beaconlab.logs.formats.usage import duration, note_usage, turn_hashes, usage_in
from beaconlab.rules.results import has_succeeded

_MODEL_OPERATIONS = ("chat", "generate_content", "text_completion", "completion", "call_llm")
_OTHER_OPERATIONS = re.compile("agent|workflow|tool|embed|retriev|rerank")
_EVENT = re.compile(r"gen_ai\.(?:(system|user|assistant|tool)\.message|choice)")
_CONTENT = re.compile(
    r"(?:gen_ai\.(?:input|output|prompt|completion|system_instructions|tool|usage|response\.id)"
    r"|llm\.|input\.|output\.|tool\.|openinference\.|telemetry\.|otel\.|events$|traceloop\.entity)"
)
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gen_ai.tool.args", "tool_arguments", "input.value")
_RESULTS = ("gen_ai.tool.call.result", "gen_ai.output", "tool_response", "output.value")


class _ModelCall(NamedTuple):
    span: Span
    sent: list[Any]  # The messages that went to the model.
    replies: list[Any]

    @property
    def has_content(self) -> bool:
        return bool(self.sent or self.replies)


def is_relevant(span: Span) -> bool:
    """Whether the span can add to a conversation. Most spans of a trace are about other things."""
    has_context = any(
        thread_in({name: "."}) or name.startswith("metadata") for name in span.attributes
    )
    return _is_model_call(span) or _is_tool_call(span) or _is_agent(span) or has_context


def conversations_in(spans: Sequence[Span], place: Place, layout: Layout) -> Iterator[Conversation]:
    """Yield a conversation for each agent in the trace. `spans` may be in any order."""
    spans = _with_their_logs(sorted(spans, key=lambda each: each.start))
    calls = [_model_call(each) for each in spans if _is_model_call(each)]
    if not any(each.has_content for each in calls):
        # Some libraries give the messages only on the agent's span.
        of_agents = map(_model_call, filter(_is_agent, spans))
        calls = [each for each in of_agents if each.has_content] or calls
    # A request that failed with no reply was sent again, unless it is the last.
    calls = [
        each for each in calls if each.replies or not each.span.has_failed or each is calls[-1]
    ]
    tools = list(unique_everseen(filter(_is_tool_call, spans), lambda each: each.id or id(each)))
    if not (calls or tools):
        return
    told = [each for each in calls if each.has_content]
    found = _latest([_conversation(each, place) for each in _joined(told)]) or [Conversation(place)]
    # Libraries wrap each other, so a span with no content may be around one that has it.
    for span in (each.span for each in calls if not each.has_content):
        if not any(span.start <= each.span.start <= span.end for each in told):
            found[-1].note_gap(NO_CONTENT)
    if not calls:
        found[-1].note_gap(NO_CONTENT, "the trace has no span of a model call")
    add_executed_calls(found, list(map(_tool_call, tools)))
    fields = _fields([*spans, *(each.span for each in calls[-1:])], layout)
    for conversation in found:
        conversation.fields, conversation.thread = fields, thread_in(fields)
        conversation.is_request, conversation.time = True, spans[0].start
        conversation.cluster = conversation.thread or spans[0].trace
        yield conversation


def _is_model_call(span: Span) -> bool:
    given = span.attributes
    if operation := given.get("gen_ai.operation.name") or given.get("llm.request.type"):
        is_other = _OTHER_OPERATIONS.search(str(operation))
        return operation in _MODEL_OPERATIONS or (not is_other and _model_call(span).has_content)
    if kind := given.get("openinference.span.kind"):
        return str(kind).upper() == "LLM"
    starts = ("gen_ai.prompt", "gen_ai.input.", "gen_ai.request.model", "llm.input_messages")
    has_events = any(name.startswith("gen_ai.") for name, _ in span.events)
    return has_events or any(name.startswith(starts) for name in given)


def _is_tool_call(span: Span) -> bool:
    given = span.attributes
    is_tool = str(given.get("openinference.span.kind")).upper() == "TOOL"
    return is_tool or given.get("gen_ai.operation.name") == "execute_tool"


def _is_agent(span: Span) -> bool:
    return span.attributes.get("gen_ai.operation.name") == "invoke_agent"


def _with_their_logs(spans: list[Span]) -> list[Span]:
    """Move the events of log records into their spans. A record stands in for a missing span."""
    merged: dict[object, Span] = {each.id or id(each): each for each in spans if not each.is_log}
    for log in (each for each in spans if each.is_log):
        span = merged.setdefault(log.id, log._replace(events=[]))
        span.events.extend(log.events)
    return sorted(merged.values(), key=lambda each: each.start)


def _model_call(span: Span) -> _ModelCall:
    given = dict(span.attributes)
    for _, content in span.events:
        given |= {name: value for name, value in content.items() if name.startswith("gen_ai.")}
    sent, replies = (
        _listed(given.get(f"gen_ai.{ours}.messages"), f"gen_ai.{ours}.messages")
        or list(map(_from_openinference, _numbered(given, f"llm.{ours}_messages.")))
        or list(map(_from_openllmetry, _numbered(given, f"gen_ai.{theirs}.")))
        or _listed(given.get(f"gen_ai.{theirs}"), f"gen_ai.{theirs}")
        for ours, theirs in (("input", "prompt"), ("output", "completion"))
    )
    if not (sent or replies):
        for name, content in span.events:
            if event := _EVENT.fullmatch(name):
                (sent if event[1] else replies).append(_from_event(event[1], content))
    if instructions := given.get("gen_ai.system_instructions"):
        sent = [{"role": "system", "content": decoded(instructions)}, *sent] if sent else sent
    return _ModelCall(span, sent, replies)


def _listed(value: Any, name: str) -> list[Any]:
    if value is None or isinstance(value := decoded(value), list):
        return value or []
    # Exporters cut long attributes short, which leaves JSON that cannot be parsed.
    return [{"type": f"{name}, which is cut short or is not JSON"}]


def _numbered(attributes: Json, prefix: str) -> list[dict[str, Any]]:
    """Group attributes such as `PREFIX0.role` and `PREFIX1.role` by their number."""
    groups: dict[int, dict[str, Any]] = {}
    for name, value in attributes.items():
        number, _, rest = name.removeprefix(prefix).partition(".")
        if name.startswith(prefix) and number.isdecimal():
            groups.setdefault(int(number), {})[rest] = value
    # The SDK drops a span's oldest attributes when it has too many, which leaves a hole here.
    has_hole = groups and max(groups) >= len(groups)
    return [*([{}] if has_hole else []), *(groups[number] for number in sorted(groups))]


def _from_openinference(flat: Json) -> Json:
    if "message.role" not in flat:
        return {"type": "a message whose attributes were dropped"}
    content = flat.get("message.content")
    if parts := _numbered(flat, "message.contents."):
        kinds = ((each.get("message_content.type", "text"), each) for each in parts)
        # A `tool_use` part repeats an entry of `tool_calls`.
        texts = [{"type": k, "text": e.get("message_content.text")} for k, e in kinds]
        content = content or [each for each in texts if each["type"] != "tool_use"]
    calls = [
        {key: each.get(f"tool_call.function.{key}") for key in ("name", "arguments")}
        | {"id": each.get("tool_call.id")}
        for each in _numbered(flat, "message.tool_calls.")
    ]
    if name := flat.get("message.function_call_name"):
        calls.append({"name": name, "arguments": flat.get("message.function_call_arguments_json")})
    message = {key: flat.get(f"message.{key}") for key in ("role", "tool_call_id", "name")}
    return message | {"content": content, "tool_calls": calls}


def _from_openllmetry(flat: Json) -> Json:
    if not flat:
        return {"type": "a message whose attributes were dropped"}
    content = flat.get("content")
    parts = decoded(content)
    is_parts = isinstance(parts, list) and all(isinstance(p, dict) and "type" in p for p in parts)
    has_parts = is_parts and parts and flat.get("role") != "tool"
    return {
        "role": flat.get("role", "assistant"),
        "content": parts if has_parts else None if content == "null" else content,
        "tool_calls": _numbered(flat, "tool_calls."),
        "tool_call_id": flat.get("tool_call_id"),
        "finish_reason": flat.get("finish_reason"),
    }


def _from_event(role: str | None, event: Json) -> Json:
    inner = decoded(event.get("message"))
    message = {
        **event,
        **(inner if isinstance(inner, dict) else {"content": inner} if inner else {}),
    }
    calls = decoded(message.get("tool_calls"))
    content = message.get("content")
    # With capture off, the events are still sent, but have no content and no arguments.
    if content is None and not (calls and "arguments" in str(calls)):
        content = HIDDEN
    reason = {"finish_reason": message.get("finish_reason")}
    id = {"tool_call_id": message.get("id")} if role == "tool" else {"tool_calls": calls}
    return {"role": role or "assistant", "content": content, **reason, **id}


def _joined(calls: Sequence[_ModelCall]) -> Iterator[_ModelCall]:
    """Add the history to each request that has only tool results."""
    history: list[Any] = []
    for span, sent, replies in calls:
        own = [each for each in sent if isinstance(each, dict) and each.get("role") != "system"]
        if history and own and all(map(_is_result, own)):
            sent = [*history, *own]
        history = [*sent, *replies[:1]]
        yield _ModelCall(span, sent, replies)


def _is_result(message: Json) -> bool:
    parts = message.get("parts")
    kinds = {each.get("type") for each in parts} if isinstance(parts, list) else None
    return message.get("role") == "tool" or kinds == {"tool_call_response"}


def _conversation(call: _ModelCall, place: Place) -> Conversation:
    span, sent, replies = call
    given, conversation = span.attributes, Conversation(place)
    schemas = [each.get("tool.json_schema") for each in _numbered(given, "llm.tools.")]
    listed = given.get("gen_ai.tool.definitions") or _numbered(given, "llm.request.functions.")
    conversation.tools = tools_in(listed or schemas)
    reader = MessageReader(conversation)
    reader.read(sent)
    reader.end_turn()
    count = len(conversation.entries)
    if not sent or not (replies or span.has_failed):
        conversation.note_gap(NO_CONTENT)
    # OpenInference lists each item of one reply as a message. GenAI lists alternative replies.
    is_one_reply = "openinference.span.kind" in given or _is_agent(span)
    for reply in replies if is_one_reply else replies[:1]:
        reader.read(
            [{**reply, "id": span.id or "reply"} if "openinference.span.kind" in given else reply]
        )
    note_usage(conversation, usage_in(given) | duration(span.start, span.end), count)
    if not is_one_reply and "tool_call" in str(replies[1:]):
        conversation.note_gap(UNREAD_PART, "a second choice has tool calls")
    reasons = decoded(given.get("gen_ai.response.finish_reasons") or given.get("llm.finish_reason"))
    own = replies[0].get("finish_reason") if replies and not _is_agent(span) else None
    reader.stopped(own or (reasons[0] if isinstance(reasons, list) and reasons else reasons))
    return conversation


def _latest(conversations: list[Conversation]) -> list[Conversation]:
    """Drop each conversation that a later one repeats or continues."""
    kept: list[tuple[list[str], Conversation]] = []
    used: dict[str, Used] = {}
    for each in reversed(conversations):
        steps = each.prefix_hashes()
        used |= {step: each.usage[n] for n, step in turn_hashes(each, steps) if n in each.usage}
        if not (steps and any(steps[-1] in longer for longer, _ in kept)):
            kept.append((steps, each))
    for steps, each in kept:
        each.usage = {n: used[step] for n, step in turn_hashes(each, steps) if step in used}
    return [each for _, each in reversed(kept)]


def _tool_call(span: Span) -> CallRecord:
    given = span.attributes
    name = given.get("gen_ai.tool.name") or given.get("tool.name") or ""
    arguments, result = (_content(given, names) for names in (_ARGUMENTS, _RESULTS))
    if result is None and span.has_failed:
        result = f"Error: {given.get('error.type', 'the tool raised')}"
    succeeded = None if result is None else has_succeeded(result, span.has_failed, text_of(name))
    id = given.get("gen_ai.tool.call.id") or given.get("tool.id") or ""
    raw = None if arguments is None else text_of(decoded(arguments))
    return CallRecord(text_of(name), raw, result, succeeded, str(id))


def _content(attributes: Json, names: Sequence[str]) -> str | None:
    found = (attributes[name] for name in names if attributes.get(name) not in (None, HIDDEN))
    return next(map(text_of, found), None)


def _fields(spans: Sequence[Span], layout: Layout) -> dict[str, str]:
    """The trace's id, and its attributes other than content. Later spans override earlier ones."""
    given: dict[str, Any] = {"trace_id": spans[0].trace}
    for span in spans:
        given |= {n: v for n, v in span.attributes.items() if not _CONTENT.match(n)}
        names = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
        given["model"] = next(filter(None, map(span.attributes.get, names)), given.get("model"))
    given["metadata"] = decoded(given.get("metadata"))
    return fields_of(given, layout.wanted)
