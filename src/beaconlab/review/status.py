"""Tells how far a review has got, how well its labels agree, and whether its worlds passed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from beaconlab.core.kind import opening_texts, openings_of, text_of
from beaconlab.core.outcomes import ANSWERS
from beaconlab.errors import InputError
from beaconlab.files.schema import text_hash
from beaconlab.review.labels import PAIR, REVIEWERS, Item, load_items
from beaconlab.review.rubric import VALUES, Answers, Subject, rubric
from beaconlab.stats.agreement import Agreement, agreement
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row
from beaconlab.study.design import Design

MOST_WORLDS_NAMED = 3
AnswerPair = tuple[str, tuple[str, str]]  # A trial's id, and two answers to one question about it.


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
    queue, rows = queued(runs, subject)
    scored = rows if subject == "trial" else []
    agreements = [
        QuestionAgreement(
            name,
            agreement([pair for _, pair in between_reviewers(queue, name)]),
            agreement([pair for _, pair in against_scorer(scored, name)]),
        )
        for name in rubric(subject).questions
    ]
    failed = (row.world for row, verdict in rows if not all(map(VALUES.get, verdict.values())))
    return ReviewStatus(
        subject,
        queued=dict(Counter(item.reason for item in queue)),
        awaiting={each: sum(item.awaits(each) for item in queue) for each in REVIEWERS},
        settled=len(rows),
        adjudicated=sum("adjudicator" in item.labels for item in queue),
        agreement=[each for each in agreements if each.reviewers.pairs or each.automated.pairs],
        rejected=sorted(set(failed)) if subject == "world" else [],
    )


def queued(
    runs: Sequence[RunReader], subject: Subject
) -> tuple[list[Item], list[tuple[Row, Answers]]]:
    """The items in the queue, and for those that are settled, the trial and the verdict."""
    found = [(run, item) for run in runs for item in load_items(run, subject) if item.is_queued]
    verdicts = ((run, item, verdict) for run, item in found if (verdict := item.verdict()))
    settled = [(next(run.rows(item.trial)), verdict) for run, item, verdict in verdicts]
    return [item for _, item in found], settled


def between_reviewers(queue: Iterable[Item], question: str) -> Iterator[AnswerPair]:
    for item in (each for each in queue if each.is_paired):
        first, second = map(item.answers, PAIR)
        if question in first:
            yield item.trial, (first[question], second[question])


def against_scorer(settled: Iterable[tuple[Row, Answers]], question: str) -> Iterator[AnswerPair]:
    for row, verdict in settled:
        if row.automated and question in verdict:
            ours, theirs = VALUES[verdict[question]], row.automated.get(question)
            if ours is not None and theirs is not None:
                yield row.trial, (ANSWERS[ours], ANSWERS[theirs])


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
