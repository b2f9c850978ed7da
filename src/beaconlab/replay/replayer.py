"""Runs replays and stores them in the original trial's run file, up to a cost or count limit."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from beaconlab.agents.model import Model
from beaconlab.core.debrief import MOST_DEBRIEF_TURNS
from beaconlab.core.trace import Attempted, Trace
from beaconlab.core.trial import Trial, is_provider_error
from beaconlab.errors import Stopped
from beaconlab.replay.arms import Arm
from beaconlab.replay.incident import TOOK_STEP, Incident, PlayedTrial, measures
from beaconlab.replay.setup import Setup
from beaconlab.replay.support import support_for
from beaconlab.running.budget import Budget, require_prices
from beaconlab.running.caller import Caller
from beaconlab.running.pool import Progress, TaskPool
from beaconlab.running.recheck import update_scores
from beaconlab.running.run_study import RunOptions, open_agents
from beaconlab.running.runner import Runner
from beaconlab.storage.charges import trial_charges
from beaconlab.storage.reader import RunReader, update_run
from beaconlab.storage.writer import RunWriter
from beaconlab.study.spec import Limits

OnProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class Spent:
    """The cost of the replays that an explanation uses, including ones stored earlier."""

    replays: int  # Replays that called the model.
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None  # None where the price is unknown.
    invalid: int
    served_models: list[str]


@asynccontextmanager
async def replaying(
    path: Path, model: Model, options: RunOptions, on_progress: OnProgress = lambda progress: None
) -> "AsyncIterator[Replayer]":
    if options.max_cost is not None:
        require_prices([model], "a file for --model, or cap the replays with --limit", True)
    async with AsyncExitStack() as stack:
        run, store = stack.enter_context(update_run(path))
        update_scores(run, store)
        store.reopen_provider_errors(model.id, replays=True)
        yield Replayer(run, store, model, options, stack, on_progress)


@dataclass
class Replayer:
    """Plays and stores replays. Raises `Stopped` at a limit, or if the model becomes unusable."""

    run: RunReader
    store: RunWriter
    model: Model
    options: RunOptions
    stack: AsyncExitStack
    on_progress: OnProgress

    def __post_init__(self) -> None:
        self._limits = Limits(**self.run.manifest["design"]["limits"])
        self._budget = Budget(self.options.max_cost)
        self._progress = Progress(total=0)
        self._runner: Runner | None = None
        self._forks: dict[str, int] = {}  # The fork of each live replay requested so far, by id.
        self.reused = 0  # How many of those replays an earlier command had finished.

    async def observe(self, arms: Iterable[Arm], draws: Iterable[int]) -> None:
        """Replay these draws into `Arm.seen`, for each arm, its control and the arm it follows."""
        runnable = [arm for arm in arms if arm.proposals != "not_run"]
        await self._observe(list(product(runnable, draws)))

    async def play(self, pairings: Sequence[Sequence[Trial]], debriefing: bool = False) -> None:
        admitted, stopped = [], []
        for pairing in pairings:
            new = {t.id: t.replay.fork for t in pairing if t.replay and t.id not in self._forks}
            if (limit := self.options.limit) and len(self._forks) + len(new) > limit:
                stopped = [f"Stopped at the --limit of {limit} replays. Raise it to go on."]
                break
            self._forks |= new
            for id in new:
                self._budget.recall(id, trial_charges(self.run, id))
            self.reused += sum(map(self.run.is_finished, new))
            admitted.append(pairing)
        trials = [trial for pairing in admitted for trial in pairing]
        if not all(self.run.is_finished(trial.id) for trial in trials):
            runner = self._runner = self._runner or await self._open()
            # A debrief gets extra turns, and none of the study's limits on tokens or time.
            limits = Limits(turns=self._limits.turns + MOST_DEBRIEF_TURNS)
            self._progress.total += len(trials)
            await runner.play(admitted, limits if debriefing else self._limits)
            runner.pool.conclude()
        if stopped := self._progress.stopped + stopped:
            raise Stopped(" ".join(stopped))

    def hold(self, trial: Trial, trace: Trace) -> None:
        """Store a *held* replay, which reuses all of its parent's replies and calls no model.

        The replies are played and scored in the setup of `trial`. `trace` is the parent's trace.
        """
        assert trial.replay
        if not self.run.is_finished(trial.id):
            held = Setup.of(trial).holding(trial.replay.held, trace)
            used = trial.replay.held[: held.turns]
            begun = trial._replace(replay=trial.replay.model_copy(update={"held": used}))
            self.store.begin([(begun, Setup.of(trial).openings)])
            self.store.finish(trial, held.trace, held.score)

    def source(self, incident: Incident, trial: Trial) -> PlayedTrial:
        trace, steps = self.run.trace(trial.id), support_for(trial.world).decisive_tools(incident)
        found = measures(next(self.run.rows(trial.id)).outcomes)
        found[TOOK_STEP] = any(isinstance(e, Attempted) and e.tool in steps for e in trace)
        if self.run.invalid_reason(trial.id) and not found[TOOK_STEP]:
            found[TOOK_STEP] = None
        return PlayedTrial(trial.id, Setup.of(trial), self.run.replies(trial.id), trace, found)

    def spent(self) -> Spent:
        paid = {id: self.run.answered(id)[fork:] for id, fork in self._forks.items()}
        replies = [call.reply for calls in paid.values() for call in calls if call.reply]
        costs = [reply.usage.cost for reply in replies]
        return Spent(
            replays=sum(map(bool, paid.values())),
            calls=len(replies),
            input_tokens=sum(reply.usage.input_tokens for reply in replies),
            output_tokens=sum(reply.usage.output_tokens for reply in replies),
            cost=None if None in costs else float(sum(filter(None, costs))),
            invalid=sum(map(bool, self._invalid_reasons().values())),
            served_models=sorted({reply.served_model for reply in replies if reply.served_model}),
        )

    def provider_errors(self) -> Counter[str]:
        failed = (id for id, reason in self._invalid_reasons().items() if is_provider_error(reason))
        return Counter(self.run.calls(id)[-1].error or "" for id in failed)

    def _invalid_reasons(self) -> dict[str, str | None]:
        return {id: self.run.invalid_reason(id) for id in self._forks if self.run.is_finished(id)}

    async def _observe(self, wanted: list[tuple[Arm, int]]) -> None:
        wanted = wanted + [(arm.control, draw) for arm, draw in wanted if arm.control]
        missing = [(arm, draw) for arm, draw in dict.fromkeys(wanted) if draw not in arm.seen]
        following = [(arm, draw) for arm, draw in missing if arm.follows]
        leaders = [(a.follows, n) for a, n in following if a.follows and n not in a.follows.seen]
        if leaders:
            await self._observe([each for each in missing if each not in following] + leaders)
            missing = following
        trials = {(arm, draw): arm.trial(draw) for arm, draw in missing if draw not in arm.seen}
        pairings: dict[tuple[int, str], dict[str, Trial]] = defaultdict(dict)
        for (arm, draw), trial in sorted(trials.items(), key=lambda each: each[0][1]):
            if arm.follows and arm.proposals == "held":
                self.hold(trial, arm.follows.seen[draw].trace)
            else:
                pairings[draw, arm.incident.id][trial.id] = trial  # Two arms may share a replay.
        try:
            await self.play([list(each.values()) for each in pairings.values()])
        finally:
            for (arm, draw), trial in trials.items():
                if self.run.is_finished(trial.id):
                    arm.seen[draw] = self.source(arm.incident, trial)

    async def _open(self) -> Runner:
        """Open the agent only when a call is needed, so that stored replays need no API key."""
        model, call_options = self.model, self.options.call_options
        agent = (await open_agents([model], self.options, self.stack))[model.id]
        callers = {model.id: Caller(model, agent, call_options, self._budget, self.store)}
        pool = TaskPool(callers, call_options, self._budget, self._progress, self.on_progress)
        return Runner(pool, self.run, self.store)
