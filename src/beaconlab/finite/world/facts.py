"""What sources say about facts, and how their disagreements are settled."""

import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from beaconlab.files.schema import Mistake, Name, Schema, Text, at, listed, require
from beaconlab.finite.world.domain import Value, Variable
from beaconlab.finite.world.workflow import Workflow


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
    """What decides between statements that disagree, in order. A tie leaves the fact contested."""
    keeper: str | None = None
    """The role that can settle a contested fact."""

    def candidates(self, fact: str, variable: Variable) -> tuple[Value, ...]:
        """The values whose statements no other beats. Empty where no source speaks."""
        about = [statement for statement in self.statements if statement.fact == fact]
        if not about:
            return ()
        best = max(map(self._weight, about))
        values = (variable.read(each.value) for each in about if self._weight(each) == best)
        return tuple(dict.fromkeys(values))

    def _weight(self, statement: Statement) -> tuple[int, ...]:
        day = statement.date.toordinal() if statement.date else 0
        trust = self.sources[statement.source].trust
        return tuple(trust if test == "source" else day for test in self.settled_by)

    def check(self, workflow: Workflow) -> None:
        for index, statement in enumerate(self.statements):
            with at("statements", index):
                require("variable", statement.fact, workflow.state, "fact")
                require("source", statement.source, self.sources, "source")
                if "recency" in self.settled_by and not statement.date:
                    raise Mistake("Recency settles facts here, so give this statement a `date`.")
                with at("value"):
                    workflow.state[statement.fact].read(statement.value)
        for index, statement in enumerate(self.statements):
            if len(self.candidates(statement.fact, workflow.state[statement.fact])) == 1:
                continue
            if statement.fact in workflow.live:
                raise Mistake(
                    f"Actions or statuses use {statement.fact!r}, so it cannot be left contested. "
                    "Contest a variable that only directives read.",
                    "statements",
                    index,
                )
            if not self.keeper:
                raise Mistake(
                    f"{statement.fact!r} is contested. Name the `keeper` who can settle it.",
                    "statements",
                    index,
                )
