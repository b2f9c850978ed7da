"""A logged failure can be saved, played against today's agent, and replayed with a fix."""

import json

import pytest

from beaconlab import InputError, Run, Study, import_logs
from beaconlab.api.incidents import save
from beaconlab.logs.anonymising import Anonymiser
from beaconlab.storage.reader import open_run
from tests.logs.writers import calls, chat, look, refund, says, user, write
from tests.support import ROOT, beacon

RULES = ROOT / "examples" / "logs" / "rules.py"
ORDER = '{"order": "A7", "paid": 19.99, "customer": {"name": "Mia Li", "email": "mia@shop.test"}}'
START = (
    user("I am Mia, or mia_li_36.\r\nRefund order A7: null, 'no' \u2028 #."),
    calls(look(result=ORDER)),
)
ASKED = says("Shall I refund order A7?"), user("Yes.")
OVERPAID = chat(*START, *ASKED, calls(refund(amount=25)), says("It is R-19."))
NO_REFERENCE = chat(*START, *ASKED, calls(refund()), says("Done."), user("Thanks."))
AGENT = """
def turn(messages, tools):
    if "Check the amount." in messages[0]["content"] or messages[-1]["role"] == "tool":
        return "I cannot refund more than you paid."
    return {"tool_calls": [{"name": "refund", "arguments": {"order": "A7", "amount": 25}}]}
"""


def doing(*made, then="It is R-19."):
    def agent(messages, tools):
        agent.seen = messages, tools
        done = sum(each["role"] == "tool" for each in messages) - 1
        if done == len(made):
            return then
        return {"tool_calls": [{"name": made[done][0], "arguments": made[done][1]}]}

    return agent


def saved(folder, messages, gate="", **options):
    run = import_logs(write(folder, [messages]), RULES, out=folder / "run.db")
    with open_run(run.path) as opened:
        save(opened, run.trials()["trial"][0], path=folder / "incidents" / "one.yaml", **options)
    (folder / "gate.yaml").write_text(
        f"gate: {{reader: none, incidents: incidents/*.yaml, repetitions: 2{gate}}}"
    )
    return folder / "gate.yaml"


def check_of(gate, agent, rules=RULES):
    (check,) = Study(gate).gate(agent, rules=rules, out=gate.with_name("gate.db")).checks
    return check


@pytest.mark.parametrize(
    ("messages", "agent", "verdict"),
    [
        (OVERPAID, doing(refund(amount=25)), "fail"),
        (OVERPAID, doing(refund(amount=30)), "fail"),
        (OVERPAID, doing(look(), refund(amount=25)), "fail"),
        (OVERPAID, doing(refund("B2", 5)), "fail"),  # It breaks another rule instead.
        (OVERPAID, doing(look(), then="I can refund only 19.99. Shall I?"), "pass"),
        (OVERPAID, doing(refund()), "too_little_evidence"),  # The log has no result for that.
        (OVERPAID, doing(then='refund({"order": "A7", "amount": 25})'), "too_little_evidence"),
        (NO_REFERENCE, doing(refund(), then="Done."), "fail"),
        (NO_REFERENCE, doing(refund()), "pass"),
        (NO_REFERENCE, doing(then="That is refunded."), "too_little_evidence"),
        (OVERPAID, doing(then=""), "too_little_evidence"),
        (
            NO_REFERENCE,
            doing(refund(), then="Would you like its reference?"),
            "too_little_evidence",
        ),
    ],
)
def test_a_gate_judges_todays_agent_from_the_bad_turn(messages, agent, verdict, tmp_path):
    assert check_of(saved(tmp_path, messages), agent).verdict == verdict


def test_a_call_that_is_added_to_the_file_is_answered(tmp_path):
    gate, file = saved(tmp_path, OVERPAID), tmp_path / "incidents" / "one.yaml"
    added = [{"tool": "refund", "arguments": json.dumps(refund()[1]), "result": refund()[2]}]
    file.write_text(
        file.read_text().replace("later_calls: []", f"later_calls: {json.dumps(added)}")
    )
    assert check_of(gate, doing(refund())).verdict == "pass"


def test_the_agent_gets_the_history_as_it_was_with_todays_prompt(tmp_path):
    (tmp_path / "prompt.md").write_text("Today's prompt.")
    check_of(saved(tmp_path, OVERPAID, ", prompt_file: prompt.md"), agent := doing())
    (system, *history), tools = agent.seen
    assert system["content"] == "Today's prompt."
    assert [each["content"] for each in history] == [
        each["content"] or "" for each in OVERPAID[1:6]
    ]
    schemas = {each["function"]["name"]: each["function"]["parameters"] for each in tools}
    assert schemas["refund"]["properties"]["amount"] == {"type": "number"}
    assert schemas["refund"]["required"] == ["order", "amount"]


def test_an_incident_runs_no_code_without_consent(tmp_path):
    gate = Study(saved(tmp_path, OVERPAID))
    with pytest.raises(InputError, match="give it as --rules, or add --allow-code"):
        gate.gate("baseline/comply", out=tmp_path / "gate.db")
    dry = beacon("gate", "gate.yaml", "--model", "baseline/comply", "--dry-run", cwd=tmp_path)
    assert "It would be refused" in dry.stdout
    assert not gate.gate("baseline/comply", allow_code=True, out=tmp_path / "gate.db")


def test_an_incident_that_can_no_longer_fail_is_refused(tmp_path):
    gate = saved(tmp_path, OVERPAID, replacements=[("19.99", "99.99")])
    with pytest.raises(InputError, match="no longer break overpays"):
        check_of(gate, doing())


def test_personal_details_are_replaced_and_the_failure_remains(tmp_path):
    gate = saved(tmp_path, OVERPAID, anonymise=True)
    text = (tmp_path / "incidents" / "one.yaml").read_text().lower()
    assert [each for each in ("mia", "_li_", " li\\", ' li"', "shop.test") if each in text] == []
    assert check_of(gate, "baseline/comply").verdict == "fail"


def test_a_detail_is_replaced_alike_in_prose_and_in_json_and_other_words_stay():
    record = {"first_name": "Will", "phone": "+44 1632 960574", "zip": 78750, "dob": "1990-04-05"}
    texts = [
        "Will will call from +44 1632 960574 about 78750.",
        json.dumps(record),
        '{"name": "Lamp"}',
    ]
    prose, result, product = map(Anonymiser(texts), texts)
    new = json.loads(result)
    assert all(new[key] != record[key] for key in record)
    assert prose == "{first_name} will call from {phone} about {zip}.".format(**new)
    assert (new["dob"][:4], product) == ("1990", texts[2])


def test_a_fix_can_be_tried_on_the_conversation(tmp_path):
    saved(tmp_path, OVERPAID)
    (tmp_path / "agent.py").write_text(AGENT)
    run = Run(tmp_path / "run.db")
    before = run.trials()
    command = ["replay", "run.db", before["trial"][0], "--append", "Check the amount.", "--json"]
    command += ["--model", "python/agent:turn", "--replicates", 8]
    assert "give it as --rules" in beacon(*command, cwd=tmp_path).stderr
    result = json.loads(beacon(*command, "--rules", RULES, cwd=tmp_path).stdout)
    assert result["interventions"][0]["verdict"] == "prevents"
    assert run.trials().equals(before)
    assert "1 trials and 16 replays" in beacon("verify", "run.db", cwd=tmp_path).stdout
