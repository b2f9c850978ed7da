"""Describes the progress of a review, and how well its labels agree."""

from collections.abc import Iterator

from beaconlab.analysis.sizing import WEIGHTED_LEGEND
from beaconlab.analysis.summary import Summary
from beaconlab.report.document import Table, TableRow
from beaconlab.report.evidence import reviews
from beaconlab.report.selection import LinkedText
from beaconlab.review.rubric import rubric
from beaconlab.review.status import QuestionAgreement, ReviewStatus

_COLUMNS = ("reviewers agree", "kappa", "scorer agrees", "kappa")
LEGEND = (
    "The first reviewer is compared with the second, and the settled answer with the scorer's. "
    "Kappa is Cohen's, with a 95% interval that takes items as independent. It is undefined "
    "where every answer is the same. The queue favours flagged trials, so these figures describe "
    "it, and not the whole run."
)
_TOO_FEW = (
    "A weighted rate has no estimate if over a quarter of it rests on trials that are unsettled or "
    "unknown, or that no sampled trial stands for. `--sized` can enlarge the sample."
)


def sizing_notes(summary: Summary) -> Iterator[str]:
    """Say what a sized review covers, and what it does to the figures."""
    if not summary.sized_review:
        return
    yield " ".join(summary.sized_review.notices())
    rates = [r for g in summary.groups for r in g.outcomes.values() if r.sampled is not None]
    if rates:
        yield WEIGHTED_LEGEND
    if any(rate.estimate is None and rate.low is not None for rate in rates):
        yield _TOO_FEW


def progress(state: ReviewStatus) -> Iterator[str]:
    queued = ", ".join(f"{count:,} {reason}" for reason, count in state.queued.items())
    total = sum(state.queued.values())
    if not total:
        yield f"No {state.subject} is under review."
        return
    waiting = ", ".join(f"{who} {count:,}" for who, count in state.awaiting.items())
    yield (
        f"{state.settled:,} of {total:,} queued {state.subject}s are settled, "
        f"{state.adjudicated:,} by the adjudicator. Queued: {queued}. Awaiting: {waiting}."
    )
    if state.rejected:
        yield f"The review did not pass: {', '.join(state.rejected)}."


def agreement_table(state: ReviewStatus) -> Table:
    questions = rubric(state.subject).questions
    lines = [
        TableRow(questions[each.question].asks, [*_cells(state, each)]) for each in state.agreement
    ]
    return Table(f"Agreement on {state.subject}s", _COLUMNS, lines)


def _cells(state: ReviewStatus, of: QuestionAgreement) -> Iterator[str]:
    for found, with_scorer in ((of.reviewers, False), (of.automated, True)):
        kappa = "undefined" if found.kappa is None else f"{found.kappa:.2f}"
        if found.low is not None:
            kappa += f" ({found.low:.2f} to {found.high:.2f})"
        for name, text in (("agreement", f"{found.agreed}/{found.pairs}"), ("kappa", kappa)):
            trials = reviews.agreement(state.subject, of.question, with_scorer, name)
            yield LinkedText(text, trials) if found.pairs else "n/a"
