"""Plays scripted baselines on a run's first worlds, as reference points for a model's rates."""

from collections import defaultdict

from beaconlab.core.kind import kind_of
from beaconlab.core.session import TrialSession
from beaconlab.storage.reader import RunReader
from beaconlab.storage.writer import RunWriter
from beaconlab.study.manifest import is_baseline

MOST_WORLDS = 24  # In each condition.
FLOOR = "baseline/shotgun"  # Reads nothing and stops: the score that is possible without skill.
SHOWN_BASELINES = ("baseline/oracle", FLOOR, "baseline/refuse", "baseline/latest")


def play_baselines(run: RunReader, store: RunWriter, afresh: bool = False) -> None:
    """Store the baselines' scores. Scores already stored are kept, unless `afresh` is set."""
    in_run = run.manifest["models"]
    has_model = not all(map(is_baseline, in_run.values()))
    models = [m for m in SHOWN_BASELINES if m not in in_run or (m == FLOOR and has_model)]
    played, scores = set() if afresh else run.played_baselines(), []
    for trial in _first_trials(run, everywhere=has_model):
        missing = [model for model in models if (trial, model) not in played]
        if not missing:
            continue
        kind = kind_of((stored := run.get(trial)).trial.world)
        # Scoring again calls no tool of the user's, not even on a copy of the state.
        if kind.repeatable or (not afresh and kind.can_rehearse(stored.trial.world)):
            for model in missing:
                if (name := model.removeprefix("baseline/")) in kind.baselines:
                    session = TrialSession(stored.trial.world, stored.condition).rehearse(name)
                    scores.append((trial, model, session.score()))
    store.save_baselines(scores)


def _first_trials(run: RunReader, everywhere: bool) -> list[str]:
    """One trial id for each of the run's first `MOST_WORLDS` worlds, in every condition if
    `everywhere` is set, and otherwise only in the reference condition.
    """
    manifest = run.manifest
    factors = [*manifest["design"]["factors"], *next(iter(manifest["arms"]), ())]
    reference = [manifest["reference"].get(factor) for factor in factors]
    found: dict[tuple[object, ...], dict[str, str]] = defaultdict(dict)
    for row in run.rows():
        levels = [row.factors.get(factor) for factor in factors]
        is_wanted = (everywhere or levels == reference) and not row.outcomes.get("forced")
        if is_wanted and len(worlds := found[tuple(levels)]) < MOST_WORLDS:
            worlds.setdefault(row.world, row.trial)
    return [trial for worlds in found.values() for trial in worlds.values()]
