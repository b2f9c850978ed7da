"""Commands for writing a scenario or workflow of one's own."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from beaconlab.cli.options import (
    AllowCode,
    AllowServer,
    BaseUrl,
    Json,
    Seed,
    Settings,
    StudyName,
    design_of,
    print_all,
    print_json,
)
from beaconlab.errors import InputError, unknown

KINDS = ("scenario", "workflow", "study")
_OWN = "Your own agent"


def new(
    path: Annotated[Path | None, Argument(metavar="FILE", help="By default KIND.yaml.")] = None,
    kind: Annotated[str, Option(help="scenario, workflow, study or gate.")] = "scenario",
    prompt: Annotated[
        Path | None, Option(metavar="FILE", help="Its system prompt.", rich_help_panel=_OWN)
    ] = None,
    tools: Annotated[
        Path | None,
        Option(metavar="FILE", help="OpenAI's JSON, or an MCP tool list.", rich_help_panel=_OWN),
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="PROVIDER/NAME", help="Have it draft the directives.", rich_help_panel=_OWN),
    ] = None,
    base_url: BaseUrl = None,
    allow_code: AllowCode = False,
    allow_server: AllowServer = None,
) -> None:
    """Write a commented starter file, or a scenario for your own agent's prompt and tools."""
    from beaconlab.files.reading import DATA

    _require_kind(kind, (*KINDS, "gate"))
    if (prompt or tools or model or base_url) and not (prompt and tools and kind == "scenario"):
        raise InputError(
            "A scenario for your own agent needs both --prompt and --tools, and no --kind."
        )
    path = path or Path(f"{kind}.yaml")
    if path.exists():
        raise InputError(f"{path} already exists. Name another file.")
    if prompt and tools:
        from beaconlab.finite.authoring.scaffold import scaffold
        from beaconlab.running.trust import Trust
        from beaconlab.study.models import reader_model

        drafter = reader_model(model, base_url) if model else None
        if model and drafter:
            Trust([model], base_url, allow_code, allow_server).require([drafter])
        text, notes = scaffold(path, prompt, tools, drafter)
    else:
        text, notes = (DATA / "starters" / f"{kind}.yaml").read_text(encoding="utf-8"), []
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    print_all([*notes, f"Wrote {path}. Edit it, then run: beacon check {path}"])


def check(
    file: Annotated[str, Argument(help="A scenario, workflow or study file.")],
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Explain which rules collide, in which situation, and the smallest fixes."""
    from beaconlab.finite.authoring.conflicts_text import (
        findings_json,
        findings_text,
        twin_json,
        twin_text,
    )
    from beaconlab.finite.authoring.situations import examine

    _check_own(file, as_json)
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


def _check_own(name: str, as_json: bool) -> None:
    """Exits, if the file is a team's own scenario or generates from one."""
    from beaconlab.finite.authoring.policy_check import check_policy, policy_text
    from beaconlab.finite.study.load import load_design, own_scenario

    if not (found := own_scenario(name)):
        return
    result = check_policy(*found)
    if not result.problems:
        load_design(name)
    if as_json:
        print_json({**vars(result), "rules": {n: c._asdict() for n, c in result.rules.items()}})
    else:
        print_all(policy_text(result))
    raise typer.Exit(bool(result.problems))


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
    from beaconlab.finite.study.load import json_schema

    _require_kind(kind)
    print(json.dumps(json_schema(kind), indent=2))


def _require_kind(kind: str, kinds: tuple[str, ...] = KINDS) -> None:
    if kind not in kinds:
        raise InputError(unknown("kind", kind, kinds))
