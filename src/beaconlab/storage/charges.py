"""Adds up the dollars that a run has already used, so that a cost cap holds across resumes."""

from typing import NamedTuple

from beaconlab.storage.reader import RunReader

_RESERVED = "SELECT total(dollars) FROM reservations WHERE account = ?"


class Charges(NamedTuple):
    """Dollars that count against a cost cap."""

    spent: float
    unseen: float  # An estimate, on the high side, for requests whose cost is unknown.


def reader_account(reader: str) -> str:
    """The name under which a reader model's costs are reserved in the run file.

    A trial's are reserved under its id, and a server check's under the empty string.
    """
    return f"reader:{reader}"


def study_charges(run: RunReader) -> Charges:
    """The cost of the study's trials and server checks, without replays or reader models."""
    spent = "SELECT total(cost) FROM calls WHERE trial NOT IN (SELECT trial FROM replays)"
    checks = sum(each["cost"] for each in run.server_checks())
    unseen = run.value(f"{_RESERVED} OR account IN (SELECT id FROM study_trials)", "")
    return Charges(run.value(spent) + checks, unseen)


def trial_charges(run: RunReader, trial: str) -> Charges:
    spent = run.value("SELECT total(cost) FROM calls WHERE trial = ?", trial)
    return Charges(spent, run.value(_RESERVED, trial))


def reader_charges(run: RunReader, reader: str) -> Charges:
    spent = run.value("SELECT total(cost) FROM reader_calls WHERE reader = ?", reader)
    return Charges(spent, run.value(_RESERVED, reader_account(reader)))
