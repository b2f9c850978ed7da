"""Turns the model names on a command line into `Model`s, with their members and servers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from beaconlab.agents.env_file import provider_of
from beaconlab.agents.model import EMBEDDED, Model
from beaconlab.core.condition import SPEAKERS, Speaker
from beaconlab.core.prose.question import PROMPT_REVISION
from beaconlab.embedded.weights import revision
from beaconlab.errors import InputError, unknown
from beaconlab.files.reading import YamlFile
from beaconlab.files.schema import digest
from beaconlab.study.design import Design

_OWN_PROVIDERS = ("baseline", "local", "python", "mcp", "inspect")


def models_of(
    design: Design, given: Sequence[str | Model], members: Sequence[str], base_url: str | None
) -> list[Model]:
    """Return the models to run. A name listed in the study file takes its parameters from there."""
    listed = design.study.models
    if repeated := [name for name, n in Counter(m.id for m in listed).items() if n > 1]:
        raise InputError(f"The study lists {repeated[0]} twice. Give each entry a `label`.")
    for model in listed:
        _require_honest_labels(model)
    by_id = {model.id: model for model in listed}
    prices = {model.name: model.price for model in listed}
    named = (
        m.model_copy(update={"price": m.price or prices.get(m.name)})
        if isinstance(m, Model)
        else by_id.get(m, Model(name=m))
        for m in given
    )
    models = list({model.id: model for model in named}.values()) or list(listed)
    if not models:
        raise InputError("No model is named. Add --model, as in --model baseline/oracle.")
    if swaps := {seat: by_id.get(name, Model(name=name)) for seat, name in _swaps(members)}:
        models = [model.with_members(swaps) for model in models]
    seated = {member for condition in design.conditions() for member in condition.members()}
    has_model_requester = any(condition.requester == "model" for condition in design.conditions())
    for model in models:
        model.check_name()
        if idle := model.members.keys() - seated - {"requester"}:
            raise InputError(f"No condition of this study has a {min(idle)}. Add --set team=full.")
        if "requester" in model.members and not has_model_requester:
            raise InputError("This study's requester follows a script. Add --set requester=model.")
        needs_requester = has_model_requester and not model.name.startswith("baseline/")
        if needs_requester and "requester" not in model.members:
            raise InputError("Name the model that plays the requester: --member requester=MODEL.")
    return served_at(base_url, models) if base_url else models


def _require_honest_labels(model: Model) -> None:
    """Refuse a label that looks like another model's name, which would make reports misleading."""
    for each in model.participants():
        provider, slash, _ = (each.label or "").partition("/")
        is_a_name = slash and (provider in _OWN_PROVIDERS or provider_of(provider))
        if is_a_name and f"{each.label} ".partition(" ")[0] != each.name:
            raise InputError(
                f"{each.name} has the label {each.label!r}, which reads as another model's name. "
                "Give it a label without `/`."
            )


def names_in(models: Sequence[str | None], members: Sequence[str] = ()) -> list[str]:
    """List the models that the user named, splitting team ids such as `MODEL+SEAT=MODEL`."""
    parts = [*(part for each in filter(None, models) for part in each.split("+")), *members]
    return [part.rpartition("=")[2].strip() for part in parts]


def _swaps(members: Sequence[str]) -> Iterator[tuple[Speaker, str]]:
    chosen = [(seat.strip(), name.strip()) for seat, _, name in (m.partition("=") for m in members)]
    for seat, name in chosen:
        if not name:
            raise InputError(f"--member {seat} names no model. Write it like checker=openai/gpt-5.")
        if seat not in SPEAKERS:
            raise InputError(unknown("member", seat, SPEAKERS))
        if dict(chosen)[seat] != name:
            raise InputError(f"--member names two models for the {seat}. Keep one.")
        yield seat, name


def served_at(base_url: str, models: list[Model]) -> list[Model]:
    # Give the URL to the `openai-compatible/` models, or to all hosted ones if there are none. This
    # keeps other providers' API keys from being sent to that server.
    hosted = {each.name for model in models for each in model.participants() if each.hosted}
    served = {name for name in hosted if name.startswith("openai-compatible/")} or hosted

    def moved(model: Model) -> Model:
        url = base_url if model.name in served else model.base_url
        members = {seat: moved(each) for seat, each in model.members.items()}
        return model.model_copy(update={"base_url": url, "members": members})

    return list(map(moved, models))


def model_in_file(name: str) -> Model | None:
    if not name.lower().endswith((".yaml", ".yml")):
        return None
    _require_honest_labels(model := YamlFile(Path(name)).validate(Model))
    return model


def reader_model(given: str | Model, base_url: str | None) -> Model:
    model = given if isinstance(given, Model) else model_in_file(given) or Model(name=given)
    if model.name.partition("@")[0].casefold() == EMBEDDED:
        return _embedded(model)
    if "/" not in model.name or model.name.startswith("baseline/"):
        raise InputError(
            f"{model.name} cannot read prose. Give {EMBEDDED}, or a model such as openai/gpt-5."
        )
    model.check_name()
    if model.id.startswith(EMBEDDED):
        raise InputError(f"A label cannot pose as the {EMBEDDED} reader. Choose another.")
    # Labels should be deterministic. Hosted models are left alone, as several reject temperature 0.
    greedy = {"temperature": 0} if model.name.startswith("local/") else {}
    changes = {"base_url": base_url or model.base_url, "parameters": greedy | model.parameters}
    return model.model_copy(update=changes)


def _embedded(given: Model) -> Model:
    """The embedded reader. Its id has its revision, so that no run mixes two revisions' labels."""
    current = f"{EMBEDDED}@{revision()}"
    if given != Model(name=given.name):
        raise InputError(f"The {EMBEDDED} reader takes no settings. Give its name alone.")
    if "@" in given.name and given.name.casefold() != current:
        raise InputError(
            f"This Beacon has the reader {current}, not {given.name}. Install the release that "
            "has that one, or name this one."
        )
    return Model(name=EMBEDDED, label=current)


def reader_revision(model: Model) -> str:
    """Changes with anything on Beacon's side that could change this reader's labels."""
    if model.name == EMBEDDED:
        return revision()
    return digest([PROMPT_REVISION, model.name, model.without_secrets().parameters])[:12]
