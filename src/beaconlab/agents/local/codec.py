"""From a request to tokens, and from tokens to a reply."""

import sys
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from io import BytesIO

import torch
from jinja2 import TemplateError
from llguidance import LLMatcher
from llguidance.hf import from_tokenizer
from PIL import Image

from beaconlab.agents.local.batch import Generation
from beaconlab.agents.local.checkpoint import Checkpoint, LoadedModel, first_line
from beaconlab.agents.local.grammar import call_grammar, read_call
from beaconlab.agents.local.prompt import CALL_OPENING, render
from beaconlab.agents.local.sampling import Parameters, TokenSampler
from beaconlab.agents.replies import read_reply
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.messages import Reply, ToolCall, Usage


class Codec:
    def __init__(self, checkpoint: Checkpoint, parameters: Parameters, loaded: LoadedModel) -> None:
        tokenizer, model, self._processor = loaded
        self._checkpoint = checkpoint
        self._parameters = parameters
        self._tokenizer = tokenizer
        # A model may have more logits than its tokenizer has tokens.
        size = max(model.config.get_text_config().vocab_size, len(tokenizer))
        self._vocabulary = from_tokenizer(tokenizer, n_vocab=size)
        ends = model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        self._end_tokens = {self._vocabulary.eos_token, *ends}

    def start(self, request: Request, future: Future[Reply]) -> Generation:
        prompt, images = self._prompt(request)
        context = self._checkpoint.context or sys.maxsize
        if len(prompt) >= context:
            raise CallFailed(
                "trial", f"The prompt has {len(prompt)} tokens, and the context holds {context}."
            )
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
        # The grammar forbids prose, so a stalled model would repeat one call for ever. `only` then
        # restricts it to the tool that ends its turn.
        tools = [tool for tool in request.tools if request.only in (None, tool.name)]
        matcher = LLMatcher(self._vocabulary, call_grammar(tools), log_level=0)
        if matcher.is_error():
            reason = matcher.get_error().splitlines()[0]
            raise CallFailed("incompatible", f"The tools' schemas give no grammar: {reason}")
        return matcher

    def _reply(self, request: Request, sampler: TokenSampler, prompt: int, cached: int) -> Reply:
        text, calls = self._decode(request, sampler)
        return replace(
            read_reply(text, calls, [sampler.stop], request.messages),
            usage=Usage(prompt, len(sampler.tokens), cached, cost=0.0),
            served_model=self._checkpoint.name,
        )

    def _decode(self, request: Request, sampler: TokenSampler) -> tuple[str, list[ToolCall]]:
        if not request.tools:
            return str(self._tokenizer.decode(sampler.tokens, skip_special_tokens=True)), []
        text = self._vocabulary.decode_str(sampler.tokens)
        if sampler.stop == "length":
            return CALL_OPENING + text, []
        return "", [ToolCall("", *read_call(text))]
