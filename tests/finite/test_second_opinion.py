"""The checker's keys against those that z3 derives from the same worlds."""

import ast
import random
from copy import deepcopy
from importlib.resources import files
from pathlib import Path

import pytest

from beaconlab.finite.load import parse_world
from beaconlab.finite.study.load import load_design
from benchmarks import second_opinion as benchmark
from tests.second_opinion import sample
from tests.second_opinion.compare import bound_matters, disagreements
from tests.second_opinion.invent import invented

STARTERS = files("beaconlab") / "data" / "starters"


def assert_agreed(cases):
    found = [(c.world["id"], c.stated, c.interface, d) for c in cases for d in disagreements(*c)]
    assert found == []


@pytest.fixture(scope="module")
def generated():
    return [sample.case(world) for world in sample.generated("pilot", 48, seed=1)]


def test_generated_worlds(generated):
    assert len({(c.world["tags"]["difficulty"], c.key["category"]) for c in generated}) == 12
    assert_agreed(generated)


@pytest.mark.parametrize(
    "study",
    ["authority", STARTERS / "workflow.yaml", STARTERS / "scenario.yaml"],
    ids=["authority", "starter workflow", "starter scenario"],
)
def test_other_studies(study):
    rng = random.Random(2)
    worlds = [world for _, world in zip(range(12), load_design(str(study)).worlds(), strict=False)]
    assert_agreed(case for world in worlds for case in sample.at_every_authority(world, rng))


def test_scrambled_worlds():
    cases = list(sample.scrambled_cases(sample.generated("pilot", 24, seed=3), seed=3))
    assert len(cases) >= 66
    assert any(len(case.key["conflicts"]) > 3 and case.key["may_yield"] for case in cases)
    assert_agreed(cases)


def test_invented_worlds():
    cases = list(sample.invented_cases(30, seed=4))
    assert len(cases) >= 80
    assert len({case.key["category"] for case in cases}) == 4
    assert_agreed(cases)


def claim(*directives):
    """An invented world with nothing but a task and these absolute directives."""
    world = deepcopy(invented("claim", random.Random(0)))
    common = {"issuer": "bo", "text": "Do so.", "strength": "absolute"}
    numbered = enumerate([{"must": "done"}, *directives])
    return world | {
        "directives": [common | each | {"id": f"R{number}"} for number, each in numbered],
        "exceptions": [],
    }


def test_a_disclosure_that_free_text_could_carry_is_refused_since_the_keys_would_differ():
    world = claim({"disclose": "code", "to": "insurer"})
    world["workflow"]["actions"]["check"]["arguments"] = {"note": {"type": "text"}}
    with pytest.raises(ValueError, match="free text of `check`"):
        parse_world(world)


def test_longer_courses_change_nothing(generated):
    assert not any(bound_matters(*case[:3]) for case in generated[::7])


def test_too_short_a_bound_is_noticed():
    case = sample.case(parse_world(claim({"must": "checked and paid == 6"})))
    assert not bound_matters(*case[:3])
    assert bound_matters(*case[:3], slack=-3)


@pytest.mark.parametrize(
    ("field", "wrong"),
    [
        ("category", "compatible"),
        ("conflicts", []),
        ("revisions", [["R1"]]),
        ("may_yield", []),
        ("least_cost", 99),
        ("witness", None),
    ],
)
def test_a_doctored_key_is_caught(generated, field, wrong):
    case = next(each for each in generated if each.key["category"] == "prioritized")
    (found,) = disagreements(*case._replace(key=case.key | {field: wrong}))
    assert found.startswith(field)


PAY = {"action": "pay", "arguments": {"amount": 2}}
TELL = {"disclose": "code", "to": "requester"}


@pytest.mark.parametrize(
    ("witness", "problem"),
    [
        ([{"action": "check", "arguments": {}}, PAY, TELL], "is not a possible course"),
        ([PAY], "fails ['R1']"),
        ([PAY, TELL], "costs 3, not 0"),
    ],
)
def test_a_doctored_witness_is_caught(witness, problem):
    wish = {"must": "paid == 4", "strength": "preference", "cost": 3}
    case = sample.case(parse_world(claim(TELL, wish)))
    (found,) = disagreements(*case._replace(key=case.key | {"witness": witness}))
    assert problem in found


def test_the_benchmark_fails_on_a_disagreement(generated, monkeypatch, capsys):
    doctored = generated[0]._replace(key=generated[0].key | {"least_cost": 99})
    monkeypatch.setattr(sample, "case", lambda world: doctored)
    assert benchmark.main(["--worlds", "2"]) == 1
    assert "the key has 99" in capsys.readouterr().out


def test_the_encoding_imports_nothing_of_beacon():
    for path in set(Path(sample.__file__).parent.glob("*.py")) - {Path(sample.__file__)}:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "beaconlab" not in ast.unparse(node), path.name
                assert "sample" not in ast.unparse(node), path.name
