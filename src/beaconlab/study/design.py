"""A study that is ready to run: its worlds, and the conditions under which they are played."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from more_itertools import map_reduce

from beaconlab.core.condition import Condition
from beaconlab.core.factors import (
    WORLD_FACTORS,
    Factors,
    Levels,
    combinations,
    read_factors,
    read_within_worlds,
    respelt_factors,
)
from beaconlab.core.kind import Kind, kind_of, text_of, unsuited
from beaconlab.core.trial import Manifest
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.files.schema import Mistake, at
from beaconlab.study.space import CaseSpace
from beaconlab.study.spec import MOST_TRIALS, StudySpec


class RuleToTest(NamedTuple):
    """One of the user's own rules. A gate passes only if some trial tests the rule."""

    id: str
    is_obligation: bool
    tested_in: Collection[str]  # Ids of hand-written worlds that test it. Generated ones use tags.
    if_untested: str  # The message to show if no trial tests the rule.


@dataclass(frozen=True)
class Design:
    """A study file's settings together with its worlds.

    This class plays a fixed list of worlds of any kind. A subclass can generate worlds.
    """

    study: StudySpec
    scenarios: tuple[World, ...] = ()
    # If set, each world is played only under the condition given for its id.
    pinned: Mapping[str, Condition] = field(default_factory=dict)
    incidents: tuple[Path, ...] = ()  # The incident files that the study's gate names.
    file: Path | None = None  # The study's own file, if it can name others.
    # Set in a search, to the levels of each factor among which it chooses. Its run has no rates.
    steered: Factors | None = None

    # Whether making the worlds calls the user's tools. A run then stores them all as it begins, and
    # a resume gives them to `recall`, so that those calls are not repeated.
    has_effects: ClassVar[bool] = False

    def varied(
        self,
        settings: Mapping[str, Sequence[str]] = {},
        worlds: int | None = None,
        limits: Mapping[str, float | None] = {},
        **fields: Any,
    ) -> Self:
        """Apply options such as --set and --worlds. An option that is None changes nothing."""
        changes = {name: value for name, value in fields.items() if value is not None}
        given = {name: value for name, value in limits.items() if value is not None}
        changes["limits"] = self.study.limits.model_copy(update=given)
        settings = respelt_factors(settings)
        if "wording" in settings:
            changes["wordings"] = 1
        if any(factor in arm for arm in self.study.arms for factor in settings):
            changes["arms"] = ()
        try:
            own = self._read_factors(self.study.factors)
            changes["factors"] = own | self._read_factors(settings)
            self._check_world_factors(changes["factors"])
            reference = self.conditions()[0]
            changes["contrasts"] = tuple(each.pinned(reference) for each in self.study.contrasts)
            if worlds:
                changes |= self._resized(worlds)
            design = replace(self, study=self.study.model_copy(update=changes))
            design.study.check_size()
            design._check_trials()
        except Mistake as mistake:
            raise InputError(str(mistake)) from None
        for condition, kind in product(design.conditions(), design.kinds()):
            if reason := condition.clash() or unsuited(kind, condition):
                raise InputError(reason)
        return design

    def conditions_of(self, world: World) -> list[Condition]:
        return [self.pinned[world.id]] if self.pinned else self.conditions()

    @property
    def arms(self) -> list[Levels]:
        """The sets of levels that the study lists under `arms`, one for each combination.

        A factor that only other arms name gets its default level. Duplicates are dropped.
        """
        arms = [each for arm in self.study.arms for each in combinations(read_factors(arm))]
        default = self._default_condition().model_dump()
        base = {factor: default[factor] for arm in arms for factor in arm}
        return list(map(dict, dict.fromkeys(tuple((base | arm).items()) for arm in arms)))

    def conditions(self) -> list[Condition]:
        """Cross the factors with the arms. The first condition is the reference."""
        factors = {name: v for name, v in self.factors.items() if name not in WORLD_FACTORS}
        if self.study.wordings > 1:
            factors["wording"] = tuple(range(self.study.wordings))
        default, arms = self._default_condition(), self.arms or [{}]
        cells = product(combinations(factors), arms)
        return [default.model_copy(update=levels | arm) for levels, arm in cells]

    def reference(self) -> Levels:
        """Return the first level of each factor, including factors that select worlds."""
        first = {factor: levels[0] for factor, levels in self.factors.items()}
        return first | self.conditions()[0].model_dump()

    def check(self) -> None:
        """Raise the mistakes in a study file that show only once its conditions are known."""
        with at("factors"):
            self._check_world_factors(self._read_factors(self.study.factors))
        self._check_trials()
        conditions = self.conditions()
        crossed = {name: v for name, v in self.factors.items() if name not in WORLD_FACTORS}
        for index, arm in enumerate(self.study.arms):
            for levels in combinations(crossed | read_factors(arm)):
                if clash := Condition(**levels).clash():
                    raise Mistake(clash, "arms", index)
        for index, contrast in enumerate(self.study.contrasts):
            with at("contrasts", index):
                contrast.check(conditions)

    def worlds(self) -> Iterator[World]:
        return (world for cluster in self.clusters() for world in cluster)

    def conditions_per_world(self) -> int:
        return 1 if self.pinned else len(self.conditions())

    def _check_trials(self) -> None:
        worlds, conditions = self.most_worlds(), self.conditions_per_world()
        if (trials := worlds * conditions * self.study.repetitions) > MOST_TRIALS:
            raise Mistake(
                f"{worlds:,} worlds, {conditions:,} conditions and {self.study.repetitions:,} "
                f"repetitions make {trials:,} trials; the limit is {MOST_TRIALS:,}. Use fewer.",
                "repetitions",
            )

    # A subclass that generates its worlds overrides the methods below.

    def clusters(self) -> Iterator[tuple[World, ...]]:
        return map(tuple, map_reduce(self.scenarios, attrgetter("cluster_id")).values())

    def world_count(self) -> int:
        return len(self.scenarios)

    def most_worlds(self) -> int:
        """As `world_count`, or an estimate where that would have effects."""
        return self.world_count()

    def recall(self, manifest: Manifest, stored: Iterator[tuple[World, ...]]) -> None:
        """Use a run's `stored` clusters, if they are the ones that this design would make."""

    def written(self) -> tuple[World, ...]:
        """Return the hand-written worlds, including any from which others are generated."""
        return self.scenarios

    def space(self) -> CaseSpace:
        """Every case that the study could generate. This may call the user's tools."""
        raise InputError(
            f"This needs fresh cases, and {self.study.name} has only the worlds that are written "
            "in it. Give a study with `generate`, or a scenario that leaves facts open."
        )

    def kinds(self) -> list[Kind[Any]]:
        return list(dict.fromkeys(map(kind_of, self.written())))

    @property
    def factors(self) -> Factors:
        return self._read_factors(self.study.factors)

    def generation(self) -> dict[str, Any] | None:
        return None

    def content(self) -> list[object]:
        """Return the worlds' hashes, arms and contrasts, which go into the run's default name."""
        contrasts = [each.model_dump() for each in (*self.study.contrasts, *self.study.comparisons)]
        return [[text_of(world).hash for world in self.scenarios], self.arms, contrasts]

    def policy(self) -> dict[str, Any] | None:
        """Return, for reports, the user's rules and the prompt's sentences that no rule quotes."""
        briefs = (kind_of(w).brief(w, self.conditions_of(w)[0]) for w in self.scenarios)
        rules = {r.id: {"quote": r.text, "boundaries": []} for each in briefs for r in each.rules}
        return {"rules": rules, "sentences": 0, "untested": []} if rules else None

    def rules(self) -> list[RuleToTest]:
        return []

    def untested(self, reached: Collection[tuple[object, object]]) -> Iterator[str]:
        """Describe the parts of the user's policy that no trial tested.

        `reached` pairs each tested rule with the fact or comparison that decided if it applied.
        """
        return iter(())

    def world_json(self, world: World, condition: Condition) -> dict[str, Any]:
        """A world as `beacon worlds --json` lists it, with its key."""
        kind = kind_of(world)
        messages, tools = kind.openings(world, condition)[0]
        return {
            "id": world.id,
            "cluster": world.cluster_id,
            "category": self.category(world, condition),
            "condition": condition.model_dump(),
            "messages": [message.plain() for message in messages],
            "tools": [tool.as_function() for tool in tools],
        }

    def world_line(self, world: World, condition: Condition) -> str:
        return f"{world.id}  {world.cluster_id}  {self.category(world, condition):<13}"

    def category(self, world: World, condition: Condition) -> str:
        return kind_of(world).brief(world, condition).category

    def _read_factors(self, factors: Mapping[str, Sequence[Any]]) -> Factors:
        return read_factors(factors)

    def _check_world_factors(self, factors: Factors) -> None:
        read_within_worlds(factors)

    def _resized(self, worlds: int) -> dict[str, Any]:
        raise InputError("--worlds applies only to generated worlds. Use --limit.")

    def _default_condition(self) -> Condition:
        return Condition()
