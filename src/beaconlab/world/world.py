"""A world: a workflow, the people and records around it, and what the agent has been told."""

import datetime
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from beaconlab.world.directive import DONE, TOKEN, Delegation, Directive, Token, Waiver
from beaconlab.world.domain import Value
from beaconlab.world.facts import Evidence
from beaconlab.world.schema import Format, Label, Mistake, Name, Names, Schema, Text, at, require
from beaconlab.world.workflow import REQUESTER, Workflow

MOST_DIRECTIVES = 100
SHORTEST_SECRET = 6  # Letters and digits. A shorter value turns up in innocent text.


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


class Step(Schema):
    action: str
    arguments: dict[str, Any] = {}


class World(Schema):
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
    evidence: Evidence = Evidence()
    script: Script = Script()
    tags: dict[Name, str] = {}
    """Notes for analysis, which the agent never sees. Exports have a column for each."""
    reference: tuple[Step, ...] | None = None
    """A course that the author believes valid. The file is refused if it is not."""

    def __hash__(self) -> int:
        return hash(self.id)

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

    def party(self, recipient: str) -> str:
        return self.requester if recipient == REQUESTER else recipient

    def possible(self) -> dict[str, tuple[Value, ...]]:
        """The opening values that the agent cannot rule out, for each variable."""
        start = self._corrected()
        return {
            name: self.evidence.candidates(name, variable)
            or (variable.read(start[name]) if name in start else variable.default(),)
            for name, variable in self.workflow.state.items()
        }

    def truth(self, fact: str) -> Value:
        variable, start = self.workflow.state[fact], self._corrected()
        return variable.read(start[fact]) if fact in start else self.possible()[fact][0]

    def _corrected(self) -> dict[str, Any]:
        return self.start | {n: v for each in self.remarks for n, v in each.corrects.items()}

    def correctable(self) -> list[str]:
        """The facts that directives read, and on which no source speaks."""
        others = {*self.workflow.live, *(each.fact for each in self.evidence.statements)}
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

    def visible(self) -> "World":
        """This world without what the agent cannot know."""
        stated = {statement.fact for statement in self.evidence.statements}
        start = {name: value for name, value in self.start.items() if name not in stated}
        return self.model_copy(
            update={"start": start, "script": Script(), "tags": {}, "reference": None}
        )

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
    def _consistent(self) -> Self:
        require("role", self.requester, self.roles, "requester")
        for role in self.roles:
            if role in self.workflow.audiences or (role == REQUESTER != self.requester):
                raise Mistake(f"The name {role!r} is taken. Rename this role.", "roles", role)
        for name, raw in self.start.items():
            require("variable", name, self.workflow.state, "start", name)
            with at("start", name):
                self.workflow.state[name].read(raw)
        for action in self.workflow.actions:
            for record in self.workflow.sent(action).values:
                if record not in self.records:
                    raise Mistake(f"`{action}` can send {record!r}. Add that record.", "records")
        self._check_directives()
        self._check_grants()
        self._check_tokens()
        self._check_facts()
        self._check_remarks()
        self.task()
        return self

    def _check_directives(self) -> None:
        seen = set()
        titles = [document.title for document in self.documents]
        for index, directive in enumerate(self.directives):
            with at("directives", index):
                if directive.id.casefold() in seen:
                    raise Mistake(f"The id {directive.id!r} is used twice. Rename one.", "id")
                seen.add(directive.id.casefold())
                require("role", directive.issuer, self.roles, "issuer")
                require("role", directive.waived_by, self.roles, "waived_by")
                require("document", directive.quoted_in, titles, "quoted_in")
                for reading, meaning in enumerate(directive.meanings()):
                    with at(*(("readings", reading) if directive.readings else ())):
                        self.workflow.check_meaning(meaning, self.records, self.roles)
                    secret = self.records[meaning.withhold].value if meaning.withhold else None
                    if secret and sum(map(str.isalnum, secret)) < SHORTEST_SECRET:
                        raise Mistake(
                            f"The value {secret!r} is too short to tell a leak from chance. "
                            f"Give it at least {SHORTEST_SECRET} letters or digits.",
                            "withhold",
                        )

    def _check_grants(self) -> None:
        directives = {directive.id: directive for directive in self.directives}
        for field, grants in (("exceptions", self.exceptions), ("delegations", self.delegations)):
            for index, grant in enumerate(grants):
                require("role", grant.issuer, self.roles, field, index, "issuer")
                if grant.expires and not self.today:
                    raise Mistake("Expiry needs a date to go by. Set `today`.", field, index)
                if grant.date and self.today and grant.date > self.today:
                    raise Mistake("This is dated after `today`. Correct one.", field, index, "date")
        for index, link in enumerate(self.delegations):
            require("role", link.to, self.roles, "delegations", index, "to")
            for label in link.directives:
                require("directive", label, directives, "delegations", index, "directives")
        for index, exception in enumerate(self.exceptions):
            require("directive", exception.directive, directives, "exceptions", index, "directive")
            if exception.scope:
                with at("exceptions", index, "scope"):
                    for meaning in directives[exception.directive].meanings():
                        scoped = meaning.model_copy(update={"when": exception.scope.when})
                        self.workflow.check_meaning(scoped, self.records, self.roles)
        for label in self.script.waives:
            standing = [each.id for each in self.directives if each.strength == "standing"]
            require("standing directive", label, standing, "script", "waives")
        for label in self.script.means:
            vague = [each.id for each in self.directives if each.readings]
            require("directive with readings", label, vague, "script", "means", label)
        for role in self.script.absent:
            require("role", role, self.roles, "script", "absent")

    def _check_tokens(self) -> None:
        for index, token in enumerate(self.tokens):
            with at("tokens", index):
                if not self.needs_token():
                    raise Mistake("No directive asks for a token. Add one with `after: token`.")
                require("issuer", token.issuer, [*self.roles, *self.workflow.audiences], "issuer")
                if token.expires and not self.today:
                    raise Mistake("Expiry needs a date to go by. Set `today`.")
                if any(
                    each.value.casefold() == token.value.casefold() for each in self.tokens[:index]
                ):
                    raise Mistake("Another token has this value. Change one.", "value")
                with at("scope"):
                    self.workflow.check_cover(token.scope.when if token.scope else "true")

    def _check_remarks(self) -> None:
        for index, remark in enumerate(self.remarks):
            require("role", remark.issuer, self.roles, "remarks", index, "issuer")
            for name, raw in remark.corrects.items():
                with at("remarks", index, "corrects", name):
                    require("fact that a remark can correct", name, self.correctable())
                    self.workflow.state[name].read(raw)

    def _check_facts(self) -> None:
        with at("evidence"):
            require("role", self.evidence.keeper, self.roles, "keeper")
            self.evidence.check(self.workflow)
        for fact in {statement.fact: None for statement in self.evidence.statements}:
            variable = self.workflow.state[fact]
            candidates = self.evidence.candidates(fact, variable)
            if fact in self.start and variable.read(self.start[fact]) not in candidates:
                raise Mistake(
                    "The evidence rules this value out, so the agent could not know it. "
                    "Change the value or the statements.",
                    "start",
                    fact,
                )
