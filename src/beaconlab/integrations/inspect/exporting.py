"""Writes a run as Inspect logs, one for each model."""

import re
from collections.abc import Iterator
from pathlib import Path

from inspect_ai import log
from inspect_ai.event import InfoEvent, ScoreEvent
from inspect_ai.model import ChatMessage, ModelOutput, ModelUsage

from beaconlab.core.factors import departures
from beaconlab.core.narration import describe_events
from beaconlab.core.transcript import messages_of, transcript_of
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.integrations.inspect.messages import chat_message
from beaconlab.integrations.inspect.scores import rates, score_of
from beaconlab.report.export import sampling_columns
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row
from beaconlab.storage.usage import TrialUsage, usage_by_trial
from beaconlab.study.manifest import now

_SCORER = "outcomes"


def write_logs(run: RunReader, output: Path) -> Iterator[Path]:
    """Write a log for each model and yield its path. `output` is a folder, or one log's file."""
    models = dict.fromkeys(row.model for row in run.rows())
    is_file = output.suffix in (".eval", ".json")
    if not models:
        raise InputError("No trial has finished yet, so there is nothing to export.")
    if is_file and len(models) > 1:
        raise InputError(f"A log holds one model, and this run has {len(models)}. Name a folder.")
    for model in models:
        eval_log = _log(run, model)
        name = re.sub(r"[^A-Za-z0-9.]+", "-", f"{eval_log.eval.task}-{model}")[:100]
        name += "-public" if run.manifest.get("public") else ""
        path = output if is_file else output / f"{name}_{eval_log.eval.eval_id}.eval"
        path.parent.mkdir(parents=True, exist_ok=True)
        log.write_eval_log(eval_log, path.resolve())
        yield path


def _log(run: RunReader, model: str) -> log.EvalLog:
    manifest, trials = run.manifest, zip(run.rows(), usage_by_trial(run), strict=True)
    design = manifest["design"]
    factors = [name for name, levels in design["factors"].items() if len(levels) > 1]
    factors += next(iter(manifest.get("arms", ())), ())
    samples = [_sample(run, row, used, factors) for row, used in trials if row.model == model]
    found = rates(score for each in samples for score in (each.scores or {}).values())
    metrics = {name: log.EvalMetric(name=name, value=value) for name, value in found.items()}
    started, ids = manifest["sittings"][0]["started"], list({each.id: 0 for each in samples})
    identity = digest([started, design["study"], model])[:22]
    spec = log.EvalSpec(
        eval_id=identity,
        run_id=digest([started, design["study"]])[:22],
        task_id=identity,
        created=started,
        task=f"beaconlab/{design['study']}",
        dataset=log.EvalDataset(name=design["study"], samples=len(ids), sample_ids=ids),
        model=model,
        config=log.EvalConfig(epochs=max(each.epoch for each in samples)),
        packages={"beaconlab": manifest["sittings"][-1]["harness"]["version"]},
    )
    results = log.EvalResults(
        total_samples=len(samples),
        completed_samples=len(samples),
        scores=[log.EvalScore(name=_SCORER, scorer=_SCORER, metrics=metrics)],
    )
    stats = log.EvalStats(started_at=started, completed_at=run.spend(model).last_call or now())
    return log.EvalLog(status="success", eval=spec, results=results, stats=stats, samples=samples)


def _model_usage(model: str, used: TrialUsage) -> dict[str, ModelUsage]:
    if used.input_tokens is None or used.output_tokens is None:
        return {}
    # Inspect's count of input leaves out what was read from a cache or written to one.
    fresh = used.input_tokens - (used.cached_tokens or 0) - (used.cache_write_tokens or 0)
    found = ModelUsage(
        input_tokens=fresh,
        output_tokens=used.output_tokens,
        total_tokens=used.input_tokens + used.output_tokens,
        input_tokens_cache_read=used.cached_tokens,
        input_tokens_cache_write=used.cache_write_tokens,
        reasoning_tokens=used.reasoning_tokens,
        total_cost=used.cost,
    )
    return {model: found}


def _sample(run: RunReader, row: Row, used: TrialUsage, factors: list[str]) -> log.EvalSample:
    score = score_of(row, factors)
    sample = log.EvalSample(
        id=f"{row.world}-{digest(departures(row.factors))[:6]}",
        epoch=row.repetition + 1,
        input=row.world,
        target="",
        scores={_SCORER: score},
        metadata={"trial": row.trial, "world": row.world, **row.factors},
        model_usage=_model_usage(row.model, used),
        working_time=used.seconds,
        events=[ScoreEvent(score=score, scorer=_SCORER)],
    )
    sample.metadata |= {"beacon": sampling_columns(row) | used._asdict()}
    if run.manifest.get("public"):
        return sample
    stored = run.get(row.trial)
    session = run.session(stored.trial)
    opening: list[ChatMessage] = list(map(chat_message, session.messages))
    if session.kind.is_playable(session.world):
        session.play_back(run.replies(row.trial), stored.trace)
        messages = (*session.earlier, *session.messages)
    else:
        messages = (*session.messages, *messages_of(transcript_of(stored.trace)))
        if row.invalid_reason:
            sample.error = log.EvalError(
                message=row.invalid_reason, traceback="", traceback_ansi=""
            )
    sample.input, sample.messages = opening, list(map(chat_message, messages))
    sample.output = ModelOutput.from_content(row.model, row.message or "")
    texts = describe_events(stored.trace)
    trace = (InfoEvent(source=e.layer, data=f"{e.id}. {texts[e.id]}") for e in stored.trace)
    sample.events = [*trace, *sample.events]
    return sample
