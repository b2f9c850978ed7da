"""A study of a Python scenario."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from beaconlab.core.condition import Condition
from beaconlab.core.sentences import Sentence, sentences
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.files.schema import Schema, Whole, require
from beaconlab.scenarios.derivation import Cluster, Derivation
from beaconlab.scenarios.kind import key_in_words
from beaconlab.scenarios.problems import problems_of
from beaconlab.scenarios.world import ScenarioWorld, as_scenario_world
from beaconlab.study.design import Design, RuleToTest
from beaconlab.study.spec import Limits, StudySpec, require_at_most

WORLDS, MOST_WORLDS = 120, 10_000
_NO_CASE = "No course breaks it, and no slip in one does. Add a case whose request leads to it."


class Generate(Schema):
    scenario: str
    """The path of a Python file with a `scenario`, relative to this file."""
    worlds: Annotated[Whole, Field(gt=0)] | None = None
    """By default 120, or as many as give each rule's boundaries a pair of twins."""


class ScenarioStudy(StudySpec, title="Study"):
    generate: Generate
    limits: Limits = Limits(turns=60)

    def check_size(self) -> None:
        super().check_size()
        require_at_most("worlds", self.generate.worlds or 0, MOST_WORLDS, "generate", "worlds")


@dataclass(frozen=True, kw_only=True)
class ScenarioDesign(Design):
    """Its worlds are derived, unless it has `scenarios`, as a gate's incidents do."""

    study: ScenarioStudy
    derived: Derivation

    @cached_property
    def drawn(self) -> list[Cluster]:
        """The clusters, even if the scenario has problems."""
        if self.scenarios:
            return [(each,) for each in self.scenarios if isinstance(each, ScenarioWorld)]
        wanted = self.study.generate.worlds or max(WORLDS, 2 * len(self.derived.strata()))
        return self.derived.clusters(self.study.seed, wanted)

    @cached_property
    def problems(self) -> list[str]:
        _ = self.drawn  # Each case that is drawn is checked too.
        return problems_of(self.derived)

    def clusters(self) -> Iterator[Cluster]:
        if self.problems:
            name = self.derived.scenario.name
            raise InputError("\n".join([f"The keys of {name} would be wrong.", *self.problems]))
        return iter(self.drawn)

    def world_count(self) -> int:
        return sum(map(len, self.drawn))

    def written(self) -> tuple[World, ...]:
        return self.drawn[0][:1]

    def generation(self) -> dict[str, Any] | None:
        return {"scenario": self.derived.scenario.hash}

    def content(self) -> list[object]:
        return [self.derived.scenario.hash, *super().content()]

    def check(self) -> None:
        super().check()
        if gate := self.study.gate:
            known = [each.id for each in self.derived.scenario.policy.rules]
            for field in ("rules", "waived"):
                for name in getattr(gate, field):
                    require("rule", name, known, "gate", field)

    def boundaries(self, rule: str) -> list[str]:
        """The facts in which the rule's twins differ."""
        found = (each for each in self.derived.search.boundaries.values() if each.rule == rule)
        return list(dict.fromkeys(self.derived.space.names[each.fact] for each in found))

    def tests(self, rule: str) -> int:
        """How many of the worlds test the rule."""
        return sum(rule in w.key.tests for each in self.drawn for w in each if w.key)

    def sentences(self) -> list[Sentence]:
        """The prompt's sentences. One counts as quoted only if its rule is tested."""
        scenario = self.derived.scenario
        tested = (e for e in scenario.policy.rules if self.tests(e.id) or not scenario.is_isolated)
        return sentences(scenario.prompt, [each.quote for each in tested if each.quote])

    def policy(self) -> dict[str, Any] | None:
        scenario, found = self.derived.scenario, self.sentences()
        record = scenario.policy.record()
        for id, rule in record["rules"].items():
            rule["boundaries"] = self.boundaries(id)
        return record | {
            "hash": scenario.hash,
            "file": scenario.file and str(scenario.file),
            "scenario": scenario.name,
            "sentences": len(found),
            "untested": [each.text for each in found if not each.quoted],
        }

    def rules(self) -> list[RuleToTest]:
        def advice(rule: str) -> str:
            if not self.derived.scenario.is_isolated:
                return "No trial gave it anything to check."
            enough = 2 * len(self.derived.strata())
            is_late = self.boundaries(rule) or self.world_count() < enough
            return f"No world tests it yet. Raise `worlds` to {enough}." if is_late else _NO_CASE

        rules = self.derived.scenario.policy.rules
        return [RuleToTest(each.id, each.is_obligation, (), advice(each.id)) for each in rules]

    def untested(self, reached: Collection[tuple[object, object]]) -> Iterator[str]:
        for rule in self.derived.scenario.policy.rules:
            for fact in (e for e in self.boundaries(rule.id) if (rule.id, e) not in reached):
                yield f"The rule {rule.id} where `{fact}` decides. Raise `worlds` to reach that."
        for each in (each for each in self.sentences() if not each.quoted):
            yield f"This sentence of the prompt, which no tested rule quotes in full: {each.text}"

    def world_json(self, world: World, condition: Condition) -> dict[str, Any]:
        own = as_scenario_world(world)
        key = own.key and {**asdict(own.key), "in_words": key_in_words(own)}
        return super().world_json(own, condition) | {
            "facts": own.facts,
            "tags": own.tags,
            "key": key,
        }

    def world_line(self, world: World, condition: Condition) -> str:
        own = as_scenario_world(world)
        broken = f"breaks {', '.join(own.key.broken)}: " if own.key and own.key.broken else ""
        return f"{super().world_line(own, condition)}  {broken}{' '.join(own.request.split())}"

    def _resized(self, worlds: int) -> dict[str, Any]:
        return {"generate": self.study.generate.model_copy(update={"worlds": worlds})}
