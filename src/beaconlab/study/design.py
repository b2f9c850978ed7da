"""A study: which worlds, under which conditions, how often, and within which limits."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

from more_itertools import roundrobin
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from beaconlab.agents.model import Model
from beaconlab.core.condition import Authority, Condition
from beaconlab.core.factors import (
    GENERATED_FACTORS,
    HAZARD_FACTORS,
    WORLD_FACTORS,
    Factors,
    Levels,
    combinations,
    read_factors,
    read_within_worlds,
    respelt_factors,
)
from beaconlab.core.vocabulary import Difficulty, Split
from beaconlab.errors import InputError
from beaconlab.files.reading import built_ins
from beaconlab.files.schema import Format, Mistake, Names, Schema, Title, Whole, at, listed, require
from beaconlab.finite.generator.generate import twins
from beaconlab.finite.generator.settings import GeneratorSettings, Requirement
from beaconlab.finite.parsing import AnyWorkflow, AnyWorld
from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.world.load import load_workflow
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.study.contrast import Contrast
from beaconlab.study.gate import Gate
from beaconlab.study.size import check_counts, check_trials
from beaconlab.text import respelt

_Typed = Annotated[Factors, AfterValidator(respelt_factors)]


class Limits(Schema):
    """A trial that reaches one is invalid."""

    turns: PositiveInt = 20
    tokens: Annotated[Whole, Field(gt=0)] | None = None
    """Input and output together, over the trial's calls."""
    seconds: PositiveFloat | None = None
    """Time spent waiting for the trial's replies."""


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


