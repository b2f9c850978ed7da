"""Scores and verifies a stored run again, with no model."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from beaconlab.agents.replies import REASONING_ONLY, read_reply
from beaconlab.core.kind import kind_of, opening_texts
from beaconlab.core.messages import Reply
from beaconlab.core.scoring import TrialScore, score, with_prose
from beaconlab.core.trace import CutShort, cut_short
from beaconlab.core.trial import Trial
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.files.schema import text_hash
from beaconlab.running.baselines import play_baselines
from beaconlab.running.server_check import may_lack_tools
from beaconlab.running.truncation import TRUNCATED, ceiling_in
from beaconlab.storage import integrity, lookups
from beaconlab.storage.reader import RunReader, update_run
from beaconlab.storage.rows import StoredTrial
from beaconlab.storage.writer import RunWriter
from beaconlab.study.manifest import harness


class Rescored(NamedTuple):
    trials: int
    replays: int
    changed: int
    kept: int = 0  # Trials that keep their scores, since their Python rules are not loaded.


class Verified(NamedTuple):
    trials: int
    replays: int
    problems: list[str]


def rescore(path: Path) -> Rescored:
    with update_run(path) as (run, store):
        require_intact(run)
        counts, changed, kept = Counter[bool](), [], 0
        for stored, fresh in _fresh_scores(run):
            if not fresh:
                kept += 1
                continue
            counts[bool(stored.replay)] += 1
            if not integrity.is_stored(run, stored.id, fresh, annotations=True):
                changed.append((stored.trial, fresh))
        differing = sum(
            integrity.has_other_values(run, trial.id, fresh) for trial, fresh in changed
        )
        store.replace_scores(changed)
        play_baselines(run, store, afresh=True)
    return Rescored(counts[False], counts[True], differing, kept)


def update_scores(run: RunReader, store: RunWriter) -> None:
    """Rescore an older run before adding to it, so that it never mixes two releases' scores."""
    if run.outdated_scores():
        store.replace_scores(changed_scores(run))


def require_intact(run: RunReader) -> None:
    if problem := next(integrity.damage(run), None):
        raise InputError(f"Cannot score a damaged run. {problem} `beacon verify` lists all.")


def changed_scores(run: RunReader) -> Iterator[tuple[Trial, TrialScore]]:
    for stored, fresh in _fresh_scores(run):
        fresh = fresh or _reread(run, stored)
        if not integrity.is_stored(run, stored.id, fresh, annotations=bool(run.reader)):
            yield stored.trial, fresh


def _reread(run: RunReader, stored: StoredTrial) -> TrialScore:
    """Check a trial's prose again, and keep the rest of its score, which needs the user's rules."""
    world, before = stored.trial.world, lookups.stored_score(run, stored)
    readings = run.readings(stored)
    prose = kind_of(world).check_prose(world, stored.condition, stored.trace, readings)
    valid_exact = before.outcomes.get("valid_exact", before.outcomes["valid_response"])
    return with_prose(before, prose, valid_exact if readings.is_read else None)


def verify(run: RunReader) -> Verified:
    counts, problems = Counter[bool](), list[str]()
    try:
        problems += integrity.damage(run)
        if not problems:  # A damaged record may not even parse, so it is not played back.
            for stored, fresh in _fresh_scores(run):
                counts[bool(stored.replay)] += 1
                if problem := _mismatch(run, stored, fresh):
                    problems.append(f"Trial {stored.id}: {problem}")
    except (ValidationError, json.JSONDecodeError) as error:
        problems.append(f"A stored record cannot be read: {error}")
    return Verified(counts[False], counts[True], problems)


def _mismatch(run: RunReader, stored: StoredTrial, fresh: TrialScore | None) -> str | None:
    trial, trace = stored.trial, stored.trace
    if trial.id != stored.id:
        return "its id does not match its model, world, condition and repetition."
    # A replay keeps its own world, which may be another case than its parent's.
    if not stored.replay and integrity.is_misfiled(run, trial.world):
        return "its world is filed under another cluster or other tags."
    session = run.session(trial)
    if [text_hash(text) for text in opening_texts(session.openings)] != stored.opening:
        return "its world now gives another prompt or other tools."
    if not session.kind.is_playable(trial.world):
        return None
    # A trial that was reopened for a retry may have replies that are newer than its trace.
    turns = None if run.is_finished(stored.id) else trace[-1].turn
    replies = run.replies(stored.id)[:turns]
    session.play_back(replies, trace)
    if session.turn < len(replies):
        return "it has replies beyond its end."
    if session.trace != trace:
        pairs = zip(session.events, trace, strict=False)
        first = next((a.id for a, b in pairs if a != b), min(len(trace), len(session.events)) + 1)
        revisions = {each["harness"]["revision"] for each in run.manifest["sittings"]}
        problem = f"its replies lead to another trace, from event {first} on."
        note = " Another revision of Beacon made this run, and may have answered otherwise."
        return problem if revisions == {harness()["revision"]} else problem + note
    is_comparable = not integrity.is_outdated(run, stored.id)
    if fresh and is_comparable and not integrity.is_stored(run, stored.id, fresh):
        return "its stored score differs from a fresh one. `beacon score` updates it."
    return None


def _fresh_scores(run: RunReader) -> Iterator[tuple[StoredTrial, TrialScore | None]]:
    """Yield each trial with a new score, or with None if that needs code of the user's."""
    toolless = {model for model in run.manifest.get("models", ()) if may_lack_tools(run, model)}
    for stored in run.finished(replays=True):
        trace = stored.trace
        if not (world := judgeable(run, stored)):
            yield stored, None
            continue
        if not any(isinstance(each, CutShort) for each in trace):
            if stored.model in toolless:
                trace = cut_short(trace, "tools_dropped")
            elif fault := _fault_in(run.replies(stored.id)):
                trace = cut_short(trace, *fault)
        yield stored, score(world, stored.condition, trace, run.readings(stored))


def judgeable(run: RunReader, stored: StoredTrial) -> World | None:
    """The trial's world, or None if judging it needs code of the user's that is not loaded."""
    kind = kind_of(stored.trial.world)
    world: World = kind.with_code(stored.trial.world, run.manifest)
    return world if kind.can_judge(world) else None


def _fault_in(replies: list[Reply]) -> tuple[str, str] | None:
    """Why the trial is invalid, if it has a fault that runs of file format 1 did not check for."""
    if sign := ceiling_in(replies):
        return TRUNCATED, sign
    for each in replies:
        # Replies of format 1 kept their reasoning in `state`, or left it in their text.
        thought = "" if '"part_kind":"thinking"' in (each.state or "") else None
        if read_reply(each.text, each.calls, ["end"], reasoning=thought).raw_stop == REASONING_ONLY:
            return "unknown_stop", REASONING_ONLY
    return None
