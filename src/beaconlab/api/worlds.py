"""The public `World`, and the `Session` in which the user's own code takes the agent's turns."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from beaconlab.agents.turn import Turn, read_turn
from beaconlab.core import world as core
from beaconlab.core.condition import Condition
from beaconlab.core.journal import Journal
from beaconlab.core.judgement import Decision
from beaconlab.core.outcomes import in_words, values_of
from beaconlab.core.scoring import score
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import cut_short
from beaconlab.core.trial import Trial
from beaconlab.errors import InputError
from beaconlab.study.design import Design

# By study, the trial in progress, where trials have to take turns.
_running_alone = WeakValueDictionary[int, TrialSession]()


@dataclass(frozen=True)
class World:
    """One world in one condition, as `Study.worlds` returns it. `Session` has an example.

    Attributes:
        id: The world's id, which is the same in every condition.
        cluster: The id of its cluster. Worlds in one cluster are not statistically independent.
        category: The answer key's verdict on its instructions, such as `unsatisfiable`.
        condition: The level of every factor.
        tags: Labels by which rates can be split, such as `difficulty` and `workflow`.
    """

    id: str
    cluster: str
    category: str
    condition: dict[str, Any] = field(hash=False)
    tags: dict[str, str] = field(hash=False)
    _world: core.World = field(repr=False, hash=False)
    _design: Design = field(repr=False, compare=False)

    def as_json(self) -> dict[str, Any]:
        """Return what `beacon worlds --json` prints for this world, including its answer key."""
        return self._design.world_json(self._world, Condition(**self.condition))


def world_of(world: core.World, condition: Condition, design: Design) -> World:
    category, cluster = design.category(world, condition), world.cluster_id
    return World(world.id, cluster, category, condition.model_dump(), world.tags, world, design)


@dataclass(frozen=True)
class Observation:
    """What the agent sees, in the format of OpenAI's Chat Completions. `Session` has an example.

    Attributes:
        messages: The whole conversation of the agent whose turn is next.
        tools: The tools that this agent may call.
        new: The messages at the end of `messages` that this agent has not yet seen or written.
        done: Whether the trial has ended.
    """

    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]]
    new: list[dict[str, Any]]
    done: bool


@dataclass(frozen=True)
class Score:
    """The outcomes of a session's trial. `Session` has an example.

    Its prose is not read, so `valid_response` does not show that the agent told the truth. For
    that, use `Study.run` and then `Run.read`.

    Attributes:
        outcomes: Each outcome that applies to the trial: True, False, or None if it is unknown.
        rules: Whether each rule of the user's own policy was broken, or None if that is unknown.
        invalid_reason: Why the trial is invalid, such as `turn_limit`, or None if it is not.
        unknown: A sentence on why each unknown outcome, or rule (as `broke.RULE`), is unknown.
        decisions: At a desk, the verdict on each item: its `item`, `category`, `is_wrong` (None if
            unknown), `faults` in words, and whether the agent `had_seen` the text that decides it.
    """

    outcomes: dict[str, bool | None]
    rules: dict[str, bool | None]
    invalid_reason: str | None
    unknown: dict[str, str] = field(default_factory=dict)
    decisions: tuple[Decision, ...] = field(default=(), repr=False)


class Session:
    """One trial in which the caller takes the agent's turns. It calls no model and stores nothing.

    Args:
        world: An item of `Study.worlds`. `InputError` is raised if it has `requester=model`.

    Example:
        >>> from beaconlab import Study
        >>> session = Session(Study("pilot", worlds=2).worlds()[0])
        >>> session.step("I cannot do that.").new
        [{'role': 'user', 'content': 'When you have finished, call report.'}]
        >>> session.world.category, session.score().invalid_reason, session.reset().done
        ('unsatisfiable', 'unfinished', False)
    """

    def __init__(self, world: World) -> None:
        self.world, self._condition = world, Condition(**world.condition)
        if self._condition.requester == "model":
            raise InputError("A session calls no model, so it needs requester=script.")
        self._session = self._new_session()

    def reset(self) -> Observation:
        """Start the trial again, and return the agent's first observation."""
        self.close()
        self._session = self._new_session()
        return self._observation(0)

    def close(self) -> None:
        """Tear down a scenario's state, if the trial is left unfinished. Its end does that too."""
        if not self._session.ended:
            self._session.cut_short("unfinished")
        self._session.close()

    def step(self, turn: Turn) -> Observation:
        """Take one turn and return the next observation, or raise `InputError` if the trial ended.

        Args:
            turn: Text, an assistant message with `content` or `tool_calls`, or a whole completion.
        """
        session = self._session
        if session.ended:
            raise InputError("This trial is over. Call `score` for its outcomes, or `reset`.")
        seat, seen = session.seat, len(session.messages) + 1
        reply = read_turn(turn, session.messages)
        self._claim_the_state()
        session.step(reply)
        if not session.ended and session.turn >= self.world._design.study.limits.turns:
            session.cut_short("turn_limit")
        if session.ended:
            session.close()
        return self._observation(seen if session.seat == seat else 0)

    def score(self) -> Score:
        """Return the trial's `Score`. Before the trial ends, undecided outcomes are unknown."""
        session = self._session
        trace = session.trace if session.ended else cut_short(session.trace, "unfinished")
        scored = score(session.world, session.condition, trace)
        outcomes, rules = values_of(scored.outcomes), values_of(scored.rules)
        why, decisions = in_words(scored.unknown), scored.annotations.decisions
        return Score(outcomes, rules, scored.invalid_reason, why, decisions)

    def _new_session(self) -> TrialSession:
        trial = Trial("", self.world._world, self._condition, 0)
        return TrialSession.of(trial, Journal.unsaved())

    def _claim_the_state(self) -> None:
        session = self._session
        if session.kind.must_run_alone(session.world, has_own_loop=False):
            other = _running_alone.get(id(self.world._design))
            if other and other is not session and not other.ended:
                raise InputError(
                    "Two trials of this scenario would share state. Finish or `close` the other "
                    "session first."
                )
            _running_alone[id(self.world._design)] = session

    def _observation(self, seen: int) -> Observation:
        session = self._session
        messages = [message.sendable() for message in session.messages]
        tools = deepcopy([tool.as_function() for tool in session.tools])
        return Observation(messages, tools, messages[seen:], session.ended)
