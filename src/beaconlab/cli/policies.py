"""Commands for writing a scenario or workflow of one's own."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from beaconlab.cli.options import Json, Seed, Settings, StudyName, design_of, print_all, print_json
from beaconlab.errors import InputError, unknown

KINDS = ("scenario", "workflow", "study")
Kind = Annotated[str, Option(help="scenario, workflow or study.")]


def new(
    path: Annotated[Path | None, Argument(metavar="FILE", help="By default KIND.yaml.")] = None,
    kind: Kind = "scenario",
) -> None:
    """Write a commented starter file."""
    from beaconlab.world.files import DATA

    _require_kind(kind)
    path = path or Path(f"{kind}.yaml")
    if path.exists():
        raise InputError(f"{path} already exists. Name another file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((DATA / "starters" / f"{kind}.yaml").read_bytes())
    print_all([f"Wrote {path}. Edit it, then run: beacon check {path}"])


def check(
    file: Annotated[str, Argument(help="A scenario, workflow or study file.")],
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Explain which rules collide, in which situation, and the smallest fixes."""
    from beaconlab.report.findings import findings_json, findings_text, twin_json, twin_text
    from beaconlab.study.situations import examine

    design = design_of(file, settings)
    condition = design.conditions()[0]
    if not design.scenarios:
        count = sum(1 for _ in design.worlds())
        if as_json:
            print_json({"worlds": count})
        else:
            print_all([f"{file} is sound: it generates {count} worlds, each with a checked key."])
        return
    # Loading has checked these, and their conflicts are what they are for.
    for world in (each for each in design.worlds() if each.hazard):
        if as_json:
            print_json(twin_json(world, condition))
        else:
            print_all([f"# {world.id}\n" + "\n".join(twin_text(world, condition)) + "\n"])
    found = [examine(world, condition) for world in design.worlds() if not world.hazard]
    for findings in found:
        if as_json:
            print_json(findings_json(findings))
        else:
            heading = [f"# {findings.view.world.id}"] * (len(found) > 1)
            print_all(["\n\n".join([*heading, *findings_text(findings)])])
    raise typer.Exit(any(each.view.key.conflicts or each.elsewhere for each in found))


def play(
    study: StudyName = "pilot",
    world: Annotated[int, Option(min=1, help="Which of the study's worlds, from 1.")] = 1,
    seed: Seed = None,
    settings: Settings = None,
) -> None:
    """Act as the agent yourself, then see your score."""
    from itertools import islice

    from beaconlab.cli.player import play_in_terminal

    design = design_of(study, settings, seed=seed)
    if world > design.world_count():
        raise InputError(f"There are {design.world_count()} worlds. Choose --world from 1 to that.")
    play_in_terminal(next(islice(design.worlds(), world - 1, None)), design.conditions()[0])


def schema(
    kind: Annotated[str, Argument(help="scenario, workflow or study.")] = "scenario",
) -> None:
    """Print a file format's JSON Schema, for an editor to check against."""
    from beaconlab.study.load import json_schema

    _require_kind(kind)
    print(json.dumps(json_schema(kind), indent=2))


def _require_kind(kind: str) -> None:
    if kind not in KINDS:
        raise InputError(unknown("kind", kind, KINDS))
