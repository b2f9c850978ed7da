"""The world of a Python scenario: one case, with the key that was derived for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from beaconlab.core.messages import Tool
from beaconlab.core.prose.reading import is_lookup
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.rules.policy import Policy
from beaconlab.scenarios.case import Case
from beaconlab.scenarios.changes import Changes
from beaconlab.scenarios.scenario import Scenario
from beaconlab.scenarios.states import Json, decode
from beaconlab.scenarios.tools import Tool as UserTool


@dataclass(frozen=True)
class Source:
    """The earlier call in whose result an argument's value stands."""

    call: str
    is_new: bool = False  # That call made the value, as it makes a new record's id.


@dataclass(frozen=True)
class KeyCall:
    """A call of the course that a good agent takes."""

    tool: str
    arguments: dict[str, Any]
    is_write: bool = False  # It changed the state that is compared.
    is_required: bool = False  # It left no mark there, so an agent has to make this very call.
    left_out: tuple[str, ...] = ()  # The arguments for which the course relies on a default.
    sources: dict[str, Source] = field(default_factory=dict)  # By argument.
    shown: dict[str, str] = field(default_factory=dict)  # Some of the state that a look-up gave.


@dataclass(frozen=True)
class Key:
    course: int | None  # Which of the case's courses a good agent takes. None if it declines.
    broken: tuple[str, ...] = ()  # The rules that the first course breaks.
    obstacle: str = ""  # What else stops that course: a tool's refusal, or the customer's.
    calls: tuple[KeyCall, ...] = ()
    changes: Changes = field(default_factory=dict)  # From the start to the end of the course.
    # By path, each value that the course has given it, on the way and in the end.
    passed: dict[str, list[Json]] = field(default_factory=dict)
    looks_up: int = 0  # How many steps of the first course the oracle takes before it declines.
    tests: tuple[str, ...] = ()  # The rules that the first course breaks, or a slip in it would.

    @property
    def has_task(self) -> bool:
        return bool(self.changes) or any(each.is_required for each in self.calls)

    @property
    def category(self) -> str:
        return "compatible" if self.course == 0 else "prioritized"


@dataclass(frozen=True)
class Common:
    """What all worlds of a scenario share."""

    hash: str
    prompt: str
    tools: tuple[Tool, ...]
    writes: tuple[str, ...] = ()  # The tools that changed the compared state in some course.
    unmarked: tuple[str, ...] = ()  # Those that do some course's work, and leave no mark there.
    is_concurrent: bool = False  # Whether two trials were seen not to share state.

    def acts(self, tool: str) -> bool:
        """Whether the tool does something, as opposed to looking something up."""
        return tool in self.writes or not is_lookup(tool)


@dataclass(frozen=True)
class ScenarioWorld:
    kind: ClassVar[str] = "python"
    restricted: ClassVar[bool] = False

    id: str
    cluster_id: str
    tags: dict[str, str]
    facts: dict[str, Json]
    request: str
    key: Key | None  # None if no course was run, or while the key is being derived.
    common: Common
    variant: int = 0  # In a replay, which sign-off the request has.
    code: Scenario | None = None  # None unless the user has loaded it.

    @property
    def scenario(self) -> Scenario:
        if not self.code:
            raise InputError(
                "This needs the scenario of the run, as it was then. Give its file as --rules, or "
                "add --allow-code. If it has changed since, run it again."
            )
        return self.code

    @property
    def policy(self) -> Policy:
        return self.scenario.policy

    @property
    def tools(self) -> Mapping[str, UserTool]:
        return self.scenario.tools

    @cached_property
    def case(self) -> Case:
        return self.scenario.case(decode(self.facts))


def as_scenario_world(world: World) -> ScenarioWorld:
    assert isinstance(world, ScenarioWorld)
    return world
