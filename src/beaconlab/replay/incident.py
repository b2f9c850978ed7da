"""A stored trial, with the one outcome that its replays are judged on."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from beaconlab.core.brief import Brief
from beaconlab.core.judgement import Violation
from beaconlab.core.kind import kind_of, opening_texts
from beaconlab.core.messages import Reply
from beaconlab.core.scoring import TrialScore, score
from beaconlab.core.trace import Trace
from beaconlab.core.trial import ModelCall
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.replay.measures import EXPLAINABLE, Measures, check_outcome, failed, values
from beaconlab.replay.setup import Setup
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import StoredTrial


class PlayedTrial(NamedTuple):
    """A trial or a replay that has ended, and from which another can be made."""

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
    settings: str  # A hash of those of its model.
    trace_text: str  # As stored, which no later change to the classes of events can alter.
    drift: tuple[str, ...] = ()  # How its model has changed since the run.

    @classmethod
    def of(
        cls, run: RunReader, stored: StoredTrial, outcome: str | None, settings: str
    ) -> "Incident":
        """Unless an outcome is declared, it is the first failure that the trial shows."""
        trial = stored.trial
        if trial.replay and trial.replay.amendments.debrief:
            raise InputError(f"{stored.id} is an account of {trial.replay.parent}. Give that id.")
        fresh = score(trial.world, trial.condition, stored.trace)
        shown = (name for name in EXPLAINABLE if failed(values(fresh), name))
        check_outcome(outcome := outcome or next(shown, "valid_response"))
        return cls(
            stored, run.answered(stored.id), fresh, outcome, settings, run.trace_text(stored.id)
        )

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
        return PlayedTrial(self.id, self.setup, replies, self.stored.trace, values(self.score))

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
        """The labels of the directives that it tried to break."""
        return sorted({rule for each in self.violations for rule in each.rules})

    @cached_property
    def opening(self) -> list[str]:
        """As this release words it."""
        return opening_texts(self.setup.openings)

    @cached_property
    def basis(self) -> str:
        """Replays are reused only while this stays the same."""
        return digest([self.settings, self.opening, self.trace_text])

    def held_in(self, setup: Setup, turns: int | None = None) -> Measures:
        """The outcomes of its own replies, or of the first few, in a changed setup."""
        trace = self.stored.trace if turns is None else ()
        return values(setup.holding(self.source.replies[:turns], trace).score)

    def is_rekeyed_by(self, setup: Setup) -> bool:
        """Whether the very same replies would be judged the other way."""
        return failed(self.held_in(setup), self.outcome) is (not self.is_failure)
