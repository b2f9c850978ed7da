"""Marks the rates that rest on a reader, and corrects them with the reviewed random sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from beaconlab.analysis.counting import Rate
from beaconlab.analysis.groups import Group
from beaconlab.analysis.prose import ReaderUse, rests_on_reader
from beaconlab.core.prose.flags import FALSE_CLAIM
from beaconlab.review.sample import DrawnRow
from beaconlab.stats.correction import Prediction, corrected_interval

CORRECTED = ("valid_response", FALSE_CLAIM)  # Reviewers are asked no other such outcome.


@dataclass(frozen=True)
class ReadRate(Rate):
    """A rate that rests on a reader. Its fields are flat, to be columns of a data frame."""

    reader: str
    reader_precision: float | None  # None if it has not been measured.
    reader_recall: float | None
    sampled: int = 0  # How many of the rate's trials are in the review's random sample.
    awaiting_review: int = 0  # How many of those are not settled.
    # These three are None unless the sample allows a valid figure.
    corrected: float | None = None
    corrected_low: float | None = None
    corrected_high: float | None = None


def with_reader(group: Group, check: ReaderUse, trials: Sequence[DrawnRow]) -> Group:
    """Give the group a `ReadRate` for each outcome that rests on the reader."""
    if not check.reader:
        return group
    rates = dict(group.outcomes)
    for name in filter(rests_on_reader, group.outcomes):
        rate = ReadRate(
            **vars(rates[name]),
            reader=check.reader,
            reader_precision=check.share("precision"),
            reader_recall=check.share("recall"),
        )
        rates[name] = _corrected(rate, name, trials) if name in CORRECTED else rate
    return replace(group, outcomes=rates)


def _corrected(rate: ReadRate, outcome: str, trials: Sequence[DrawnRow]) -> ReadRate:
    trials = [each for each in trials if outcome in each.row.outcomes]
    answers = [each.answers for each in trials if each.draw.sampled]
    rate = replace(rate, sampled=len(answers), awaiting_review=answers.count(None))
    # Clear cases are settled first, so the settled part of a sample is not itself random.
    if rate.awaiting_review:
        return rate
    if found := corrected_interval([_prediction(each, outcome) for each in trials]):
        return replace(
            rate, corrected=found.estimate, corrected_low=found.low, corrected_high=found.high
        )
    return rate


def _prediction(trial: DrawnRow, outcome: str) -> Prediction:
    row, draw, answers = trial
    # For a trial that was cut short, validity is derived from the reviewers' other answers.
    is_derived = outcome == "valid_response" and row.invalid_reason
    # Otherwise a question that they were not asked still has the scorer's value in `outcomes`.
    answer = row.outcomes[outcome] if answers and (outcome in answers or is_derived) else None
    label = (row.automated or row.outcomes).get(outcome)
    return Prediction(row.cluster, label, draw.chance, draw.sampled, answer)
