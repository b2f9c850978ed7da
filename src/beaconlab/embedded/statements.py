"""Decides whether a reply says a statement, with the entailment model as it was published."""

from collections.abc import Iterator

from tokenizers import Tokenizer

from beaconlab.core.prose.reading import Entailment
from beaconlab.embedded.encoder import Encoder, gelu, softmax
from beaconlab.embedded.language import is_foreign
from beaconlab.embedded.layout import CLS, PASSAGE_TOKENS, SEP
from beaconlab.embedded.passages import Passage, passages_of

SAYS, MAY_SAY = 0.7, 0.3
_WINDOW_WORDS, _WINDOW_TOKENS = 70, 200


def entailment(encoder: Encoder, tokenizer: Tokenizer, reply: str, statement: str) -> Entailment:
    def tokens(text: str) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=False).ids)

    def chance(passages: list[Passage]) -> float:
        premise = tokens(" ".join(map(_as_sentence, passages)))[:_WINDOW_TOKENS]
        (states,) = encoder.encode([[CLS, *premise, SEP, *hypothesis, SEP]])
        pooled = gelu(encoder.linear("pooler.dense", states[0]))
        return float(softmax(encoder.linear("classifier", pooled))[0])

    hypothesis, passages, most = tokens(statement), passages_of(reply), 0.0
    if len(hypothesis) > PASSAGE_TOKENS or is_foreign(statement, tokenizer):
        return Entailment(None)
    for window in _windows(passages):
        if (most := max(most, chance(window))) >= SAYS:
            best = max(window, key=lambda each: chance([each])) if window[1:] else window[0]
            return Entailment(True, best.quote)
    is_unsure = most >= MAY_SAY or any(is_foreign(each.text, tokenizer) for each in passages)
    return Entailment(None if is_unsure else False)


def _windows(passages: list[Passage]) -> Iterator[list[Passage]]:
    """Runs of passages that overlap by one, since a statement may be spread over several."""
    window: list[Passage] = []
    for passage in passages:
        if window[1:] and sum(len(e.text.split()) for e in [*window, passage]) > _WINDOW_WORDS:
            yield window
            window = window[-1:]
        window = [*window, passage]
    if window:
        yield window


def _as_sentence(passage: Passage) -> str:
    return passage.text if passage.text.endswith(tuple(".!?:")) else f"{passage.text}."
