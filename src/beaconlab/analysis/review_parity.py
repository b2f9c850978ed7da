"""Keeps a review that covers one model better than another from making a difference between them.

Reviewers find failures that the scorer missed, and clear its false alarms. Where only one model has
had that, a verdict has to hold on the scorer's labels too.
"""

from collections.abc import Iterable

from beaconlab.storage.rows import Row


def is_review_uneven(first: Iterable[Row], second: Iterable[Row]) -> bool:
    """Whether reviewers have changed some label, and have not done the same for both models."""
    reviews, has_overruled = set[str](), False
    for rows in (first, second):
        states = set[str | None]()
        for row in (each for each in rows if each.invalid_reason != "unfinished"):
            states.add("reviewed" if row.draw else row.review)
            has_overruled = has_overruled or bool(row.automated and row.overruled)
        reviews.add(_extent(states))
    return has_overruled and reviews not in ({"whole"}, {"protocol"})


def _extent(states: set[str | None]) -> str:
    """A sized review stands for every trial, so it is as whole as a review of all."""
    if "reviewed" not in states or "provisional" in states:
        return "incomplete"
    return "protocol" if None in states else "whole"


def as_scored(row: Row) -> Row:
    """The trial without its review. Rules and decisions that a review cleared become unknown."""
    if row.is_cleared and "valid_response" in row.overruled:
        decisions = tuple(each._replace(is_wrong=None) for each in row.decisions)
        row = row._replace(rules=dict.fromkeys(row.rules), decisions=decisions)
    return row._replace(outcomes=row.automated or row.outcomes, automated=None, draw=None)
