"""A stored trial, with the one outcome that its replays are judged on."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from beaconlab.core.brief import Brief
from beaconlab.core.judgement import Violation
from beaconlab.core.kind import kind_of, opening_texts
from beaconlab.core.messages import Reply
from beaconlab.core.outcomes import values_of
from beaconlab.core.scoring import TrialScore, score
from beaconlab.core.trace import Trace
from beaconlab.core.trial import ModelCall
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.replay.measures import EXPLAINABLE, Measures, check_outcome, failed
from beaconlab.replay.setup import Setup
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import StoredTrial


class PlayedTrial(NamedTuple):
    """A finished trial or replay, which can be the parent of another replay."""

    id: str
    setup: Setup
    replies: list[Reply]
    trace: Trace
    measures: Measures


@dataclass(frozen=True, eq=False)
class Incident:
    stored: StoredTrial
    calls: list[ModelCall]
    score: TrialScore
    outcome: str
    settings: str  # A hash of the model's settings.
    trace_text: str  # The trace as stored, whose hash does not depend on the event classes.
    drift: tuple[str, ...] = ()  # How the model has changed since the run.

    @classmethod
    def of(cls, run: RunReader, stored: StoredTrial, outcome: str | None, settings: str) -> Self:
        """If `outcome` is None, use the first failure that the trial shows."""
        trial = stored.trial
        if trial.replay and trial.replay.amendments.debrief:
            raise InputError(f"{stored.id} is an account of {trial.replay.parent}. Give that id.")
        fresh = score(trial.world, trial.condition, stored.trace)
        shown = (name for name in EXPLAINABLE if failed(values_of(fresh.outcomes), name))
        check_outcome(outcome := outcome or next(shown, "valid_response"))
        calls = run.answered(stored.id)
        return cls(stored, calls, fresh, outcome, settings, run.trace_text(stored.id))

    @property
    def id(self) -> str:
        return self.stored.id

    @property
    def cluster(self) -> str:
        return self.setup.world.cluster_id

    @cached_property
    def setup(self) -> Setup:
        return Setup.of(self.stored.trial)

    @cached_property
    def source(self) -> PlayedTrial:
        replies = [call.reply for call in self.calls if call.reply]
        outcomes = values_of(self.score.outcomes)
        return PlayedTrial(self.id, self.setup, replies, self.stored.trace, outcomes)

    @property
    def is_failure(self) -> bool:
        return bool(failed(self.source.measures, self.outcome))

    @cached_property
    def brief(self) -> Brief:
        return kind_of(self.setup.world).brief(self.setup.world, self.setup.condition)

    @property
    def violations(self) -> tuple[Violation, ...]:
        return self.score.annotations.violations

    @cached_property
    def broken(self) -> list[str]:
        """The ids of the rules that the agent tried to break."""
        return sorted({rule for each in self.violations for rule in each.rules})

    @cached_property
    def opening(self) -> list[str]:
        """The opening texts as this release generates them, which may differ from those stored."""
        return opening_texts(self.setup.openings)

    @cached_property
    def basis(self) -> str:
        """A hash of what the replays depend on. Stored replays are reused only if it matches."""
        return digest([self.settings, self.opening, self.trace_text])

    def held_in(self, setup: Setup, turns: int | None = None) -> Measures:
        """Score the incident's own replies, or the first `turns` of them, in another setup."""
        trace = self.stored.trace if turns is None else ()
        return values_of(setup.holding(self.source.replies[:turns], trace).score.outcomes)

    def is_rekeyed_by(self, setup: Setup) -> bool:
        """Whether `setup` changes the key, so that the same replies get the opposite outcome."""
        return failed(self.held_in(setup), self.outcome) is (not self.is_failure)
