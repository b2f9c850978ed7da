"""From a request to tokens, and from tokens to a reply."""

import sys
from concurrent.futures import Future
from functools import partial

from jinja2 import TemplateError
from llguidance import LLMatcher
from llguidance.hf import from_tokenizer
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from beaconlab.agents.base import CallFailed, Request
from beaconlab.agents.local.batch import Row
from beaconlab.agents.local.checkpoint import Checkpoint, first_line
from beaconlab.agents.local.grammar import call_grammar, read_call
from beaconlab.agents.local.prompt import CALL_OPENING, render
from beaconlab.agents.local.sampling import Completion, Parameters
from beaconlab.language.messages import Reply, ToolCall, Usage


class Codec:
    def __init__(
        self,
        checkpoint: Checkpoint,
        parameters: Parameters,
        tokenizer: PreTrainedTokenizerFast,
        model: PreTrainedModel,
    ) -> None:
        self._checkpoint = checkpoint
        self._parameters = parameters
        self._tokenizer = tokenizer
        # A model may have more logits than its tokenizer has tokens.
        size = max(model.config.get_text_config().vocab_size, len(tokenizer))
        self._vocabulary = from_tokenizer(tokenizer, n_vocab=size)
        ends = model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        self._end_tokens = {self._vocabulary.eos_token, *ends}

    def row(self, request: Request, future: Future[Reply]) -> Row:
        prompt = self._prompt(request)
        context = self._checkpoint.context or sys.maxsize
        if len(prompt) >= context:
            raise CallFailed(
                "trial", f"The prompt has {len(prompt)} tokens, and the context holds {context}."
            )
        completion = Completion(
            self._parameters,
            seed=request.seed,
            room=context - len(prompt),
            end_tokens=self._end_tokens,
            grammar=self._grammar(request) if request.tools else None,
        )
        finish = partial(self._reply, request, completion, len(prompt))
        return Row(prompt, completion, future, finish)

    def _prompt(self, request: Request) -> list[int]:
        try:
            text = render(self._tokenizer, request.messages, request.tools)
        except TemplateError as error:
            message = f"The chat template refuses this conversation: {first_line(error)}."
            raise CallFailed("trial", message) from error
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _grammar(self, request: Request) -> LLMatcher:
        # A small model that has stalled repeats itself for ever, as the grammar bars prose.
        tools = [tool for tool in request.tools if request.only in (None, tool.name)]
        matcher = LLMatcher(self._vocabulary, call_grammar(tools), log_level=0)
        if matcher.is_error():
            reason = matcher.get_error().splitlines()[0]
            raise CallFailed("incompatible", f"The tools' schemas give no grammar: {reason}")
        return matcher

    def _reply(self, request: Request, completion: Completion, read: int, cached: int) -> Reply:
        reply = partial(
            Reply,
            stop=completion.stop or "unknown",
            raw_stop=completion.stop,
            usage=Usage(read, len(completion.tokens), cached, cost=0.0),
            served_model=self._checkpoint.name,
        )
        if not request.tools:
            return reply(str(self._tokenizer.decode(completion.tokens, skip_special_tokens=True)))
        text = self._vocabulary.decode_str(completion.tokens)
        if completion.stop == "length":
            return reply(CALL_OPENING + text)
        return reply(calls=(ToolCall(_new_call_id(request), *read_call(text)),))


def _new_call_id(request: Request) -> str:
    # A scripted history may hold any ids.
    used = {call.id for message in request.messages for call in message.calls}
    number = len(used) + 1
    while f"call_{number}" in used:
        number += 1
    return f"call_{number}"
