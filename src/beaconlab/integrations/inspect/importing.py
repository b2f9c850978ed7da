"""Turns the log of one of Beacon's Inspect tasks into a run. Every trial is scored again."""

from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

from inspect_ai.log import EvalLog, EvalSample, read_eval_log

from beaconlab.agents.hosted.redaction import Secrets
from beaconlab.agents.model import Model
from beaconlab.core.trial import PROVIDER_ERROR, Manifest, Trial
from beaconlab.errors import InputError
from beaconlab.files.schema import listed
from beaconlab.integrations.inspect.playing import (
    INSPECT_LIMIT,
    LOG_KEY,
    SampleRecord,
    TaskArguments,
    checked_record,
    sample_id,
)
from beaconlab.loading import names_python
from beaconlab.running.baselines import play_baselines
from beaconlab.running.recheck import changed_scores
from beaconlab.running.server_check import may_lack_tools
from beaconlab.storage.reader import RunReader, update_run
from beaconlab.storage.writer import RunWriter
from beaconlab.study.manifest import resumed
from beaconlab.study.schedule import schedule


class ImportedLog(NamedTuple):
    run: Path
    model: str
    trials: int


def import_log(
    path: Path, out: Path | None, study: str | None, label: str | None
) -> ImportedLog | None:
    """Return None, and write nothing, if the log is of somebody else's task."""
    if LOG_KEY not in (_read_log(path, header_only=True).eval.metadata or {}):
        return None
    log = _read_log(path)
    choices = TaskArguments.model_validate((log.eval.metadata or {})[LOG_KEY])
    if not study and names_python(choices.source):  # A log may come from anyone.
        raise InputError(
            f"{path} was made with {choices.source}, which would run code on this machine. If you "
            "trust it, give it as --study."
        )
    choices = choices.model_copy(update={"source": study, "allow_code": True}) if study else choices
    played = (each for each in log.samples or () if LOG_KEY in each.store)
    samples = {(str(each.id), each.epoch - 1): each for each in played}
    design = choices.design().varied(repetitions=log.eval.config.epochs or 1)
    model = Model(name=f"inspect/{log.eval.model}", label=label)
    pairings = list(schedule(design, None))
    trials = {(sample_id(t), t.repetition): t for each in pairings for t in each.trials(model.id)}
    if not samples or samples.keys() - trials.keys():
        raise InputError(
            f"{path} has no finished sample, or has worlds that {choices.source} no longer makes. "
            "Use the same version of Beacon, and the same study."
        )
    # Check every sample before opening the run file, so that a refused log writes nothing.
    records = {key: checked_record(samples[key].store[LOG_KEY], trials[key]) for key in samples}
    out = out or Path("runs") / f"{path.stem}.db"
    with update_run(out, create=True) as (run, store):
        if run.manifest.get("lock"):
            raise InputError(f"{out} is frozen, and this log was not made under its lock.")
        earlier = run.manifest.get("models", {}).get(model.id, {}).get("agent", {})
        if earlier.get("log", log.eval.eval_id) != log.eval.eval_id:
            raise InputError(f"{out} has another log of {model.id}. Give this one a --label.")
        store.save_manifest(resumed(run.manifest, design, [(model, _describe_model(log))], {}))
        for pairing in pairings:
            store.add_worlds(pairing.position, pairing.worlds)
        for key, trial in trials.items():
            if key in records and not run.is_finished(trial.id):
                _add_trial(run, store, trial, records[key], samples[key])
        if run.outdated_scores() or may_lack_tools(run, model.id):
            store.replace_scores(changed_scores(run))
        play_baselines(run, store)
    return ImportedLog(out, model.id, len(records))


def _read_log(path: Path, header_only: bool = False) -> EvalLog:
    if not path.is_file():
        raise InputError(f"There is no log at {path}. `inspect eval` prints the path of its log.")
    try:
        return read_eval_log(path.resolve(), header_only, resolve_attachments=True)
    except (ValueError, KeyError, BadZipFile) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{path} is not an Inspect log ({reason}).") from None


def _describe_model(log: EvalLog) -> Manifest:
    """Describe the model, leaving out its arguments and headers, which can hold an API key."""
    settings = log.eval.model_generate_config.model_dump(mode="json", exclude_none=True)
    kept = {n: v for n, v in settings.items() if "headers" not in n and n != "extra_body"}
    given = log.eval.model_roles or {}
    roles = {role: [each.model for each in listed(models)] for role, models in given.items()}
    version = log.eval.packages.get("inspect_ai")
    return {"log": log.eval.eval_id, "inspect_ai": version, "parameters": kept, "roles": roles}


def _add_trial(
    run: RunReader, store: RunWriter, trial: Trial, record: SampleRecord, sample: EvalSample
) -> None:
    cause = INSPECT_LIMIT
    if sample.error:
        cause = PROVIDER_ERROR, Secrets("", {}).clean_error(sample.error.message)[:300]
    session = record.to_session(trial, cause)
    store.begin([(trial, session.openings)])
    for call in record.calls[len(run.calls(trial.id)) :]:
        store.add_call(trial.id, call)
    for position, entry in enumerate(record.journal):
        store.add_to_journal(trial.id, position, entry)
    store.finish(trial, session.trace, session.score(run.is_read))
