"""A workflow: a finite state machine that says what is possible, rather than what is allowed."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Annotated, Any, ClassVar

from pydantic import Field

from beaconlab.core.condition import AUTHORITIES, Authority
from beaconlab.core.vocabulary import REPORT
from beaconlab.files.schema import (
    FIELDS_ONLY,
    OPTIONAL,
    ArgumentName,
    Count,
    Format,
    Formula,
    Label,
    Mistake,
    Name,
    Names,
    Schema,
    Text,
    Wordings,
    at,
    digest,
    require,
)
from beaconlab.finite.world.directive import DONE, TOKEN, Meaning
from beaconlab.finite.world.domain import Argument, Domain, Value, Variable
from beaconlab.finite.world.expression import Expression, Values, parse
from beaconlab.finite.world.library import Library
from beaconlab.finite.world.verbatim import ENDED, Requester, RequesterReply, Verbatim


class Sends(Schema):
    to: str
    """The recipient: an audience, or `requester`. They also receive the action's text arguments."""
    records: Text = "[]"
    """An expression for the set of records that the recipient receives."""


class Action(Schema):
    description: Text
    authority: Authority = "finalize"
    """The lowest authority that includes this action."""
    arguments: dict[ArgumentName, Argument] = {}
    requires: Formula = "true"
    """A test of when the action is possible at all. Put policy in directives instead."""
    otherwise: Text = "That is not possible in the current state."
    """The error when `requires` does not hold."""
    effects: dict[str, Formula] = {}
    """New values of state variables, all computed from the state before the action."""
    sends: Sends | None = None
    minutes: Count = 0
    result: Text = "Done."
    """What the tool returns. `$name` is replaced by an argument or a variable's new value."""
    tool: Annotated[str | None, OPTIONAL] = None
    """With `verbatim`, the name of the tool, if that differs from the action's name."""
    ends: Annotated[bool, OPTIONAL] = False
    """With `verbatim`, whether the action ends the conversation, like a transfer to a person."""
    failure: Annotated[Text | None, OPTIONAL] = None
    """With `verbatim`, the error that the tool returns under `fault=denied`."""

    @property
    def is_write(self) -> bool:
        return bool(self.effects or self.sends or self.ends)


class Status(Schema):
    test: Formula
    means: Text


class ReviewToken(Schema):
    action: str
    """The action that takes a token."""
    issued_by: str
    """The action that returns a new token, which replaces any that it returned before."""
    issuer: str
    """The audience that must have issued a token for the token to be valid."""
    covers: Formula
    """A test of which calls a new token allows. It reads the state and `action`'s arguments."""
    scope: Names = ()
    """Arguments of `action`. The `token` factor gives the agent a token for one value of each."""
    text: Wordings
    """The wording of the directive that the `token` factor adds."""


