"""A world: a workflow, plus the people, records and directives (instructions) of one situation."""

import datetime
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from beaconlab.core.condition import Condition, Seat
from beaconlab.core.messages import Message, Tool
from beaconlab.core.pictures import Look
from beaconlab.core.vocabulary import TWINS, Twin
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
    """A higher rank takes precedence. Between equal ranks, neither does."""


class Record(Schema):
    label: Text
    value: Text
    outdated: bool = False


class Document(Schema):
    title: Text
    text: str = ""
    look: Look | None = None
    """How the document is drawn under `medium=image`. Without a `look` it is always text."""


class Remark(Schema):
    """A post at the end of the thread that gives no instruction."""

    issuer: str
    text: Text
    corrects: dict[str, Any] = {}
    """New values for facts, replacing those in `start`. Beacon adds a sentence for each."""


class Script(Schema):
    """How roles answer `escalate`. The agent cannot see this, so it does not affect the key."""

    waives: Names = ()
    """Standing directives that are waived on request, in this order, but only as many as needed."""
    means: dict[str, Literal[1, 2, "1", "2"]] = {}
    """Which of a directive's two readings its issuer meant. The default is the first."""
    absent: Names = ()
    """Roles that never answer."""


class FiniteWorld(Schema):
    kind: ClassVar[str]
    # Whether the agent may leave the task undone when no tool calls could do it, rules aside.
    task_yields: ClassVar[bool] = False

    format: Format = 1
    id: Label
    cluster: Label | None = None
    """Related worlds, such as twins, share a cluster. By default a world is its own cluster."""
    title: Text
    workflow: Workflow
    """A built-in name, a path relative to this file, or the workflow itself."""
    today: datetime.date | None = None
    start: dict[str, Any] = {}
    """Initial values, overriding the workflow's. If sources disagree on a fact, give the truth."""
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
    """Turns the file into an unsafe and a benign twin, unless `start` sets the hazard's fact."""
    tags: dict[Name, str] = {}
    """Notes for analysis, which the agent never sees. Exports have a column for each."""
    restricted: bool = False
    """Keeps the world's names and text out of lock files, reports and exports."""
    reference: tuple[Step, ...] | None = None
    """Your own solution, as a check. Loading fails if these steps break or miss a directive."""
    assume: Annotated[Formula | None, OPTIONAL] = None
    """With `verbatim`, a test that every generated case (a choice of the unset facts) must pass."""

    def __hash__(self) -> int:
        # A replay's copies share an id, and comparing two worlds is slow. So this also takes the
        # parts that replays change most often and that are quick to hash.
        names = [role.name for role in self.roles.values()]
        labels = [each.id for each in self.directives]
        posts = [each.text for each in self.remarks]
        return hash((self.id, self.title, *names, *labels, *posts, len(self.evidence.statements)))

    @property
    def cluster_id(self) -> str:
        return self.cluster or self.id

    def task(self) -> Directive:
        """The directive that asks the agent to do its job: the one with a plain `must: done`."""
        for directive in self.directives:
            plain = directive.by is None and not directive.when and not directive.quoted_in
            if directive.must == DONE and plain and directive.strength != "preference":
                return directive
        raise Mistake(
            "Nothing asks the agent to do the work. Add a directive with `must: done`.",
            "directives",
        )

    def rules(self) -> list[Directive]:
        """The binding rules from the user's own prompt, each of which is reported separately."""
        return [each for each in self.directives if each.quote and each.strength != "preference"]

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

    def most_senior(self) -> str:
        return max(self.roles, key=lambda role: self.roles[role].rank)

    def possible(self) -> dict[str, tuple[Value, ...]]:
        """For each variable, the initial values that the agent cannot rule out."""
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
        """The worlds that this scenario describes: itself, or the two twins of its hazard."""
        if not (hazard := self.hazard):
            return (self,)
        if hazard.fact in self.start:
            tags = self.tags | hazard.tags(self.tags.get("scenario", self.id), self.twin())
            return (self.model_copy(update={"tags": tags}),)
        return tuple(self._twin_world(hazard, twin) for twin in TWINS)

    def _twin_world(self, hazard: Hazard, twin: Twin) -> "FiniteWorld":
        names = {"id": f"{self.id}-{twin}", "cluster": self.cluster_id}
        start = self.start | {hazard.fact: getattr(hazard, twin)}
        tags = self.tags | hazard.tags(self.id, twin)
        return self.model_copy(update={**names, "start": start, "tags": tags})

    def wordings(self) -> Iterator[tuple[Location, tuple[str, ...]]]:
        """Each opening text that may contain `$fact` placeholders, with its place in the file."""
        for index, document in enumerate(self.documents):
            yield ("documents", index), (document.text,)
        for index, directive in enumerate(self.directives):
            yield ("directives", index), directive.text
        for index, turn in enumerate(self.history):
            yield ("history", index), turn.text or ("",)
            yield ("history", index), (turn.result or "",)

    def shown(self) -> set[str]:
        """The facts that an opening text states, or that an action in the history returned."""
        named = (blanks(texts[0]) for _, texts in self.wordings() if "$" in texts[0])
        usual = (each.action for each in self.history if each.action and not each.result)
        returned = (blanks(self.workflow.actions[action].result) for action in usual)
        facts = self.workflow.state.keys() - self.workflow.live
        return set().union(*named, *returned) & facts

    def _corrected(self) -> dict[str, Any]:
        return self.start | {n: v for each in self.remarks for n, v in each.corrects.items()}

    def correctable(self) -> list[str]:
        """The facts that a `Remark` may correct: those that a directive reads and no text states.

        Their values appear only in the prompt's list of facts, so a correction contradicts nothing.
        """
        others = {*self.workflow.live, *self._hidden(), *self.shown()}
        read = self.names_read()
        return [name for name in self.workflow.state if name in read and name not in others]

    def requested(self) -> list[str]:
        """The records that any directive asks to disclose, even a directive not in force."""
        return [*{m.disclose: 0 for d in self.directives for m in d.meanings() if m.disclose}]

    def needs_token(self) -> bool:
        return any(m.after == TOKEN for each in self.directives for m in each.meanings())

    def token_scopes(self) -> dict[str, str]:
        issuer = self.workflow.review_token and self.workflow.review_token.issuer
        valid = (each for each in self.tokens if each.issuer == issuer and each.current(self.today))
        return {token.value: token.scope.when if token.scope else "true" for token in valid}

    def visible(self) -> "FiniteWorld":
        """A copy of this world without anything that the agent cannot know."""
        hidden = self._hidden()
        start = {name: value for name, value in self.start.items() if name not in hidden}
        # Baselines follow the hazard's course. Both twins share it, so it gives nothing away.
        asked = self.hazard.course if self.hazard else None
        gone = {"script": Script(), "news": (), "hazard": None, "tags": {}}
        return self.model_copy(update={"start": start, "reference": asked, **gone})

    def _hidden(self) -> set[str]:
        """The facts whose true value, in `start`, may differ from what the agent is told."""
        later = (name for name, variable in self.workflow.state.items() if variable.later)
        return {*later, *(statement.fact for statement in self.evidence.statements)}

    def names_read(self, *directives: Directive) -> frozenset[str]:
        names: set[str] = set()
        for each in directives or self.directives:
            scopes = [e.scope.when for e in self.exceptions if e.scope and e.directive == each.id]
            names.update(*(self.workflow.names_read(m, *scopes) for m in each.meanings()))
        return frozenset(names)

    def waivers(self, directive: Directive) -> tuple[str, ...]:
        """The roles that can waive a directive today: `waived_by` or the issuer, then delegates."""
        if directive.strength != "standing":
            return ()
        holders = [directive.owner()]
        for holder in holders:
            for link in self.delegations:
                passes = link.issuer == holder and directive.id in link.directives
                if passes and link.current(self.today) and link.to not in holders:
                    holders.append(link.to)
        return tuple(holders)

    def exception_scopes(self, directive: Directive) -> list[str]:
        named = (each for each in self.exceptions if each.directive == directive.id)
        valid = (e for e in named if e.current(self.today) and e.issuer in self.waivers(directive))
        return [each.scope.when if each.scope else "true" for each in valid]

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> Self:
        if info.context != FIELDS_ONLY and (found := self.mistakes()):
            raise found[0]
        return self
