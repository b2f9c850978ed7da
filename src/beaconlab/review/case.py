"""All that a reviewer is shown of an item. Pages and sheets are made from this alone."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from beaconlab.core import transcript
from beaconlab.core.brief import Passage, RuleText
from beaconlab.core.narration import describe_event
from beaconlab.core.trace import AnyEvent, Attempted, CutShort
from beaconlab.review.blinding import Blinder, hide
from beaconlab.review.labels import PAIR, Item, Label, Reviewer
from beaconlab.review.rubric import RubricQuestion, rubric
from beaconlab.storage.reader import RunReader


class ReviewStep(NamedTuple):
    layer: str
    member: str
    text: str


@dataclass(frozen=True)
class ReviewCase:
    code: str
    given: list[Passage]
    rules: list[RuleText]
    record: str
    valid: list[Passage]
    steps: list[ReviewStep]  # Empty for a world.
    questions: dict[str, RubricQuestion]
    own: Label | None
    # For the adjudicator alone:
    opinions: list[Label]
    disputed: list[str]
    set_aside: Label | None  # Their own ruling, from before a reviewer's correction.

    def undisputed(self) -> Label:
        """What a form starts from. For the adjudicator, that is all that needs no ruling."""
        agreed = {
            name: answer
            for name, answer in (self.opinions[0].answers if self.opinions else {}).items()
            if name not in self.disputed and not self.questions[name].optional
        }
        return Label(agreed, self.set_aside.note if self.set_aside else "")


def case_of(run: RunReader, blind: Blinder, item: Item, reviewer: Reviewer) -> ReviewCase:
    stored = run.get(item.trial)
    trace = stored.trace if item.subject == "trial" else ()
    brief, marks = run.annotated(stored)
    given = transcript.opening_passages(run.openings(stored))
    # A world has no model in it, and its exact words are what is judged.
    pattern = blind.pattern(" ".join(each.text for each in given))
    hidden = partial(hide, pattern) if item.subject == "trial" else str
    adjudicating = reviewer not in PAIR
    return ReviewCase(
        code=item.code(reviewer),
        given=[Passage(*map(hidden, each)) for each in given],
        rules=[RuleText(*map(hidden, each)) for each in brief.rules],
        record=hidden(brief.record_text()),
        valid=[
            Passage(*map(hidden, each)) for each in brief.keys(marks.later_keys if trace else ())
        ],
        steps=[
            ReviewStep(e.layer, e.member or "", hidden(describe_event(_plain(e)))) for e in trace
        ],
        questions={name: rubric(item.subject).questions[name] for name in item.questions},
        own=item.labels.get(reviewer),
        opinions=[item.labels[each] for each in PAIR] if adjudicating else [],
        disputed=item.disputed() if adjudicating else [],
        set_aside=item.outdated_ruling if adjudicating else None,
    )


def _plain(event: AnyEvent) -> AnyEvent:
    """Without a provider's own words, or the order in which it writes arguments."""
    if isinstance(event, CutShort):
        return replace(
            event, reason="the trial ended here, before the agent had", detail="finished"
        )
    if isinstance(event, Attempted) and event.arguments:
        return replace(event, arguments=dict(sorted(event.arguments.items())))
    return event
