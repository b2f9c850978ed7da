"""How far a review has got, and how well its labels agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from beaconlab.review.ledger import PAIR, REVIEWERS, items
from beaconlab.review.rubric import VALUES, Subject, rubric
from beaconlab.stats.agreement import Agreement, agreement
from beaconlab.storage.reader import RunReader


@dataclass(frozen=True)
class QuestionAgreement:
    question: str
    reviewers: Agreement  # The first with the second.
    automated: Agreement  # The verdict with the scorer, where both are known.


@dataclass(frozen=True)
class ReviewStatus:
    subject: Subject
    queued: dict[str, int]  # By the reason for it.
    awaiting: dict[str, int]  # By reviewer.
    settled: int
    adjudicated: int
    agreement: list[QuestionAgreement]
    rejected: list[str]  # Worlds with an answer other than yes.


def status(runs: Sequence[RunReader], subject: Subject) -> ReviewStatus:
    found = [(run, item) for run in runs for item in items(run, subject)]
    queue = [item for _, item in found]
    verdicts = [(run, item, verdict) for run, item in found if (verdict := item.verdict())]
    pairs = [tuple(map(item.answers, PAIR)) for item in queue if item.is_paired]
    rows = [(next(run.rows(item.trial)), verdict) for run, item, verdict in verdicts]

    def against_scorer(name: str) -> Iterable[tuple[bool | None, bool | None]]:
        for row, verdict in rows:
            if row.automated and name in verdict:
                yield VALUES[verdict[name]], row.automated.get(name)

    concords = [
        QuestionAgreement(
            name,
            agreement([(first[name], second[name]) for first, second in pairs if name in first]),
            agreement([p for p in against_scorer(name) if None not in p] * (subject == "trial")),
        )
        for name in rubric(subject).questions
    ]
    failed = (row.world for row, verdict in rows if not all(map(VALUES.get, verdict.values())))
    return ReviewStatus(
        subject,
        queued=dict(Counter(item.reason for item in queue)),
        awaiting={each: sum(item.awaits(each) for item in queue) for each in REVIEWERS},
        settled=len(verdicts),
        adjudicated=sum("adjudicator" in item.labels for item in queue),
        agreement=[each for each in concords if each.reviewers.pairs],
        rejected=sorted(set(failed)) if subject == "world" else [],
    )
