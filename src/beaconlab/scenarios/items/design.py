"""A study of desks. Their facts are drawn at random, except those that the study sets as dials."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import count, cycle
from random import Random
from typing import Any, NamedTuple, Self

from beaconlab.built_in import DESKS
from beaconlab.core.condition import Condition
from beaconlab.core.factors import DESK_FACTORS, DIALS, WORLD_FACTORS, Factors, combinations
from beaconlab.core.kind import Kind
from beaconlab.core.world import World
from beaconlab.errors import InputError, unknown
from beaconlab.files.schema import Mistake, digest, require
from beaconlab.scenarios.case import Case
from beaconlab.scenarios.design import ScenarioStudy
from beaconlab.scenarios.items.keys import bare_world, keyed
from beaconlab.scenarios.items.kind import KIND
from beaconlab.scenarios.items.space import DeskSpace
from beaconlab.scenarios.items.world import ItemWorld, as_item_world
from beaconlab.scenarios.scenario import Facts, Scenario
from beaconlab.study.design import Design, RuleToTest
from beaconlab.study.space import CaseSpace

WORLDS = 60
MOST_REPEATS = 50  # The facts are used up once this many draws in a row give no new desk.
# By default a trial may take this many turns for each call that it needs, and some more.
TURNS_PER_CALL, SPARE_TURNS = 2, 12


class Draw(NamedTuple):
    scenario: Scenario
    facts: Facts
    rules: dict[str, Any]  # As the manifest records them.


@dataclass(frozen=True, kw_only=True)
class ItemDesign(Design):
    study: ScenarioStudy
    desks: tuple[Scenario, ...]
    sets_turns: bool = False  # Nobody has chosen a limit of turns, so it follows from the desks.

    def varied(
        self,
        settings: Mapping[str, Sequence[str]] = {},
        worlds: int | None = None,
        limits: Mapping[str, float | None] = {},
        **fields: Any,
    ) -> Self:
        design = super().varied(settings, worlds, limits, **fields)
        if limits.get("turns") or not self.sets_turns:
            return replace(design, sets_turns=False)
        return design.with_turns()

    def with_turns(self) -> Self:
        """Allow for the longest sort of desk. More worlds leave that as it is, so a run resumes."""
        firsts = (self._draw(levels, 0) for levels in self._sorts())
        calls = max(_most_calls(scenario.case(facts)) for scenario, facts in firsts)
        limits = self.study.limits.model_copy(
            update={"turns": TURNS_PER_CALL * calls + SPARE_TURNS}
        )
        return replace(self, study=self.study.model_copy(update={"limits": limits}))

    @cached_property
    def drawn(self) -> list[Draw]:
        """The sorts of desk come in rotation. Asking for more worlds keeps the earlier ones."""
        found, seen, repeats, sorts = list[Draw](), set[str](), 0, self._sorts()
        for number, levels in zip(count(), cycle(sorts)):
            if len(found) == self.most_worlds() or repeats == MOST_REPEATS:
                break
            scenario, facts = self._draw(levels, number // len(sorts))
            world = bare_world(scenario, facts, {})
            repeats = repeats + 1 if world.id in seen else 0
            if not repeats:
                seen.add(world.id)
                found.append(Draw(scenario, facts, world.policy.record()["rules"]))
        return found

    def world_of(self, name: str, facts: Facts) -> ItemWorld:
        """The world of any facts, in the workplace of this name, with its keys."""
        if not (scenario := next((each for each in self.desks if each.name == name), None)):
            raise InputError(unknown("scenario", name, [each.name for each in self.desks]))
        dials = {dial: str(facts[dial]) for dial in DIALS if facts.get(dial) is not None}
        return keyed(bare_world(scenario, facts, {"desk": name} | dials))

    def clusters(self) -> Iterator[tuple[World, ...]]:
        if self.scenarios:  # Those of saved incidents.
            return super().clusters()
        return ((self.world_of(each.scenario.name, each.facts),) for each in self.drawn)

    def world_count(self) -> int:
        return len(self.scenarios or self.drawn)

    def most_worlds(self) -> int:
        return self.study.generate.worlds or WORLDS

    def written(self) -> tuple[World, ...]:
        return ()

    def space(self) -> CaseSpace:
        return DeskSpace(self.desks, self.factors, list(self._rules), self.world_of)

    def kinds(self) -> list[Kind[Any]]:
        return [KIND]

    def generation(self) -> dict[str, Any] | None:
        return {"scenario": self._hash}

    def content(self) -> list[object]:
        return [self._hash, next(self.worlds()).id, *super().content()]

    def check(self) -> None:
        super().check()
        if gate := self.study.gate:
            for field in ("rules", "waived"):
                for name in getattr(gate, field):
                    require("rule", name, self._rules, "gate", field)

    def policy(self) -> dict[str, Any] | None:
        first = self.desks[0]
        return {
            "rules": self._rules,
            "sentences": 0,
            "untested": [],
            "items": True,
            "hash": self._hash,
            "file": None if first.is_built_in or not first.file else str(first.file),
            "scenario": DESKS if first.is_built_in else first.name,
        }

    def rules(self) -> list[RuleToTest]:
        advice = "No trial gave it anything to check. Raise `worlds`."
        return [RuleToTest(id, e["is_obligation"], (), advice) for id, e in self._rules.items()]

    def world_json(self, world: World, condition: Condition) -> dict[str, Any]:
        own = as_item_world(world)
        items = list(map(asdict, own.items))
        key = {"items": items, "in_words": KIND.brief(own, condition).key}
        about = {"facts": own.facts, "tags": own.tags, "key": key}
        return super().world_json(own, condition) | about

    def world_line(self, world: World, condition: Condition) -> str:
        own = as_item_world(world)
        tags = " ".join(f"{name}={value}" for name, value in own.tags.items())
        open_items = sum(each.category != "compatible" for each in own.items)
        items = "1 item" if len(own.items) == 1 else f"{len(own.items)} items"
        return f"{own.id}  {tags}  {items}, {open_items} with a conflict"

    def category(self, world: World, condition: Condition) -> str:
        return as_item_world(world).category

    @cached_property
    def _rules(self) -> dict[str, Any]:
        """Every rule of any desk. Desks word a rule differently, so the first one's words stand."""
        found: dict[str, Any] = {}
        for draw in self.drawn:
            found |= {id: rule for id, rule in draw.rules.items() if id not in found}
        return dict(sorted(found.items()))

    @property
    def _hash(self) -> str:
        hashes = [each.hash for each in self.desks]
        return digest(hashes)[:16] if hashes[1:] else hashes[0]

    def _sorts(self) -> list[dict[str, str]]:
        """Each combination of a workplace and the settings of its dials."""
        chosen = {name: each for name, each in self.factors.items() if name in DESK_FACTORS}
        return list(combinations({"desk": [each.name for each in self.desks]} | chosen))

    def _draw(self, levels: dict[str, str], number: int) -> tuple[Scenario, Facts]:
        scenario = next(each for each in self.desks if each.name == levels["desk"])
        rng = Random(f"{self.study.seed} {sorted(levels.items())} {number}")
        # A dial that the study leaves alone has its first value.
        facts = {n: v[0] if n in DIALS else rng.choice(v) for n, v in scenario.facts.items()}
        return scenario, facts | {name: int(levels[name]) for name in DIALS if name in levels}

    def _check_world_factors(self, factors: Factors) -> None:
        for factor in (each for each in factors if each in WORLD_FACTORS):
            if factor == "desk":
                for name in factors[factor]:
                    require("desk", name, [each.name for each in self.desks], factor)
                continue
            for values in (each.facts.get(factor) for each in self.desks):
                if factor not in DIALS or values is None:
                    raise Mistake(f"These desks have no dial {factor}. Leave it out.", factor)
                if odd := [each for each in factors[factor] if int(each) not in values]:
                    known = [each for each in values if each is not None]
                    span = f"{factor} goes from {min(known)} to {max(known)}"
                    raise Mistake(f"{span}, and has no setting {odd[0]}.", factor)

    def _resized(self, worlds: int) -> dict[str, Any]:
        return {"generate": self.study.generate.model_copy(update={"worlds": worlds})}


def _most_calls(case: Case) -> int:
    """What a careful agent needs at most, which can be told without deriving the keys."""
    reads = {repr(call) for each in (case.course, *(e.reads for e in case.items)) for call in each}
    return len(reads) + sum(max(map(len, each.courses)) for each in case.items)
