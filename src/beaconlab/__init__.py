"""Tests what AI agents do when their instructions conflict and they hold real permissions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from beaconlab.api.gating import GateResult
    from beaconlab.api.runs import Run
    from beaconlab.api.studies import Study
    from beaconlab.api.worlds import Observation, Score, Session, World
    from beaconlab.errors import BeaconError, InputError, Stopped

__all__ = [
    "BeaconError",
    "GateResult",
    "InputError",
    "Observation",
    "Run",
    "Score",
    "Session",
    "Stopped",
    "Study",
    "World",
]


def __getattr__(name: str) -> Any:
    """Import the API on first use. The import takes seconds, too slow for `beacon --help`."""
    if name in __all__:
        for module in ("errors", "api.worlds", "api.studies"):
            if found := getattr(import_module(f"beaconlab.{module}"), name, None):
                return found
    raise AttributeError(f"module 'beaconlab' has no attribute {name!r}")
