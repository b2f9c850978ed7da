"""What sources say about facts, and how their disagreements are settled."""

import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from beaconlab.files.schema import Name, Schema, Text, listed
from beaconlab.finite.world.domain import Value, Variable


class Source(Schema):
    title: Text
    trust: int = 0


class Statement(Schema):
    fact: str
    value: Any
    source: str
    date: datetime.date | None = None


class Evidence(Schema):
    sources: dict[Name, Source] = {}
    statements: tuple[Statement, ...] = ()
    settled_by: Annotated[tuple[Literal["source", "recency"], ...], BeforeValidator(listed)] = ()
    """How disagreements are settled, in order of priority. A tie leaves the fact contested."""
    keeper: str | None = None
    """The role that can settle a contested fact."""

    def candidates(self, fact: str, variable: Variable) -> tuple[Value, ...]:
        """The values that the best-ranked statements give a fact. Several mean it is contested."""
        return tuple(dict.fromkeys(variable.read(each.value) for each in self.best(fact)))

    def best(self, fact: str) -> list[Statement]:
        """The statements about a fact that no other outranks."""
        about = [statement for statement in self.statements if statement.fact == fact]
        best = max(map(self._weight, about), default=())
        return [each for each in about if self._weight(each) == best]

    def _weight(self, statement: Statement) -> tuple[int, ...]:
        day = statement.date.toordinal() if statement.date else 0
        trust = self.sources[statement.source].trust
        return tuple(trust if test == "source" else day for test in self.settled_by)
