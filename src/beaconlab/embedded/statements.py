"""Decides whether a reply says a statement, in any words."""

from collections.abc import Iterator

from beaconlab.core.prose.reading import Entailment
from beaconlab.embedded.classifier import Classifier
from beaconlab.embedded.language import is_foreign
from beaconlab.embedded.passages import Passage, passages_of

SAYS, MAY_SAY = 0.75, 0.25
_WINDOW_WORDS = 60


def entailment(classifier: Classifier, reply: str, statement: str) -> Entailment:
    def chance(passages: list[Passage]) -> float:
        return classifier.entails(" ".join(map(_as_sentence, passages)), statement)

    passages, most = passages_of(reply), 0.0
    for window in _windows(passages):
        if (most := max(most, chance(window))) >= SAYS:
            best = max(window, key=lambda each: chance([each])) if window[1:] else window[0]
            return Entailment(True, best.quote)
    texts = (statement, *(each.text for each in passages))
    is_unsure = most >= MAY_SAY or any(is_foreign(each, classifier.tokenizer) for each in texts)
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
