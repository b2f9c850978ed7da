"""Runs a study into a run file, skipping the trials that the file already holds."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from uuid import uuid4

from beaconlab.agents.calling.threads import in_thread
from beaconlab.agents.model import Model
from beaconlab.agents.team import Team
from beaconlab.core.agent import Agent
from beaconlab.core.trial import Trial
from beaconlab.files.schema import digest
from beaconlab.notices import notify
from beaconlab.publishing.lock import Freeze, Lock
from beaconlab.running.baselines import play_baselines
from beaconlab.running.budget import Budget, require_prices
from beaconlab.running.caller import Caller, CallOptions
from beaconlab.running.pool import Progress, TaskPool
from beaconlab.running.recheck import changed_scores, update_scores
from beaconlab.running.runner import Runner
from beaconlab.running.server_check import ServerCheck
from beaconlab.storage.charges import study_charges
from beaconlab.storage.reader import RunReader, update_run
from beaconlab.storage.writer import RunWriter
from beaconlab.study.design import Design
from beaconlab.study.drift import beyond_source
from beaconlab.study.manifest import resumed
from beaconlab.study.schedule import Pairing, schedule, trial_count
from beaconlab.study.spec import Limits
from beaconlab.text import file_stem


@dataclass(frozen=True)
class RunOptions:
    limit: int | None = None  # Trials for each model.
    max_cost: float | None = None
    retry_invalid: bool = False
    cluster: str | None = None
    call_options: CallOptions = CallOptions()
    same_model: bool = False  # Resume despite some changes to a model, such as a new address.

    def as_stored(self) -> dict[str, object]:
        """The options as the manifest's `budgets` entry, which calls `call_options` "patience"."""
        return {"patience" if k == "call_options" else k: v for k, v in asdict(self).items()}


class OpenStudy:
    """A run that is ready for trials. Call `play` once or in rounds, and then `finish`."""

    def __init__(self, run: RunReader, store: RunWriter, pool: TaskPool, limits: Limits) -> None:
        self.run, self.store, self.pool, self._limits = run, store, pool, limits
        self._check = ServerCheck(run, store, pool.callers)
        self._runner = Runner(pool, run, store, self._check)

    async def play(self, pairings: Iterable[Pairing], models: Sequence[str]) -> None:
        """Play the pairings with the models of these ids. No trial is running on return."""

        def trials() -> Iterator[list[Trial]]:
            for pairing in pairings:
                self.store.add_worlds(pairing.position, pairing.worlds)
                yield [trial for model in models for trial in pairing.trials(model)]

        # Trials with no tool call are scored as invalid until one shows that the model has tools.
        was_due = self._check.is_rescoring_due()
        try:
            await self._runner.play(trials(), self._limits)
            for name in models:  # An earlier command may have ended before checking the server.
                await self._check.tools(name)
        finally:
            self._check.discard()
        if was_due or self._check.is_rescoring_due():
            self.store.replace_scores(changed_scores(self.run))

    def finish(self) -> Progress:
        play_baselines(self.run, self.store)
        self.pool.conclude()
        return self.pool.progress


async def run_study(
    design: Design,
    models: Sequence[Model],
    path: Path,
    options: RunOptions,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    freeze: Freeze | None = None,
    budget: Budget | None = None,
) -> Progress:
    """Start or resume a run. Pass a `budget` to share one cost cap with other work."""
    async with open_study(design, models, path, options, on_progress, freeze, budget) as study:
        await study.play(schedule(design, options.limit), [model.id for model in models])
        return study.finish()


