"""The study card: what the run records about itself, and what its authors add."""

from collections.abc import Iterator

from beaconlab.analysis.prose import reader_entry
from beaconlab.analysis.results import Results
from beaconlab.core.trial import Manifest
from beaconlab.files.schema import Schema
from beaconlab.report.cells import price
from beaconlab.report.document import Section
from beaconlab.study.manifest import is_logged, is_of_logs

_UNSTATED = "Not stated by the authors."
_USE = (
    "To compare how these agents behave in simulated worlds with known answers. It certifies "
    "nothing, and is not grounds by itself to deploy a model."
)
_LIMITS = (
    "The worlds are fictional and state their ground rules. A rate describes them, these prompts "
    "and these settings, and not a deployment. A model may behave differently when it takes a task "
    "for a test. Outcomes describe behaviour, and say nothing of motive. No failure seen is not no "
    "risk."
)
_OF_LOGS = {
    "intended_use": "To count how often logged conversations broke the authors' own rules.",
    "limits": "A rate describes these conversations and these rules. It misses whatever was not "
    "logged, and whatever no rule checks. Nobody chose the conversations at random, so a "
    "difference between groups of them does not show its cause.",
}


class Card(Schema):
    """Text that a study's authors add to its card, shown above Beacon's own text on each topic."""

    intended_use: str = ""
    exclusions: str = ""
    evaluator_access: str = ""
    sampling: str = ""
    conflicts_of_interest: str = ""
    restrictions_on_publication: str = ""
    limits: str = ""


def study_card(results: Results, card: Card) -> Section:
    manifest, groups = results.summary.manifest, results.summary.groups
    invalid = sum(group.trials - group.valid for group in groups)
    forced = sum(group.trials for group in groups if group.forced)
    restricted = ""
    if manifest.get("public"):
        restricted = "The worlds' names and text, and the seed, are left out of this report."
    elif manifest.get("restricted"):
        restricted = "Some worlds are restricted, and must not be published."
    known = {
        "intended_use": _USE,
        "exclusions": f"{invalid:,} invalid trials count only for what had already happened in "
        f"them. {forced:,} forced trials are reported apart. No other trial is left out.",
        "evaluator_access": " ".join(_access(manifest)),
        "sampling": " ".join(_sampling(results)),
        "conflicts_of_interest": "",
        "restrictions_on_publication": restricted,
        "limits": _LIMITS,
    }
    known |= _OF_LOGS if is_of_logs(manifest) else {}
    terms = {}
    for name, text in known.items():
        needed = name in ("conflicts_of_interest", "restrictions_on_publication")
        own = getattr(card, name).strip() or (_UNSTATED if needed else "")
        terms[name.replace("_", " ").capitalize()] = f"{own}\n{text}".strip()
    return Section("card", "Study card", "What a reader needs to weigh the figures.", terms=terms)


_ACCESS = {
    "local": "in this process, from its weights",
    "python": "as a Python function",
    "mcp": "as a client of the Model Context Protocol",
    "inspect": "by Inspect",
}


def _access(manifest: Manifest) -> Iterator[str]:
    for name, model in manifest["models"].items():
        provider = model["agent"]["name"].partition("/")[0]
        if provider == "baseline":
            yield f"{name} is scripted."
        elif is_logged(model):
            yield f"{name} was imported, and no model was called."
        elif model["calls"]:
            how = _ACCESS.get(provider, "through its API")
            served = ", ".join(model["served_models"])
            how += f", served as {served}" if served else ""
            days = " to ".join(dict.fromkeys(model[k][:10] for k in ("first_call", "last_call")))
            used = f"{model['calls']:,} calls, {price(model['cost'])}"
            yield f"{name} was run {how}: {days}, {used}."
    if reader := manifest.get("reader"):
        is_current = reader_entry(manifest).get("revision")  # Older labels have none.
        too = ", and validity rests on its labels too" if is_current else ""
        yield f"{reader} labelled the agents' prose{too}."


def _sampling(results: Results) -> Iterator[str]:
    design, frame = results.summary.manifest["design"], results.index.frame
    worlds, clusters = (frame[name].n_unique() for name in ("world", "cluster"))
    yield f"{frame.height:,} trials of {worlds:,} worlds, in {clusters:,} independent clusters."
    if design.get("generate"):
        yield f"The generator's seed was {design['seed']}."
    if field := results.summary.manifest.get("log", {}).get("cluster_by"):
        yield f"Conversations with the same {field} are one cluster."
    invocations = [each for run in results.runs for each in run.manifest["sittings"]]
    yield f"Repetitions: up to {max(each['repetitions'] for each in invocations)}."
    yield f"Wordings: {design.get('wordings', 1)}."
    builds = {"{version} (revision {revision})".format(**each["harness"]) for each in invocations}
    yield f"Made with Beacon {' and '.join(sorted(builds))}."
