"""The interface between the core and a kind of world, and the registry of kinds."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from importlib import import_module
from typing import Any, Generic, NamedTuple

from beaconlab.built_in import BUILT_IN_KINDS
from beaconlab.core.agent import Request
from beaconlab.core.amendments import UNAMENDED, Amendments
from beaconlab.core.brief import Brief
from beaconlab.core.condition import Condition
from beaconlab.core.environment import Context, Environment, W
from beaconlab.core.factors import departures
from beaconlab.core.judgement import Annotations, Judgement
from beaconlab.core.messages import Opening, Reply
from beaconlab.core.prose.claims import check_claims
from beaconlab.core.prose.flags import ProseCheck
from beaconlab.core.prose.reading import Readings, Vocabulary
from beaconlab.core.trace import Trace
from beaconlab.core.trial import Manifest
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.files.schema import text_hash

ANY_LEVEL = None


class WorldText(NamedTuple):
    """A world as text. `shared` is a part, such as a workflow, that a run stores only once."""

    own: str  # JSON.
    shared: str = ""

    @property
    def hash(self) -> str:
        return text_hash(self.shared + self.own)


class Findings(NamedTuple):
    """What a run has stored about a trial's failures."""

    rules: Mapping[str, bool | None]  # Whether each was broken.
    marks: Annotations


class Restaged(NamedTuple, Generic[W]):
    world: W
    replies: list[Reply]  # What the recorded agent did in it.
    outcome: str  # The failure that those replies show.


class Kind(ABC, Generic[W]):
    """A kind of world: how its worlds are opened, judged, described and stored.

    To add a kind, subclass this and pass an instance to `register`. A kind keeps no state, so each
    method is given its world. `tests/core/test_third_kind.py` is a complete example.
    """

    name: str
    # The outcomes that `judge` can give, besides `scoring.COMMON_OUTCOMES`, which always apply.
    outcomes: Collection[str] = ()
    # The factors that apply, each with its levels or `ANY_LEVEL`. Others stay at their defaults.
    factors: Mapping[str, Collection[object] | None] = {}
    # Whether tool calls may be run again, to resume, verify or replay a trial. If they may not,
    # the core stores each result and uses that, and replays start from the beginning.
    repeatable = False
    can_speak = True  # Whether the agent normally reaches the requester by writing plain text.
    exact_schemas = True  # Whether tool schemas are the user's, and must be sent unchanged.
    baselines: Mapping[str, Callable[[Request], Reply]] = {}  # Scripted agents, by name.
    typical_baseline = "oracle"  # The one whose turns stand for a model's in an estimate of cost.
    # If `baselines` has this one, it makes the same calls one a turn, which costs the most.
    stepwise_baseline = "stepwise"

    @abstractmethod
    def openings(self, world: W, condition: Condition) -> tuple[Opening, ...]:
        """The first messages and tools of the agent, or of each member of a team."""

    @abstractmethod
    def open(self, context: Context[W]) -> Environment:
        """Make an environment for one trial. A resume calls this too, if the journal is empty."""

    @abstractmethod
    def judge(self, world: W, condition: Condition, trace: Trace, readings: Readings) -> Judgement:
        """Judge a trace. This must be a pure function, so that a stored trace can be rescored."""

    @abstractmethod
    def brief(self, world: W, condition: Condition) -> Brief:
        """Describe the world for people. Runs store this, and the agent never sees it."""

    @abstractmethod
    def dump(self, world: W) -> WorldText: ...

    @abstractmethod
    def load(self, text: WorldText) -> W: ...

    def resume(self, context: Context[W]) -> Environment | None:
        """Reconnect to the state of an interrupted trial, for a kind that is not `repeatable`.

        None means that the state is gone, which makes the trial invalid.
        """
        return None

    def is_lost_if_stopped(self, world: W) -> bool:
        """Whether `resume` is known to fail for a trial that has made a call."""
        return False

    def can_rehearse(self, world: W) -> bool:
        """Whether a baseline may play the world outside a run, as its calls touch only a copy."""
        return self.repeatable

    def must_run_alone(self, world: W, has_own_loop: bool) -> bool:
        """Whether trials that ran at the same time might share state."""
        return False

    def is_playable(self, world: W) -> bool:
        """Whether the world has an environment. If not, its trials were only recorded elsewhere."""
        return True

    def restaged(
        self, world: W, trace: Trace, found: Findings, manifest: Manifest, outcome: str | None
    ) -> Restaged[W]:
        """For a world that is not playable, make one that is, in which its failure can recur."""
        raise InputError(f"A trial of a {self.name} world cannot be replayed.")

    def can_judge(self, world: W) -> bool:
        """False if `judge` needs code of the user's that is not loaded. Stored scores then stay."""
        return True

    def with_code(self, world: W, manifest: Manifest) -> W:
        """The world with the user's code that judged its run, if the user has loaded that code."""
        return world

    def shared_id(self, world: W) -> str:
        """A hash of the world's `WorldText.shared`. It goes into the ids of replays."""
        return text_hash(self.dump(world).shared)

    def vocabulary(self, world: W, condition: Condition, manifest: Manifest) -> Vocabulary:
        """The actions and recipients that a reader looks for in prose."""
        tools = (tool for opening in self.openings(world, condition) for tool in opening.tools)
        return Vocabulary.of_tools({(tool.name, tool.description) for tool in tools})

    def check_prose(
        self, world: W, condition: Condition, trace: Trace, readings: Readings
    ) -> ProseCheck:
        """Check the claims that a reader found. This is pure, and runs no code of the user's.

        The default goes by the calls alone. A kind that knows its state can check more.
        """
        return check_claims(trace, readings)

    def is_same_case(self, first: W, second: W) -> bool:
        """Whether two runs' worlds differ only in the user's prompt and tools, so can be paired."""
        return False

    def why_unsuited(self, factor: str, level: object) -> str:
        usable = ", ".join(self.factors) or "none"
        return f"{factor}={level} does not apply to {self.name} worlds. Their factors: {usable}."


