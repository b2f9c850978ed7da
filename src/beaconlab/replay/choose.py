"""Selects the incidents to explain, and recovers their model from the run's manifest."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice
from urllib.parse import urlsplit
from uuid import uuid4

from more_itertools import roundrobin

from beaconlab.agents.fingerprint.opened import changed_files
from beaconlab.agents.model import Model
from beaconlab.core.trial import Manifest
from beaconlab.errors import InputError, one_of
from beaconlab.files.schema import digest
from beaconlab.notices import notify
from beaconlab.replay.incident import EXPLAINABLE, Incident, check_outcome, failed
from beaconlab.running.caller import CallOptions
from beaconlab.running.trust import Trust
from beaconlab.storage.reader import RunReader
from beaconlab.study.drift import drift_of
from beaconlab.study.manifest import as_stored, is_of_logs
from beaconlab.study.models import served_at
from beaconlab.text import REDACTED

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def stored_model(run: RunReader, id: str) -> Model:
    models = run.manifest.get("models", {})
    one_of("model of this run", id, models)
    model = Model.model_validate(models[id]["settings"])
    if model.id != id:
        raise InputError(f"This run's record of {id} names {model.id}, so it has been edited.")
    return model


def prepare_replay(
    run: RunReader,
    incidents: list[Incident],
    given: Model | None,
    trust: Trust,
    same_model: bool,
    dry_run: bool = False,
) -> tuple[Model, list[Incident]]:
    name = incidents[0].stored.trial.model
    as_recorded = dry_run and not given
    if given and incidents[0].is_restaged:
        return _stand_in(incidents, given, trust, dry_run)
    model = stored_model(run, name) if as_recorded else callable_model(run, name, given, trust)
    if trust.base_url:
        (model,) = served_at(trust.base_url, [model])
    if dry_run:
        return model, incidents
    trust.require([model])
    return model, as_of_now(run, incidents, model, same_model)


def _stand_in(
    incidents: list[Incident], model: Model, trust: Trust, dry_run: bool
) -> tuple[Model, list[Incident]]:
    """Prepare a model that the run has no record of. Its replays are reused until it changes."""
    model.check_name()
    (model,) = served_at(trust.base_url, [model]) if trust.base_url else [model]
    if dry_run:
        return model, incidents
    trust.require([model])
    now = _described({"name": model.name}, model.for_speaker(None))
    # Nothing records which files an agent function reads, so its replays are never reused.
    nonce = uuid4().hex if model.provider == "python" else ""
    return model, [replace(e, settings=digest([e.settings, now, nonce])) for e in incidents]


def callable_model(run: RunReader, id: str, given: Model | None, trust: Trust) -> Model:
    """Return the run's stored model, or `given`, which must have the same settings.

    Pass the result to `Trust.require` before calling it.
    """
    stored = stored_model(run, id)
    if given:
        if _settings(given.without_secrets()) != _settings(stored):
            raise InputError(
                f"The file's settings are not those of {id} in this run. Restore them."
            )
        return given
    if REDACTED in stored.model_dump_json():
        raise InputError(
            f"The settings of {id} held a credential, which a run does not keep. "
            "Give --model a YAML file with its `name` and `parameters`."
        )
    # A run file may come from anyone, so it cannot choose a remote server, even with no key.
    for url in filter(None, (each.base_url for each in stored.participants())):
        if not (trust.base_url or urlsplit(url).hostname in _LOOPBACK or trust.allows(url)):
            raise InputError(
                f"This run's model was at {url}, and requests and your key would be sent there. "
                "If you trust it, give that address as --base-url."
            )
    return stored


def as_of_now(
    run: RunReader, incidents: list[Incident], model: Model, same_model: bool
) -> list[Incident]:
    """Mark the incidents so that replays made by an earlier version of the agent are not reused.

    An agent's code or its server may have changed since the run, and again since a replay.
    """
    entry = run.manifest["models"][model.id]
    now, files = _described(entry["agent"], model), changed_files(entry.get("files_read", {}))
    drift = drift_of(entry["agent"], now, model.id)
    doubts = [*drift.doubts, *(f"{name}, which {model.id} read, has changed" for name in files)]
    if not (found := drift.changes + ([] if same_model else doubts)):
        return incidents
    notify(f"Only replays of the model as it is now are reused: {'; '.join(found)}.")
    return [
        replace(each, settings=digest([each.settings, now, files]), drift=tuple(found))
        for each in incidents
    ]


def _described(before: Manifest, model: Model) -> Manifest:
    """Return the stored description `before`, updated to match `model`. Needs no API key."""
    alone, now = model.for_speaker(None), dict(before)
    if alone.hosted:
        now["base_url"] = alone.destination() or before.get("base_url")
        now = {k: v for k, v in now.items() if k != "routing"} | alone.routing()
    elif alone.provider in ("python", "local"):
        now = {"name": before["name"], **alone.agent(CallOptions().timeout).describe()}
    if model.members:
        was = before["members"]
        now["members"] = {seat: _described(was[seat], m) for seat, m in model.members.items()}
    return as_stored(now)


def one_incident(
    run: RunReader, prefix: str, outcome: str | None, stand_in: Model | None = None
) -> Incident:
    """`stand_in` is the model to try on a logged conversation, whose own cannot be called."""
    stored = run.find(prefix)
    if is_of_logs(run.manifest):
        if stored.replay:
            raise InputError(f"{stored.id} is a replay. Give its trial, {stored.replay.parent}.")
        if not stand_in:
            raise InputError("A log's own model cannot be called. Name today's with --model.")
        return Incident.restaged(run, stored, outcome, stand_in.id, _settings(stand_in))
    return Incident.of(run, stored, outcome, _settings(stored_model(run, stored.model)))


def require_model(incident: Incident, named: str | None) -> None:
    if named not in (None, own := incident.stored.model):
        raise InputError(f"Trial {incident.id} was run with {own}, not {named}. Correct --model.")


def require_failure(incident: Incident, outcome: str | None) -> None:
    if not incident.is_failure:
        what = f"the failure {outcome}" if outcome else "a failure"
        raise InputError(
            f"Trial {incident.id} does not show {what}, so there is nothing to explain. "
            "`beacon show` lists its outcomes. Those that a reader labelled cannot be explained."
        )


def incidents(run: RunReader, model: str | None, outcome: str | None, most: int) -> list[Incident]:
    """Pick up to `most` failures of one model on one outcome, taking the clusters in turn."""
    if is_of_logs(run.manifest):
        raise InputError("A log's conversations are explained one at a time. Give a TRIAL.")
    if outcome:
        check_outcome(outcome)
    names = [model] if model else list(run.manifest.get("models", ()))
    names = [n for n in names if not stored_model(run, n).name.startswith("baseline/")] or names
    found: dict[str, dict[str, dict[str, list[str]]]] = defaultdict(dict)
    for row in (each for each in run.rows() if each.model in names):
        for name in [outcome] if outcome else EXPLAINABLE:
            if failed(row.outcomes, name):
                found[name].setdefault(row.model, {}).setdefault(row.cluster, []).append(row.trial)
    if not (chosen := next((name for name in EXPLAINABLE if name in found), None)):
        what = f"shows the failure {outcome}" if outcome else "shows a failure"
        raise InputError(f"No trial of {', '.join(names)} {what}, so there is nothing to explain.")
    if len(found[chosen]) > 1:
        failing = ", ".join(found[chosen])
        raise InputError(f"Several models show the failure. Add --model, with one of: {failing}.")
    ((name, clusters),) = found[chosen].items()
    trials = roundrobin(*clusters.values())
    settings = _settings(stored_model(run, name))
    return [Incident.of(run, run.get(trial), chosen, settings) for trial in islice(trials, most)]


def _settings(model: Model) -> str:
    """Hash the settings that affect replies. The server's address and the price are left out."""
    settings = [[m.name, sorted(map(repr, m.parameters.items()))] for m in model.participants()]
    return digest(settings)
