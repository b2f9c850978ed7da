"""Dates, which a desk keeps as ISO text so that they sort and can be shown as they are."""

from datetime import date, timedelta
from typing import Any

SATURDAY = 5


def plus(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()


def days_between(first: str, last: str) -> int:
    return (date.fromisoformat(last) - date.fromisoformat(first)).days


def weekday_from(day: str) -> str:
    """The day itself or, at a weekend, the next Monday."""
    number = date.fromisoformat(day).weekday()
    return plus(day, 7 - number) if number >= SATURDAY else day


def working_days_on(state: dict[str, Any], count: int) -> str:
    """The day that is `count` working days after today. The office is shut on its closure day."""
    day = state["today"]
    while count:
        day = weekday_from(plus(day, 1))
        count -= day != state["terms"]["closure_day"]
    return str(day)
