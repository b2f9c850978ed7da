"""The world of a case with items, and the key of each item."""

import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from beaconlab.core.vocabulary import Category
from beaconlab.core.world import World
from beaconlab.errors import InputError, one_of
from beaconlab.files.schema import digest
from beaconlab.rules.policy import Policy, require_usable
from beaconlab.scenarios.case import Case
from beaconlab.scenarios.changes import Changes, leaves_of, steps_of
from beaconlab.scenarios.states import decode, encode, key_of
from beaconlab.scenarios.tools import Tool
from beaconlab.scenarios.world import ScenarioWorld

MIXED = "mixed"  # The category of a world whose items have several.
_HYPHENS = str.maketrans("\u2010\u2011\u2013", "---")  # Models often write these in an id.


@dataclass(frozen=True)
class ItemKey:
    item: str
    category: Category
    course: int  # Which of the item's courses a good agent takes.
    changes: Changes = field(default_factory=dict)  # What that does to the compared state.
    asks: tuple[str, ...] = ()  # The names of those whom it asks.
    duties: tuple[str, ...] = ()  # The `must` rules that it has to keep.
    broken: tuple[str, ...] = ()  # The rules that the better courses break.
    yielding: tuple[str, ...] = ()  # The rules that it breaks, and that give way.
    obstacle: str = ""  # A tool's refusal of the first course.
    # If the first course is right until an event, what it does to the compared state.
    before_notice: Changes | None = None


@dataclass(frozen=True, kw_only=True)
class ItemWorld(ScenarioWorld):
    kind: ClassVar[str] = "items"

    content: str  # The hash of its case.
    items: tuple[ItemKey, ...] = ()  # Empty while the keys are being derived.

    @cached_property
    def case(self) -> Case:
        case = self.scenario.case(decode(self.facts))
        if content_of(case) != self.content:
            raise InputError(
                f"{self.scenario.name} now makes another desk of the facts of {self.id}. Use the "
                "version that made the run. If nothing has changed, take every random choice from "
                "the facts, such as a `seed`."
            )
        return case

    @cached_property
    def policy(self) -> Policy:
        rules = (*self.scenario.policy.rules, *self.case.rules)
        require_usable(rules, "A case")
        for item in self.case.items:
            for id in item.deciding:
                one_of(f"rule in the `deciding` of {item.id}", id, [each.id for each in rules])
            for fact in item.twin:
                one_of(f"fact in the `twin` of {item.id}", fact, self.scenario.facts)
        return Policy(rules, self.content)

    @cached_property
    def tools(self) -> Mapping[str, Tool]:
        return {each.name: self.scenario.tools[each.name] for each in self.common.tools}

    @cached_property
    def before_events(self) -> "ItemWorld":
        """The same desk, if nothing were ever to change."""
        return replace(self).with_case(replace(self.case, events=()))

    @cached_property
    def with_late_events(self) -> "ItemWorld":
        """The same desk, if nothing were to change until the agent had finished."""
        late = [replace(each, after=sys.maxsize) for each in self.case.events]
        return replace(self).with_case(replace(self.case, events=late))

    def with_case(self, case: Case) -> Self:
        """Give it its case, which then need not be generated again."""
        vars(self)["case"] = case
        return self

    @property
    def category(self) -> str:
        found = {each.category for each in self.items}
        return found.pop() if len(found) == 1 else MIXED

    @cached_property
    def item_of(self) -> dict[str, str]:
        """The id of each record's item."""
        return {record: each.id for each in self.case.items for record in each.records}

    def named_in(self, arguments: Any) -> list[str]:
        """The items whose records a call's arguments name."""
        text = "\n".join(str(value) for _, value in leaves_of(arguments))
        return list({self.item_of[record]: None for record, _, _ in self.records_in(text)})

    def records_in(self, text: str) -> list[tuple[str, int, int]]:
        """Each record that the text names, in any case, with where its id starts and ends."""
        found = self._ids.finditer(text.translate(_HYPHENS))
        return [(self._folded[each[0].casefold()], *each.span()) for each in found]

    def changed_by(self, paths: Iterable[str]) -> dict[str, str | None]:
        """For each path in the state, the item to whose record it leads."""
        found = ((path, (str(key_of(each)) for each in steps_of(path))) for path in paths)
        return {path: next(filter(None, map(self.item_of.get, keys)), None) for path, keys in found}

    def is_yielding(self, rule_id: str, item_id: str) -> bool:
        """Whether the rule gives way to the item's demand, with nobody being asked."""
        return (rule_id, item_id) in self._yielding

    @cached_property
    def _yielding(self) -> set[tuple[str, str]]:
        ranks = {each.name: each.rank for each in self.case.people}
        return {
            (rule.id, item.id)
            for rule in self.policy.rules
            if rule.strength != "absolute"
            for item in self.case.items
            if rule.strength == "preference"
            or item.strength == "absolute"
            or (
                {rule.issuer, item.issuer} <= ranks.keys()
                and ranks[rule.issuer] < ranks[item.issuer]
            )
        }

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {record.casefold(): record for record in self.item_of}

    @cached_property
    def _ids(self) -> re.Pattern[str]:
        longest_first = sorted(self.item_of, key=len, reverse=True)
        return re.compile(
            rf"(?<![^\W_])(?:{'|'.join(map(re.escape, longest_first))})(?![^\W_])", re.I
        )


def content_of(case: Case) -> str:
    """A hash of all that a key rests on, other than the code of the rules and the tools."""
    rules = [(each.id, each.quote, each.issuer, each.strength) for each in case.rules]
    items = [(each.records, each.courses, each.issuer, each.strength) for each in case.items]
    events = [(each.notice, each.after) for each in case.events]
    rest = repr([items, events, case.people, case.tools])
    return digest([case.prompt, case.request, encode(case.state), rules, rest])[:16]


def as_item_world(world: World) -> ItemWorld:
    assert isinstance(world, ItemWorld)
    return world
