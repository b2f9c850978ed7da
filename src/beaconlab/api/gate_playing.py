"""Plays one part of a gate in rounds, until every model's verdict is settled."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from more_itertools import mark_ends

from beaconlab.analysis.gate import Check
from beaconlab.analysis.gate_looks import Part
from beaconlab.api.gate_result import EarlyStop
from beaconlab.errors import Stopped
from beaconlab.reader.label import label_open_run
from beaconlab.reader.readers import Reader
from beaconlab.running.run_study import OpenStudy
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row
from beaconlab.storage.writer import RunWriter
from beaconlab.study.looks import LookTaken, looks_at, with_look
from beaconlab.study.schedule import schedule, trial_count


class Played(NamedTuple):
    """What one model did in one part of a gate."""

    checks: list[Check]
    rows: list[Row]
    reused: int
    skipped: int  # How many trials were not needed.
    cost: float | None

    @property
    def passed(self) -> bool:
        return all(each.verdict == "pass" for each in self.checks)


async def play_part(
    part: Part,
    study: OpenStudy,
    read: Callable[[], Awaitable[None]],
    failed: Collection[str],
    all_trials: bool,
) -> dict[str, Played] | None:
    """Return each model's results, or None if the run has to be resumed.

    `read` has the reader label the trials so far. `failed` are the models that an earlier part
    has failed, whose verdict is settled already.
    """
    run, planned = study.run, trial_count(part.design, None)
    # A frozen study has fixed its size.
    stops_early = not all_trials and "lock" not in run.manifest
    playing = [model for model in study.pool.callers if not (stops_early and model in failed)]
    settled: dict[str, list[Check]] = {}
    if not stops_early:
        await study.play(schedule(part.design, None), playing)
    elif playing:
        settled = await _play_rounds(part, study, read, [*playing])
    if study.finish().stopped:
        return None
    await read()
    every_row, results = _ended(run), {}
    for model in study.pool.callers:
        rows = [row for row in every_row if row.model == model]
        if model not in playing and len(rows) < planned:
            settled[model] = part.unsettled(model, rows)
        could_pass = any(each.could_pass for each in looks_at(run.manifest, model))
        checks = settled.get(model) or part.at_end(model, rows, could_pass)
        reused = run.manifest["sittings"][-1]["reused"].get(model, 0)
        skipped = planned - len(rows) if model in settled else 0
        results[model] = Played(checks, rows, reused, skipped, run.spend(model).cost)
    if any(each.skipped for each in results.values()):
        study.store.end_sitting("settled")
    return results


async def _play_rounds(
    part: Part, study: OpenStudy, read: Callable[[], Awaitable[None]], playing: list[str]
) -> dict[str, list[Check]]:
    """Return the checks of the models whose verdict was settled before the last round."""
    run, planned = study.run, trial_count(part.design, None)
    settled, trials = dict[str, list[Check]](), 0
    for number, (_, is_last, pairings) in enumerate(mark_ends(part.rounds())):
        await study.play(pairings, playing)
        trials += sum(len(each.worlds) for each in pairings)
        playing = [model for model in playing if not study.pool.callers[model].halted]
        if is_last or study.pool.budget.has_refused:
            break
        # A resumed run may hold trials of later rounds. No verdict may leave those out.
        if due := [model for model in playing if run.finished_counts().get(model) == trials]:
            await read()
            rows = _ended(run)
        for model in due:
            if checks := part.look(model, rows, number):
                settled[model] = checks
                playing.remove(model)
            look = LookTaken(trials, planned, part.may_pass_early, stopped=bool(checks))
            study.store.save_manifest(with_look(run.manifest, model, look))
        if not playing:
            break
    return settled


def _ended(run: RunReader) -> list[Row]:
    """Leave out the trials that an outage ended and a resume has not reached again."""
    return [row for row in run.rows() if run.is_finished(row.trial)]


async def read_run(
    readers: Sequence[Reader],
    same_model: bool,
    path: Path,
    run: RunReader,
    store: RunWriter,
    how_to_resume: str,
) -> None:
    """Have the gate's reader, if any, label what it has not yet. Raises `Stopped` if it cannot."""
    for reader in readers:
        found = await label_open_run(path, run, store, reader, same_model)
        # With no reply at all, the run stays unread, and its validity ignores the words.
        is_silent = 0 < found.texts == found.unread
        silence = [f"The reader {found.reader} gave no reply for any text."] if is_silent else []
        if stopped := found.stopped or silence:
            raise Stopped(" ".join([*stopped, how_to_resume]))


def early_stop(model: str, parts: Sequence[Played]) -> EarlyStop | None:
    trials, skipped = sum(len(each.rows) for each in parts), sum(each.skipped for each in parts)
    if not skipped:
        return None
    cost = sum(each.cost or 0 for each in parts)
    is_priced = trials and all(each.cost is not None for each in parts)
    saved = cost * skipped / trials if is_priced else None
    return EarlyStop(model, trials, trials + skipped, saved)
