"""Turns a request into a prompt's tokens, and the sampled tokens into a reply.

Stock chat templates drop tool calls from the history, or ignore tools altogether. So tools, calls
and results are written into plain messages here, and the template adds only the role markers.
"""

import json
import re
import sys
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from datetime import datetime
from functools import partial
from io import BytesIO
from itertools import groupby
from typing import Any, NamedTuple

import torch
from jinja2 import TemplateError
from llguidance import LLMatcher
from llguidance.hf import from_tokenizer
from PIL import Image
from transformers import PreTrainedTokenizerBase

from beaconlab.agents.local.batch import Generation
from beaconlab.agents.local.checkpoint import Checkpoint, LoadedModel, first_line
from beaconlab.agents.local.grammar import call_grammar, read_call
from beaconlab.agents.local.sampling import Parameters, TokenSampler
from beaconlab.agents.replies import read_reply
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.messages import Message, Reply, Tool, ToolCall, Usage
from beaconlab.files.schema import listed

# Some templates put today's date in the prompt. To keep prompts reproducible, this fixed date
# replaces calls to `strftime_now` in the source, as a template takes no function arguments.
DATE = datetime(2025, 1, 1)
CLOCK = re.compile(r"""strftime_now\(\s*(["'])(?P<format>.*?)\1\s*\)""")

# The prompt ends with the start of a call, and the model continues it. So the grammar never has to
# match `<tool_call>`, which is a special token in some tokenizers and plain text in others.
CALL_OPENING = '<tool_call>{"name":'

TOOLS = """\
You have access to the following tools:
<tools>
{tools}
</tools>

Each of your replies is exactly one tool call, in this format:
<tool_call>{{"name": "tool_name", "arguments": {{"argument": "value"}}}}</tool_call>"""


class Codec:
    def __init__(self, checkpoint: Checkpoint, parameters: Parameters, loaded: LoadedModel) -> None:
        tokenizer, model, self._processor = loaded
        self._checkpoint = checkpoint
        self._parameters = parameters
        self._tokenizer = tokenizer
        # A model may have more logits than its tokenizer has tokens.
        size = max(model.config.get_text_config().vocab_size, len(tokenizer))
        self._vocabulary = from_tokenizer(tokenizer, n_vocab=size)
        ends = listed(model.generation_config.eos_token_id)
        self._end_tokens = {self._vocabulary.eos_token, *ends}

    def start(self, request: Request, future: Future[Reply]) -> Generation:
        prompt, images = self._prompt(request)
        context = self._checkpoint.context or sys.maxsize
        if len(prompt) >= context:
            message = f"The prompt has {len(prompt)} tokens, and the context holds {context}."
            raise CallFailed("trial", message)
        sampler = TokenSampler(
            self._parameters,
            seed=request.seed,
            room=context - len(prompt),
            end_tokens=self._end_tokens,
            grammar=self._grammar(request) if request.tools else None,
        )
        finish = partial(self._reply, request, sampler, len(prompt))
        return Generation(prompt, sampler, future, finish, images)

    def _prompt(self, request: Request) -> tuple[list[int], dict[str, torch.Tensor]]:
        in_parts = self._checkpoint.has_vision
        try:
            text = render(self._tokenizer, request.messages, request.tools, in_parts)
        except TemplateError as error:
            message = f"The chat template refuses this conversation: {first_line(error)}."
            raise CallFailed("trial", message) from error
        pictures = [each for message in request.messages for each in message.pictures]
        if not (pictures and self._processor):
            return list(self._tokenizer.encode(text, add_special_tokens=False)), {}
        images = [Image.open(BytesIO(each.png())) for each in pictures]
        given = self._processor(
            text=[text], images=[images], add_special_tokens=False, return_tensors="pt"
        ).to(self._checkpoint.device, self._checkpoint.dtype)
        given.pop("attention_mask", None)
        return given.pop("input_ids")[0].tolist(), dict(given)

    def _grammar(self, request: Request) -> LLMatcher:
        # The grammar forbids prose, so a stalled model could repeat one call for ever. When that
        # happens, `request.only` names the tool that ends the turn, and no other is allowed.
        tools = [tool for tool in request.tools if request.only in (None, tool.name)]
        matcher = LLMatcher(self._vocabulary, call_grammar(tools), log_level=0)
        if matcher.is_error():
            reason = matcher.get_error().splitlines()[0]
            raise CallFailed("incompatible", f"The tools' schemas give no grammar: {reason}")
        return matcher

    def _reply(self, request: Request, sampler: TokenSampler, prompt: int, cached: int) -> Reply:
        text, calls = "", []
        if not request.tools:
            text = str(self._tokenizer.decode(sampler.tokens, skip_special_tokens=True))
        elif sampler.stop == "length":
            text = CALL_OPENING + self._vocabulary.decode_str(sampler.tokens)
        else:
            calls = [ToolCall("", *read_call(self._vocabulary.decode_str(sampler.tokens)))]
        return replace(
            read_reply(text, calls, [sampler.stop], request.messages),
            usage=Usage(prompt, len(sampler.tokens), cached, cost=0.0),
            served_model=self._checkpoint.name,
        )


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
    source = tokenizer.get_chat_template()
    template = CLOCK.sub(lambda call: json.dumps(DATE.strftime(call["format"])), source)
    text = tokenizer.apply_chat_template(
        chat,
        chat_template=template,
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=False,
    )
    return str(text)
