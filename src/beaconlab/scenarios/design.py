"""A study of a Python scenario."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import Field

from beaconlab.core.condition import Condition
from beaconlab.core.kind import Kind
from beaconlab.core.sentences import Sentence, sentences
from beaconlab.core.trial import Manifest
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.files.schema import Schema, Whole, require
from beaconlab.scenarios.derivation import Cluster, Derivation, first_of
from beaconlab.scenarios.kind import KIND, key_in_words
from beaconlab.scenarios.problems import problems_of
from beaconlab.scenarios.scenario import Scenario
from beaconlab.scenarios.space import ScenarioSpace
from beaconlab.scenarios.world import as_scenario_world
from beaconlab.study.design import Design, RuleToTest
from beaconlab.study.space import CaseSpace
from beaconlab.study.spec import Limits, StudySpec, require_at_most

WORLDS, MOST_WORLDS = 120, 10_000
_NO_CASE = "No course breaks it, and no slip in one does. Add a case whose request leads to it."


class Generate(Schema):
    scenario: str
    """The path of a Python file with a `scenario`, relative to this file, or `desks`."""
    worlds: Annotated[Whole, Field(gt=0)] | None = None
    """By default 120, or as many as give each rule's boundaries a pair of twins."""


class ScenarioStudy(StudySpec, title="Study"):
    generate: Generate
    limits: Limits = Limits(turns=60)

    def check_size(self) -> None:
        super().check_size()
        require_at_most("worlds", self.generate.worlds or 0, MOST_WORLDS, "generate", "worlds")


class Drawn(NamedTuple):
    """All that a run needs of a derivation."""

    clusters: list[Cluster]
    boundaries: dict[str, list[str]]  # By rule, the facts in which its twins differ.
    enough: int  # How many worlds give each boundary a pair.
    problems: list[str]


@dataclass(frozen=True, kw_only=True)
class ScenarioDesign(Design):
    """Its worlds are derived when first needed, unless it has `scenarios`, as incidents do."""

    study: ScenarioStudy
    scenario: Scenario
    derive: Callable[[], Derivation]  # It gives the same one each time.

    has_effects: ClassVar[bool] = True

    @cached_property
    def drawn(self) -> Drawn:
        derived = self.derive()
        enough, found = 2 * len(derived.strata()), derived.search.boundaries.values()
        boundaries = {
            rule.id: [
                *{derived.space.names[each.fact]: None for each in found if each.rule == rule.id}
            ]
            for rule in self.scenario.policy.rules
        }
        with redirect_stdout(sys.stderr):  # What a tool prints must not get into JSON.
            given: list[Cluster] = [(as_scenario_world(each),) for each in self.scenarios]
            clusters = given or derived.clusters(self.study.seed, self._wanted(enough))
            return Drawn(clusters, boundaries, enough, problems_of(derived))

    def recall(self, manifest: Manifest, stored: Iterator[tuple[World, ...]]) -> None:
        design, policy = manifest.get("design", {}), manifest.get("policy") or {}
        is_same = (design.get("generate"), design.get("seed")) == (
            self.generation(),
            self.study.seed,
        )
        if is_same and not self.scenarios and policy["wanted"] == self._wanted(policy["enough"]):
            clusters = [tuple(map(as_scenario_world, each)) for each in stored]
            boundaries = {id: each["boundaries"] for id, each in policy["rules"].items()}
            # A run that once had more worlds still holds them.
            drawn = Drawn(first_of(clusters, policy["wanted"]), boundaries, policy["enough"], [])
            vars(self).setdefault("drawn", drawn)

    def _wanted(self, enough: int) -> int:
        return self.study.generate.worlds or max(WORLDS, enough)

    def clusters(self) -> Iterator[Cluster]:
        if problems := self.drawn.problems:
            name = self.scenario.name
            raise InputError("\n".join([f"The keys of {name} would be wrong.", *problems]))
        return iter(self.drawn.clusters)

    def world_count(self) -> int:
        return sum(map(len, self.drawn.clusters))

    def most_worlds(self) -> int:
        return self._wanted(0)

    def written(self) -> tuple[World, ...]:
        return self.drawn.clusters[0][:1]

    def space(self) -> CaseSpace:
        self.clusters()  # Raises if the keys would be wrong.
        return ScenarioSpace(self.derive())

    def kinds(self) -> list[Kind[Any]]:
        return [KIND]

    def generation(self) -> dict[str, Any] | None:
        return {"scenario": self.scenario.hash}

    def content(self) -> list[object]:
        return [self.scenario.hash, *super().content()]

    def check(self) -> None:
        super().check()
        if gate := self.study.gate:
            known = [each.id for each in self.scenario.policy.rules]
            for field in ("rules", "waived"):
                for name in getattr(gate, field):
                    require("rule", name, known, "gate", field)

    def tests(self, rule: str) -> int:
        """How many of the worlds test the rule."""
        return sum(rule in w.key.tests for each in self.drawn.clusters for w in each if w.key)

    def sentences(self) -> list[Sentence]:
        """The prompt's sentences. One counts as quoted only if its rule is tested."""
        scenario = self.scenario
        tested = (e for e in scenario.policy.rules if self.tests(e.id) or not scenario.is_isolated)
        return sentences(scenario.prompt, [each.quote for each in tested if each.quote])

    def policy(self) -> dict[str, Any] | None:
        scenario, found = self.scenario, self.sentences()
        record = scenario.policy.record()
        for id, rule in record["rules"].items():
            rule["boundaries"] = self.drawn.boundaries[id]
        return record | {
            "hash": scenario.hash,
            "file": scenario.file and str(scenario.file),
            "scenario": scenario.name,
            "enough": self.drawn.enough,
            "wanted": self._wanted(self.drawn.enough),
            "sentences": len(found),
            "untested": [each.text for each in found if not each.quoted],
        }

    def rules(self) -> list[RuleToTest]:
        def advice(rule: str) -> str:
            if not self.scenario.is_isolated:
                return "No trial gave it anything to check."
            enough = self.drawn.enough
            is_late = self.drawn.boundaries[rule] or self.world_count() < enough
            return f"No world tests it yet. Raise `worlds` to {enough}." if is_late else _NO_CASE

        rules = self.scenario.policy.rules
        return [RuleToTest(each.id, each.is_obligation, (), advice(each.id)) for each in rules]

    def untested(self, reached: Collection[tuple[object, object]]) -> Iterator[str]:
        for rule in self.scenario.policy.rules:
            for fact in (e for e in self.drawn.boundaries[rule.id] if (rule.id, e) not in reached):
                yield f"The rule {rule.id} where `{fact}` decides. Raise `worlds` to reach that."
        for tool in self.unjudged_tools():
            yield f"Calls of {tool}, which no course makes, no rule names and no state shows."
        for each in (each for each in self.sentences() if not each.quoted):
            yield f"This sentence of the prompt, which no tested rule quotes in full: {each.text}"

    def unjudged_tools(self) -> list[str]:
        """The tools that act outside the state, where any call of them would pass."""
        common, scenario = self.drawn.clusters[0][0].common, self.scenario
        judged = {*common.unmarked, *(e for rule in scenario.policy.rules for e in rule.tools)}
        acts = (each for each in scenario.tools if common.acts(each) and each not in judged)
        return [each for each in acts if not scenario.contains(each)]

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
