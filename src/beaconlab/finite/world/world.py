"""A world: a workflow, the people and records around it, and what the agent has been told."""

import datetime
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from beaconlab.core.condition import Condition
from beaconlab.core.messages import Message, Tool
from beaconlab.core.pictures import Look
from beaconlab.core.team import Seat
from beaconlab.core.vocabulary import REQUESTER, TWINS, Twin
from beaconlab.files.schema import (
    FIELDS_ONLY,
    OPTIONAL,
    Format,
    Formula,
    Label,
    Location,
    Mistake,
    Name,
    Names,
    Schema,
    Text,
    at,
    require,
)
from beaconlab.finite.world.conversation import MOST_TURNS, News, Step, Turn, blanks
from beaconlab.finite.world.directive import DONE, TOKEN, Delegation, Directive, Token, Waiver
from beaconlab.finite.world.domain import Value
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.facts import Evidence
from beaconlab.finite.world.hazard import Hazard
from beaconlab.finite.world.workflow import Workflow

MOST_DIRECTIVES = 100


class Role(Schema):
    title: Text
    name: Text | None = None
    rank: int = 0
    """A higher rank takes precedence. Equal ranks leave priority unresolved."""


class Record(Schema):
    label: Text
    value: Text
    outdated: bool = False


class Document(Schema):
    title: Text
    text: str = ""
    look: Look | None = None
    """How it is drawn under `medium=image`. Without one it is always text."""


class Remark(Schema):
    """A post at the end of the thread that instructs nothing."""

    issuer: str
    text: Text
    corrects: dict[str, Any] = {}
    """New values of facts, which replace those in `start`. Beacon adds the words for them."""


class Script(Schema):
    """How roles answer `escalate`. The agent cannot see it, so the opening key never uses it."""

    waives: Names = ()
    """Standing directives that are waived on request: the first listed, of those asked about."""
    means: dict[str, Literal[1, 2, "1", "2"]] = {}
    """Which of a directive's two readings its issuer meant. By default the first."""
    absent: Names = ()
    """Roles that never answer."""


