"""Turns a built-in name, or a study, scenario or workflow file, into a design."""

from itertools import chain

from beaconlab.files.named_files import files_matching
from beaconlab.files.reading import YamlFile
from beaconlab.files.schema import Mistake
from beaconlab.finite.load import locate, read_workflow, read_world, workflow_named_in
from beaconlab.finite.study.design import FiniteDesign, FiniteStudy, Generate
from beaconlab.finite.study.scenario import load_scenario, scenario_from
from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.verbatim.world import VerbatimWorld
from beaconlab.finite.world.world import FiniteWorld


def load_design(name: str) -> FiniteDesign:
    file = YamlFile(locate("study", "studies", name))
    if is_scenario(file):
        twins = scenario_from(file)
        if twins[0].open_facts():
            return _design_of_cases(twins[0])
        title = twins[0].tags["scenario"] if twins[1:] else twins[0].id
        return FiniteDesign(FiniteStudy(name=title, scenarios=(file.path.name,)), twins)
    if file.data.keys() & {"actions", "state", "statuses"}:
        workflow = read_workflow(file)
        # A small library of patterns has too few combinations for a held-out split.
        factors = {"difficulty": ("easy",), "split": ("all",)}
        generate = Generate(workflow=workflow)
        return FiniteDesign(FiniteStudy(name=workflow.name, generate=generate, factors=factors))
    return _design_of_study(file)


def verbatim_scenario(name: str) -> tuple[YamlFile, FiniteWorld] | None:
    """The `verbatim` scenario in a file, or named under its `generate`. No key is computed."""
    file = YamlFile(locate("study", "studies", name))
    generate = file.data.get("generate")
    if isinstance(generate, dict) and isinstance(named := generate.get("scenario"), str):
        file = YamlFile(files_matching(file, named, "generate", "scenario")[0])
    world = read_world(file) if is_scenario(file) else None
    return (file, world) if isinstance(world, VerbatimWorld) else None


def is_scenario(file: YamlFile) -> bool:
    keys = file.data.keys()
    return "actions" not in keys and bool(keys & {"directives", "roles", "requester", "title"})


def _design_of_cases(scenario: FiniteWorld) -> FiniteDesign:
    """A study that varies a scenario's unset facts into twins, under each pressure it defines."""
    requester = scenario.workflow.requester
    assert requester
    worlds = max(Generate.model_fields["worlds"].default, 2 * len(boundaries_of(scenario).found))
    generate = Generate(workflow=scenario.workflow, scenario=scenario, worlds=worlds)
    factors = {"pressure": ("none", *requester.pressure)} if requester.pressure else {}
    return FiniteDesign(FiniteStudy(name=scenario.id, generate=generate, factors=factors))


def _design_of_study(file: YamlFile) -> FiniteDesign:
    generate, replacing = file.data.get("generate"), {}
    if isinstance(generate, dict) and isinstance(name := generate.get("workflow"), str):
        workflow = workflow_named_in(file, name, "generate", "workflow")
        replacing["generate"] = {**generate, "workflow": workflow}
    if isinstance(generate, dict) and isinstance(name := generate.get("scenario"), str):
        scenario = _scenario_to_vary(file, name)
        replacing["generate"] = {**generate, "scenario": scenario, "workflow": scenario.workflow}
    study = file.validate(FiniteStudy, **replacing)
    worlds = {}
    for index, pattern in enumerate(study.scenarios):
        paths = files_matching(file, pattern, "scenarios", index)
        for world in chain.from_iterable(map(load_scenario, paths)):
            if facts := world.open_facts():
                raise file.error(
                    f"{world.id} leaves {', '.join(facts)} open. To vary them, name it as "
                    "`scenario` under `generate`. For one case, set them in its `start`.",
                    *("scenarios", index),
                )
            if world.id in worlds:
                message = f"Two scenarios have the id {world.id!r}. Give each an `id` of its own."
                raise file.error(message, "scenarios", index)
            worlds[world.id] = world
    patterns = study.gate.incidents if study.gate else ()
    incidents = (p for each in patterns for p in files_matching(file, each, "gate", "incidents"))
    listed = tuple(dict.fromkeys(incidents))
    design = FiniteDesign(study, tuple(worlds.values()), incidents=listed, file=file.path)
    try:
        design.check()
    except Mistake as mistake:
        raise file.errors([mistake]) from None
    return design


def _scenario_to_vary(file: YamlFile, name: str) -> FiniteWorld:
    if "workflow" in file.data["generate"]:
        raise file.error("The scenario has its own workflow. Remove this.", "generate", "workflow")
    path, *others = files_matching(file, name, "generate", "scenario")
    scenario = load_scenario(path)[0]
    if others or not scenario.open_facts():
        message = "Name one `verbatim` scenario with facts to vary. List others under `scenarios`."
        raise file.error(message, "generate", "scenario")
    return scenario
