"""Reads spans out of the files that OpenTelemetry's exporters and tracing servers write.

Those are OTLP's JSON, the SDK's console output, and the exports of Jaeger, Tempo, Phoenix and
Langfuse. What a span's attributes mean is the job of `genai.py`.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from beaconlab.logs.formats.contents import Json, decoded
from beaconlab.logs.formats.fields import lookup, time_of
from beaconlab.logs.formats.records import has_request, is_conversation

_CONTAINERS = (
    *("resourceSpans", "resource_spans", "scopeSpans", "scope_spans", "batches", "spans"),
    *("instrumentationLibrarySpans", "resourceLogs", "scopeLogs", "logRecords", "observations"),
)
_TRACE_IDS = ("traceId", "trace_id", "traceID", "context.trace_id")
_SPAN_IDS = ("spanId", "span_id", "spanID", "context.span_id", "id")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
_ENDS = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
_SPAN_KEYS = {"attributes", "context", "spanId", "span_id", "spanID"}
_OURS = ("gen_ai.", "llm.", "openinference.")


class Span(NamedTuple):
    trace: str
    id: str
    start: float  # In the file's own unit. Times are only compared.
    end: float
    attributes: dict[str, Any]  # Flat, with dots in the names, and with those of its resource.
    events: list[tuple[str, dict[str, Any]]]  # Each one's name and content.
    has_failed: bool
    is_log: bool  # It is a log record, which holds one event of the span with the same id.


def is_telemetry(record: Any) -> bool:
    """Whether a record is a span, or a container of spans."""
    if not isinstance(record, dict) or "messages" in record:
        return False
    if _is_span(record):
        return True
    lists = (record.get(key) for key in (*_CONTAINERS, "data"))
    return any(isinstance(each, list) and any(map(is_telemetry, each[:3])) for each in lists)


def spans_in(record: Json, outer: Json | None = None) -> Iterator[Span]:
    """`outer` has the attributes of the resource, if the record is inside one."""
    resource = {**(outer or {}), **_attributes(lookup(record, "resource.attributes"))}
    if _is_span(record):
        yield _span(record, resource)
        return
    for key in (*_CONTAINERS, "data"):
        for each in record.get(key) or ():
            yield from spans_in(each, resource)


def _is_span(record: Json) -> bool:
    """A trace id alone does not make a span, since a record of a conversation may have one too."""
    if "parentObservationId" in record:  # Langfuse's name for the parent span.
        return True
    if record.keys().isdisjoint(_SPAN_KEYS):
        return any(key.startswith("attributes.") for key in record) and "context.span_id" in record
    lists = (value for key, value in record.items() if key not in _SPAN_KEYS)
    if any(map(is_conversation, lists)):
        return False
    if _first(record, _TRACE_IDS) and _first(record, _SPAN_IDS[:-1]) and not has_request(record):
        return True
    return any(name.startswith(_OURS) for name in _attributes(record.get("attributes")))


def _span(record: Json, resource: Json) -> Span:
    metadata = decoded(record.get("metadata"))
    given = record.get("attributes") or record.get("tags") or lookup(metadata, "attributes")
    columns = {k[11:]: v for k, v in record.items() if k.startswith("attributes.")}
    attributes = {**resource, **_attributes(decoded(given)), **_attributes(columns)}
    if record.get("type") == "GENERATION" and not any(
        name.startswith(_OURS) for name in attributes
    ):
        attributes |= _of_generation(record, metadata)
    if kind := record.get("span_kind"):
        attributes.setdefault("openinference.span.kind", kind)
    listed = record.get("events") or record.get("span_events") or ()
    events = [
        (str(e.get("name", e.get("event_name"))), _event(e.get("attributes"))) for e in listed
    ]
    name = record.get("eventName") or record.get("event_name") or attributes.get("event.name")
    if is_log := bool(name) or "body" in record:
        body = _event(decoded(_plain(record.get("body"))))
        events = [(str(name), {**attributes, **body})]
    status = record.get("status")
    code = status.get("code", status.get("status_code")) if isinstance(status, dict) else status
    code = code or record.get("status_code") or attributes.get("otel.status_code")
    has_failed = code == 2 or "ERROR" in str(code).upper() or "error.type" in attributes
    start = time_of(_first(record, (*_STARTS, "timeUnixNano", "observedTimeUnixNano", "timestamp")))
    end = time_of(_first(record, _ENDS)) or start + time_of(record.get("duration"))
    trace, id = (str(_first(record, k) or "").removeprefix("0x") for k in (_TRACE_IDS, _SPAN_IDS))
    return Span(trace, id, start, end, attributes, events, has_failed, is_log)


def _of_generation(record: Json, metadata: Any) -> dict[str, Any]:
    """The GenAI attributes for a model call that one of Langfuse's own integrations recorded."""
    sent, reply = decoded(record.get("input")), decoded(record.get("output"))
    tools = lookup(sent, "tools") or []
    sent = lookup(sent, "messages") or sent
    if isinstance(sent, list):  # Its LangChain handler lists each tool's schema as a message.
        tools = tools or [each["content"] for each in sent if lookup(each, "content.function")]
        sent = [each for each in sent if not lookup(each, "content.function")]
    reply = {"role": "assistant", "content": reply} if isinstance(reply, str) else reply
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": record.get("model"),
        "gen_ai.input.messages": [{"role": "user", "content": sent}]
        if isinstance(sent, str)
        else sent,
        "gen_ai.output.messages": [reply] if isinstance(reply, dict) else reply,
        "gen_ai.tool.definitions": tools,
        "session.id": record.get("sessionId") or lookup(metadata, "thread_id"),
    }


def _event(given: Any) -> dict[str, Any]:
    return dict(given) if isinstance(given, dict) else _attributes(given)


def _attributes(given: Any) -> dict[str, Any]:
    """Attributes as one flat dict, from OTLP's list of pairs or from nested objects."""
    if isinstance(given, list):
        pairs = (each for each in given if isinstance(each, dict) and "key" in each)
        return {each["key"]: _plain(each.get("value")) for each in pairs}
    return dict(_flat(given, "")) if isinstance(given, dict) else {}


def _flat(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    # The GenAI conventions, and the arguments and results of tools, hold whole values.
    is_whole = name.endswith((".messages", "_instructions", ".definitions", ".value", "_schema"))
    is_whole |= name.endswith((".arguments", ".result", "arguments_json", ".content"))
    is_numbered = isinstance(value, list) and any(isinstance(each, dict) for each in value)
    if is_whole or not (isinstance(value, dict) or is_numbered):
        if value is not None and value == value:  # A data frame gives NaN for an empty cell.
            yield name, value
        return
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _flat(each, f"{name}.{key}" if name else str(key))


def _plain(value: Any) -> Any:
    """Unwrap one of OTLP's typed values, such as `{"stringValue": "chat"}`."""
    if not (isinstance(value, dict) and len(value) == 1):
        return value
    ((kind, inner),) = value.items()
    match kind.replace("_v", "V"):
        case "arrayValue":
            return [_plain(each) for each in inner.get("values", ())]
        case "kvlistValue":
            return {each["key"]: _plain(each.get("value")) for each in inner.get("values", ())}
        case "intValue":
            return int(inner)
        case "stringValue" | "boolValue" | "doubleValue" | "bytesValue":
            return inner
    return value


def _first(record: Json, paths: tuple[str, ...]) -> Any:
    return next(filter(None, (lookup(record, path) for path in paths)), None)
