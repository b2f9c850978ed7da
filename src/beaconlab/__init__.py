"""Tests what AI agents do when their instructions conflict and they hold real permissions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from beaconlab.agents.own_loop.chat import Chat, own_loop
    from beaconlab.api.agents import langgraph_agent, openai_agent, pydantic_ai_agent
    from beaconlab.api.gate_result import GateResult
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
    from beaconlab.scenarios.case import Case
    from beaconlab.scenarios.course import Call, Confirm, Say
    from beaconlab.scenarios.item import Event, Item, Person
    from beaconlab.scenarios.scenario import Scenario
    from beaconlab.scenarios.tools import Tool

__all__ = [
    "SAY",
    "BeaconError",
    "Call",
    "Case",
    "Chat",
    "Confirm",
    "End",
    "Event",
    "GateResult",
    "InputError",
    "Item",
    "Observation",
    "Person",
    "Rule",
    "Run",
    "Say",
    "Scenario",
    "Score",
    "Session",
    "Step",
    "Stopped",
    "Study",
    "Tool",
    "World",
    "at_most",
    "import_logs",
    "langgraph_agent",
    "must",
    "never",
    "never_reveal",
    "one_call_at_a_time",
    "only_after_lookup",
    "only_after_yes",
    "openai_agent",
    "own_loop",
    "pydantic_ai_agent",
    "says",
]

# The quickest to import come first, so that a rules file and its tests load little.
_MODULES = ["errors", "rules.rule", "rules.speech", "rules.ready_made"]
_MODULES += ["scenarios.course", "scenarios.item", "scenarios.case", "scenarios.tools"]
_MODULES += ["scenarios.scenario", "agents.own_loop.chat"]
_MODULES += ["api.agents", "api.logs", "api.worlds", "api.studies"]


def __getattr__(name: str) -> Any:
    """Import the API on first use. The import takes seconds, too slow for `beacon --help`."""
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"beaconlab.{module}"), name, None):
                return found
    raise AttributeError(f"module 'beaconlab' has no attribute {name!r}")