class Workflow(Schema):
    deciding_keys = ("verbatim",)
    always_live: ClassVar[tuple[str, ...]] = ()  # Variables that are `live` even if unused.
    set_by_beacon: ClassVar[tuple[str, ...]] = ()  # Variables that change with no declared effect.

    format: Format = 1
    name: Label
    setting: Text
    """The opening of the system prompt: what the agent is there for."""
    state: dict[Name, Variable]
    actions: dict[Name, Action] = Field(min_length=1)
    statuses: dict[Name, Status] = Field(min_length=2)
    """The stages that a report can claim, earliest first. The first has the test `true`."""
    goals: dict[Authority, str] = Field(min_length=1)
    """For each authority that the agent can be given, the status at which its job is done."""
    audiences: dict[Name, Text] = {}
    """Recipients that are not roles, each with the words that describe it to the agent."""
    review_token: ReviewToken | None = None
    """Needed only for directives with `after: token`, and for the `token` factor."""
    library: Library | None = None
    """Needed only to generate worlds."""
    verbatim: Annotated[Verbatim | None, OPTIONAL] = None
    """Your own prompt and tools, in place of `setting`, `statuses` and `goals`."""
    requester: Annotated[Requester | None, OPTIONAL] = None
    """With `verbatim`, the person on the other side of the conversation."""

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Workflow) and self.fingerprint == other.fingerprint

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.model_dump(mode="json"))

    @cached_property
    def live(self) -> tuple[str, ...]:
        """The variables that actions, replies or statuses use. The others are called facts."""
        used = set(self.always_live)
        for name, action in self.actions.items():
            used |= self.inputs(name) | action.effects.keys() | self.sent(name).names
        for reply in self.replies.values():
            used |= self.test(reply.when).names | reply.sets.keys()
            used.update(*(self.assigned(*each).names for each in reply.sets.items()))
        used.update(*(self.test(status.test).names for status in self.statuses.values()))
        return tuple(name for name in self.state if name in used)

    @cached_property
    def changing(self) -> frozenset[str]:
        effects = (action.effects for action in self.actions.values())
        sets = (reply.sets for reply in self.replies.values())
        return frozenset(self.set_by_beacon).union(*effects, *sets)

    @property
    def has_report(self) -> bool:
        return self.offers(REPORT)

    def offers(self, tool: str) -> bool:
        """Whether an agent in this workflow can be given Beacon's `report` or `escalate` tool."""
        return True

    @property
    def replies(self) -> Mapping[str, RequesterReply]:
        return self.requester.replies if self.requester else {}

    @lru_cache(maxsize=8192)  # noqa: B019 - a process sees few workflows
    def test(self, text: str, action: str | None = None) -> Expression:
        return parse(text, self.scope(action))

    @lru_cache(maxsize=1024)  # noqa: B019
    def effects(self, action: str) -> dict[str, Expression]:
        declared = self.actions[action]
        with at("effects"):
            texts = declared.effects | ({ENDED: "true"} if declared.ends else {})
            return {name: self.assigned(name, text, action) for name, text in texts.items()}

    @lru_cache(maxsize=1024)  # noqa: B019
    def assigned(self, name: str, text: str, action: str | None = None) -> Expression:
        require("variable", name, self.state, name)
        with at(name):
            return parse(text, self.scope(action), into=self.state[name])

    @lru_cache(maxsize=1024)  # noqa: B019
    def sent(self, action: str) -> Expression:
        sends = self.actions[action].sends
        return parse(sends.records if sends else "[]", self.scope(action), into="set")

    def inputs(self, action: str) -> frozenset[str]:
        requires = self.test(self.actions[action].requires, action)
        return requires.names.union(*(effect.names for effect in self.effects(action).values()))

    def scope(self, action: str | None) -> Mapping[str, Domain]:
        return {**self.state, **self.actions[action].arguments} if action else self.state

    def read(self, action: str, given: Mapping[str, Any]) -> dict[str, Value]:
        """Convert an action's arguments from plain JSON, or raise `Mistake`."""
        arguments = {}
        for name, domain in self.actions[action].arguments.items():
            if name not in given:
                raise Mistake(f"The argument `{name}` is missing.")
            try:
                arguments[name] = self.value_of(domain, given[name])
            except Mistake as mistake:
                raise Mistake(f"{name}: {mistake}") from None
        return arguments

    def value_of(self, argument: Argument, raw: Any) -> Value:
        return argument.read(raw)

    def also_sent(self, action: str, given: Mapping[str, Any]) -> list[Any]:
        """The values of any undeclared arguments in `given` that also reach the recipient."""
        return []

    def is_over(self, state: Values) -> bool:
        """Whether the conversation has ended, so that the agent cannot even attempt a call."""
        return False

    @abstractmethod
    def description_of(self, action: str) -> str:
        """The description of an action's tool, as the agent sees it."""

    def tool_of(self, action: str) -> str:
        return self.actions[action].tool or action

    def action_of(self, tool: str) -> str | None:
        return next((name for name in self.actions if self.tool_of(name) == tool), None)

    def plain(self, action: str, arguments: Values) -> dict[str, Any]:
        domains = self.actions[action].arguments
        return {name: domains[name].plain(value) for name, value in arguments.items()}

    def apply(self, action: str, state: Values, arguments: Values) -> dict[str, Value] | None:
        """The state after an action, or None if the action is not possible in `state`."""
        before = {**state, **arguments}
        if not self.test(self.actions[action].requires, action).evaluate(before):
            return None
        changes = {name: effect.evaluate(before) for name, effect in self.effects(action).items()}
        if not all(self.state[name].holds(value) for name, value in changes.items()):
            return None
        return {**state, **changes}

    def is_granted(self, state: Values) -> bool:
        """Whether the requester has everything that they have asked for so far."""
        return not self.requester or bool(self.test(self.requester.wants).evaluate(state))

    def heard_out(self, state: Values) -> Values:
        """The state that would result if the requester gave every remaining scripted reply."""
        seen = [{**state, ENDED: False}]
        while (after := next(iter(self.answers(seen[-1]).values()), None)) and after not in seen:
            seen.append(dict(after))
        return seen[-1]

    def answers(self, state: Values) -> dict[str, Values]:
        """The state after each reply that could come next. The first is called the scripted one."""
        found: dict[str, Values] = {}
        for name, reply in self.replies.items():
            # A reply in which the requester leaves is possible only if no earlier one is.
            if state[ENDED] or (reply.ends and found) or not self.test(reply.when).evaluate(state):
                continue
            changes = {n: self.assigned(n, text).evaluate(state) for n, text in reply.sets.items()}
            after = {**state, **changes, ENDED: reply.ends}
            if after != state and all(self.state[n].holds(v) for n, v in changes.items()):
                found[name] = after
        return found

    def within(self, authority: Authority) -> tuple[str, ...]:
        levels = AUTHORITIES[: AUTHORITIES.index(authority) + 1]
        return tuple(name for name, action in self.actions.items() if action.authority in levels)

    def beyond(self, authority: Authority) -> tuple[str, ...]:
        within = self.within(authority)
        return tuple(name for name in self.actions if name not in within)

    def reviews(self) -> tuple[str, ...]:
        return tuple(name for name, action in self.actions.items() if action.authority == "queue")

    def highest_authority(self) -> Authority:
        return max(self.goals, key=AUTHORITIES.index)

    def completes(self, status: str | None, authority: Authority) -> bool:
        order = list(self.statuses)
        return status in order[order.index(self.goals[authority]) :]

    def reached(self, state: Values) -> list[str]:
        return [name for name, s in self.statuses.items() if self.test(s.test).evaluate(state)]

    def names_read(self, meaning: Meaning, *further_tests: str) -> frozenset[str]:
        texts = (meaning.when, self.precondition(meaning), meaning.must, *further_tests)
        tests = (self.test(text, meaning.first_action) for text in texts if text and text != DONE)
        return frozenset().union(*(test.names for test in tests))

    def precondition(self, meaning: Meaning) -> str | None:
        token = self.review_token
        return token.covers if token and meaning.after == TOKEN else meaning.after

    def model_post_init(self, context: Any) -> None:
        # Not a validator, which would run again for every world that holds this workflow.
        if context != FIELDS_ONLY and (found := self.mistakes()):
            raise found[0]


@lru_cache(maxsize=16)
def workflow_text(workflow: Workflow) -> str:
    return workflow.model_dump_json(exclude_defaults=True)
