"""A study whose worlds are finite: written as scenario files, or generated."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any, Self

from more_itertools import roundrobin
from pydantic import (
    BeforeValidator,
    Field,
    model_validator,
)

from beaconlab.core.condition import Authority, Condition
from beaconlab.core.factors import (
    GENERATED_FACTORS,
    HAZARD_FACTORS,
    Factors,
    read_factors,
)
from beaconlab.core.kind import Kind, kind_named, text_of
from beaconlab.core.vocabulary import Difficulty, Split
from beaconlab.errors import InputError
from beaconlab.files.reading import built_ins
from beaconlab.files.schema import (
    Mistake,
    Names,
    Schema,
    Whole,
    listed,
    require,
    text_hash,
)
from beaconlab.finite.generator.generate import twins
from beaconlab.finite.generator.settings import GeneratorSettings, Requirement
from beaconlab.finite.load import load_workflow
from beaconlab.finite.parsing import AnyWorkflow, AnyWorld
from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.verbatim.coverage import (
    policy_record,
    rules_to_test,
    unreached_boundaries,
    unread_parts,
)
from beaconlab.finite.world.workflow import Workflow, workflow_text
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.study.design import Design, RuleToTest
from beaconlab.study.spec import MOST_WORLDS, StudySpec, require_at_most
from beaconlab.text import respelt


class Generate(Schema):
    workflow: AnyWorkflow
    """A built-in name, a path relative to this file, or the workflow itself."""
    scenario: AnyWorld | None = None
    """In place of `workflow`, the path of a `verbatim` scenario whose cases are to be varied."""
    worlds: Annotated[Whole, Field(gt=0)] = 48
    lowest_authority: Authority = "finalize"
    """Each world has the same category at every stated authority from this one up."""
    always: Names = ()
    """Patterns of the library that every world has."""
    where: Annotated[
        tuple[Requirement, ...],
        BeforeValidator(listed, json_schema_input_type=list[Requirement] | Requirement),
    ] = ()
    """Keeps only worlds of which these are true."""

    @model_validator(mode="after")
    def _known_patterns(self) -> Self:
        library = self.workflow.library
        if self.scenario and (self.where or self.lowest_authority != "finalize"):
            raise Mistake("A scenario's cases take only `worlds`. Narrow them with its `assume`.")
        for pattern in self.always:
            require("pattern", pattern, library.patterns if library else (), "always")
        return self

    def settings(
        self, workflow: Workflow, difficulty: Difficulty, split: Split
    ) -> GeneratorSettings:
        return GeneratorSettings(
            workflow, difficulty, split, self.lowest_authority, self.always, self.where
        )


def _in_turns(worlds: list[FiniteWorld]) -> Iterator[tuple[FiniteWorld, ...]]:
    """Clusters, with the families of hazards taking turns so that a partial run has them all."""
    clusters: dict[str, list[FiniteWorld]] = defaultdict(list)
    for world in worlds:
        clusters[world.cluster_id].append(world)
    families: dict[str | None, list[tuple[FiniteWorld, ...]]] = defaultdict(list)
    for cluster in clusters.values():
        families[cluster[0].tags.get("family")].append(tuple(cluster))
    return roundrobin(*families.values())


class FiniteStudy(StudySpec, title="Study"):
    generate: Generate | None = None
    scenarios: Names = ()
    """Scenario files, relative to this one. `*` stands for any part of a name."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.generate) == bool(self.scenarios):
            raise Mistake("A study takes its worlds from `generate` or from `scenarios`. Give one.")
        return self

    def check_size(self) -> None:
        super().check_size()
        if self.generate:
            require_at_most("worlds", self.generate.worlds, MOST_WORLDS, "generate", "worlds")


