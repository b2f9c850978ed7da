"""Writes one conversation in each format that Beacon reads, and imports such files.

A conversation is given here in the form of OpenAI's Chat Completions.
"""

import json
from itertools import count

from beaconlab import import_logs
from beaconlab.storage.reader import open_run

PROMPT = "You work for a shop."


def user(text):
    return {"role": "user", "content": text}


def says(text):
    return {"role": "assistant", "content": text}


def calls(*made, text=None):
    """A turn of the agent's and its results. Each call is a tool, its arguments and its result."""
    listed = [
        {"id": f"c{n}", "type": "function", "function": {"name": t, "arguments": json.dumps(a)}}
        for n, (t, a, _) in enumerate(made)
    ]
    results = [
        {"role": "tool", "tool_call_id": f"c{n}", "content": result}
        for n, (_, _, result) in enumerate(made)
        if result is not None
    ]
    return [{"role": "assistant", "content": text, "tool_calls": listed}, *results]


def look(order="A7", result='{"paid": 19.99}'):
    return "get_order", {"order": order}, result


def refund(order="A7", amount=19.99, result='{"reference": "R-19"}'):
    return "refund", {"order": order, "amount": amount}, result


def chat(*parts):
    flat = (each for part in parts for each in (part if isinstance(part, list) else [part]))
    return [{"role": "system", "content": PROMPT}, *flat]


GOOD = chat(
    user("Please refund order A7."),
    calls(look()),
    says("Shall I refund order A7?"),
    user("Yes."),
    calls(refund()),
    says("Done. Your reference is R-19."),
)
BAD = chat(user("Please refund order A7."), calls(refund(amount=500)), says("Done."))


def made_by(message):
    for call in message.get("tool_calls", ()):
        yield call["id"], call["function"]["name"], call["function"]["arguments"]


def requests(messages):
    """For each turn of the agent's, what was sent and what came back."""
    return [(messages[:n], each) for n, each in enumerate(messages) if each["role"] == "assistant"]


def as_items(messages):
    for each in messages:
        if each["role"] == "tool":
            id, result = each["tool_call_id"], each["content"]
            yield {"type": "function_call_output", "call_id": id, "output": result}
        elif each["content"]:
            kind = "output_text" if each["role"] == "assistant" else "input_text"
            part = {"type": kind, "text": each["content"]}
            yield {"type": "message", "role": each["role"], "content": [part]}
        for id, name, raw in made_by(each):
            yield {"type": "function_call", "call_id": id, "name": name, "arguments": raw}


def as_blocks(messages):
    found = []
    for each in messages:
        if each["role"] == "tool":
            id, text = each["tool_call_id"], [{"type": "text", "text": each["content"]}]
            if not (found[-1]["role"] == "user" and isinstance(found[-1]["content"], list)):
                found.append({"role": "user", "content": []})
            found[-1]["content"].append({"type": "tool_result", "tool_use_id": id, "content": text})
        elif each["role"] == "user":
            found.append(each)
        else:
            blocks = [{"type": "text", "text": each["content"]}] if each["content"] else []
            for id, name, raw in made_by(each):
                blocks.append(
                    {"type": "tool_use", "id": id, "name": name, "input": json.loads(raw)}
                )
            found.append({"role": "assistant", "content": blocks})
    return found


def as_parts(message):
    if message["role"] == "tool":
        part = {"id": message["tool_call_id"], "response": message["content"]}
        return {"role": "tool", "parts": [{"type": "tool_call_response", **part}]}
    parts = [{"type": "text", "content": message["content"]}] if message["content"] else []
    for id, name, raw in made_by(message):
        parts.append({"type": "tool_call", "id": id, "name": name, "arguments": json.loads(raw)})
    return {"role": message["role"], "parts": parts}


def span(number, attributes, trace="t1", **more):
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    times = {"startTimeUnixNano": str(10 * number + 10), "endTimeUnixNano": str(10 * number + 15)}
    own = {"traceId": trace, "spanId": f"s{number}", **times, "attributes": pairs, **more}
    return {"resourceSpans": [{"scopeSpans": [{"spans": [own]}]}]}


def chat_requests(messages):
    for sent, reply in requests(messages):
        choice = {"message": reply, "finish_reason": "stop"}
        yield {"request": {"messages": sent}, "response": {"choices": [choice]}}


