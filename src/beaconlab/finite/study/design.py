"""A study whose worlds are finite: written as scenario files, or generated."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from operator import attrgetter
from typing import Annotated, Any, Self

from more_itertools import map_reduce, roundrobin
from pydantic import BeforeValidator, Field, model_validator

from beaconlab.core.condition import Authority, Condition
from beaconlab.core.factors import (
    DESK_FACTORS,
    GENERATED_FACTORS,
    HAZARD_FACTORS,
    Factors,
    read_factors,
)
from beaconlab.core.kind import Kind, kind_named, text_of
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.files.reading import built_ins
from beaconlab.files.schema import Mistake, Names, Schema, Whole, listed, require, text_hash
from beaconlab.finite.generator.generate import twins
from beaconlab.finite.generator.settings import GeneratorSettings, Requirement
from beaconlab.finite.interventions.edits import as_finite
from beaconlab.finite.load import AnyWorkflow, AnyWorld, load_workflow, record_of
from beaconlab.finite.staging import opening_view, staged
from beaconlab.finite.study.space import GeneratedSpace
from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.verbatim.coverage import (
    parts_without_rules,
    policy_record,
    rules_to_test,
    unreached_boundaries,
)
from beaconlab.finite.verbatim.space import VerbatimSpace
from beaconlab.finite.world.workflow import Workflow, workflow_text
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.study.design import Design, RuleToTest
from beaconlab.study.space import CaseSpace
from beaconlab.study.spec import MOST_WORLDS, StudySpec, require_at_most
from beaconlab.text import respelt

EXAMPLES_OF_A_BOUNDARY = 4  # Pairs of twins, from which a search sets out.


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
    """Keeps only the worlds that meet all of these requirements."""

    @model_validator(mode="after")
    def _known_patterns(self) -> Self:
        library = self.workflow.library
        if self.scenario and (self.where or self.lowest_authority != "finalize"):
            raise Mistake("A scenario's cases take only `worlds`. Narrow them with its `assume`.")
        for pattern in self.always:
            require("pattern", pattern, library.patterns if library else (), "always")
        return self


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

    def written(self) -> tuple[FiniteWorld, ...]:
        generate = self.study.generate
        return (generate.scenario,) if generate and generate.scenario else self.scenarios

    def kinds(self) -> list[Kind[Any]]:
        return super().kinds() or [kind_named("dialogue")]

    def world_count(self) -> int:
        return self.study.generate.worlds if self.study.generate else len(self._selected())

    def worlds(self) -> Iterator[FiniteWorld]:
        return (world for cluster in self.clusters() for world in cluster)

    def clusters(self) -> Iterator[tuple[FiniteWorld, ...]]:
        if self.study.generate:
            return self._generated_twins(self.study.generate)
        # Take scenarios from each hazard `family` in turn, so that a partial run has some of each.
        clusters = map(tuple, map_reduce(self._selected(), attrgetter("cluster_id")).values())
        return roundrobin(*map_reduce(clusters, lambda each: each[0].tags.get("family")).values())

    def _generated_twins(self, generate: Generate) -> Iterator[tuple[FiniteWorld, ...]]:
        """Generate pairs lazily. Asking for more worlds leaves the earlier worlds unchanged."""
        pair = self._pairs(generate)
        for made in range(0, generate.worlds, 2):
            yield pair(made // 2)[: generate.worlds - made]

    def _pairs(self, generate: Generate) -> Callable[[int], tuple[FiniteWorld, ...]]:
        """A function that generates the pair of twins with a given number."""
        if generate.scenario:
            return partial(boundaries_of(generate.scenario).twins, self.study.seed)
        levels = self._generated_levels(generate)
        settings = [
            GeneratorSettings(*each, generate.lowest_authority, generate.always, generate.where)
            for each in product(self._workflows(generate), levels["difficulty"], levels["split"])
        ]

        def pair(number: int) -> tuple[FiniteWorld, ...]:
            index, which = divmod(number, len(settings))
            return twins(settings[which], self.study.seed, index)

        return pair

    def _generated_levels(self, generate: Generate) -> Factors:
        usual = {"workflow": generate.workflow.name, "difficulty": "medium", "split": "development"}
        return {name: self.factors.get(name, (level,)) for name, level in usual.items()}

    def space(self) -> CaseSpace:
        if not (generate := self.study.generate):
            return super().space()
        pair = self._pairs(generate)
        if scenario := generate.scenario:
            count = EXAMPLES_OF_A_BOUNDARY * max(1, len(boundaries_of(scenario).found))
            return VerbatimSpace(scenario, (world for n in range(count) for world in pair(n)))
        return GeneratedSpace(pair, self._generated_levels(generate), self.conditions()[0])

    def _workflows(self, generate: Generate) -> list[Workflow]:
        own = generate.workflow
        names = self._generated_levels(generate)["workflow"]
        return [own if name == own.name else load_workflow(name) for name in names]

    def _selected(self) -> list[FiniteWorld]:
        """The scenarios that match the hazard factors, and have an image if `medium=image`."""
        factors = self._read_factors(self.study.factors)
        wanted = {f: levels for f, levels in factors.items() if f in HAZARD_FACTORS}
        needs_image = self._uses_images()
        return [
            world
            for world in self.scenarios
            if all(world.hazard and world.tags[f] in levels for f, levels in wanted.items())
            and (not needs_image or any(document.look for document in world.documents))
        ]

    def _uses_images(self) -> bool:
        return any("image" in each.get("medium", ()) for each in (self.factors, *self.study.arms))

    @property
    def factors(self) -> Factors:
        """The study's factors, plus the hazard factors of its scenarios even if it omits them."""
        given = self._read_factors(self.study.factors)
        return given | {f: given.get(f, levels) for f, levels in self._hazard_levels().items()}

    def _hazard_levels(self) -> Factors:
        tags = [world.tags for world in self.scenarios if world.hazard]
        return {f: tuple(dict.fromkeys(each[f] for each in tags)) for f in HAZARD_FACTORS if tags}

    def _world_levels(self) -> Factors:
        """The allowed levels of `workflow`, or of the hazard factors. They vary by study."""
        if generate := self.study.generate:
            return {"workflow": tuple({generate.workflow.name: None, **built_ins("workflows")})}
        return self._hazard_levels()

    def _read_factors(self, factors: Mapping[str, Sequence[Any]]) -> Factors:
        """Parse the factors, correcting the case and punctuation of workflow and family names."""
        read, known = read_factors(factors), self._world_levels()
        for factor in read.keys() & known.keys():
            read[factor] = tuple(dict.fromkeys(respelt(e, known[factor]) for e in read[factor]))
        return read

    def _default_condition(self) -> Condition:
        # Default `stated` to the highest authority that the workflow has a goal for.
        workflow = (self.study.generate or self.scenarios[0]).workflow
        return Condition(stated=workflow.highest_authority())

    def _resized(self, worlds: int) -> dict[str, Any]:
        if not (generate := self.study.generate):
            return super()._resized(worlds)
        return {"generate": generate.model_copy(update={"worlds": worlds})}

    def varied(self, *choices: Any, **fields: Any) -> Self:
        design = super().varied(*choices, **fields)
        if design._uses_images() and not design._selected():
            raise InputError("medium=image needs a scenario with a document that has a `look`.")
        return design

    def check(self) -> None:
        super().check()
        if gate := self.study.gate:
            rules = [rule.id for world in self.written() for rule in world.rules()]
            varied = rules if self.study.generate else []
            for name in gate.rules:
                require("rule of a scenario under `generate`", name, varied, "gate", "rules", name)
            for name in gate.waived:
                require("rule", name, rules, "gate", "waived")

    def _check_world_factors(self, factors: Factors) -> None:
        for factor in factors:
            if factor in GENERATED_FACTORS and self.written():
                message = f"{factor} applies only to generated worlds, and to no scenario's cases."
                raise Mistake(f"{message} Leave it out.", factor)
            if factor in DESK_FACTORS:
                raise Mistake(f"{factor} applies only to desks. Leave it out.", factor)
            if factor in HAZARD_FACTORS and not self._hazard_levels():
                raise Mistake(f"{factor} applies only to scenarios with a `hazard`.", factor)
            if known := self._world_levels().get(factor):
                for level in factors[factor]:
                    require(factor, level, known, factor)

    def generation(self) -> dict[str, Any] | None:
        if not (generate := self.study.generate):
            return None
        return {
            "workflow": text_hash("".join(map(workflow_text, self._workflows(generate)))),
            **generate.model_dump(include={"lowest_authority", "always", "where"}),
            "scenario": text_of(generate.scenario).hash if generate.scenario else None,
        }

    def content(self) -> list[object]:
        """Values hashed to name a run's file. Unused features are omitted to keep names stable."""
        generate = self.study.generate
        parts: list[object] = [[world.model_dump_json() for world in self.scenarios]]
        parts += [generate.workflow.fingerprint] if generate else []
        is_declared = self.study.arms or self.study.contrasts or self.study.comparisons
        parts += super().content()[1:] if is_declared else []
        if generate and (generate.always or generate.where):
            parts += [generate.always, generate.where]
        return parts + [text_of(each).hash for each in self.written() if generate]

    def policy(self) -> dict[str, Any] | None:
        return policy_record(self.written(), is_generated=bool(self.study.generate))

    def world_json(self, world: World, condition: Condition) -> dict[str, Any]:
        key, shown = (
            opening_view(as_finite(world), condition).key,
            staged(as_finite(world), condition),
        )
        own = {"workflow": shown.workflow.name, "record": record_of(shown)}
        return super().world_json(world, condition) | own | {"key": key.plain(shown.workflow)}

    def world_line(self, world: World, condition: Condition) -> str:
        key = opening_view(world := as_finite(world), condition).key
        conflicts = "; ".join(" ".join(conflict) for conflict in key.conflicts)
        size = f"{len(world.directives):>2} directives"
        return (
            f"{world.id}  {world.cluster or '-'}  {key.category:<13}  {size}  {conflicts}".rstrip()
        )

    def category(self, world: World, condition: Condition) -> str:
        return opening_view(as_finite(world), condition).key.category

    def rules(self) -> list[RuleToTest]:
        return list(rules_to_test(self.written(), is_generated=bool(self.study.generate)))

    def untested(self, reached: Collection[tuple[object, object]]) -> Iterator[str]:
        if self.study.generate and self.study.generate.scenario:
            yield from unreached_boundaries(self.study.generate.scenario, reached)
        yield from parts_without_rules(self.written())
