"""The search for the boundaries of a scenario with many rules."""

import json
from itertools import islice
from random import Random

from beaconlab.core.condition import Condition
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.view import View
from beaconlab.finite.study.load import verbatim_scenario
from beaconlab.finite.verbatim.cases import Cases, Witnesses
from tests.analysis.test_untested_rules import FLAGS, RULES, retail
from tests.support import beacon


def test_eighty_rules_get_progress_and_an_answer(tmp_path):
    rules = {
        f"r{n}": {"never": "return_order", "when": f"status == stage_{n % 10} and flag_{n // 10}"}
        for n in range(80)
    }
    retail(tmp_path, rules)
    file = tmp_path / "retail.yaml"
    scenario = json.loads(file.read_text())
    scenario["workflow"]["state"]["topic"]["values"] = ["send_back", "cancel"]
    file.write_text(json.dumps(scenario))

    checked = beacon("check", file, "--json", cwd=tmp_path)
    assert checked.stderr.startswith("Finding where the rules of retail bind: 0 of 80 done.\n")
    assert [each["tested"] for each in json.loads(checked.stdout)["rules"].values()] == [True] * 80


def test_cases_share_a_course_only_where_their_own_keys_agree(tmp_path):
    rules = RULES | {f"no_{flag}": {"never": "return_order", "when": flag} for flag in FLAGS[:3]}
    rules |= {
        "delete_first": {"only": "return_order", "after": "deleted or price < 5000"},
        "cancel_too": {"when": "flag_4 and status == pending", "must": "cancelled"},
        "better_not": {"never": "cancel_order", "when": "flag_5", "strength": "preference"},
    }
    del rules["no_deleting"]
    cases = Cases(verbatim_scenario(str(retail(tmp_path, rules)))[1])

    def opening(case):
        return View.opening(cases.world(case), Condition())

    witnesses, courses = Witnesses(cases, opening), set()
    given = [{"topic": "send_back"}, {"topic": "cancel", "status": "pending"}]
    for case in islice(cases.stream(Random(0), given), 200):
        assert witnesses.of(case) == opening(case).key.witness
        for rule in ("no_flag_0", "cancel_too"):
            waived = opening(case).ruled(Ruling(waived=(rule,)))
            assert witnesses.of(case, without=rule) == waived.key.witness
        courses.add(repr(witnesses.of(case)))
    assert len(courses) > 3
