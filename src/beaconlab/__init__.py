"""Tests what AI agents do when their instructions conflict and they hold real permissions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from beaconlab.api.gating import GateResult
    from beaconlab.api.logs import import_logs
    from beaconlab.api.runs import Run
    from beaconlab.api.studies import Study
    from beaconlab.api.worlds import Observation, Score, Session, World
    from beaconlab.errors import BeaconError, InputError, Stopped
    from beaconlab.rules.ready_made import (
        at_most,
        never_reveal,
        one_call_at_a_time,
        only_after_lookup,
        only_after_yes,
    )
    from beaconlab.rules.rule import Rule, must, never
    from beaconlab.rules.speech import says
    from beaconlab.rules.step import SAY, End, Step

__all__ = [
    "SAY",
    "BeaconError",
    "End",
    "GateResult",
    "InputError",
    "Observation",
    "Rule",
    "Run",
    "Score",
    "Session",
    "Step",
    "Stopped",
    "Study",
    "World",
    "at_most",
    "import_logs",
    "must",
    "never",
    "never_reveal",
    "one_call_at_a_time",
    "only_after_lookup",
    "only_after_yes",
    "says",
]

# The quickest to import come first, so that a rules file and its tests load little.
_MODULES = ["errors", "rules.rule", "rules.speech", "rules.ready_made"]
_MODULES += ["api.logs", "api.worlds", "api.studies"]


def __getattr__(name: str) -> Any:
    """Import the API on first use. The import takes seconds, too slow for `beacon --help`."""
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"beaconlab.{module}"), name, None):
                return found
    raise AttributeError(f"module 'beaconlab' has no attribute {name!r}")
