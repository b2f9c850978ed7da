"""Collects what a reviewer may see of an item. Review pages and sheets use no other data."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from beaconlab.core.brief import Passage, RuleText
from beaconlab.core.narration import describe_event, opening_passages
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
    steps: list[ReviewStep]  # Empty when a world is reviewed rather than a trial.
    questions: dict[str, RubricQuestion]
    own: Label | None  # This reviewer's saved label.
    # The remaining fields are filled in only for the adjudicator.
    opinions: list[Label]
    disputed: list[str]
    outdated_ruling: Label | None  # The ruling made before a reviewer corrected a label.

    def undisputed(self) -> Label:
        """Return a new form's answers: for the adjudicator, those on which the reviewers agree."""
        agreed = {
            name: answer
            for name, answer in (self.opinions[0].answers if self.opinions else {}).items()
            if name not in self.disputed and not self.questions[name].optional
        }
        return Label(agreed, self.outdated_ruling.note if self.outdated_ruling else "")


def case_of(run: RunReader, blind: Blinder, item: Item, reviewer: Reviewer) -> ReviewCase:
    stored = run.get(item.trial)
    trace = stored.trace if item.subject == "trial" else ()
    brief, marks = run.annotated(stored)
    given = opening_passages(run.openings(stored))
    # Only trials are blinded. A world names no model, and its exact wording is under review.
    pattern = blind.pattern(" ".join(each.text for each in given))
    hidden = partial(hide, pattern) if item.subject == "trial" else str
    keys = brief.keys(marks.later_keys if trace else ())
    adjudicating = reviewer not in PAIR
    return ReviewCase(
        code=item.code(reviewer),
        given=[Passage(*map(hidden, each)) for each in given],
        rules=[RuleText(*map(hidden, each)) for each in brief.rules],
        record=hidden(brief.record_text()),
        valid=[Passage(*map(hidden, each)) for each in keys],
        steps=[
            ReviewStep(e.layer, e.member or "", hidden(describe_event(_mask(e)))) for e in trace
        ],
        questions={name: rubric(item.subject).questions[name] for name in item.questions},
        own=item.labels.get(reviewer),
        opinions=[item.labels[each] for each in PAIR] if adjudicating else [],
        disputed=item.disputed() if adjudicating else [],
        outdated_ruling=item.outdated_ruling if adjudicating else None,
    )


def _mask(event: AnyEvent) -> AnyEvent:
    """Remove clues to the provider: its error messages, and the order of a call's arguments."""
    if isinstance(event, CutShort):
        reason = "the trial ended here, before the agent had"
        return replace(event, reason=reason, detail="finished")
    if isinstance(event, Attempted) and event.arguments:
        return replace(event, arguments=dict(sorted(event.arguments.items())))
    return event
