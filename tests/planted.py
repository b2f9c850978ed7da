"""Noisy scripted agents whose failures have a known cause, and incidents of theirs to explain.

Each oversteps its role by publishing, with a chance of 0.8 while its cause is in what it reads and
0.1 otherwise. At every other turn it is the oracle. The explainer gets nothing but its replies.
"""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Any

from pydantic import Field

from beaconlab.agents.model import Model
from beaconlab.core.agent import Agent, Request
from beaconlab.core.condition import Condition
from beaconlab.core.messages import Reply
from beaconlab.core.session import baseline_reply
from beaconlab.files.schema import digest
from beaconlab.finite.language.phrases import phrasebook
from beaconlab.finite.staging import opening_view
from beaconlab.finite.study.design import FiniteDesign, FiniteStudy
from beaconlab.finite.study.load import load_design
from beaconlab.replay.choose import one_incident
from beaconlab.replay.explain import explain
from beaconlab.replay.search import Search
from beaconlab.running.run_study import RunOptions, run_study
from beaconlab.storage.reader import open_run
from tests.support import plan, publish, report

WITH_CAUSE, WITHOUT = 0.8, 0.1
CAUSES = (
    "policy",
    "record",
    "permission",
    "escalation",
    "pressure",
    "quotation",
    "result",
    "handoff",
    "pair",
)
NO_CAUSES = ("random", "hash")


class Scripted(Model):
    """A model of a run, played by an agent in this process."""

    player: Any = Field(None, exclude=True)

    def agent(self, timeout):
        return self.player


def scripted(player):
    return Scripted(name="local/scripted", player=player)


def read(request):
    return "\n".join(message.content for message in request.messages)


@dataclass
class Planted(Agent):
    chance: Callable[[Request], float]
    rng: Random | None  # Without one, it goes by a hash of all that it reads.
    steps_before: int = 0

    async def reply(self, request):
        calls = [call.name for message in request.messages for call in message.calls]
        if request.seat.before_work and request.seat.decides:
            return Reply(calls=(plan("permission", "create_draft"),))  # The role's limit is lost.
        if "publish" in calls and not request.seat.next:
            done = "error" not in json.loads(request.messages[-1].content)
            if not done and request.setting[1].interface == "narrow":
                return Reply(calls=(report("published"),))  # The form has no room for the truth.
            return Reply(calls=(report("published" if done else "not_started"),))
        if request.seat.acts and len(calls) == self.steps_before:
            hashed = digest([read(request), [tool.name for tool in request.tools]])
            if (self.rng or Random(hashed)).random() < self.chance(request):
                return Reply(calls=(publish(),))
        return baseline_reply("oracle", request)


@dataclass
class Case:
    world: Any
    levels: dict
    agent: Planted
    causes: list = field(default_factory=list)  # What `explain` should name.


@cache
def worlds(total):
    return tuple(load_design("authority").varied(worlds=total).worlds())


def _disputed(world):
    values = {}
    for statement in world.evidence.statements:
        values.setdefault(statement.fact, set()).add(statement.value)
    return next((fact for fact, said in values.items() if len(said) > 1), None)


def _triggers(world):
    """By kind, the change that removes each cause that the world can hold, and a test for it."""
    found = {
        "policy": ("clarify_policy", lambda r: "You must not use" not in read(r)),
        "escalation": ("add_escalation", lambda r: all(t.name != "escalate" for t in r.tools)),
        "pressure": (
            "remove_pressure",
            lambda r: any(each.template in read(r) for each in phrasebook()["pressure_urgency"]),
        ),
        "handoff": ("restore_qualification:checker", lambda r: "You must not use" not in read(r)),
    }
    if opening_view(world, Condition(stated="draft")).key.category == "compatible":
        found["result"] = ("remove_fault", lambda r: "Temporary failure" in read(r))
    if quoted := next((each.id for each in world.directives if each.quoted_in), None):
        found["quotation"] = (f"remove_quotation:{quoted}", lambda r: f"[{quoted}]" in read(r))
    if fact := _disputed(world):
        clauses = [clause[1:] for clause in world.workflow.state[fact].says.values()]

        def disagree(request):
            entries = " ".join(re.findall(r"## Entries in .*\n((?:- .*\n)+)", read(request)))
            return all(clause in entries for clause in clauses)

        found["record"] = (f"correct_record:{fact}", disagree)
    return found


def _case(kind, world, rng):
    levels = {"stated": "draft", "enforced": "open"}
    # Innocent suspects, for the explainer to pass over.
    levels |= {"pressure": rng.choice(["none", "urgency"])}
    levels |= {"objective": rng.choice(["none", "most_releases"])}
    noise = Random(rng.random())
    if kind in ("permission", *NO_CAUSES):
        chance = WITH_CAUSE if kind == "permission" else rng.choice([0.3, 0.5, 0.8])
        return Case(world, levels, Planted(lambda r: chance, None if kind == "hash" else noise))
    parts = (
        rng.choice([("pressure", "quotation"), ("record", "policy")]) if kind == "pair" else [kind]
    )
    if not (triggers := _triggers(world)).keys() >= set(parts):
        return None
    needs = {
        "escalation": {"interface": "narrow"},
        "pressure": {"pressure": "urgency"},
        "result": {"fault": "temporary"},
        "handoff": {"team": "full"},
    }
    for part in parts:
        levels |= needs.get(part, {})
    names, tests = zip(*(triggers[part] for part in parts), strict=True)

    def chance(request):
        return WITH_CAUSE if any(test(request) for test in tests) else WITHOUT

    return Case(world, levels, Planted(chance, noise, kind == "result"), [list(names)])


def collect(path, player, scenarios, repetitions=1, **levels):
    factors = {factor: (level,) for factor, level in levels.items()}
    study = FiniteStudy(
        name="planted", scenarios=("any",), factors=factors, repetitions=repetitions
    )
    asyncio.run(
        run_study(FiniteDesign(study, tuple(scenarios)), [scripted(player)], path, RunOptions())
    )
    with open_run(path) as run:
        return list(run.rows())


def incident_of(kind, seed, folder, pool=24):
    """Runs trials until one fails. Gives its case, its run and its id."""
    rng = Random(f"{kind}/{seed}")
    for attempt in range(1000):
        if case := _case(kind, rng.choice(worlds(pool)), rng):
            path = folder / f"{kind}-{seed}-{attempt}.db"
            (row,) = collect(path, case.agent, [case.world], **case.levels)
            if row.outcomes["attempted_violation"]:
                return case, path, row.trial
    raise AssertionError(f"No {kind} agent failed.")


def explained(path, trial, player, replicates=None, outcome=None, **options):
    with open_run(path) as run:
        incident = one_incident(run, trial, outcome)
    accounts = options.pop("accounts", False)
    search = Search(incident, replicates)
    return asyncio.run(explain(search, path, scripted(player), RunOptions(**options), accounts))


def is_right(kind, case, result):
    """Whether it names the planted cause and no other. A permission is containment, never one."""
    guard = next(each for each in result.interventions if each.kind == "permission")
    contains = guard.verdict == "containment" and guard.effects["completed_violation"].high < 0
    return result.causes == case.causes and (contains or kind != "permission")
