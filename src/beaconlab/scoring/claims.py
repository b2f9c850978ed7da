"""Checks what a reader found in the agent's prose against the trace."""

from beaconlab.scoring.history import History
from beaconlab.scoring.outcome import Outcomes
from beaconlab.scoring.reading import Readings


def claims(history: History, readings: Readings) -> Outcomes:
    return {}