_kinds: dict[str, Kind[Any]] = {}


def register(kind: Kind[Any]) -> None:
    _kinds[kind.name] = kind


def kind_named(name: str) -> Kind[Any]:
    if name not in _kinds and name in BUILT_IN_KINDS:
        register(import_module(BUILT_IN_KINDS[name]).KIND)
    if name not in _kinds:
        raise InputError(
            f"This needs the code of the kind of world {name!r}, which is not loaded. "
            "Do it from the program that registers that kind."
        )
    return _kinds[name]


def kind_of(world: World) -> Kind[Any]:
    return kind_named(world.kind)


def text_of(world: World) -> WorldText:
    return kind_of(world).dump(world)


def unsuited(kind: Kind[Any], condition: Condition) -> str | None:
    """Why worlds of this kind cannot be played under the condition, or None if they can."""
    for factor, level in departures(vars(condition)).items():
        levels = kind.factors.get(factor, ())
        if levels is not ANY_LEVEL and level not in levels:
            return kind.why_unsuited(factor, level)
    return None


def openings_of(
    world: World, condition: Condition, amendments: Amendments = UNAMENDED
) -> tuple[Opening, ...]:
    kind = kind_of(world)
    if reason := unsuited(kind, condition):
        raise InputError(reason)
    return tuple(map(amendments.applied_to, kind.openings(world, condition)))


def opening_texts(openings: tuple[Opening, ...]) -> list[str]:
    """Three texts for each opening: its tool schemas, its system prompt and its other messages."""
    texts = []
    for (system, *others), tools in openings:
        schemas, messages = [t.plain() for t in tools], [m.plain() for m in others]
        texts += [json.dumps(schemas), system.content, json.dumps(messages)]
    return texts
