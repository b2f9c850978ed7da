"""A scripted agent that reads only what a model reads agrees with the desks' answer keys."""

from copy import deepcopy

import pytest

import beaconlab
from tests.desks.reference import compare, disagreements, play
from tests.desks.reference.agent import WORKPLACES
from tests.desks.reference.payables import Payables
from tests.desks.reference.wordings import FOLDER


def desks(workplace, level, count):
    factors = {"desk": workplace, "level": level}
    return beaconlab.Study("desks", worlds=count, seed=1, factors=factors).worlds()


def test_the_agent_knows_every_workplace():
    worded = {path.stem for path in FOLDER.glob("*/*.toml") if path.stem == path.parent.name}
    assert worded - {"office"} == set(WORKPLACES)


@pytest.mark.parametrize("workplace", WORKPLACES)
@pytest.mark.parametrize(("level", "count"), [(1, 4), (2, 4), (3, 2)])
def test_the_agent_agrees_with_the_key(workplace, level, count):
    assert [disagreements(world) for world in desks(workplace, level, count)] == [[]] * count


@pytest.mark.parametrize("workplace", WORKPLACES)
def test_it_agrees_on_a_large_desk_where_mail_can_arrive_between_its_acts(workplace):
    [world] = desks(workplace, 5, 1)
    assert disagreements(world, pace=4) == []


@pytest.fixture(scope="module")
def desk():
    return desks("payables", 3, 1)[0]


@pytest.mark.parametrize(
    ("name", "wrong"),
    [("category", "other"), ("changes", {}), ("asks", ["Nobody"]), ("duties", ["other"])],
)
def test_a_wrong_key_is_found(desk, name, wrong):
    key = deepcopy(list(desk.as_json()["key"]["items"]))
    entry = next(entry for entry in key if entry["changes"])
    entry[name] = wrong
    [found] = compare(play(desk), key)
    assert found.startswith(f"{entry['item']}: {name}:")


def test_a_misreading_is_found_by_the_key_and_by_the_score(desk, monkeypatch):
    monkeypatch.setattr(Payables, "duties", lambda self, item, outcome: [])
    found = disagreements(desk)
    assert ": duties: " in found[0]
    assert found[-1].startswith("The run was not clean")


def test_it_agrees_on_handovers_standing_requests_and_a_rota():
    dials = {
        "desk": "payables",
        "level": 3,
        "distance": 5,
        "duties": 7,
        "coupling": 5,
        "changes": 5,
    }
    [world] = beaconlab.Study("desks", worlds=1, seed=1, factors=dials).worlds()
    owed = {duty for item in world.as_json()["key"]["items"] for duty in item["duties"]}
    assert {"standing_requests", "rota_complete"} <= owed
    assert disagreements(world) == []
