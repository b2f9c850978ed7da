"""Plays a model that reads a stack of records, behind a prompt cache as each provider documents it.

A request is cut into blocks. A cached prefix is found only if those blocks are the same, byte for
byte, so any change to an earlier turn shows as a miss.
"""

import json
import re
import struct
from hashlib import sha256
from itertools import accumulate, groupby
from zlib import crc32

from tests.provider_server import Response, chat_completion

LOOK_BACK, MOST_BREAKPOINTS, MINIMUM = 20, 4, 1024
REMARK = "I will now read the next of the records, and then see what is still left to do. " * 4
MARKS = ("cache_control", "cachePoint")


def rough_tokens(text):
    return round(len(text) / 4.4)  # What o200k_base gives for these conversations.


class CachingModel:
    def __init__(self, batch, count=rough_tokens, window=None):
        self.batch, self.count, self.window = batch, count, window
        self._cached = set()

    def __call__(self, request):
        api, body = _api(request.path), request.body
        blocks, marks = _blocks(api, body)
        texts = [json.dumps(each) for each in blocks]
        ends = list(accumulate(map(self.count, texts)))
        if self.window and ends[-1] > self.window:
            message = f"prompt is too long: {ends[-1]} tokens > {self.window} maximum"
            return Response({"error": {"type": "invalid_request_error", "message": message}}, 400)
        hashes = list(accumulate(texts, _chain, initial=body.get("prompt_cache_key", "")))[1:]
        if api in ("messages", "converse") or "claude" in body.get("model", ""):
            assert len(marks) <= MOST_BREAKPOINTS
            found = [at for mark in marks for at in _looked_at(blocks[: mark + 1], api)]
            kept = [mark for mark in marks if ends[mark] >= MINIMUM]
        else:
            found = kept = [at for at, end in enumerate(ends) if end >= MINIMUM]
        read = max((ends[at] for at in found if hashes[at] in self._cached), default=0)
        written = max((ends[at] for at in kept), default=read) - read
        self._cached.update(hashes[at] for at in kept)

        said = "".join(texts)
        done, wanted = said.count("INV-"), int(re.search(r"Read the (\d+)", said)[1])
        calls = [(f"c{n}", {"number": n}) for n in range(done, min(done + self.batch, wanted))]
        output = self.count(REMARK) + 22 * len(calls)
        return _answer(api, body, calls, ends[-1], output, read, written)


def _api(path):
    names = ("messages", "converse", "responses", "completions", "generateContent")
    return next(name for name in names if name in path)


def _chain(before, text):
    return sha256((before + text).encode()).hexdigest()


def _blocks(api, body):
    """The request's blocks without their cache marks, and the positions of the marked ones."""
    given = [*body.get("tools", ()), *body.get("toolConfig", {}).get("tools", ())]
    system = body.get("system") or body.get("systemInstruction") or []
    given += system if isinstance(system, list) else [system]
    for message in body.get("messages") or body.get("input") or body["contents"]:
        content = message.get("content") or message.get("parts") or [message]
        given += [{"type": "text", "text": content}] if isinstance(content, str) else content
        given += message.get("tool_calls", ())
    blocks, marks = [], []
    for each in (each if isinstance(each, dict) else {"text": each} for each in given):
        if bare := {name: value for name, value in each.items() if name not in MARKS}:
            blocks.append(bare)
        if bare != each:
            marks.append(len(blocks) - 1)
    return blocks, [*marks, len(blocks) - 1] if "cache_control" in body else marks


def _looked_at(blocks, api):
    """Only Anthropic's own API counts a run of calls, or of results, as one position."""

    def run(at):
        sort = blocks[at].get("type", "")
        return sort if api == "messages" and sort.startswith("tool_") else at

    return [max(each) for _, each in groupby(range(len(blocks)), run)][-LOOK_BACK:]


def _answer(api, body, calls, total, output, read, written):
    if api == "messages":
        made = [{"type": "tool_use", "id": id, "name": "read", "input": a} for id, a in calls]
        usage = {"input_tokens": total - read - written, "output_tokens": output}
        usage |= {"cache_read_input_tokens": read, "cache_creation_input_tokens": written}
        reply = {"id": "msg_1", "model": body["model"], "usage": usage}
        reply["content"] = [{"type": "text", "text": REMARK}, *made]
        return reply | {"stop_reason": "tool_use" if calls else "end_turn"}
    if api == "converse":
        usage = {"inputTokens": total - read - written, "outputTokens": output}
        usage |= {"cacheReadInputTokens": read, "cacheWriteInputTokens": written}
        events = _converse_events(calls, usage | {"totalTokens": total + output})
        return b"".join(_frame(*each) for each in events)
    if api == "responses":
        call = {"type": "function_call", "name": "read"}
        made = [call | {"call_id": id, "arguments": json.dumps(a)} for id, a in calls]
        content = [{"type": "output_text", "text": REMARK, "annotations": []}]
        said = {"type": "message", "id": f"msg_{total}", "role": "assistant", "content": content}
        usage = {"input_tokens": total, "output_tokens": output}
        usage["input_tokens_details"] = {"cached_tokens": read}
        reply = {"id": "resp_1", "model": body["model"], "status": "completed", "usage": usage}
        return reply | {"output": [said, *made]}
    if api == "generateContent":
        made = [{"functionCall": {"name": "read", "args": a}} for _, a in calls]
        turn = {"role": "model", "parts": [{"text": REMARK}, *made]}
        usage = {"promptTokenCount": total, "candidatesTokenCount": output}
        usage["cachedContentTokenCount"] = read
        return {"candidates": [{"content": turn, "finishReason": "STOP"}], "usageMetadata": usage}
    made = [("read", arguments) for _, arguments in calls]
    reply = chat_completion(REMARK, made, prompt_tokens=total, completion_tokens=output)
    writes = written if "claude" in body["model"] else 0
    reply["usage"]["prompt_tokens_details"] = {"cached_tokens": read, "cache_write_tokens": writes}
    return reply | {"model": body["model"], "provider": "Upstream"}


def _converse_events(calls, usage):
    yield "messageStart", {"role": "assistant"}
    yield "contentBlockDelta", {"contentBlockIndex": 0, "delta": {"text": REMARK}}
    yield "contentBlockStop", {"contentBlockIndex": 0}
    for place, (id, arguments) in enumerate(calls, 1):
        at = {"contentBlockIndex": place}
        yield "contentBlockStart", at | {"start": {"toolUse": {"toolUseId": id, "name": "read"}}}
        yield "contentBlockDelta", at | {"delta": {"toolUse": {"input": json.dumps(arguments)}}}
        yield "contentBlockStop", at
    yield "messageStop", {"stopReason": "tool_use" if calls else "end_turn"}
    yield "metadata", {"usage": usage}


def _frame(event, fields):
    """One message in AWS's binary event stream."""
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH", len(name), name, 7, len(value)) + value
        for name, value in ((b":event-type", event.encode()), (b":message-type", b"event"))
    )
    payload = json.dumps(fields).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = prelude + struct.pack(">I", crc32(prelude)) + headers + payload
    return message + struct.pack(">I", crc32(message))
