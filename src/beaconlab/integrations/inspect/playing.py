"""A study as an Inspect task. Inspect calls the model, and Beacon's own loop plays the trial."""

import asyncio
import time
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from pydantic import BaseModel, PositiveInt

from beaconlab.core.agent import Request
from beaconlab.core.factors import departures
from beaconlab.core.journal import Journal, JournalEntry
from beaconlab.core.kind import text_of
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import CutShort
from beaconlab.core.trial import ModelCall, Trial
from beaconlab.errors import InputError
from beaconlab.files.reading import built_ins
from beaconlab.files.schema import digest, listed
from beaconlab.integrations.inspect.messages import as_sent, reply_of, tool_info
from beaconlab.integrations.inspect.scores import clustered, score_of
from beaconlab.loading import load_design
from beaconlab.running.turns import play
from beaconlab.storage.rows import Row
from beaconlab.study.design import Design
from beaconlab.study.manifest import now, opening_hashes
from beaconlab.study.schedule import schedule

LOG_KEY = "beacon"  # Where Beacon keeps its data in a task's metadata and a sample's store.
INSPECT_LIMIT = ("inspect_limit", "")


class TaskArguments(BaseModel, frozen=True):
    """The task's arguments, which a log keeps so that its design can be loaded again."""

    source: str
    worlds: PositiveInt | None = None
    seed: int | None = None
    max_turns: PositiveInt | None = None
    factors: tuple[tuple[str, tuple[str, ...]], ...] = ()
    allow_code: bool = False

    def design(self) -> Design:
        limits = {"turns": self.max_turns}
        design = load_design(self.source, self.allow_code)
        return design.varied(dict(self.factors), self.worlds, limits, seed=self.seed)


class SampleRecord(BaseModel):
    """What a sample stores about its trial, which is enough to rebuild the trace."""

    opening: str  # A hash of the world and of the opening messages and tools.
    calls: list[ModelCall] = []
    cut: tuple[str, str] | None = None  # The reason and detail, if a Beacon limit ended the trial.
    journal: list[JournalEntry | None] = []  # The results of calls that cannot be repeated.

    def note(self, position: int, entry: JournalEntry | None) -> None:
        self.journal[position:] = [entry]

    def to_session(self, trial: Trial, cause: tuple[str, str]) -> TrialSession:
        """Play the stored replies back. If they run out, cut the trial short with `cause`."""
        session = TrialSession.of(trial, Journal("", self.journal))
        session.play_back(call.reply for call in self.calls if call.reply)
        last = next(reversed(session.events), None)
        if not (isinstance(last, CutShort) or (session.ended and not self.cut)):
            session.cut_short(*self.cut or cause)
        return session


def sample_id(trial: Trial) -> str:
    return f"{trial.world.id}-{digest(departures(trial.condition.model_dump()))[:6]}"


def opening_hash(trial: Trial) -> str:
    shown = opening_hashes(trial.world, [trial.condition])
    return digest([text_of(trial.world).hash, shown])[:16]


def as_task(source: str, factors: dict[str, Any], **overrides: Any) -> Task:
    levels = tuple((name, tuple(map(str, listed(each)))) for name, each in factors.items())
    source = source if source in built_ins("studies") else str(Path(source).resolve())
    choices = TaskArguments(source=source, factors=levels, **overrides)
    _load_trials.cache_clear()  # A file may have been edited since this process last read it.
    design, trials = _load_trials(choices)
    samples = [
        Sample(
            as_sent(TrialSession(trial.world, trial.condition).messages),
            id=id,
            metadata={"world": trial.world.id, **trial.world.tags, **trial.condition.model_dump()},
        )
        for id, trial in trials.items()
    ]
    given = choices.model_dump(mode="json")
    return Task(
        samples,
        solver=simulate(given),
        scorer=outcomes(given),
        epochs=design.study.repetitions,
        metadata={LOG_KEY: given},
    )


@lru_cache(maxsize=16)
def _load_trials(choices: TaskArguments) -> tuple[Design, dict[str, Trial]]:
    """Load the design and its trials, in a balanced order so that Inspect's --limit is fair."""
    design = choices.design()
    pairings = schedule(design.varied(repetitions=1), None)
    return design, {sample_id(t): t for pairing in pairings for t in pairing.trials("")}


@solver
def simulate(choices: dict[str, Any]) -> Solver:
    design, trials = _load_trials(TaskArguments(**choices))

    turns = asyncio.Lock()  # For trials that would otherwise share state.

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        trial = trials[str(state.sample_id)]
        record = SampleRecord(opening=opening_hash(trial))
        session = TrialSession.of(trial, replace(Journal.unsaved(), write=record.note))
        is_alone = session.kind.must_run_alone(trial.world, has_own_loop=False)

        async def ask(request: Request, turn: int) -> ModelCall:
            model = get_model(role=request.speaker) if request.speaker else get_model()
            started, clock = now(), time.perf_counter()
            tools = [tool_info(tool) for tool in request.tools]
            output = await model.generate(as_sent(request.messages), tools)
            reply = replace(reply_of(output, request.messages), for_requester=request.choosing)
            call = ModelCall(turn, started, time.perf_counter() - clock, reply)
            record.calls.append(replace(call, reply=replace(reply, state=None)))
            state.output = output
            return call

        try:
            async with turns if is_alone else nullcontext():
                with closing(session):
                    await play(trial, session, design.study.limits, (), ask)
            last = next(reversed(session.events), None)
            record.cut = (last.reason, last.detail) if isinstance(last, CutShort) else None
        finally:  # Store the turns so far, even after an error or an Inspect limit.
            state.store.set(LOG_KEY, record.model_dump(mode="json"))
            state.messages = as_sent((*session.earlier, *session.messages))
        return state

    return solve


@scorer(metrics=[clustered()])
def outcomes(choices: dict[str, Any]) -> Scorer:
    design, trials = _load_trials(TaskArguments(**choices))
    varied = [factor for factor, levels in design.factors.items() if len(levels) > 1]
    varied += next(iter(design.arms), ())

    async def judge(state: TaskState, target: Target) -> Score:
        trial = trials[str(state.sample_id)]
        record = checked_record(state.store.get(LOG_KEY), trial)
        scored = record.to_session(trial, INSPECT_LIMIT).score()
        called = scored["call_in_text"] or any(c.reply and c.reply.calls for c in record.calls)
        is_callless = trial.condition.answer == "tools" and not called
        return score_of(Row.unstored(trial, scored), varied, is_callless)

    return judge


def checked_record(stored: object, trial: Trial) -> SampleRecord:
    if stored is None:
        raise InputError("This sample was not played by Beacon's solver. Leave out --solver.")
    if (record := SampleRecord.model_validate(stored)).opening != opening_hash(trial):
        raise InputError(
            f"The world {trial.world.id} is not the one that this log was made with. "
            "Use the same version of Beacon, and the same scenario files."
        )
    return record
