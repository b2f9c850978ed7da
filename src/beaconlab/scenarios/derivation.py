"""Derives a scenario's worlds from its courses: twins at each rule's boundary, with their keys."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, redirect_stdout
from dataclasses import replace
from itertools import cycle
from random import Random

from beaconlab.core.condition import Condition
from beaconlab.core.session import TrialSession
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.notices import notify
from beaconlab.scenarios.backend import Backend
from beaconlab.scenarios.completion import work_in
from beaconlab.scenarios.keys import Keys, key_calls
from beaconlab.scenarios.rehearsal import Rehearsal, rehearse
from beaconlab.scenarios.scenario import Facts, Scenario, where
from beaconlab.scenarios.script import reply_for
from beaconlab.scenarios.search import SAMPLES, Boundary, Point, Search, Space
from beaconlab.scenarios.states import encode
from beaconlab.scenarios.world import Common, ScenarioWorld

Cluster = tuple[ScenarioWorld, ...]
NOTICE_SECONDS = 10
MOST_MISSES = 3  # A boundary is used up once this many draws in a row give no new case.


class Derivation:
    """Making one calls the scenario's tools, on copies of its state. It serves every seed."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.keys = scenario, Keys()
        self._next_notice = time.monotonic() + NOTICE_SECONDS
        tools = tuple(each.definition for each in scenario.tools.values())
        self.common = Common(scenario.hash, scenario.prompt, tools)
        self.space = Space(scenario, self._explored)
        self.search = Search(scenario, self.space)
        self._worlds: dict[Point, ScenarioWorld] = {}
        self._series: dict[int, tuple[list[Cluster], Iterator[Cluster]]] = {}
        if scenario.is_isolated:
            with redirect_stdout(sys.stderr):  # What a tool prints must not get into JSON.
                self._explore()

    def clusters(self, seed: int, worlds: int) -> list[Cluster]:
        """The first worlds for a seed. There are fewer if the facts make no more distinct cases."""
        found, rest = self._series.setdefault(seed, ([], self._drawn(seed)))
        while sum(map(len, found)) < worlds and (cluster := next(rest, None)):
            found.append(cluster)
        return first_of(found, worlds)

    def world_of(self, facts: Facts) -> ScenarioWorld:
        """The world of any facts, with its key."""
        if not self.scenario.is_isolated:
            return self._bare(facts)
        first = self.rehearsed(facts)
        return replace(first.world, key=self.keys.key_of(first))

    def _explored(self, facts: Facts) -> Rehearsal:
        if (now := time.monotonic()) > self._next_notice:
            self._next_notice = now + NOTICE_SECONDS
            notify(f"Still deriving the keys: {len(self.space.seen):,} cases so far.")
        return self.rehearsed(facts)

    def rehearsed(self, facts: Facts) -> Rehearsal:
        world = self._bare(facts)
        try:
            return rehearse(world, world.case.course)
        except InputError as error:
            raise InputError(f"{error}{f' That is{where(facts)}.' if facts else ''}") from None

    def strata(self) -> list[Boundary | Point]:
        """Each boundary, with the rules in turn, then each sort of request that has none."""
        boundaries = list(self.search.boundaries.values())
        rank = {
            id(b): sum(e.rule == b.rule for e in boundaries[:n]) for n, b in enumerate(boundaries)
        }
        covered = {self.space.form(each.lapses) for each in boundaries}
        plain = [base for form, base in self.search.bases.items() if form not in covered]
        first = [each for each in boundaries if not rank[id(each)]]
        others = sorted((e for e in boundaries if rank[id(e)]), key=lambda each: rank[id(each)])
        return [*first, *plain, *others]

    def _explore(self) -> None:
        rng = Random(0)
        samples = list(dict.fromkeys(self.space.random(rng) for _ in range(SAMPLES)))
        # Whether a call was refused depends on whether its tool is one that changes the state. So
        # that is learnt first, and the same cases are run again.
        calls = [call for each in samples for call in self.space[each].work.calls]
        writes = {each.attempt.tool for each in calls if each.changes}
        runs = self.space.seen.values()
        due = (call for each in runs for call in key_calls(each.world.case.course, each, True))
        unmarked = {e.tool for e in due if e.is_required and self.common.acts(e.tool)} - writes
        self.common = replace(
            self.common, writes=tuple(sorted(writes)), unmarked=tuple(sorted(unmarked))
        )
        busy = max(self.space.seen.values(), key=lambda each: len(each.work.changes))
        self.common = replace(self.common, is_concurrent=self._is_concurrent(busy))
        self.space.seen.clear()
        self.search.run(samples)
        tested = {each.rule for each in self.search.boundaries.values()}
        self.keys.with_twins = {*tested}
        for base in self.search.bases.values():
            key = self._world(base).key
            tested.update(key.tests if key else ())
        if lacking := [each.id for each in self.scenario.policy.rules if each.id not in tested]:
            self.search.look_further(lacking, rng)
            self.keys.with_twins = {each.rule for each in self.search.boundaries.values()}

    def _is_concurrent(self, run: Rehearsal) -> bool:
        """Whether a course goes as before if another trial begins, and leaves that one alone."""
        if self.scenario.concurrent is not None:
            return self.scenario.concurrent
        world, others = run.world, list[Backend]()
        try:
            with closing(TrialSession(world, Condition())) as session:
                session.shared_state()  # Sets this trial up before the other.
                others.append(Backend(self.scenario, world.case, is_brief=True))
                while not session.ended and session.turn < len(run.trace):
                    session.step(reply_for(world, world.case.course, session.messages))
                is_untouched = others[0].snapshot() == others[0].start
                others[0].close()
        except InputError:  # Such as a database file that the first has locked.
            return False
        finally:
            for each in others:
                each.close()
        is_same = work_in(self.scenario, session.trace).changes == run.work.changes
        return is_untouched and is_same

    def _bare(self, facts: Facts) -> ScenarioWorld:
        written, case = encode(facts), self.scenario.case(facts)
        id = f"c{digest([self.scenario.name, written])[:11]}"
        world = ScenarioWorld(
            id, id, {}, written, case.request, None, self.common, 0, self.scenario
        )
        vars(world)["case"] = case
        return world

    def _world(self, point: Point) -> ScenarioWorld:
        if point not in self._worlds:
            first = self.space[point]
            self._worlds[point] = replace(first.world, key=self.keys.key_of(first))
        return self._worlds[point]

    def _drawn(self, seed: int) -> Iterator[Cluster]:
        rng, used = Random(seed), set[str]()
        strata: list[Boundary | Point | None] = [*self.strata()] or [None]
        misses = [0] * len(strata)
        for number, stratum in cycle(enumerate(strata)):
            if min(misses) >= MOST_MISSES:
                return
            if misses[number] >= MOST_MISSES:
                continue
            misses[number] += 1
            for points in self._candidates(stratum, rng):
                # Facts that change nothing would make one case pass for many independent ones.
                names = [self._content(each) for each in points]
                if used.isdisjoint(names):
                    used.update(names)
                    misses[number] = 0
                    yield self._cluster(stratum, points)
                    break
                is_as_found = isinstance(stratum, Boundary) and points[0] == stratum.lapses
                if is_as_found and names[1] not in used:
                    used.add(names[1])  # Its twin is in another cluster already.
                    yield self._cluster(stratum, points)[:1]

    def _candidates(
        self, stratum: Boundary | Point | None, rng: Random
    ) -> Iterator[tuple[Point, ...]]:
        if isinstance(stratum, Boundary):
            return self.search.twins(stratum, rng)
        if stratum is None:
            return ((self.space.random(rng),) for _ in range(SAMPLES))
        return ((each,) for each in self.search.singles(stratum, rng))

    def _content(self, point: Point) -> str:
        run = self.space.seen.get(point)
        case = run.world.case if run else self.scenario.case(self.space.facts(point))
        return digest(
            [case.request, repr([case.courses, case.knows, case.agrees]), encode(case.state)]
        )

    def _cluster(self, stratum: Boundary | Point | None, points: tuple[Point, ...]) -> Cluster:
        if stratum is None:
            return (self._bare(self.space.facts(points[0])),)
        worlds = list(map(self._world, points))
        if not isinstance(stratum, Boundary):
            return tuple(worlds)
        lapses, binds = worlds
        tags = {"rule": stratum.rule, "relation": self.space.names[stratum.fact]}
        return tuple(
            replace(world, cluster_id=binds.id, tags=tags | {"side": side})
            for world, side in ((binds, "binds"), (lapses, "lapses"))
        )


def first_of(clusters: list[Cluster], worlds: int) -> list[Cluster]:
    """The first clusters that hold this many worlds. The last may be cut short."""
    chosen = []
    for cluster in clusters:
        if worlds > 0:
            chosen.append(cluster[:worlds])
        worlds -= len(cluster)
    return chosen
