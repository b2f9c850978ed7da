"""Lays out the tokens that the model reads. Training uses this too, so that the two agree."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tokenizers import Tokenizer

from beaconlab.text import words_of

CLS, SEP = 1, 2
# What the model says of a passage and an action, in the order of its outputs.
LABELS = ("unrelated", "mentioned", "planned", "not_done", "done")
DETAILS = ("amount", "recipient")
SCREEN_LAYERS = 6  # The lower layers are enough to tell which pairs are worth a full reading.
TASK_TEXT = "the whole task"
_CONTEXT_TOKENS, _PASSAGE_TOKENS, _ACTION_TOKENS = 24, 80, 20
_TEXT_TOKENS, _STATEMENT_TOKENS = 200, 110


class Layout(NamedTuple):
    """`[CLS] context [SEP] passage [SEP]`, to which an action's tokens can be added."""

    tokens: list[int]
    start: int  # The place of the passage's first token.
    offsets: list[tuple[int, int]]  # Where each of the passage's tokens is in its text.

    def paired_with(self, action: Sequence[int]) -> list[int]:
        return [*self.tokens, *action[1:]]


def action_text(name: str, description: str) -> str:
    first_sentence = re.split(r"(?<=\w)\.\s|\n", description.strip())[0].rstrip(".")
    return ": ".join(filter(None, (" ".join(words_of(name)), first_sentence.replace("`", ""))))


def lay_out(tokenizer: Tokenizer, context: str, passage: str) -> Layout:
    before, own = (tokenizer.encode(e, add_special_tokens=False) for e in (context, passage))
    lead = [CLS, *before.ids[-_CONTEXT_TOKENS:], SEP]
    tokens = [*lead, *own.ids[:_PASSAGE_TOKENS], SEP]
    return Layout(tokens, len(lead), own.offsets[:_PASSAGE_TOKENS])


def lay_out_action(tokenizer: Tokenizer, text: str) -> list[int]:
    return [CLS, *tokenizer.encode(text, add_special_tokens=False).ids[:_ACTION_TOKENS], SEP]


def lay_out_statement(tokenizer: Tokenizer, text: str, statement: str) -> list[int]:
    """The tokens that ask whether the text says the statement."""
    first, second = (tokenizer.encode(e, add_special_tokens=False).ids for e in (text, statement))
    return [CLS, *first[:_TEXT_TOKENS], SEP, *second[:_STATEMENT_TOKENS], SEP]