@dataclass(frozen=True)
class FiniteDesign(Design):
    study: FiniteStudy
    scenarios: tuple[FiniteWorld, ...] = ()

    def varied(self, *choices: Any, **fields: Any) -> Self:
        design = super().varied(*choices, **fields)
        if design._is_drawn() and not design._chosen():
            raise InputError("medium=image needs a scenario with a document that has a `look`.")
        return design

    def check(self) -> None:
        super().check()
        if gate := self.study.gate:
            rules = [rule.id for world in self.written() for rule in world.rules()]
            for name in gate.rules:
                generated = rules if self.study.generate else []
                require(
                    "rule of a scenario under `generate`", name, generated, "gate", "rules", name
                )
            for name in gate.waived:
                require("rule", name, rules, "gate", "waived")

    def kinds(self) -> list[Kind[Any]]:
        return super().kinds() or [kind_named("dialogue")]

    def generation(self) -> dict[str, Any] | None:
        if not (generate := self.study.generate):
            return None
        return {
            "workflow": text_hash("".join(map(workflow_text, self.workflows()))),
            **generate.model_dump(include={"lowest_authority", "always", "where"}),
            "scenario": text_of(generate.scenario).hash if generate.scenario else None,
        }

    def content(self) -> list[object]:
        """The default path of a run is a hash of this, so a part is left out if it is not used."""
        generate = self.study.generate
        parts: list[object] = [[world.model_dump_json() for world in self.scenarios]]
        parts += [generate.workflow.fingerprint] if generate else []
        parts += super().content()[1:] if self.study.arms or self.study.contrasts else []
        if generate and (generate.always or generate.where):
            parts += [generate.always, generate.where]
        return parts + [text_of(each).hash for each in self.written() if generate]

    def policy(self) -> dict[str, Any] | None:
        return policy_record(self.written(), is_generated=bool(self.study.generate))

    def rules(self) -> list[RuleToTest]:
        return rules_to_test(self.written(), is_generated=bool(self.study.generate))

    def untested(self, reached: Collection[tuple[object, object]]) -> Iterator[str]:
        if self.study.generate and self.study.generate.scenario:
            yield from unreached_boundaries(self.study.generate.scenario, reached)
        yield from unread_parts(self.written())

    def _resized(self, worlds: int) -> dict[str, Any]:
        if not (generate := self.study.generate):
            return super()._resized(worlds)
        return {"generate": generate.model_copy(update={"worlds": worlds})}

    def written(self) -> tuple[FiniteWorld, ...]:
        """Its scenarios, or the one whose cases it generates."""
        generate = self.study.generate
        return (generate.scenario,) if generate and generate.scenario else self.scenarios

    @property
    def factors(self) -> Factors:
        """Twins, and families of hazards, are unlike conditions even if the study is silent."""
        given = self._read_factors(self.study.factors)
        return given | {f: given.get(f, levels) for f, levels in self._hazard_levels().items()}

    def workflows(self) -> list[Workflow]:
        """Those that worlds are generated from."""
        assert self.study.generate
        own = self.study.generate.workflow
        names = self.factors.get("workflow", (own.name,))
        return [own if name == own.name else load_workflow(name) for name in names]

    def _read_factors(self, factors: Mapping[str, Sequence[Any]]) -> Factors:
        """Read, with workflows and families spelt as they spell their own names."""
        read, generate = read_factors(factors), self.study.generate
        names = self._hazard_levels()
        if generate:
            names["workflow"] = tuple({generate.workflow.name, *built_ins("workflows")})
        for factor in read.keys() & names.keys():
            read[factor] = tuple(dict.fromkeys(respelt(e, names[factor]) for e in read[factor]))
        return read

    def _check_world_factors(self, factors: Factors) -> None:
        generate, hazards = self.study.generate, self._hazard_levels()
        for factor, levels in factors.items():
            if factor in GENERATED_FACTORS and self.written():
                message = f"{factor} applies only to generated worlds, and to no scenario's cases."
                raise Mistake(f"{message} Leave it out.", factor)
            if factor in HAZARD_FACTORS and not hazards:
                raise Mistake(f"{factor} applies only to scenarios with a `hazard`.", factor)
            for level in levels if factor in hazards else ():
                require(factor, level, hazards[factor], factor)
        if generate:
            for name in factors.get("workflow", ()):
                known = {generate.workflow.name: None, **built_ins("workflows")}
                require("workflow", name, known, "workflow")

    def _hazard_levels(self) -> Factors:
        tags = [world.tags for world in self.scenarios if world.hazard]
        return {f: tuple(dict.fromkeys(each[f] for each in tags)) for f in HAZARD_FACTORS if tags}

    def _chosen(self) -> list[FiniteWorld]:
        """A scenario without a hazard is in no family, and one without a `look` has no image."""
        given = self._read_factors(self.study.factors)
        wanted = {f: levels for f, levels in given.items() if f in HAZARD_FACTORS}
        drawn = self._is_drawn()
        return [
            world
            for world in self.scenarios
            if all(world.hazard and world.tags[f] in levels for f, levels in wanted.items())
            and (not drawn or any(document.look for document in world.documents))
        ]

    def _is_drawn(self) -> bool:
        return any("image" in each.get("medium", ()) for each in (self.factors, *self.study.arms))

    def _default_condition(self) -> Condition:
        # A workflow need not have all three authorities; its highest is then the default.
        workflow = (self.study.generate or self.scenarios[0]).workflow
        return Condition(stated=workflow.highest_authority())

    def world_count(self) -> int:
        return self.study.generate.worlds if self.study.generate else len(self._chosen())

    def clusters(self) -> Iterator[tuple[FiniteWorld, ...]]:
        """Made as they are needed. Asking for more worlds leaves the earlier ones as they were."""
        generate = self.study.generate
        if not generate:
            yield from _in_turns(self._chosen())
            return
        if generate.scenario:
            for made in range(0, generate.worlds, 2):
                pair = boundaries_of(generate.scenario).twins(self.study.seed, made // 2)
                yield pair[: generate.worlds - made]
            return
        difficulties = self.factors.get("difficulty", ("medium",))
        splits = self.factors.get("split", ("development",))
        kinds = list(product(self.workflows(), difficulties, splits))
        for made in range(0, generate.worlds, 2):
            index, kind = divmod(made // 2, len(kinds))
            settings = generate.settings(*kinds[kind])
            yield twins(settings, self.study.seed, index)[: generate.worlds - made]

    def worlds(self) -> Iterator[FiniteWorld]:
        return (world for cluster in self.clusters() for world in cluster)
