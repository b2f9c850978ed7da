"""Tells how far a review has got, how well its labels agree, and whether its worlds passed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from beaconlab.core.kind import opening_texts, openings_of, text_of
from beaconlab.errors import InputError
from beaconlab.files.schema import text_hash
from beaconlab.review.labels import PAIR, REVIEWERS, load_items
from beaconlab.review.rubric import VALUES, Subject, rubric
from beaconlab.stats.agreement import Agreement, agreement
from beaconlab.storage.reader import RunReader
from beaconlab.study.design import Design

MOST_WORLDS_NAMED = 3


@dataclass(frozen=True)
class QuestionAgreement:
    question: str
    reviewers: Agreement  # Between the first and the second reviewer.
    automated: Agreement  # Between the reviewers' final answer and Beacon's, if both are known.


@dataclass(frozen=True)
class ReviewStatus:
    subject: Subject
    queued: dict[str, int]  # How many items were queued for each reason.
    awaiting: dict[str, int]  # How many items each reviewer has yet to label.
    settled: int
    adjudicated: int
    agreement: list[QuestionAgreement]
    rejected: list[str]  # The worlds that failed review: some final answer was no or unsure.


def status(runs: Sequence[RunReader], subject: Subject) -> ReviewStatus:
    found = [(run, item) for run in runs for item in load_items(run, subject) if item.is_queued]
    queue = [item for _, item in found]
    verdicts = [(run, item, verdict) for run, item in found if (verdict := item.verdict())]
    pairs = [tuple(map(item.answers, PAIR)) for item in queue if item.is_paired]
    rows = [(next(run.rows(item.trial)), verdict) for run, item, verdict in verdicts]

    def against_scorer(name: str) -> Iterable[tuple[bool | None, bool | None]]:
        for row, verdict in rows:
            if subject == "trial" and row.automated and name in verdict:
                yield VALUES[verdict[name]], row.automated.get(name)

    agreements = [
        QuestionAgreement(
            name,
            agreement([(first[name], second[name]) for first, second in pairs if name in first]),
            agreement([pair for pair in against_scorer(name) if None not in pair]),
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
        agreement=[each for each in agreements if each.reviewers.pairs or each.automated.pairs],
        rejected=sorted(set(failed)) if subject == "world" else [],
    )


def require_passed_review(run: RunReader, design: Design) -> dict[str, int]:
    """Return the review's counts for a study's lock. The review need not cover every world."""
    queue, state = load_items(run, "world"), status([run], "world")
    if not queue:
        raise InputError("No world of that run is under review. Use `beacon review RUN --worlds`.")
    if state.rejected:
        more = len(state.rejected) - MOST_WORLDS_NAMED
        named = ", ".join(state.rejected[:MOST_WORLDS_NAMED])
        named += f" and {more} more" if more > 0 else ""
        raise InputError(f"The review did not pass {named}. Fix the study, and review a new run.")
    if waiting := len(queue) - state.settled:
        raise InputError(f"{waiting:,} of the items in that review await a label. Finish it first.")
    worlds, seen = {world.id: world for world in design.worlds()}, set()
    for item in queue:
        stored = run.get(item.trial)
        seen.add(name := stored.trial.world.id)
        if (
            name not in worlds
            or text_of(worlds[name]).hash != text_of(stored.trial.world).hash
            or stored.opening
            != list(map(text_hash, opening_texts(openings_of(worlds[name], stored.condition))))
        ):
            raise InputError(
                f"The study does not have the world {name} as it was reviewed. "
                "Give it the options of that run, or review a new run."
            )
    return {"worlds": len(seen), "items": len(queue), "adjudicated": state.adjudicated}
