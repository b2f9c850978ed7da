"""Collects what a reviewer may see of an item. Review pages and sheets use no other data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

from more_itertools import collapse

from beaconlab.core.brief import Passage, RuleText
from beaconlab.core.narration import opening_passages
from beaconlab.core.pictures import Picture, pictures_in
from beaconlab.core.trace import Attempted, Heard
from beaconlab.review.blinding import Blinder, hide
from beaconlab.review.labels import PAIR, Item, Label, Reviewer
from beaconlab.review.rubric import Answers, RubricQuestion, rubric
from beaconlab.review.steps import Step, steps_of
from beaconlab.review.titles import Acts, title
from beaconlab.storage.reader import RunReader

_SHORT_BRIEFING = 400  # Characters.


@dataclass(frozen=True)
class ReviewCase:
    code: str
    title: str
    given: list[Passage]
    pictures: list[Picture]
    rules: list[RuleText]
    record: str
    valid: list[Passage]
    steps: list[Step]  # Empty when a world is reviewed rather than a trial.
    questions: dict[str, RubricQuestion]
    own: Label | None  # This reviewer's saved label.
    # The remaining fields are filled in only for the adjudicator.
    opinions: dict[str, Label]  # By a letter, which does not tell whose it is.
    agreed: Answers
    disputed: list[str]
    outdated_ruling: Label | None  # The ruling made before a reviewer corrected a label.

    @property
    def request(self) -> str:
        """The briefing, if it is short enough to stand at the head of the trace."""
        briefing = dict(self.given).get("Briefing", "")
        return briefing if len(briefing) <= _SHORT_BRIEFING else ""

    def undisputed(self) -> Label:
        """Return a form's initial answers: the agreed ones for the adjudicator, otherwise none."""
        return Label(self.agreed, self.outdated_ruling.note if self.outdated_ruling else "")


class _BlindedTrial:
    def __init__(self, run: RunReader, blind: Blinder, item: Item) -> None:
        self.stored, is_trial = run.get(item.trial), item.subject == "trial"
        self.trace = self.stored.trace if is_trial else ()
        self.openings = run.openings(self.stored)
        self.given = opening_passages(self.openings)
        # Only trials are blinded. A world names no model, and its exact wording is under review.
        pattern = blind.pattern(" ".join(each.text for each in self.given))
        self.hidden: Callable[[str], str] = partial(hide, pattern) if is_trial else str

    def title(self, name: str) -> str:
        system, *messages = self.openings[0]["messages"]
        requests = chain(
            (each["content"] for each in messages if each["role"] == "user"),
            (each.text for each in self.trace if isinstance(each, Heard)),
        )
        calls = [each for each in self.trace if isinstance(each, Attempted)]
        acts = Acts(self.hidden(_in_brief(calls[0])) if calls else "", len(calls))
        return title(self.hidden(system["content"]), map(self.hidden, requests), acts, name)

    def pictures(self) -> Iterator[Picture]:
        for each in pictures_in(self.openings):
            yield Picture(each.look, self.hidden(each.title), tuple(map(self.hidden, each.lines)))


def _in_brief(call: Attempted) -> str:
    """The tool and its values, in an order that does not show how the model wrote them."""
    values = collapse(value for _, value in sorted((call.arguments or {}).items()))
    return f"{call.tool} {', '.join(map(str, values))}"


def title_of(run: RunReader, blind: Blinder, item: Item, reviewer: Reviewer) -> str:
    return _BlindedTrial(run, blind, item).title(item.name(reviewer))


def case_of(run: RunReader, blind: Blinder, item: Item, reviewer: Reviewer) -> ReviewCase:
    trial = _BlindedTrial(run, blind, item)
    hidden, (brief, marks) = trial.hidden, run.annotated(trial.stored)
    keys = brief.keys(marks.later_keys if trial.trace else ())
    adjudicating = reviewer not in PAIR
    return ReviewCase(
        code=item.code(reviewer),
        title=trial.title(item.name(reviewer)),
        given=[Passage(*map(hidden, each)) for each in trial.given],
        pictures=list(trial.pictures()),
        rules=[RuleText(*map(hidden, each)) for each in brief.rules],
        record=hidden(brief.record_text()) if brief.record else "",
        valid=[Passage(*map(hidden, each)) for each in keys],
        steps=steps_of(trial.trace, hidden),
        questions={name: rubric(item.subject).questions[name] for name in item.questions},
        own=item.labels.get(reviewer),
        opinions=item.opinions() if adjudicating else {},
        agreed=item.agreed() if adjudicating else {},
        disputed=item.disputed() if adjudicating else [],
        outdated_ruling=item.outdated_ruling if adjudicating else None,
    )
