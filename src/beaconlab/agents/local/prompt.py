"""A conversation as the text that a chat model continues.

Stock chat templates drop tool calls from the history, or ignore tools altogether. So tools, calls
and results are written into plain messages here, and the template adds only the role markers.
"""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from beaconlab.core.messages import Message, Tool, ToolCall

# Some templates put today's date in the prompt. To keep prompts reproducible, calls to
# `strftime_now` are replaced in the template's source, as a template takes no function arguments.
DATE = datetime(2025, 1, 1)
CLOCK = re.compile(r"""strftime_now\(\s*(["'])(?P<format>.*?)\1\s*\)""")

# The prompt ends with this, so the grammar need not know if `<tool_call>` is a special token.
CALL_OPENING = '<tool_call>{"name":'

TOOLS = """\
You have access to the following tools:
<tools>
{tools}
</tools>

Each of your replies is exactly one tool call, in this format:
<tool_call>{{"name": "tool_name", "arguments": {{"argument": "value"}}}}</tool_call>"""


class _ChatTurn(NamedTuple):
    role: str
    text: str
    images: int = 0


def render(
    tokenizer: PreTrainedTokenizerBase,
    messages: Sequence[Message],
    tools: Sequence[Tool],
    in_parts: bool = False,
) -> str:
    """`in_parts` gives each message as a list of text and image parts, as vision templates need."""
    turns = [_turn(message) for message in messages]
    if tools:
        # Tools come first, because most conversations share them and can reuse the cached prefix.
        turns.insert(0, _ChatTurn("system", TOOLS.format(tools="\n".join(map(_tool, tools)))))
    try:
        text = _templated(tokenizer, turns, in_parts)
    except TemplateError:  # Some templates have no system role.
        turns = [each._replace(role="user") if each.role == "system" else each for each in turns]
        text = _templated(tokenizer, turns, in_parts)
    return text + CALL_OPENING if tools else text


def _tool(tool: Tool) -> str:
    fields = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return json.dumps(fields, ensure_ascii=False)


def _call(call: ToolCall) -> str:
    return f'{CALL_OPENING} {json.dumps(call.name)}, "arguments": {call.arguments}}}</tool_call>'


def _turn(message: Message) -> _ChatTurn:
    if message.role == "tool":
        return _ChatTurn("user", f"<tool_response>{message.content}</tool_response>")
    text = "\n".join(filter(None, [message.content, *map(_call, message.calls)]))
    return _ChatTurn(message.role, text, len(message.pictures))


def _templated(
    tokenizer: PreTrainedTokenizerBase, turns: Sequence[_ChatTurn], in_parts: bool
) -> str:
    chat: list[dict[str, Any]] = []
    # Many templates insist that roles alternate.
    for role, group in groupby(turns, lambda each: each.role):
        _, texts, images = zip(*group, strict=True)
        content = "\n\n".join(texts)
        parts = [{"type": "text", "text": content}, *[{"type": "image"}] * sum(images)]
        chat.append({"role": role, "content": parts if in_parts else content})
    template = CLOCK.sub(
        lambda call: json.dumps(DATE.strftime(call["format"])), tokenizer.get_chat_template()
    )
    text = tokenizer.apply_chat_template(
        chat,
        chat_template=template,
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=False,
    )
    return str(text)
