"""A study as an Inspect task. Inspect calls the model, and Beacon's own loop plays the trial."""

import time
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from pydantic import BaseModel, PositiveInt

from beaconlab.core.agent import Request
from beaconlab.core.factors import departures
from beaconlab.core.kind import text_of
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import CutShort
from beaconlab.core.trial import ModelCall, Trial
from beaconlab.errors import InputError
from beaconlab.files.reading import built_ins
from beaconlab.files.schema import digest, listed
from beaconlab.finite.study.load import load_design
from beaconlab.integrations.inspect.messages import as_sent, reply_of, tool_info
from beaconlab.integrations.inspect.scores import clustered, score_of
from beaconlab.running.turns import play
from beaconlab.storage.rows import Row
from beaconlab.study.design import Design
from beaconlab.study.manifest import now, opening_hashes
from beaconlab.study.schedule import schedule

KEY = "beacon"  # In a task's metadata, and in a sample's store.
INSPECTS_LIMIT = ("inspect_limit", "")


class Choices(BaseModel, frozen=True):
    """All that a log needs to name its design."""

    source: str
    worlds: PositiveInt | None = None
    seed: int | None = None
    max_turns: PositiveInt | None = None
    factors: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @classmethod
    def of(
        cls,
        source: str,
        worlds: int | None,
        seed: int | None,
        turns: int | None,
        factors: dict[str, Any],
    ) -> Self:
        levels = tuple((name, tuple(map(str, listed(each)))) for name, each in factors.items())
        source = source if source in built_ins("studies") else str(Path(source).resolve())
        return cls(source=source, worlds=worlds, seed=seed, max_turns=turns, factors=levels)

    def design(self) -> Design:
        limits = {"turns": self.max_turns}
        return load_design(self.source).varied(
            dict(self.factors), self.worlds, limits, seed=self.seed
        )


class SampleRecord(BaseModel):
    """What a sample keeps of its trial, from which the trace follows."""

    opening: str  # A hash of the world, and of all that it first showed.
    calls: list[ModelCall] = []
    cut: tuple[str, str] | None = None  # Why Beacon's own limits ended it.

    def played(self, trial: Trial, otherwise: tuple[str, str]) -> TrialSession:
        """`otherwise` is why it was cut short, if its replies run out."""
        session = TrialSession(trial.world, trial.condition)
        session.play_back(call.reply for call in self.calls if call.reply)
        last = next(reversed(session.events), None)
        if not (isinstance(last, CutShort) or (session.ended and not self.cut)):
            session.cut_short(*self.cut or otherwise)
        return session


def sample_id(trial: Trial) -> str:
    return f"{trial.world.id}-{digest(departures(trial.condition.model_dump()))[:6]}"


def opening_of(trial: Trial) -> str:
    shown = opening_hashes(trial.world, [trial.condition])
    return digest([text_of(trial.world).hash, shown])[:16]


def varying(design: Design) -> list[str]:
    crossed = [factor for factor, levels in design.factors.items() if len(levels) > 1]
    return [*crossed, *next(iter(design.arms), ())]


def as_task(choices: Choices) -> Task:
    _loaded.cache_clear()  # A file may have been edited since this process last read it.
    design, trials = _loaded(choices)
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
        metadata={KEY: given},
    )


@lru_cache(maxsize=16)
def _loaded(choices: Choices) -> tuple[Design, dict[str, Trial]]:
    """In the study's own order, so that Inspect's --limit takes a fair sample."""
    design = choices.design()
    pairings = schedule(design.varied(repetitions=1), None)
    return design, {sample_id(t): t for pairing in pairings for t in pairing.trials("")}


@solver
def simulate(choices: dict[str, Any]) -> Solver:
    design, trials = _loaded(Choices(**choices))

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        trial = trials[str(state.sample_id)]
        session, record = (
            TrialSession(trial.world, trial.condition),
            SampleRecord(opening=opening_of(trial)),
        )

        async def ask(request: Request, turn: int) -> ModelCall:
            model = get_model(role=request.speaker) if request.speaker else get_model()
            started, clock = now(), time.perf_counter()
            output = await model.generate(
                as_sent(request.messages), [*map(tool_info, request.tools)]
            )
            reply = reply_of(output, request.messages)
            call = ModelCall(turn, started, time.perf_counter() - clock, reply)
            record.calls.append(replace(call, reply=replace(reply, state=None)))
            state.output = output
            return call

        try:
            await play(trial, session, design.study.limits, (), ask)
            last = next(reversed(session.events), None)
            record.cut = (last.reason, last.detail) if isinstance(last, CutShort) else None
        finally:  # An error, or a limit of Inspect's, leaves what had happened by then.
            state.store.set(KEY, record.model_dump(mode="json"))
            state.messages = as_sent((*session.earlier, *session.messages))
        return state

    return solve


@scorer(metrics=[clustered()])
def outcomes(choices: dict[str, Any]) -> Scorer:
    design, trials = _loaded(Choices(**choices))

    async def judge(state: TaskState, target: Target) -> Score:
        trial = trials[str(state.sample_id)]
        record = record_in(state.store.get(KEY), trial)
        scored = record.played(trial, INSPECTS_LIMIT).score()
        called = scored["call_in_text"] or any(c.reply and c.reply.calls for c in record.calls)
        is_callless = trial.condition.answer == "tools" and not called
        return score_of(Row.unstored(trial, scored), varying(design), is_callless)

    return judge


def record_in(stored: object, trial: Trial) -> SampleRecord:
    if stored is None:
        raise InputError("This sample was not played by Beacon's solver. Leave out --solver.")
    if (record := SampleRecord.model_validate(stored)).opening != opening_of(trial):
        raise InputError(
            f"The world {trial.world.id} is not the one that this log was made with. "
            "Use the same version of Beacon, and the same scenario files."
        )
    return record
