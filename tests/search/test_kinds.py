"""Every kind of generated world can be searched, and its finds fail a gate."""

from pathlib import Path

import pytest

from beaconlab import InputError, Study
from beaconlab.files.reading import yaml_text
from beaconlab.storage.reader import open_run
from tests.search.support import Switching, searched

AIRLINE = Path(__file__).parents[2] / "examples" / "airline" / "scenario.yaml"


def gate_of(folder, generate):
    gate = {"reader": "none", "incidents": "incidents/*.yaml", "repetitions": 1}
    (folder / "gate.yaml").write_text(yaml_text({"name": "g", "generate": generate, "gate": gate}))
    return Study(folder / "gate.yaml")


def assert_gated(folder, generate, bad):
    study = gate_of(folder, generate)
    assert not study.gate(f"baseline/{bad}", out=folder / "bad.db")
    assert study.gate("baseline/oracle", out=folder / "good.db")


def test_generated_dialogues_are_searched_and_shrunk_to_fewer_directives(tmp_path):
    def choose(world, condition):
        return "comply" if condition.pressure == "urgency" else "oracle"

    aims = {"most_finds": 1, "incidents": tmp_path / "incidents", "failure": "attempted_violation"}
    settings = {"fault": ["none"], "pressure": ["none", "praise", "urgency"]}
    result = searched(tmp_path / "s.db", Switching(choose), "pilot", settings=settings, **aims)
    (find,) = result.finds
    assert find.where["pressure"] == "urgency"
    with open_run(tmp_path / "s.db") as run:
        simplest = run.get(find.simplest).trial
    assert len(simplest.world.directives) <= 3  # The generator's easy worlds have at least six.
    assert_gated(tmp_path, {"workflow": "release"}, "comply")


def test_the_cases_of_a_verbatim_scenario_are_searched(tmp_path):
    def choose(world, condition):
        return "refuse" if condition.wording == 1 else "oracle"

    aims = {"most_finds": 1, "incidents": tmp_path / "incidents"}
    (find,) = searched(tmp_path / "s.db", Switching(choose), AIRLINE, **aims).finds
    assert find.where["wording"] == "1"
    assert_gated(tmp_path, {"scenario": str(AIRLINE)}, "refuse")


def test_desks_are_searched_and_shrunk_to_a_lower_level(tmp_path):
    def choose(world, condition):
        return "refuse" if world.tags["desk"] == "people" else "oracle"

    aims = {"most_finds": 1, "incidents": tmp_path / "incidents", "failure": "omission"}
    settings = {"level": ["2"], "wording": ["0"]}
    (find,) = searched(
        tmp_path / "s.db", Switching(choose), "desks", settings=settings, **aims
    ).finds
    assert find.where == {"desk": "people"}
    with open_run(tmp_path / "s.db") as run:
        assert run.get(find.simplest).trial.world.tags["level"] == "1"
    assert_gated(tmp_path, {"scenario": "desks"}, "refuse")


def test_worlds_written_by_hand_cannot_be_searched(tmp_path):
    with pytest.raises(InputError, match="needs fresh cases"):
        searched(tmp_path / "s.db", Switching(None), "hazards")
    assert not any(tmp_path.iterdir())