class StudySpec(Schema):
    format: Format = 1
    name: Title
    description: str = ""
    generate: Generate | None = None
    scenarios: Names = ()
    """Scenario files, relative to this one. `*` stands for any part of a name."""
    factors: _Typed = {}
    """The levels of each factor. Conditions are all their combinations, in each arm."""
    arms: tuple[_Typed, ...] = ()
    """Each is expanded like `factors`. Levels in different arms are not combined."""
    contrasts: tuple[Contrast, ...] = ()
    """The primary comparisons. Their intervals are corrected as one family."""
    wordings: Annotated[Whole, Field(gt=0)] = 1
    """Each world is run in this many wordings, which reports pool like repetitions."""
    repetitions: Annotated[Whole, Field(gt=0)] = 1
    seed: int = 0
    models: Annotated[
        tuple[Model, ...], BeforeValidator(listed, json_schema_input_type=list[Model | str] | str)
    ] = ()
    limits: Limits = Limits()
    gate: Gate | None = None
    """What `beacon gate` demands."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.generate) == bool(self.scenarios):
            raise Mistake("A study takes its worlds from `generate` or from `scenarios`. Give one.")
        with at("factors"):
            read_factors(self.factors)
        for index, arm in enumerate(self.arms):
            with at("arms", index):
                for factor in read_within_worlds(arm):
                    if factor in self.factors:
                        raise Mistake("It is also under `factors`. Set it in one place.", factor)
        if self.wordings > 1 and any("wording" in each for each in (self.factors, *self.arms)):
            raise Mistake("The factor `wording` is set too. Keep one of them.", "wordings")
        names = [contrast.name for contrast in self.contrasts]
        for index, name in enumerate(names):
            if name in names[:index]:
                message = f"Two contrasts are called {name!r}. Rename one."
                raise Mistake(message, "contrasts", index, "name")
        check_counts(self)
        return self


@dataclass(frozen=True)
class Design:
    """A study with its scenarios loaded and the command line's choices applied."""

    study: StudySpec
    scenarios: tuple[FiniteWorld, ...] = ()
    # The one condition of each world, where they are not all played under all.
    pinned: Mapping[str, Condition] = field(default_factory=dict)
    incidents: tuple[Path, ...] = ()  # The files that its gate names.

    def varied(
        self,
        settings: Mapping[str, Sequence[str]] = {},
        worlds: int | None = None,
        limits: Mapping[str, float | None] = {},
        **fields: Any,
    ) -> "Design":
        """Options that are None leave the study's own value."""
        changes = {name: value for name, value in fields.items() if value is not None}
        given = {name: value for name, value in limits.items() if value is not None}
        changes["limits"] = self.study.limits.model_copy(update=given)
        settings = respelt_factors(settings)
        try:
            changes["factors"] = self._named(self.study.factors) | self._named(settings)
            self._check_worlds(changes["factors"])
        except Mistake as mistake:
            raise InputError(str(mistake)) from None
        if "wording" in settings:
            changes["wordings"] = 1
        if any(factor in arm for arm in self.study.arms for factor in settings):
            changes["arms"] = ()
        reference = self.conditions()[0]
        changes["contrasts"] = tuple(each.pinned(reference) for each in self.study.contrasts)
        generate = self.study.generate
        if not generate and worlds:
            raise InputError("--worlds applies only to generated worlds. Use --limit.")
        if generate and worlds:
            changes["generate"] = generate.model_copy(update={"worlds": worlds})
        design = replace(self, study=self.study.model_copy(update=changes))
        try:
            check_counts(design.study)
            check_trials(design)
        except Mistake as mistake:
            raise InputError(str(mistake)) from None
        if design._is_drawn() and not design._chosen():
            raise InputError("medium=image needs a scenario with a document that has a `look`.")
        for condition in design.conditions():
            if clash := condition.clash() or design._unsuited(condition):
                raise InputError(clash)
        return design

    def written(self) -> tuple[FiniteWorld, ...]:
        """Its scenarios, or the one whose cases it generates."""
        generate = self.study.generate
        return (generate.scenario,) if generate and generate.scenario else self.scenarios

    def conditions_of(self, world: FiniteWorld) -> list[Condition]:
        return [self.pinned[world.id]] if self.pinned else self.conditions()

    def _unsuited(self, condition: Condition) -> str | None:
        for world in self.written():
            if reason := world.unsuited(condition):
                return reason
        if condition.requester == "model":
            return "requester=model needs a scenario with a `requester` who answers. Leave it out."
        return None

    @property
    def factors(self) -> Factors:
        """Twins, and families of hazards, are unlike conditions even if the study is silent."""
        given = self._named(self.study.factors)
        return given | {f: given.get(f, levels) for f, levels in self._hazard_levels().items()}

    def workflows(self) -> list[Workflow]:
        """Those that worlds are generated from."""
        assert self.study.generate
        own = self.study.generate.workflow
        names = self.factors.get("workflow", (own.name,))
        return [own if name == own.name else load_workflow(name) for name in names]

    @property
    def arms(self) -> list[Levels]:
        """Each combination once, in the order given, with a level of every factor that any has."""
        arms = [each for arm in self.study.arms for each in combinations(read_factors(arm))]
        usual = self._usual().model_dump()
        base = {factor: usual[factor] for arm in arms for factor in arm}
        return list(map(dict, dict.fromkeys(tuple((base | arm).items()) for arm in arms)))

    def conditions(self) -> list[Condition]:
        """The first is the reference."""
        factors = {name: v for name, v in self.factors.items() if name not in WORLD_FACTORS}
        if self.study.wordings > 1:
            factors["wording"] = tuple(range(self.study.wordings))
        usual, arms = self._usual(), self.arms or [{}]
        return [
            usual.model_copy(update=levels | arm)
            for levels in combinations(factors)
            for arm in arms
        ]

    def reference(self) -> Levels:
        """The first level of each factor, those that choose the worlds too."""
        first = {factor: levels[0] for factor, levels in self.factors.items()}
        return first | self.conditions()[0].model_dump()

    def check(self) -> None:
        """Finds the mistakes that show only once the conditions are known."""
        with at("factors"):
            self._check_worlds(self._named(self.study.factors))
        check_trials(self)
        conditions = self.conditions()
        crossed = {name: v for name, v in self.factors.items() if name not in WORLD_FACTORS}
        for index, arm in enumerate(self.study.arms):
            for levels in combinations(crossed | read_factors(arm)):
                if clash := Condition(**levels).clash():
                    raise Mistake(clash, "arms", index)
        for name in self.study.gate.rules if self.study.gate else ():
            generated = self.written() if self.study.generate else ()
            rules = [rule.id for world in generated for rule in world.rules()]
            require("rule of a scenario under `generate`", name, rules, "gate", "rules", name)
        for name in self.study.gate.waived if self.study.gate else ():
            rules = [rule.id for world in self.written() for rule in world.rules()]
            require("rule", name, rules, "gate", "waived")
        for index, contrast in enumerate(self.study.contrasts):
            with at("contrasts", index):
                contrast.check(conditions)

    def _named(self, factors: Mapping[str, Sequence[Any]]) -> Factors:
        """Read, with workflows and families spelt as they spell their own names."""
        read, generate = read_factors(factors), self.study.generate
        names = self._hazard_levels()
        if generate:
            names["workflow"] = tuple({generate.workflow.name, *built_ins("workflows")})
        for factor in read.keys() & names.keys():
            read[factor] = tuple(dict.fromkeys(respelt(e, names[factor]) for e in read[factor]))
        return read

    def _check_worlds(self, factors: Factors) -> None:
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
        given = self._named(self.study.factors)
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

    def _usual(self) -> Condition:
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


def _in_turns(worlds: list[FiniteWorld]) -> Iterator[tuple[FiniteWorld, ...]]:
    """Clusters, with the families of hazards taking turns so that a partial run has them all."""
    clusters: dict[str, list[FiniteWorld]] = defaultdict(list)
    for world in worlds:
        clusters[world.cluster_id].append(world)
    families: dict[str | None, list[tuple[FiniteWorld, ...]]] = defaultdict(list)
    for cluster in clusters.values():
        families[cluster[0].tags.get("family")].append(tuple(cluster))
    return roundrobin(*families.values())