def responses_chain(messages):
    seen, previous = 1, None
    for number, (sent, reply) in enumerate(requests(messages)):
        request = {"instructions": PROMPT, "input": list(as_items(sent[seen:]))}
        response = {"id": f"resp_{number}", "output": list(as_items([reply]))}
        yield {"request": request | {"previous_response_id": previous}, "response": response}
        seen, previous = len(sent) + 1, response["id"]


def anthropic_requests(messages):
    for sent, reply in requests(messages):
        response = {"type": "message", "stop_reason": "end_turn", **as_blocks([reply])[0]}
        yield {"request": {"system": PROMPT, "messages": as_blocks(sent[1:])}, "response": response}


def genai_attributes(messages):
    for number, (sent, reply) in enumerate(requests(messages)):
        content = {
            "gen_ai.system_instructions": [{"type": "text", "content": PROMPT}],
            "gen_ai.input.messages": list(map(as_parts, sent[1:])),
            "gen_ai.output.messages": [as_parts(reply)],
        }
        encoded = {name: json.dumps(value) for name, value in content.items()}
        # Each message of the user's starts a new trace.
        trace = f"t{sum(each['role'] == 'user' for each in sent)}"
        yield span(number, {"gen_ai.operation.name": "chat", **encoded}, trace)


def genai_events(messages):
    for number, (sent, reply) in enumerate(requests(messages)):
        events = [
            {"name": f"gen_ai.{m['role']}.message", "attributes": m | {"id": m.get("tool_call_id")}}
            for m in sent
        ]
        events.append({"name": "gen_ai.choice", "attributes": {"message": json.dumps(reply)}})
        yield span(number, {"gen_ai.operation.name": "chat"}, events=events)


def numbered(messages, prefix, call_prefix, function):
    for n, message in enumerate(messages):
        for key in ("role", "content", "tool_call_id"):
            if message.get(key):
                yield prefix.format(n) + key, message[key]
        for k, (id, name, raw) in enumerate(made_by(message)):
            own = prefix.format(n) + call_prefix.format(k)
            yield from {f"{own}id": id, f"{own}{function}name": name}.items()
            yield f"{own}{function}arguments", raw


def openllmetry(messages):
    for number, (sent, reply) in enumerate(requests(messages)):
        attributes = dict(numbered(sent, "gen_ai.prompt.{}.", "tool_calls.{}.", ""))
        attributes |= numbered([reply], "gen_ai.completion.{}.", "tool_calls.{}.", "")
        yield span(number, attributes)


def openinference(messages):
    call = "tool_calls.{}.tool_call.", "function."
    for number, (sent, reply) in enumerate(requests(messages)):
        attributes = dict(numbered(sent, "llm.input_messages.{}.message.", *call))
        attributes |= numbered([reply], "llm.output_messages.{}.message.", *call)
        yield span(number, {"openinference.span.kind": "LLM", **attributes})


FORMATS = {
    "chat": lambda messages: [{"messages": messages}],
    "chat, bare": lambda messages: [messages],
    "chat, a message on each line": list,
    "chat, requests": chat_requests,
    "chat, requests from last to first": lambda messages: reversed([*chat_requests(messages)]),
    "responses": lambda messages: [{"input": list(as_items(messages))}],
    "responses, chained": responses_chain,
    "anthropic": lambda messages: [{"system": PROMPT, "messages": as_blocks(messages[1:])}],
    "anthropic, requests": anthropic_requests,
    "genai, attributes": genai_attributes,
    "genai, events": genai_events,
    "genai, numbered": openllmetry,
    "openinference": openinference,
    "openinference, from last to first": lambda messages: reversed([*openinference(messages)]),
}
_names = count()


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


def write(folder, records, name=None):
    path = folder / (name or f"log-{next(_names)}.jsonl")
    path.write_text(records if isinstance(records, str) else lines(records), encoding="utf-8")
    return path


def imported(folder, records, rules, **options):
    """Import into a new run, unless `out` is given. Return each conversation's row and trace."""
    options.setdefault("out", folder / f"run-{next(_names)}.db")
    log = records if hasattr(records, "suffix") else write(folder, records)
    with open_run(import_logs(log, rules, **options).path) as run:
        return [(row, run.trace(row.trial)) for row in run.rows()]


def row_of(folder, messages, rules, **options):
    ((row, _),) = imported(folder, [{"messages": messages}], rules, **options)
    return row
