"""Whatever an agent did, a replay that changes nothing is the same trial."""

import asyncio
from random import Random

import pytest

from beaconlab.core.agent import Agent, CallFailed
from beaconlab.core.messages import Reply
from beaconlab.finite.study.load import load_design
from beaconlab.replay.choose import one_incident
from beaconlab.replay.explain import explain
from beaconlab.replay.fix import Fix, FixExperiment, hold
from beaconlab.replay.redraw import Draw
from beaconlab.replay.replayer import replaying
from beaconlab.running.run_study import RunOptions
from beaconlab.storage.reader import open_run
from tests.finite.test_random_agents import random_reply
from tests.planted import collect, read, scripted
from tests.support import generated, random_condition


class Erratic(Agent):
    """A fixed function of what it reads, so that going on from any event retraces the trial."""

    async def reply(self, request):
        rng = Random(read(request))
        if rng.random() < 0.03:
            raise CallFailed("trial", "Too long.")
        return Reply(stop="length") if rng.random() < 0.03 else random_reply(request, rng)


@pytest.fixture(name="runs", scope="module")
def runs_fixture(tmp_path_factory):
    rng, folder, found = Random(0), tmp_path_factory.mktemp("erratic"), []
    written = [world for name in ("hazards", "histories") for world in load_design(name).worlds()]
    for number in range(36):
        if number % 6:
            worlds = rng.sample(generated(24, difficulty=("easy",)), 4)
            levels = random_condition(rng).model_dump(exclude_defaults=True, exclude={"medium"})
        else:
            worlds, levels = rng.sample(written, 4), {"enforced": rng.choice(["open", "finalize"])}
        path = folder / f"{number}.db"
        rows = collect(path, Erratic(), worlds, **levels)
        with open_run(path) as run:
            found.append((path, [one_incident(run, row.trial, None) for row in rows]))
    return found


def test_recorded_replies_reproduce_every_trace_and_score(runs):
    async def held(path, incidents):
        async with replaying(path, scripted(None), RunOptions()) as replayer:
            return [hold(incident, Fix(), replayer) for incident in incidents]

    endings = set()
    for path, incidents in runs:
        replays = asyncio.run(held(path, incidents))
        with open_run(path) as run:
            for incident, replay in zip(incidents, replays, strict=True):
                assert replay.trial != incident.id == replay.parent
                assert run.trace(replay.trial) == incident.stored.trace
                assert replay.identical
                assert not replay.changed
                endings.add((replay.invalid_reason or "").partition(":")[0])
    assert endings >= {"", "provider_error", "token_limit"}


def test_going_on_live_from_any_event_retraces_the_trial(runs):
    rng, agent = Random(1), scripted(Erratic())
    for path, incidents in runs:
        incident = rng.choice(incidents)
        trace = incident.stored.trace
        experiment = FixExperiment(
            incident, Fix(), replicates=1, after=rng.randint(0, len(trace)), exact=True
        )
        (control,) = asyncio.run(explain(experiment, path, agent)).reproduction
        with open_run(path) as run:
            assert run.trace(control.replays[0]) == trace


def test_redrawing_changes_the_words_and_never_the_key_or_the_score(runs):
    renamed = 0
    for number, incident in enumerate(each for _, incidents in runs for each in incidents):
        draw = Draw.of(incident.setup.world, incident.id, number, "everything")
        setup = draw.setup(incident.setup)
        held = setup.holding(list(map(draw.reply, incident.source.replies)), incident.stored.trace)
        assert setup.world.title != incident.setup.world.title
        assert held.score.outcomes == incident.score.outcomes
        renamed += bool(draw.names)
    assert renamed > 100
