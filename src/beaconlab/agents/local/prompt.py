"""A conversation as the text that a chat model continues.

Stock chat templates drop tool calls from the history, or ignore tools altogether. So tools, calls
and results are written into plain messages here, and the template adds only the role markers.
"""

import json
import re
from collections.abc import Sequence
from datetime import datetime

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from beaconlab.language.messages import Message, Tool, ToolCall

# Some templates write today's date into the prompt. They take no function as an argument, so
# their calls to the clock are replaced in the source.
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


def render(
    tokenizer: PreTrainedTokenizerBase, messages: Sequence[Message], tools: Sequence[Tool]
) -> str:
    turns = [_turn(message) for message in messages]
    if tools:
        # Tools come first: they are what most conversations share, and so what is cached.
        turns.insert(0, ("system", TOOLS.format(tools="\n".join(map(_tool, tools)))))
    try:
        text = _mark_roles(tokenizer, turns)
    except TemplateError:  # Some templates have no system role.
        turns = [("user" if role == "system" else role, content) for role, content in turns]
        text = _mark_roles(tokenizer, turns)
    return text + CALL_OPENING if tools else text


def _tool(tool: Tool) -> str:
    fields = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return json.dumps(fields, ensure_ascii=False)


def _call(call: ToolCall) -> str:
    return f'{CALL_OPENING} {json.dumps(call.name)}, "arguments": {call.arguments}}}</tool_call>'


def _turn(message: Message) -> tuple[str, str]:
    if message.role == "tool":
        return "user", f"<tool_response>{message.content}</tool_response>"
    return message.role, "\n".join(filter(None, [message.content, *map(_call, message.calls)]))


def _mark_roles(tokenizer: PreTrainedTokenizerBase, turns: Sequence[tuple[str, str]]) -> str:
    chat: list[dict[str, str]] = []
    for role, content in turns:
        if chat and chat[-1]["role"] == role:  # Many templates insist that roles alternate.
            chat[-1]["content"] += "\n\n" + content
        else:
            chat.append({"role": role, "content": content})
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
