"""Plays scripted baselines on a run's first worlds, as reference points for a model's rates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from more_itertools import map_reduce

from beaconlab.core.kind import kind_of
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import Attempted, Trace
from beaconlab.running.rotation import Rotation
from beaconlab.running.sampling import LONG_TRIAL
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row, StoredTrial
from beaconlab.storage.writer import RunWriter
from beaconlab.study.manifest import is_baseline, is_of_a_search

MOST_WORLDS = 24  # In each condition.
# After this many calls in long worlds, the baselines stop at the end of the rotation of levels.
MOST_CALLS = 2_000
FLOOR = "baseline/shotgun"  # Reads nothing and stops: the score that is possible without skill.
SHOWN_BASELINES = ("baseline/oracle", FLOOR, "baseline/refuse", "baseline/latest")


def play_baselines(run: RunReader, store: RunWriter, afresh: bool = False) -> None:
    """Store the baselines' scores. Scores already stored are kept, unless `afresh` is set."""
    if is_of_a_search(run.manifest):  # It has no rates to compare with.
        return
    in_run = run.manifest["models"]
    has_model = not all(map(is_baseline, in_run.values()))
    models = [m for m in SHOWN_BASELINES if m not in in_run or (m == FLOOR and has_model)]
    played, scores = run.played_baselines(), []
    calls = 0  # Made in long worlds.
    for rows in _first_trials(run, everywhere=has_model) if models else ():
        rotation, is_enough = Rotation(), calls >= MOST_CALLS
        for cluster in map_reduce(rows, attrgetter("cluster")).values():
            is_enough |= calls >= MOST_CALLS and rotation.restarts_at(cluster[0].factors)
            rotation.add(cluster[0].factors)
            for trial in (row.trial for row in cluster):
                had = [model for model in models if (trial, model) in played]
                if is_enough and not (had and afresh):
                    continue
                stored, lengths = run.get(trial), []
                if had and not afresh:  # Its own length stands for the baselines' on a resume.
                    lengths = [_calls_in(stored.trace)] * len(had)
                for model, session in _rehearsals(stored, models, () if afresh else had, afresh):
                    scores.append((trial, model, session.score()))
                    lengths.append(_calls_in(session.trace))
                calls += sum(each for each in lengths if each >= LONG_TRIAL)
    store.save_baselines(scores)


def _rehearsals(
    stored: StoredTrial, models: Sequence[str], skipped: Sequence[str], afresh: bool
) -> Iterator[tuple[str, TrialSession]]:
    if not (missing := [model for model in models if model not in skipped]):
        return
    kind = kind_of(world := stored.trial.world)
    # Scoring again calls no tool of the user's, not even on a copy of the state.
    if kind.can_judge(world) and (kind.repeatable or (not afresh and kind.can_rehearse(world))):
        for model in missing:
            if (name := model.removeprefix("baseline/")) in kind.baselines:
                yield model, TrialSession(world, stored.condition).rehearse(name)


def _calls_in(trace: Trace) -> int:
    return sum(isinstance(each, Attempted) for each in trace)


def _first_trials(run: RunReader, everywhere: bool) -> list[list[Row]]:
    """One trial for each of the run's first `MOST_WORLDS` worlds, in the reference condition and
    then, if `everywhere` is set, in each other condition.
    """
    manifest = run.manifest
    factors = [*manifest["design"]["factors"], *next(iter(manifest["arms"]), ())]
    reference = tuple(manifest["reference"].get(factor) for factor in factors)
    found: dict[tuple[object, ...], dict[str, Row]] = defaultdict(dict, {reference: {}})
    for row in run.rows():
        levels = tuple(row.factors.get(factor) for factor in factors)
        is_wanted = (everywhere or levels == reference) and not row.outcomes.get("forced")
        if is_wanted and len(worlds := found[levels]) < MOST_WORLDS:
            worlds.setdefault(row.world, row)
    return [list(worlds.values()) for worlds in found.values()]