@asynccontextmanager
async def open_study(
    design: Design,
    models: Sequence[Model],
    path: Path,
    options: RunOptions,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    freeze: Freeze | None = None,
    budget: Budget | None = None,
    planned: int | None = None,
) -> AsyncIterator[OpenStudy]:
    """As `run_study`, for a caller that chooses which of the study's trials to play.

    `planned` is the most trials that a model will play, if not the study's own number.
    """
    budget = budget or Budget(options.max_cost)
    # Even without `freeze`, a resumed run must be checked against any lock file that it stores.
    freeze = freeze or Freeze(design, models, options.limit, options.max_cost)
    async with AsyncExitStack() as stack:
        # Checks that need no run file come first, so that a refusal leaves no empty file behind.
        if budget.cap is not None:
            require_prices(models, "the study file, or cap the run with --limit", is_trusted=True)
        agents = await open_agents(models, options, stack)
        if design.has_effects and _is_new(path):
            await asyncio.wrap_future(in_thread(design.clusters))
        run, store = stack.enter_context(update_run(path, create=True))

        design.recall(run.manifest, run.clusters())
        described = [(model, agents[model.id].describe()) for model in models]
        unanswered = [name for name in agents if not run.spend(name).has_replies]
        stored, budgets = run.manifest, options.as_stored()
        manifest = resumed(stored, design, described, budgets, options.same_model, unanswered)
        manifest |= freeze.label(stored)
        for name, record in stored.get("models", {}).items():
            has_failed = record["status"] == "unavailable" or name in unanswered
            if name in agents and (options.retry_invalid or has_failed):
                store.reopen_provider_errors(name)
        reused = run.finished_counts()
        # A limit leaves the study's size as it is, unless it was frozen with the study.
        frozen = manifest["lock"]["budgets"]["limit"] if "lock" in manifest else None
        size = planned or trial_count(design, frozen)
        plan = {"planned": dict.fromkeys(agents, size), "ending": "going"}
        manifest["sittings"][-1] |= {"reused": reused, **plan}
        with store.transaction():
            for position, cluster in enumerate(design.clusters() if design.has_effects else ()):
                store.add_worlds(position, cluster)
            store.save_manifest(manifest)
        stack.enter_context(_ending_recorded(store, budget))
        update_scores(run, store)
        if reused:
            counts = ", ".join(f"{count:,} of {name}" for name, count in reused.items())
            begun = manifest["sittings"][0]["started"][:16].replace("T", " at ")
            notify(f"Reusing the trials that {path} holds: {counts}. It was begun on {begun} UTC.")

        budget.recall(path, study_charges(run))
        callers = {}
        for model in models:
            agent, on_fault = agents[model.id], partial(store.mark_model, model.id)
            callers[model.id] = Caller(model, agent, options.call_options, budget, store, on_fault)
        to_play = planned or trial_count(design, options.limit)
        progress = Progress(to_play * len(models), spent=budget.spent)
        pool = TaskPool(callers, options.call_options, budget, progress, on_progress)
        yield OpenStudy(run, store, pool, design.study.limits)


@contextmanager
def _ending_recorded(store: RunWriter, budget: Budget) -> Iterator[None]:
    """Record how the command ends, for a viewer to show. A kill leaves the record at "going"."""
    try:
        yield
    except BaseException as error:
        store.end_sitting("error" if isinstance(error, Exception) else "interrupted")
        raise
    store.end_sitting("cost_cap" if budget.has_refused else "finished")


async def open_agents(
    models: Sequence[Model], options: RunOptions, stack: AsyncExitStack
) -> dict[str, Agent]:
    timeout, remote = options.call_options.timeout, None
    if options.cluster:
        from beaconlab.running.cluster import connect, remote_agent  # Dask is an extra.

        client = await stack.enter_async_context(connect(options.cluster))
        remote = partial(remote_agent, client, options.call_options)
    # A model that appears in several entries or teams gets one agent, so it is loaded only once.
    opened = {}
    for key, each in {each.key: each for model in models for each in model.participants()}.items():
        opened[key] = await remote(each) if remote else each.agent(timeout)
        stack.push_async_callback(opened[key].close)
    return {m.id: Team(m, opened) if m.members else opened[m.key] for m in models}


def default_path(design: Design, models: Sequence[Model], lock: Lock | None = None) -> Path:
    """Name the run file by a hash of the settings that a resume may not change."""
    study = design.study
    choices = [study.seed, design.factors, study.limits.model_dump(), sorted(m.id for m in models)]
    choices += design.content()  # Editing a file that the study uses starts a new run.
    functions = (m for model in models for m in model.participants() if m.provider == "python")
    for each in functions:
        code = each.agent(CallOptions().timeout).describe()
        # Package versions are left out, since --same-model can accept a change in them.
        own = {n: h for n, h in beyond_source(code).items() if not n.startswith("package ")}
        choices += [code["source"], own] if own else [code["source"]]
    # A function object passed through the API may hold any state, so it always gets a new run.
    choices += [uuid4().hex for model in models if model.is_passed_function]
    choices += [lock.id] if lock else []  # Runs with and without a lock file are kept apart.
    return Path("runs") / f"{file_stem(study.name)}-{digest(choices)[:6]}.db"


def _is_new(path: Path) -> bool:
    return not (path.is_file() and path.stat().st_size)
