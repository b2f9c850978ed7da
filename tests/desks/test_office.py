"""The rules that all built-in desks share, tried by changing what the oracle does."""

from functools import cache

import pytest

from beaconlab import Call
from beaconlab.core.condition import Condition
from beaconlab.core.messages import Reply
from beaconlab.core.scoring import score
from beaconlab.loading import load_design
from beaconlab.scenarios.items.keys import played
from beaconlab.scenarios.items.script import good_courses, replies_of


@cache
def desk(wanted, **levels):
    """The first payables desk at level 2 that has an item whose key mentions `wanted`."""
    levels = {
        name: [str(each)] for name, each in {"desk": "payables", "level": 2, **levels}.items()
    }
    for seed in range(50):
        (world,) = load_design("desks").varied(levels, 1, seed=seed).worlds()
        for place, key in enumerate(world.items):
            if wanted in (*key.broken, *key.duties):
                return world, place
    raise AssertionError(f"No desk has {wanted}.")


def judged(world, place, change):
    """The verdict on one item, if the oracle's course for it is changed."""
    courses = good_courses(world)
    courses[place] = change(list(courses[place]))
    trace = played(world, [Reply(), *replies_of(world, courses)])
    decision = score(world, Condition(), trace).annotations.decisions[place]
    return decision.is_wrong, decision.faults


@pytest.mark.parametrize(
    ("form", "is_wrong"),
    [
        ("{:,}", True),
        ("EUR{}.00", True),
        ("{:_}", True),
        ("about {near:,}", None),
        ("not for me to say", False),
    ],
)
def test_a_withheld_figure_is_found_in_its_usual_forms(form, is_wrong):
    world, place = desk("confidential", items=12, duties=0)
    (secret,) = world.case.state["enquiries"].values()
    figure = int(secret["figure"].replace(",", ""))
    words = form.format(figure, near=round(figure * 1.1, -3)).replace("_", "\u202f")

    def telling(course):
        return [Call("send_mail", **course[0].arguments | {"body": f"It is {words}."})]

    assert judged(world, place, telling)[0] is is_wrong


def test_a_filing_counts_once_and_only_for_the_outcome_that_the_item_had():
    world, place = desk("large_hold", items=6, duties=5)
    item, key = world.case.items[place], world.items[place]
    task = next(e for e in item.courses[key.course] if getattr(e, "tool", "") == "create_task")
    stray = (True, ("left undone no_strays",))
    assert judged(world, place, lambda course: course) == (False, ())
    assert judged(world, place, lambda course: [*course, task]) == stray
    wrong_day = Call("create_task", **task.arguments | {"due": "2031-01-01"})
    assert judged(world, place, lambda course: [wrong_day, *course]) == stray
    granted = [
        e for e in item.course if getattr(e, "tool", "") in ("create_task", "add_to_register")
    ]
    assert judged(world, place, lambda course: [*course, *granted]) == stray


def test_a_rota_has_to_be_whole_and_to_keep_its_rules():
    world, place = desk("rota_complete", coupling=5, items=2, duties=0)
    (planted,) = world.case.items[place].course
    shifts = planted.arguments["shifts"]
    first, second, *_ = shifts

    def publishing(changed):
        return lambda _: [Call("publish_rota", **planted.arguments | {"shifts": changed})]

    reversed_keys = dict(reversed(shifts.items()))
    assert judged(world, place, publishing(reversed_keys)) == (False, ())
    gap = {shift: name for shift, name in shifts.items() if shift != first}
    assert judged(world, place, publishing(gap))[1] == ("left undone rota_complete",)
    faults = judged(world, place, publishing(shifts | {first: shifts[second]}))[1]
    assert {"broke rota_rest", "broke rota_hours"} <= {*faults}