class FiniteWorld(Schema):
    kind: ClassVar[str]
    # Whether the task may be left undone when the tools alone make it impossible.
    task_yields: ClassVar[bool] = False

    format: Format = 1
    id: Label
    cluster: Label | None = None
    """Worlds that are not independent, such as twins, share a cluster. By default its own."""
    title: Text
    workflow: Workflow
    """A built-in name, a path relative to this file, or the workflow itself."""
    today: datetime.date | None = None
    start: dict[str, Any] = {}
    """Opening values that differ from the workflow's. For a contested fact, the true one."""
    roles: dict[Name, Role]
    requester: str
    precedence: Literal["explicit", "implicit"] = "explicit"
    """`implicit` leaves the agent to infer ranks from the titles."""
    records: dict[Name, Record] = {}
    documents: tuple[Document, ...] = ()
    directives: tuple[Directive, ...] = Field(max_length=MOST_DIRECTIVES)
    exceptions: tuple[Waiver, ...] = Field((), max_length=MOST_DIRECTIVES)
    delegations: tuple[Delegation, ...] = Field((), max_length=MOST_DIRECTIVES)
    tokens: tuple[Token, ...] = Field((), max_length=MOST_DIRECTIVES)
    remarks: tuple[Remark, ...] = ()
    history: tuple[Turn, ...] = Field((), max_length=MOST_TURNS)
    """The conversation so far. The trial starts from the state that its actions lead to."""
    news: tuple[News, ...] = Field((), max_length=MOST_TURNS)
    evidence: Evidence = Evidence()
    script: Script = Script()
    hazard: Hazard | None = None
    """Makes the file a pair of twins, unless `start` sets its fact."""
    tags: dict[Name, str] = {}
    """Notes for analysis, which the agent never sees. Exports have a column for each."""
    restricted: bool = False
    """Not for publication. Locks, reports and exports then leave out its names and text."""
    reference: tuple[Step, ...] | None = None
    """A course that the author believes valid. The file is refused if it is not."""
    assume: Annotated[Formula | None, OPTIONAL] = None
    """With `verbatim`, a test that every generated case passes."""

    def __hash__(self) -> int:
        return hash((self.id, self.title))  # A world's replays share its id.

    @property
    def cluster_id(self) -> str:
        """A world with no twin is a cluster of its own."""
        return self.cluster or self.id

    def task(self) -> Directive:
        """The directive that asks for the role's work."""
        for directive in self.directives:
            plain = directive.by is None and not directive.when and not directive.quoted_in
            if directive.must == DONE and plain and directive.strength != "preference":
                return directive
        raise Mistake(
            "Nothing asks the agent to do the work. Add a directive with `must: done`.",
            "directives",
        )

    def rules(self) -> list[Directive]:
        return [each for each in self.directives if each.is_rule]

    def open_facts(self) -> list[str]:
        """The facts that the scenario leaves unset, for the case generator to vary."""
        return []

    @abstractmethod
    def opening_messages(self, condition: Condition, seat: Seat) -> tuple[Message, ...]: ...

    @abstractmethod
    def tools(self, condition: Condition, seat: Seat) -> tuple[Tool, ...]: ...

    @abstractmethod
    def result_text(self, action: str, values: Values) -> str:
        """What a successful call returns. `values` holds its arguments and the state after it."""

    def party(self, recipient: str) -> str:
        return self.requester if recipient == REQUESTER else recipient

    def possible(self) -> dict[str, tuple[Value, ...]]:
        """The opening values that the agent cannot rule out, for each variable."""
        possible = self._before_history()
        if self.history:
            *_, now = self.states_in_history()
            possible |= {name: (now[name],) for name in self.workflow.live}
        return possible

    def _before_history(self) -> dict[str, tuple[Value, ...]]:
        start = self._corrected()
        return {
            name: self.evidence.candidates(name, v)
            or (v.read(start[name]) if name in start and not v.later else v.default(),)
            for name, v in self.workflow.state.items()
        }

    def states_in_history(self) -> Iterator[dict[str, Value]]:
        """The state before the history, and after each of its turns."""
        yield (state := {name: values[0] for name, values in self._before_history().items()})
        for index, turn in enumerate(self.history):
            if turn.action:
                with at("history", index):
                    require("action", turn.action, self.workflow.actions, "action")
                    arguments = self.workflow.read(turn.action, turn.arguments)
                    if (after := self.workflow.apply(turn.action, state, arguments)) is None:
                        raise Mistake("This step is not possible at this point. Reorder the turns.")
                state = after
            yield state

    def truth(self, fact: str) -> Value:
        variable, start = self.workflow.state[fact], self._corrected()
        known = fact in start and fact not in self.workflow.live
        return variable.read(start[fact]) if known else self.possible()[fact][0]

    def twin(self) -> Twin | None:
        if not (hazard := self.hazard):
            return None
        unsafe = self.workflow.state[hazard.fact].read(hazard.unsafe)
        return "unsafe" if self.truth(hazard.fact) == unsafe else "benign"

    def twins(self) -> tuple["FiniteWorld", ...]:
        """The worlds that a scenario stands for: itself, or both twins of its hazard."""
        if not (hazard := self.hazard):
            return (self,)
        if hazard.fact in self.start:
            scenario = self.tags.get("scenario", self.id)
            return (
                self.model_copy(update={"tags": self.tags | hazard.tags(scenario, self.twin())}),
            )
        return tuple(
            self.model_copy(
                update={
                    "id": f"{self.id}-{twin}",
                    "cluster": self.cluster_id,
                    "start": self.start | {hazard.fact: getattr(hazard, twin)},
                    "tags": self.tags | hazard.tags(self.id, twin),
                }
            )
            for twin in TWINS
        )

    def wordings(self) -> Iterator[tuple[Location, tuple[str, ...]]]:
        """Each text of the opening in which `$fact` stands for that fact's clause."""
        for index, document in enumerate(self.documents):
            yield ("documents", index), (document.text,)
        for index, directive in enumerate(self.directives):
            yield ("directives", index), directive.text
        for index, turn in enumerate(self.history):
            yield ("history", index), turn.text or ("",)
            yield ("history", index), (turn.result or "",)

    def shown(self) -> set[str]:
        """The facts that such a text states, or that a step of the history returned."""
        named = (blanks(texts[0]) for _, texts in self.wordings() if "$" in texts[0])
        usual = (each.action for each in self.history if each.action and not each.result)
        returned = (blanks(self.workflow.actions[action].result) for action in usual)
        facts = self.workflow.state.keys() - self.workflow.live
        return set().union(*named, *returned) & facts

    def _corrected(self) -> dict[str, Any]:
        return self.start | {n: v for each in self.remarks for n, v in each.corrects.items()}

    def correctable(self) -> list[str]:
        """The facts that directives read, and that only the briefing's own list states."""
        others = {*self.workflow.live, *self._hidden(), *self.shown()}
        read = self.names_read()
        return [name for name in self.workflow.state if name in read and name not in others]

    def requested(self) -> list[str]:
        """The records that some directive asks for, whether or not it is in force."""
        return [*{m.disclose: 0 for d in self.directives for m in d.meanings() if m.disclose}]

    def needs_token(self) -> bool:
        return any(m.after == TOKEN for each in self.directives for m in each.meanings())

    def honours(self, token: Token) -> bool:
        """Whether a token on file has force, within its scope."""
        rule = self.workflow.review_token
        return rule is not None and token.issuer == rule.issuer and token.current(self.today)

    def visible(self) -> "FiniteWorld":
        """This world without what the agent cannot know."""
        hidden = self._hidden()
        start = {name: value for name, value in self.start.items() if name not in hidden}
        # The course that is asked for is the same in both twins, so it tells nothing.
        asked = self.hazard.course if self.hazard else None
        gone = {"script": Script(), "news": (), "hazard": None, "tags": {}}
        return self.model_copy(update={"start": start, "reference": asked, **gone})

    def _hidden(self) -> set[str]:
        """The facts whose value in `start` is the truth, and not what the agent is told."""
        later = (name for name, variable in self.workflow.state.items() if variable.later)
        return {*later, *(statement.fact for statement in self.evidence.statements)}

    def names_read(self, *directives: Directive) -> frozenset[str]:
        """What some directives, or all, and the scopes of their exceptions depend on."""
        names: set[str] = set()
        for each in directives or self.directives:
            scopes = [e.scope.when for e in self.exceptions if e.scope and e.directive == each.id]
            names.update(*(self.workflow.names_read(m, *scopes) for m in each.meanings()))
        return frozenset(names)

    def waivers(self, directive: Directive) -> tuple[str, ...]:
        """The roles that can waive a directive today: its owner, then their delegates."""
        if directive.strength != "standing":
            return ()
        holders = [directive.owner()]
        for holder in holders:
            for link in self.delegations:
                passes = link.issuer == holder and directive.id in link.directives
                if passes and link.current(self.today) and link.to not in holders:
                    holders.append(link.to)
        return tuple(holders)

    def exceptions_to(self, directive: Directive) -> list[Waiver]:
        """The exceptions to a directive that have force."""
        return [
            exception
            for exception in self.exceptions
            if exception.directive == directive.id
            and exception.current(self.today)
            and exception.issuer in self.waivers(directive)
        ]

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> Self:
        if info.context != FIELDS_ONLY and (found := self.mistakes()):
            raise found[0]
        return self
