"""Reads the samples of any Inspect log as conversations, through Inspect's own reader."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from beaconlab.agents.hosted.redaction import Secrets
from beaconlab.core.transcript import CallRecord, calls_in
from beaconlab.errors import missing_extra
from beaconlab.logs.conversation import (
    CUT_OFF,
    UNREAD_PART,
    Conversation,
    Damage,
    Place,
    Unreadable,
    Used,
)
from beaconlab.logs.formats.contents import text_of
from beaconlab.logs.formats.executed import add_executed_calls
from beaconlab.logs.formats.fields import fields_of
from beaconlab.logs.formats.messages import MessageReader
from beaconlab.logs.formats.records import Layout, tools_in
from beaconlab.logs.formats.usage import note_usage, usage_of
from beaconlab.rules.results import has_succeeded

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog, EvalSample

_HEADER = re.compile(rb'\W*"version"\s*:\s*\d+\s*,\s*"status"\s*:\s*"\w+"\s*,\s*"eval"\s*:')


def is_inspect_log(path: Path) -> bool:
    if path.suffix == ".eval":
        return True
    if path.suffix != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_HEADER.match(file.read(200)))


def samples_in(path: Path, layout: Layout, secrets: Secrets) -> Iterator[Conversation | Damage]:
    try:
        from inspect_ai import log
    except ImportError as error:
        raise missing_extra(f"{path}, which is an Inspect log,", "inspect", error) from None
    file, is_archive = path.resolve(), path.suffix == ".eval"
    try:
        # An archive is read a sample at a time. Inspect can read a JSON log only as a whole.
        header = log.read_eval_log(file, header_only=is_archive, resolve_attachments=True)
        whole = {(each.id, each.epoch): each for each in header.samples or ()}
        summaries = log.read_eval_log_sample_summaries(file) if is_archive else []
        listed = [*whole, *((each.id, each.epoch) for each in summaries)]
    except Exception as error:  # Each of its decompressors has errors of its own.
        yield Damage(Place(str(path), 0), f"Inspect cannot read it ({_first_line(error)}).")
        return
    for number, each in enumerate(listed, 1):
        place = Place(str(path), 0, number)
        try:
            sample = whole.get(each) or log.read_eval_log_sample(
                file, *each, resolve_attachments=True
            )
            yield _conversation(header, sample, place, layout, secrets)
        except Unreadable as error:
            yield Damage(place, str(error))
        except Exception as error:
            yield Damage(place, f"Inspect cannot read this sample ({_first_line(error)}).")


def _conversation(
    header: "EvalLog", sample: "EvalSample", place: Place, layout: Layout, secrets: Secrets
) -> Conversation:
    scores = {name: each.value for name, each in (sample.scores or {}).items()}
    about: dict[str, Any] = {"id": sample.id, "epoch": sample.epoch, "task": header.eval.task}
    about |= {"model": header.eval.model, "eval_id": header.eval.eval_id, "score": scores}
    fields = fields_of(secrets.clean({**sample.metadata, **about}), layout.wanted)
    # The epochs of a sample repeat one problem, so they are not independent.
    conversation = Conversation(place, fields=fields, cluster=f"{header.eval.task}/{sample.id}")
    reader = MessageReader(conversation)
    reader.read(secrets.clean([_plain(message) for message in sample.messages]))
    offered = [each.tools for each in sample.events if each.event == "model" and each.tools]
    schemas = [tool.model_dump(exclude_none=True) for tool in offered[0]] if offered else []
    conversation.tools = tools_in(schemas)
    events = secrets.clean([_ran(each) for each in sample.events if each.event == "tool"])
    executed = [CallRecord(*each) for each in events]
    known = {each.id for each in (*executed, *calls_in(conversation.entries))}
    for reply in _discarded_replies(sample):
        conversation.note_gap(UNREAD_PART, "a reply of the model's is in none of the messages")
        for call in (each for each in reply.tool_calls or () if each.id not in known):
            raw = text_of(secrets.clean(call.arguments))
            executed.append(CallRecord(call.function, raw, id=call.id))
    add_executed_calls([conversation], executed)
    note_usage(conversation, _usage(sample, header.eval.model), 0)
    if sample.error:
        detail = secrets.clean_error(sample.error.message)[:300]
        conversation.lacks = conversation.lacks or (CUT_OFF, f"its error was {detail}")
    elif sample.limit:
        conversation.lacks = conversation.lacks or ("inspect_limit", sample.limit.type)
    elif sample.output.choices and sample.output.stop_reason != "tool_calls":
        reader.stopped(sample.output.stop_reason)
    conversation.is_whole = True  # Inspect says when a sample did not run to its end.
    return conversation


def _usage(sample: "EvalSample", model: str) -> Used:
    """What the evaluated model used in the whole sample. Graders that are other models are not."""
    if not (used := sample.model_usage.get(model)):
        return {}
    cache = {
        "cache_read_input_tokens": used.input_tokens_cache_read,
        "cache_creation_input_tokens": used.input_tokens_cache_write,
        "output_tokens_details": {"reasoning_tokens": used.reasoning_tokens},
    }
    counts = {"input_tokens": used.input_tokens, "output_tokens": used.output_tokens}
    calls = [e for e in sample.events if e.event == "model" and e.model == model]
    seconds = sum(each.working_time or 0 for each in calls)
    found = usage_of({"usage": counts | cache | {"cost": used.total_cost}})
    return found | ({"seconds": seconds} if seconds else {})


def _discarded_replies(sample: "EvalSample") -> Iterator[Any]:
    """The model's replies to this very conversation that a solver has left out of its messages."""
    texts = {each.text for each in sample.messages}
    calls = {
        call.id for each in sample.messages for call in getattr(each, "tool_calls", None) or ()
    }
    calls |= {each.id for each in sample.events if each.event == "tool"}
    for event in sample.events:
        if event.event != "model" or not (event.input and event.output.choices):
            continue
        # A grader, a simulated user and a summariser are each sent a message of their own.
        if not {event.input[0].text, event.input[-1].text} <= texts:
            continue
        reply = event.output.message
        is_kept = reply.text in texts or any(reply.text.strip() in each for each in texts)
        if not (is_kept and all(each.id in calls for each in reply.tool_calls or ())):
            yield reply


def _plain(message: Any) -> dict[str, Any]:
    keys = {"role", "content", "tool_calls", "tool_call_id", "function", "error"}
    plain: dict[str, Any] = message.model_dump(mode="json", include=keys, exclude_none=True)
    if isinstance(plain["content"], list):
        plain["content"] = [part for each in plain["content"] for part in _parts(each)]
    return plain


def _parts(part: dict[str, Any]) -> list[dict[str, Any]]:
    if part["type"] == "tool_use":  # A tool that the provider ran, together with its result.
        return [part, {**part, "type": "tool_result"}]
    return [] if part["type"] == "data" else [part]


def _ran(event: Any) -> tuple[object, ...]:
    result = event.error.message if event.error else text_of(_text(event.result))
    succeeded = has_succeeded(result, bool(event.error), event.function)
    return event.function, text_of(event.arguments), result, succeeded, event.id


def _text(result: Any) -> str:
    parts = result if isinstance(result, list) else [result]
    return "\n".join(str(getattr(each, "text", each)) for each in parts)


def _first_line(error: Exception) -> str:
    return (str(error).splitlines() or [type(error).__name__])[0][:200]
