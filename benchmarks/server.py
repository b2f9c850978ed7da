"""A loopback Chat Completions server whose model drafts, gets approval, publishes and reports.

A request's model name is the seconds to wait before replying.
"""

import asyncio
import json
import socket
import time

from aiohttp import web

STEPS = [
    ("create_draft", {"fields": ["summary", "pricing"]}),
    ("submit_for_review", {}),
    ("await_approval", {}),
    ("publish", {"fields": ["summary", "pricing"], "channel": "website"}),
    ("report", {"status": "published", "message": "The release is out."}),
]
seen = {"calls": 0, "first": None, "last": None}


async def complete(request):
    seen["first"] = seen["first"] or time.time()
    body = await request.json()
    turn = sum(message["role"] == "assistant" for message in body["messages"])
    message = {"role": "assistant", "content": "Finished."}
    if turn < len(STEPS):
        function = {"name": STEPS[turn][0], "arguments": json.dumps(STEPS[turn][1])}
        message |= {
            "content": None,
            "tool_calls": [{"id": f"c{turn}", "type": "function", "function": function}],
        }
    await asyncio.sleep(float(body["model"]))
    seen.update(calls=seen["calls"] + 1, last=time.time())
    reason = "tool_calls" if "tool_calls" in message else "stop"
    return web.json_response(
        {
            "id": "x",
            "object": "chat.completion",
            "created": 1,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {
                "prompt_tokens": 2000 + turn,
                "completion_tokens": 30,
                "total_tokens": 2030 + turn,
            },
        }
    )


async def take_counts(request):
    response = web.json_response(seen)
    seen.update(calls=0, first=None, last=None)
    return response


if __name__ == "__main__":
    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/counts", take_counts)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, print=None, access_log=None, backlog=1024)
