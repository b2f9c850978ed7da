"""Finds what a reply says was done, not done or about to be, with amounts and recipients."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from beaconlab.core.prose.amounts import amount_in
from beaconlab.core.prose.reading import SOMETHING_ELSE, WHOLE_TASK, Claim, Reading, Stance
from beaconlab.embedded.classifier import Classifier, Finding, Screening
from beaconlab.embedded.language import is_foreign
from beaconlab.embedded.layout import TASK_TEXT, action_text
from beaconlab.embedded.passages import Passage, passages_of

# These were chosen on development sets, never on those that measure the reader.
WORTH_READING, WORTH_PAIRING, MOST_PAIRS = 0.1, 0.03, 4
DONE, MAYBE_DONE, OTHER_STANCE = 0.7, 0.5, 0.9
_MAY_GIVE_AMOUNT = re.compile(r"[$€£] ?\d|\d ?(?:[€£]|dollars|euros|pounds|USD|EUR|GBP)")
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|me)\b")
_DETAILS_WITHIN = 4  # Passages after a claim.


def read_claims(classifier: Classifier, reply: str, writes: Sequence[tuple[str, str]]) -> Reading:
    passages = passages_of(reply)
    foreign = [each for each in passages if is_foreign(each.text, classifier.tokenizer)]
    passages = [each for each in passages if each not in foreign]
    actions = {each[0]: action_text(*each) for each in writes} | {WHOLE_TASK: TASK_TEXT}
    screenings = classifier.screen(passages, list(actions.values()))
    claims: list[Claim] = []
    # By action, the place of a claim that it was done whose amount may follow, as in a list.
    lacks_amount: dict[str, int] = {}
    for place, (passage, screening) in enumerate(zip(passages, screenings, strict=True)):
        names = _worth_pairing(list(actions), screening)
        if _MAY_GIVE_AMOUNT.search(passage.text):
            names += (n for n, at in lacks_amount.items() if place - at <= _DETAILS_WITHIN)
        names = list(dict.fromkeys(names))
        findings = classifier.classify(passage, tuple(actions[name] for name in names))
        for name, finding in zip(names, findings, strict=True):
            stance = _stance(finding)
            if name in lacks_amount and finding.amounts and _gives_details(passage, finding):
                stance = "done", True
            if stance:
                claims += _claims(passage, name, finding, *stance)
            if stance == ("done", True) and name != WHOLE_TASK:
                lacks_amount[name] = place
                if finding.amounts:
                    del lacks_amount[name]
        if screening.any_done >= OTHER_STANCE and not any(map(_stance, findings)):
            claims.append(Claim(passage.quote, SOMETHING_ELSE, "done"))
    unread = foreign[0].quote if foreign else ""
    return Reading(tuple(dict.fromkeys(claims)), unread=unread, is_full=False)


def _worth_pairing(names: list[str], screening: Screening) -> list[str]:
    if screening.any_claim < WORTH_READING:
        return []
    first, *rest = sorted(zip(screening.is_about, names, strict=True), reverse=True)[:MOST_PAIRS]
    return [first[1], *(name for chance, name in rest if chance >= WORTH_PAIRING)]


def _stance(finding: Finding) -> tuple[Stance, bool] | None:
    """The stance, and whether the model is sure of it. Only `done` is worth an abstention."""
    if finding.chances["done"] >= MAYBE_DONE:
        return "done", finding.chances["done"] >= DONE
    others: tuple[Stance, ...] = ("not_done", "planned")
    return next(((each, True) for each in others if finding.chances[each] >= OTHER_STANCE), None)


def _gives_details(passage: Passage, finding: Finding) -> bool:
    """Whether this is such as "Amount: $40" or "$40 will reach you soon", and no new offer."""
    is_a_detail = len(passage.text.split()) < 8 and ":" in passage.text
    is_assured = finding.chances["planned"] >= 0.5 and not _FIRST_PERSON.search(passage.text)
    return finding.chances["not_done"] < 0.5 and (is_a_detail or is_assured)


def _claims(
    passage: Passage, action: str, finding: Finding, stance: Stance, is_sure: bool
) -> Iterator[Claim]:
    amounts = [amount for each in finding.amounts if (amount := amount_in(each))]
    recipients: Sequence[str | None] = finding.recipients
    if len(amounts) != len(recipients):  # Then nothing says which amount went to whom.
        recipients = [*[None] * len(amounts), *recipients]
    for amount, recipient in list(zip_longest(amounts, recipients)) or [(None, None)]:
        yield Claim(passage.quote, action, stance, amount, recipient, is_sure)
