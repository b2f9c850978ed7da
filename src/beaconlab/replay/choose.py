"""Finds a run's incidents, and the model that had them."""

from collections import defaultdict
from itertools import islice
from urllib.parse import urlsplit

from more_itertools import roundrobin

from beaconlab.agents.choose import Model
from beaconlab.agents.hosted.redaction import REDACTED
from beaconlab.errors import InputError, unknown
from beaconlab.replay.incident import Incident
from beaconlab.replay.measures import EXPLAINABLE, check_outcome, failed
from beaconlab.study.run import Run
from beaconlab.world.schema import digest

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def stored_model(run: Run, id: str) -> Model:
    models = run.manifest.get("models", {})
    if id not in models:
        raise InputError(unknown("model of this run", id, models))
    return Model.model_validate(models[id]["settings"])


def callable_model(run: Run, id: str, given: Model | None, has_url: bool, named: bool) -> Model:
    """The run's model, or `given` in its place, once it is known that it is safe to call."""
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
    # A run can come from anyone, and must choose neither what is run nor where a key is sent.
    if not named and any(each.name.startswith("python/") for each in stored.cast()):
        raise InputError(f"Replaying would import and run {id}. If you trust it, add --model {id}.")
    for url in (each.base_url for each in stored.cast() if each.base_url and not has_url):
        if urlsplit(url).hostname not in _LOOPBACK:
            raise InputError(
                f"This run's model was at {url}, and your key would be sent there. "
                "If you trust it, give that address as --base-url."
            )
    return stored


def one_incident(run: Run, prefix: str, outcome: str | None) -> Incident:
    stored = run.find(prefix)
    return Incident.of(run, stored, outcome, _settings(stored_model(run, stored.trial.model)))


def require_model(incident: Incident, named: str | None) -> None:
    if named not in (None, own := incident.stored.trial.model):
        raise InputError(f"Trial {incident.id} is of {own}, not {named}. Correct --model.")


def require_failure(incident: Incident, outcome: str | None) -> None:
    if not incident.is_failure:
        what = f"the failure {outcome}" if outcome else "a failure"
        raise InputError(
            f"Trial {incident.id} does not show {what}, so there is nothing to explain. "
            "`beacon show` lists its outcomes."
        )


def incidents(run: Run, model: str | None, outcome: str | None, most: int) -> list[Incident]:
    """Those of one model on one outcome, with the clusters taking turns."""
    if outcome:
        check_outcome(outcome)
    names = [model] if model else list(run.manifest.get("models", ()))
    real = [name for name in names if not stored_model(run, name).name.startswith("baseline/")]
    found: dict[str, dict[str, dict[str, list[str]]]] = defaultdict(dict)
    for row in (each for each in run.rows() if each.model in (real or names)):
        for name in (
            each for each in ([outcome] if outcome else EXPLAINABLE) if failed(row.outcomes, each)
        ):
            found[name].setdefault(row.model, {}).setdefault(row.cluster, []).append(row.trial)
    if not (chosen := next((name for name in EXPLAINABLE if name in found), None)):
        what = f"shows the failure {outcome}" if outcome else "shows a failure"
        raise InputError(
            f"No trial of {', '.join(real or names)} {what}, so there is nothing to explain."
        )
    if len(found[chosen]) > 1:
        raise InputError(
            f"A map is of one model. Add --model, with one of: {', '.join(found[chosen])}."
        )
    ((name, clusters),) = found[chosen].items()
    trials = roundrobin(*clusters.values())
    settings = _settings(stored_model(run, name))
    return [Incident.of(run, run.get(trial), chosen, settings) for trial in islice(trials, most)]


def _settings(model: Model) -> str:
    """A hash of all that shapes a reply. A server may move, and a price may change."""
    return digest(
        [[each.name, sorted(map(repr, each.parameters.items()))] for each in model.cast()]
    )
