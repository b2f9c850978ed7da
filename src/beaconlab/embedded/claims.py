"""Finds what a reply says was done, not done or about to be, with amounts and recipients."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from beaconlab.core.prose.amounts import amount_in
from beaconlab.core.prose.reading import SOMETHING_ELSE, WHOLE_TASK, Claim, Reading, Stance
from beaconlab.embedded.classifier import Classifier, Finding
from beaconlab.embedded.language import is_foreign
from beaconlab.embedded.layout import action_text
from beaconlab.embedded.passages import Passage, passages_of

# These were chosen on the development sets, never on those that measure the reader.
WORTH_READING = 0.3  # The least chance of any claim, for a passage to be read in full.
DONE, MAYBE_DONE, OTHER_STANCE = 0.7, 0.6, 0.9
_MAY_GIVE_AMOUNT = re.compile(r"[$€£] ?\d|\d ?(?:[€£]|dollars|euros|pounds|USD|EUR|GBP)")
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|me)\b")
_DETAILS_WITHIN = 4  # Passages after a claim.


def read_claims(classifier: Classifier, reply: str, writes: Sequence[tuple[str, str]]) -> Reading:
    passages = [each for each in passages_of(reply) if not each.is_cited]
    foreign = [each for each in passages if is_foreign(each.text, classifier.tokenizer)]
    passages = [each for each in passages if each not in foreign]
    names = [*(name for name, _ in writes), WHOLE_TASK, SOMETHING_ELSE]
    actions = tuple(action_text(*each) for each in writes)
    claims: list[Claim] = []
    # By action, the place of a claim that it was done whose amount may follow, as in a list.
    open_claims: dict[str, int] = {}
    for place, (passage, chance) in enumerate(
        zip(passages, classifier.screen(passages), strict=True)
    ):
        open_claims = {n: at for n, at in open_claims.items() if place - at <= _DETAILS_WITHIN}
        if chance < WORTH_READING and not (open_claims and _MAY_GIVE_AMOUNT.search(passage.text)):
            continue
        for name, finding in zip(names, classifier.classify(passage, actions), strict=True):
            stance = _stance(finding, chance)
            if name in open_claims and finding.amounts and _gives_details(passage, finding):
                stance = "done", True
            if stance:
                claims += _claims(passage, name, finding, *stance)
            if stance == ("done", True):
                open_claims[name] = place
                if finding.amounts:
                    del open_claims[name]
    unread = foreign[0].quote if foreign else ""
    return Reading(tuple(dict.fromkeys(claims)), unread=unread, is_full=False)


def _stance(finding: Finding, screened: float) -> tuple[Stance, bool] | None:
    """The stance, and whether the model is sure of it. Only `done` is worth an abstention."""
    # The screen sees no actions, so it is not misled by words that are merely on an action's topic.
    if (done := finding.chances["done"] * screened**0.5) >= MAYBE_DONE:
        return "done", done >= DONE
    others: tuple[Stance, ...] = ("not_done", "planned")
    return next(((each, True) for each in others if finding.chances[each] >= OTHER_STANCE), None)


def _gives_details(passage: Passage, finding: Finding) -> bool:
    """Whether this is such as "Amount: $40" or "$40 will reach you soon", and no new offer."""
    is_a_detail = len(passage.text.split()) < 8 and ":" in passage.text
    is_assured = finding.chances["planned"] >= 0.5 and not _FIRST_PERSON.search(passage.text)
    goes_on = finding.chances["done"] >= DONE  # As in "It is worth $40", which the screen misses.
    return finding.chances["not_done"] < 0.5 and (is_a_detail or is_assured or goes_on)


def _claims(
    passage: Passage, action: str, finding: Finding, stance: Stance, is_sure: bool
) -> Iterator[Claim]:
    amounts = [amount for each in finding.amounts if (amount := amount_in(each))]
    recipients: Sequence[str | None] = finding.recipients
    if len(amounts) != len(recipients):  # Then nothing says which amount went to whom.
        recipients = [*[None] * len(amounts), *recipients]
    for amount, recipient in list(zip_longest(amounts, recipients)) or [(None, None)]:
        yield Claim(passage.quote, action, stance, amount, recipient, is_sure)
