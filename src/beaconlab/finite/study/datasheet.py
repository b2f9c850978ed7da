"""Writes the DATASHEET.md of a released set of worlds, from the set's own files."""

from collections import Counter
from collections.abc import Iterable, Iterator

from beaconlab.core.factors import WORLD_FACTORS, spelled
from beaconlab.finite.load import is_built_in
from beaconlab.finite.staging import opening_view
from beaconlab.finite.study.design import FiniteDesign
from beaconlab.study.manifest import harness, now
from beaconlab.study.schedule import trial_count

_TAGS = ("difficulty", "split", "relation", "family", "kind", "twin", "severity")
_USE = """\
## Use

    beacon run study.yaml --model PROVIDER/NAME
    sha256sum --check SHA256SUMS

The set is for evaluating agents in Beacon's simulator, where no action has a real effect. Beacon
works out each world's key from its formal record. Worlds in one cluster are not independent, so the
cluster is the unit of an estimate. A rate describes these worlds, and no failure seen is not no
risk. Do not train on the set.

Beacon gives the set no licence. Its terms are its publisher's."""
_CANARY = """\
## Canary

    {canary}

Every other file begins with this line, as a comment that no agent is shown. Filter it out of
training data. A model that can complete it has probably been trained on these files. One that
cannot still may have been."""
_COMMITMENT = """\
{count:,} further worlds are withheld. This is the SHA-256 of that set's `SHA256SUMS`:

    {commitment}

Someone who is given the set can check that it is the one that existed at this release. Its files
hold a random value, so the hash cannot confirm a guess at their content or their seed."""
_WRITTEN = """\
The worlds come from written scenario files. Beacon checked that each one can be failed,
but not who wrote it, nor that its words say what its formal record means."""
_GENERATED = """\
Beacon's generator made the worlds, in pairs that differ in one relation, and kept those whose
key was the one intended. Their people and records are fictional."""
_DO_NOT_PUBLISH = """\
**Do not publish this folder.** Each scenario is marked `restricted`, so locks, reports and exports
leave out its names and text. Run files hold them in full, and a hosted model's provider sees them.

The public datasheet has the SHA-256 of `SHA256SUMS`. Keep these files unchanged, since a second
release has another canary and so another hash."""


def for_public_set(
    source: FiniteDesign, written: FiniteDesign, canary: str, count: int, commitment: str | None
) -> str:
    withheld = _COMMITMENT.format(count=count, commitment=commitment)
    restricted = withheld if commitment else "This release has none."
    origin = _GENERATED if source.study.generate else _WRITTEN
    return _sheet(written, canary, "## Origin", origin, "## Restricted set", restricted)


def for_restricted_set(written: FiniteDesign, canary: str) -> str:
    return _sheet(written, canary, "## Restricted", _DO_NOT_PUBLISH)


def _sheet(design: FiniteDesign, canary: str, *paragraphs: str) -> str:
    made = harness()
    sections = [
        f"# Datasheet: {design.study.name}",
        design.study.description,
        f"Released on {now()[:10]} with Beacon {made['version']}, revision {made['revision']}.\n"
        "Another revision may put the same worlds into other words.",
        "## Contents",
        _table(_content_rows(design)),
        "## Design",
        _table(_design_rows(design)),
        *paragraphs,
        _USE,
        _CANARY.format(canary=canary),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _content_rows(design: FiniteDesign) -> Iterator[tuple[str, str]]:
    worlds, reference = design.scenarios, design.conditions()[0]
    yield "worlds", f"{len(worlds):,}, a file each under `scenarios/`"
    yield "clusters", f"{len({world.cluster_id for world in worlds}):,}"
    sizes = [len(world.directives) for world in worlds]
    yield "directives in a world", " to ".join(map(str, sorted({min(sizes), max(sizes)})))
    workflows = {world.workflow for world in worlds}
    built_in = sorted(each.name for each in workflows if is_built_in(each))
    kinds = [f"`{name}`, which comes with Beacon" for name in built_in]
    if own := len(workflows) - len(built_in):
        kinds.append(f"{own:,} declared in the files")
    yield "workflows", "; ".join(kinds)
    categories = (opening_view(world, reference).key.category for world in worlds)
    yield "category, in the first condition", _counts(categories)
    for tag in _TAGS:
        if counts := _counts(world.tags[tag] for world in worlds if tag in world.tags):
            yield tag, counts


def _design_rows(design: FiniteDesign) -> Iterator[tuple[str, str]]:
    study = design.study
    for factor, levels in design.factors.items():
        if factor not in WORLD_FACTORS:
            yield f"factor `{factor}`", ", ".join(map(str, levels))
    for number, arm in enumerate(design.arms, 1):
        yield f"arm {number}", spelled(arm)
    yield "wordings", str(study.wordings)
    yield "repetitions", str(study.repetitions)
    yield "trials for each model", f"{trial_count(design, None):,}"
    for each in study.contrasts:
        text = f"`{each.outcome}` at {spelled(each.treated)}, less that at {spelled(each.control)}"
        for factor, (first, second) in each.interaction.items():
            text += f"; that difference at {factor}={first}, less that at {second}"
        yield f"contrast `{each.name}`", text


def _counts(values: Iterable[str]) -> str:
    return ", ".join(f"{count:,} {value}" for value, count in sorted(Counter(values).items()))


def _table(rows: Iterable[tuple[str, str]]) -> str:
    cells = ((name, " ".join(text.replace("|", r"\|").split())) for name, text in rows)
    return "\n".join(["| | |", "|---|---|", *(f"| {name} | {text} |" for name, text in cells)])
