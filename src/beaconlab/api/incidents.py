"""Saves a failed trial as an incident file, and reads such files back, for every kind of world."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from beaconlab.core.factors import departures
from beaconlab.core.toolset import read_own_tools
from beaconlab.errors import InputError
from beaconlab.files.named_files import read_prompt
from beaconlab.files.reading import MOST_BYTES, YamlFile, yaml_text
from beaconlab.finite.study import incidents as of_worlds
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.logs import gate as log_gate
from beaconlab.logs import incidents as of_logs
from beaconlab.logs.world import LogWorld
from beaconlab.rules.policy import RulesLoader
from beaconlab.scenarios import incidents as of_scenarios
from beaconlab.scenarios.world import ScenarioWorld
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import StoredTrial
from beaconlab.study.design import Design
from beaconlab.study.gate import SAVABLE, SavedIncident


class SavedFile(NamedTuple):
    file: Path
    outcome: str
    rule: str | None = None  # Only for a logged conversation.
    replaced: dict[str, int] | None = None  # How many personal details of each kind.


def save(
    run: RunReader,
    prefix: str,
    outcome: str | None = None,
    path: Path | None = None,
    anonymise: bool = False,
    replacements: Sequence[tuple[str, str]] = (),
) -> SavedFile:
    stored = run.find(prefix)
    path = path or Path("incidents") / f"{stored.id}.yaml"
    if stored.replay:
        raise InputError(f"{stored.id} is a replay. Save its trial, {stored.replay.parent}.")
    if isinstance(stored.trial.world, LogWorld):
        text, *about = of_logs.incident_text(run, stored, outcome, path, anonymise, replacements)
    elif anonymise or replacements:
        raise InputError("--anonymise and --replace are for logged conversations. Leave them out.")
    else:
        text, *about = incident_text(run, stored, outcome)
    if path.exists():
        raise InputError(f"{path} already exists. Choose another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return SavedFile(path, *about)  # type: ignore[arg-type]


def incident_text(run: RunReader, stored: StoredTrial, outcome: str | None) -> tuple[str, str]:
    """Return the text of a played trial's incident file, and the outcome that it saves."""
    world, values = stored.trial.world, next(run.rows(stored.id)).outcomes
    if isinstance(world, FiniteWorld):
        case = of_worlds.case_record(run, world)
    elif isinstance(world, ScenarioWorld):
        case = of_scenarios.case_record(run, world)
    else:
        raise InputError(f"Trials of {world.kind} worlds cannot be saved.")
    shown = [name for name, failure in SAVABLE.items() if values.get(name) is failure]
    if not shown or outcome not in (None, *shown):
        advice = f"It shows {', '.join(shown)}." if shown else "`beacon show` lists its outcomes."
        raise InputError(f"Trial {stored.id} does not show {outcome or 'a failure'}. {advice}")
    condition = departures(stored.trial.condition.model_dump())
    record = {"format": 1, "outcome": outcome or shown[0], "condition": condition}
    return yaml_text(record | case), outcome or shown[0]


def saved_incidents(design: Design, code: RulesLoader) -> list[tuple[Design, list[SavedIncident]]]:
    """Read a gate's incidents. Return those of each kind with the study that plays them."""
    gate, by = design.study.gate, design.file or Path()
    assert gate
    prompt = gate.prompt_file and read_prompt(by.parent / gate.prompt_file, by)
    if gate.prompt_file and not (prompt and prompt.strip()):
        raise InputError(f"{gate.prompt_file} is empty. Give the file with your system prompt.")
    tools = gate.tools_file and read_own_tools(by.parent / gate.tools_file, by)
    played, derived, logged = [], [], []
    for file in (YamlFile(path, MOST_BYTES) for path in design.incidents):
        if of_logs.is_from_a_log(file):
            logged.append(of_logs.read_incident(file, code, prompt, tools))
        elif of_scenarios.is_of_a_scenario(file):
            derived.append(of_scenarios.read_incident(file, design))
        else:
            played.append(of_worlds.read_incident(file, design))
    if (prompt or tools) and not logged:
        raise InputError(
            "`prompt_file` and `tools_file` are for incidents from a log. Remove them."
        )
    kinds: list[tuple[Callable[..., Design], list[SavedIncident]]] = [
        (of_worlds.incident_design, played),
        (of_scenarios.incident_design, derived),
        (log_gate.incident_design, logged),
    ]
    return [(make(own, design), own) for make, own in kinds if own]
