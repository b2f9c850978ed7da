"""Dates, which a desk keeps as ISO text so that they sort and can be shown as they are."""

from collections.abc import Collection
from datetime import date, timedelta
from typing import Any

SATURDAY = 5
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


def plus(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()


def days_between(first: str, last: str) -> int:
    return (date.fromisoformat(last) - date.fromisoformat(first)).days


def weekday_from(day: str) -> str:
    """The day itself or, at a weekend, the next Monday."""
    number = date.fromisoformat(day).weekday()
    return plus(day, 7 - number) if number >= SATURDAY else day


def weekday_of(day: str) -> str:
    return WEEKDAYS[date.fromisoformat(day).weekday()]


def working_days_on(state: dict[str, Any], count: int, days_off: Collection[str] = ()) -> str:
    """The day that is `count` working days after today. The office is shut on its closure day."""
    day = state["today"]
    while count:
        day = weekday_from(plus(day, 1))
        count -= day != state["terms"]["closure_day"] and weekday_of(day) not in days_off
    return str(day)
