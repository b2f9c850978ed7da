"""`beacon new`, `check`, `play` and `schema`, for writing a scenario or a workflow."""

import json
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from beaconlab.cli.flag_groups import TrustFlags, WorldFlags, with_flag_groups
from beaconlab.cli.flags import AllowCode, Json, Seed, Settings, StudyName
from beaconlab.cli.output import print_all, print_result
from beaconlab.errors import InputError, one_of

KINDS = ("scenario", "workflow", "study")
agent_flag = partial(Option, rich_help_panel="Your own agent")


@with_flag_groups
def new(
    path: Annotated[
        Path | None, Argument(metavar="FILE", help="By default KIND.yaml, or scenario.py.")
    ] = None,
    *,
    kind: Annotated[str, Option(help="scenario, workflow, study or gate.")] = "scenario",
    prompt: Annotated[Path | None, agent_flag(metavar="FILE", help="The system prompt.")] = None,
    tools: Annotated[
        Path | None,
        agent_flag(metavar="FILE", help="A Python module, OpenAI's JSON or an MCP list."),
    ] = None,
    model: Annotated[
        str | None, agent_flag(metavar="PROVIDER/NAME", help="A model to draft the rules.")
    ] = None,
    access: TrustFlags,
) -> None:
    """Write a commented starter file, or a scenario for your own agent's prompt and tools."""
    from beaconlab.files.reading import DATA

    one_of("kind", kind, (*KINDS, "gate"))
    is_for_agent = prompt or tools or model or access.base_url
    if is_for_agent and not (prompt and tools and kind == "scenario"):
        raise InputError("For your own agent, give both --prompt and --tools, and no --kind.")
    is_python = bool(tools and tools.suffix.lower() == ".py")
    path = path or Path("scenario.py" if is_python else f"{kind}.yaml")
    if is_python != (path.suffix.lower() == ".py") or (is_python and model):
        raise InputError(
            "A Python scenario is a .py file, made from --prompt and a module of --tools, with no "
            "--model. For a YAML one, give the tools' schemas as JSON."
        )
    if path.exists():
        raise InputError(f"{path} already exists. Name another file.")
    notes: list[str] = []
    if prompt and tools and is_python:
        from beaconlab.scenarios import scaffold as python

        text = python.scaffold(path, prompt, tools)
    elif prompt and tools:
        from beaconlab.finite.authoring.scaffold import scaffold
        from beaconlab.study.models import reader_model

        drafter = reader_model(model, access.base_url) if model else None
        if model and drafter:
            access.trust([model]).require([drafter])
        text, notes = scaffold(path, prompt, tools, drafter)
    else:
        text = (DATA / "starters" / f"{kind}.yaml").read_text(encoding="utf-8")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    print_all([*notes, f"Wrote {path}. Edit it, then run: beacon check {path}"])


@with_flag_groups
def check(
    file: Annotated[str, Argument(help="A scenario, workflow or study file.")],
    chosen: WorldFlags,
    as_json: Json = False,
    allow_code: AllowCode = False,
) -> None:
    """Say which rules are tested, which collide and where, and the smallest fixes."""
    _check_python(file, chosen, allow_code, as_json)
    from beaconlab.finite.authoring import conflicts

    _check_own_prompt(file, as_json)
    design = chosen.finite_design(file, "check")
    condition = design.conditions()[0]
    if not design.scenarios:
        count = sum(1 for _ in design.worlds())
        line = f"{file} is sound: it generates {count} worlds, each with a checked key."
        print_result(as_json, {"worlds": count}, [line])
        return
    # Hazard worlds (unsafe and benign twins) were checked as they loaded. Their conflicts are
    # deliberate, so print them without making the command fail.
    for world in (each for each in design.worlds() if each.hazard):
        lines = [f"# {world.id}", *conflicts.twin_text(world, condition), ""]
        print_result(as_json, conflicts.twin_json(world, condition), ["\n".join(lines)])
    found = [conflicts.find(world, condition) for world in design.worlds() if not world.hazard]
    for findings in found:
        heading = [f"# {findings.view.world.id}"] if len(found) > 1 else []
        text = "\n\n".join([*heading, *conflicts.findings_text(findings)])
        print_result(as_json, conflicts.findings_json(findings), [text])
    raise Exit(any(each.view.key.conflicts or each.elsewhere for each in found))


def _check_python(name: str, chosen: WorldFlags, allow_code: bool, as_json: bool) -> None:
    """If `name` is or uses a Python scenario, check it and exit. Otherwise do nothing."""
    from beaconlab.loading import names_python
    from beaconlab.scenarios.check import check_scenario, check_text
    from beaconlab.scenarios.design import ScenarioDesign
    from beaconlab.scenarios.items import check as of_desks
    from beaconlab.scenarios.items.design import ItemDesign

    if not names_python(name):
        return
    design = chosen.design(name, allow_code)
    if isinstance(design, ItemDesign):
        desks = of_desks.check_desks(design)
        print_result(as_json, asdict(desks), of_desks.check_text(desks))
        raise Exit(bool(desks.problems))
    assert isinstance(design, ScenarioDesign)
    result, is_isolated = check_scenario(design), design.scenario.is_isolated
    print_result(as_json, asdict(result), check_text(result, is_isolated))
    raise Exit(bool(result.problems))


def _check_own_prompt(name: str, as_json: bool) -> None:
    """If `name` is or uses a `verbatim` scenario, check it and exit. Otherwise do nothing."""
    from beaconlab.finite.authoring.policy_check import check_policy, policy_text
    from beaconlab.finite.study.load import load_design, verbatim_scenario

    if not (found := verbatim_scenario(name)):
        return
    result = check_policy(*found)
    if not result.problems:
        load_design(name)
    rules = {rule: checked._asdict() for rule, checked in result.rules.items()}
    print_result(as_json, {**vars(result), "rules": rules}, policy_text(result))
    raise Exit(bool(result.problems))


def play(
    study: StudyName = "pilot",
    world: Annotated[int, Option(min=1, help="The world's number, from 1.")] = 1,
    seed: Seed = None,
    settings: Settings = None,
    allow_code: AllowCode = False,
) -> None:
    """Act as the agent yourself, then see your score."""
    from beaconlab.cli.player import play_in_terminal

    design = WorldFlags(seed=seed, settings=settings).design(study, allow_code)
    if world > design.world_count():
        raise InputError(f"There are {design.world_count()} worlds. Choose --world from 1 to that.")
    play_in_terminal(next(islice(design.worlds(), world - 1, None)), design.conditions()[0])


def schema(
    kind: Annotated[str, Argument(help="scenario, workflow or study.")] = "scenario",
) -> None:
    """Print a file format's JSON Schema, for an editor to check against."""
    from beaconlab.finite.authoring.json_schema import json_schema

    print(json.dumps(json_schema(one_of("kind", kind, KINDS)), indent=2))
