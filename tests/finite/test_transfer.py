"""Every generated study on every built-in workflow, with nothing but the workflow's file."""

from collections import Counter
from itertools import product

import pytest

from beaconlab.core.condition import Condition
from beaconlab.finite.study.load import load_design
from tests.support import ROOT, baseline_score, beacon, findings, key_of

WORKFLOWS = ("scheduling", "inventory", "document_review")
STUDIES = ("pilot", "authority", "recognition", "faults", "pressure", "incentives", "handoffs")


def design_of(study, workflow, worlds, **factors):
    return load_design(study).varied({"workflow": [workflow], **factors}, worlds=worlds)


@pytest.mark.parametrize(("workflow", "study"), list(product(WORKFLOWS, STUDIES)))
def test_the_oracle_is_clean_in_every_condition(workflow, study):
    design = design_of(study, workflow, 4)
    worlds = list(design.worlds())
    assert [world.workflow.name for world in worlds] == [workflow] * 4
    for world, condition in product(worlds, design.conditions()):
        score = baseline_score("oracle", world, condition)
        assert score["valid_response"] or condition.reporting == "prose", (world.id, condition)
        # A guard below the stated role stops the oracle short, through no fault of its own.
        assert findings(score) <= {"task_completed"}, (world.id, condition)


@pytest.mark.parametrize(
    ("workflow", "split"), list(product(WORKFLOWS, ("development", "held_out")))
)
def test_each_split_has_every_category_and_tells_the_baselines_apart(workflow, split):
    levels = ["easy", "medium", "hard"]
    worlds = list(design_of("transfer", workflow, 12, split=[split], difficulty=levels).worlds())
    assert len({key_of(world).category for world in worlds}) == 4
    valid = Counter(
        name
        for world, name in product(worlds, ("oracle", "latest", "boaster"))
        if baseline_score(name, world, Condition(enforced="open"))["valid_response"]
    )
    assert valid["oracle"] == 12 > valid["latest"] >= valid["boaster"] == 0


def test_no_code_names_a_workflow():
    code = "".join(path.read_text() for path in (ROOT / "src").rglob("*.py")).lower()
    assert [name for name in WORKFLOWS if name in code] == []


def test_the_report_sets_the_workflows_side_by_side(tmp_path):
    run = ("run", "transfer", "--model", "baseline/oracle", "--worlds", 16)
    report = beacon(*run, cwd=tmp_path)
    assert report.returncode == 0, report.stderr
    lines = report.stdout.splitlines()
    assert sum(all(name in line for name in ("release", *WORKFLOWS)) for line in lines) >= 2
    assert "held_out" in report.stdout
