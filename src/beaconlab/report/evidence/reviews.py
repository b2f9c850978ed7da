"""The trials behind the figures of a review."""

from collections.abc import Iterator

from beaconlab.analysis.entries import Entry
from beaconlab.report.selection import Selection, Source, named
from beaconlab.review.rubric import Subject, rubric
from beaconlab.review.status import against_scorer, between_reviewers, queued


def agreement(subject: Subject, question: str, with_scorer: bool, figure: str) -> Selection:
    who = ("reviewers", "scorer") if with_scorer else ("first", "second")

    def find(source: Source) -> Iterator[Entry]:
        queue, settled = queued([source.run], subject)
        pairs = (
            against_scorer(settled, question) if with_scorer else between_reviewers(queue, question)
        )
        for trial, (ours, theirs) in pairs:
            note = f"{who[0]}: {ours}, {who[1]}: {theirs}"
            yield Entry.of(trial, ours == theirs)._replace(note=note)

    between = "the settled answer and the scorer's" if with_scorer else "the two reviewers"
    return Selection(
        named("agreement", subject, question, with_scorer, figure),
        find,
        f"{figure} between {between}",
        rubric(subject).questions[question].asks,
        answers=("agree", "differ"),
    )


def review_queue(subject: Subject) -> Selection:
    def find(source: Source) -> Iterator[Entry]:
        for item in queued([source.run], subject)[0]:
            entry = Entry.of(item.trial, bool(item.verdict()))
            yield entry._replace(note=f"queued as {item.reason}")

    title = f"{subject}s under review"
    return Selection(named("queue", subject), find, title, "", answers=("settled", "waiting"))
