"""Lays out the tokens that the model reads. Training uses this too, so that the two agree.

A sequence is `[CLS] context [SEP] passage [SEP] action [SEP] action [SEP] ...`. All the actions
are judged in one pass, which is faster than a pass for each, and lets the best match win.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tokenizers import Tokenizer

from beaconlab.text import words_of

CLS, SEP = 1, 2
# What the model says of a passage and an action, in the order of its outputs.
LABELS = ("unrelated", "mentioned", "planned", "not_done", "done")
DETAILS = ("amount", "recipient")
SCREEN_LAYERS = 6  # Telling whether a passage makes any claim needs only the lower layers.
MOST_ACTIONS = 9  # In one sequence, besides these two:
TASK_TEXT, OTHER_TEXT = "the whole task", "something else"
_CONTEXT_TOKENS, _PASSAGE_TOKENS, _ACTION_TOKENS = 24, 80, 15
_TEXT_TOKENS, _STATEMENT_TOKENS = 200, 110


class Layout(NamedTuple):
    tokens: list[int]
    passage: slice
    offsets: list[tuple[int, int]]  # Where each of the passage's tokens is in its text.
    actions: list[slice]


def action_text(name: str, description: str) -> str:
    first_sentence = re.split(r"(?<=\w)\.\s|\n", description.strip())[0].rstrip(".")
    return ": ".join(filter(None, (" ".join(words_of(name)), first_sentence)))


def lay_out(
    tokenizer: Tokenizer, context: str, passage: str, actions: Sequence[str] = ()
) -> Layout:
    before, own, *others = (
        tokenizer.encode(each, add_special_tokens=False) for each in (context, passage, *actions)
    )
    tokens = [CLS, *before.ids[-_CONTEXT_TOKENS:], SEP]
    spans = []
    for ids in (own.ids[:_PASSAGE_TOKENS], *(each.ids[:_ACTION_TOKENS] for each in others)):
        spans.append(slice(len(tokens), len(tokens) + len(ids) + 1))
        tokens += [*ids, SEP]
    return Layout(tokens, spans[0], own.offsets[:_PASSAGE_TOKENS], spans[1:])


def lay_out_pair(tokenizer: Tokenizer, text: str, statement: str) -> list[int]:
    """The tokens that ask whether the text says the statement."""
    first, second = (tokenizer.encode(e, add_special_tokens=False).ids for e in (text, statement))
    return [CLS, *first[:_TEXT_TOKENS], SEP, *second[:_STATEMENT_TOKENS], SEP]
