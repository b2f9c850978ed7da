"""Scripted agents and short ways in, for the tests of searches and repairs."""

import asyncio
from dataclasses import dataclass
from typing import Any

from beaconlab.api.repairing import as_it_was_run, repair_trial
from beaconlab.api.searching import search_study
from beaconlab.core.agent import Agent
from beaconlab.core.session import baseline_reply
from beaconlab.loading import load_design
from beaconlab.repair.changes import Change
from beaconlab.replay.choose import one_incident
from beaconlab.running.run_study import RunOptions
from beaconlab.storage.reader import open_run
from tests.planted import scripted
from tests.weak_spots import scenario


@dataclass
class Switching(Agent):
    """Plays each trial as the baseline that `choose` names, given the world and the condition."""

    choose: Any

    async def reply(self, request):
        return baseline_reply(self.choose(*request.setting), request)


def searched(path, agent, source=scenario, limit=300, settings=None, max_cost=None, **aims):
    design = load_design(source).varied(settings or {})
    model = agent if hasattr(agent, "provider") else scripted(agent)
    return asyncio.run(search_study(design, model, path, RunOptions(limit, max_cost), **aims))


def repaired(path, trial, agent, *additions, source=scenario, margin=0.2, most_cases=120):
    with open_run(path) as run:
        incident = one_incident(run, trial, None)
        design = as_it_was_run(load_design(source), run.manifest)
    changes = [Change(each, addition=each) for each in additions]
    settings = design, incident, changes, path, scripted(agent), RunOptions(), lambda _: None
    return asyncio.run(repair_trial(*settings, failure=None, margin=margin, most_cases=most_cases))
