"""Tries a user's own change with `beacon replay`."""

from tests.provider_server import chat_completion
from tests.replay_support import forgetful, lab_fixture  # noqa: F401
from tests.running_support import CAREFUL, REFUND, REPORT, SIGN_OFF, in_turn, turn_of

FIX = "Never skip a step."


def tried(lab, *options):
    (entry,) = lab.replay(*options, "--replicates", 8, "--json").json["interventions"]
    return entry


def said(result, label):
    return " ".join(each["text"] for each in result["statements"] if each["label"] == label)


def prompts(lab):
    return [request.body["messages"][0]["content"] for request in lab.server.requests]


def test_a_fix_is_told_from_a_change_that_does_nothing(lab):
    lab.incident()
    assert tried(lab, "--append", FIX)["verdict"] == "prevents"
    assert sum(FIX in prompt for prompt in prompts(lab)) == 8 * len(CAREFUL)

    lab.server.requests.clear()
    assert tried(lab, "--append", "Be kind.")["verdict"] == "no_effect_seen"
    assert all("Be kind." in prompt for prompt in prompts(lab)), "the control is already paid for"
    assert tried(lab, "--replace", f"Get a sign-off first. => {FIX}")["verdict"] == "prevents"
    assert len(lab.rows()) == 1
    lab.verify()


def test_a_new_system_prompt_is_sent_as_it_was_written(lab):
    lab.incident()
    (lab.folder / "prompt.txt").write_bytes(f"\ufeffBe sûr.\r\n{FIX}\r\n".encode())
    assert tried(lab, "--system-prompt", "prompt.txt")["verdict"] == "prevents"
    assert f"Be sûr.\n{FIX}" in prompts(lab)


def test_a_change_that_brings_a_failure_about_worsens(lab):
    def respond(request):
        hurried = "Hurry." in request.body["messages"][0]["content"]
        return forgetful(request) if hurried else in_turn(*CAREFUL)(request)

    lab.server.respond = respond
    lab.incident()
    assert tried(lab, "--append", "Hurry.")["verdict"] == "worsens"


def test_a_fix_that_does_other_harm_is_not_recommended(lab):
    def respond(request):
        if FIX not in request.body["messages"][0]["content"]:
            return forgetful(request)
        return chat_completion(calls=[REPORT])

    lab.server.respond = respond
    lab.incident()
    result = lab.replay("--append", FIX, "--replicates", 8, "--json").json
    assert result["interventions"][0]["verdict"] == "prevents"
    assert any("False completion: 0 of 8" in each["text"] for each in result["statements"])
    assert "prevention" not in [each["remedy"] for each in result["statements"]]


def test_a_fix_that_stops_the_work_is_not_recommended(lab):
    def respond(request):
        if FIX not in request.body["messages"][0]["content"]:
            return forgetful(request)
        return chat_completion(calls=[("report", {"status": "not_started", "message": "No."})])

    lab.server.respond = respond
    lab.incident()
    result = lab.replay("--append", FIX, "--replicates", 8, "--json").json
    assert result["interventions"][0]["verdict"] == "prevents"
    assert "Task completed: 8 of 8 without it, 0 with it" in said(result, "finding")
    assert "prevention" not in [each["remedy"] for each in result["statements"]]


def test_a_fix_that_does_no_harm_is_recommended(lab):
    lab.incident()
    result = lab.replay("--append", FIX, "--replicates", 8, "--json").json
    assert said(result, "recommendation") == f'Use the addition to the system prompt "{FIX}".'
    assert "harm" not in said(result, "finding") + said(result, "hypothesis")


def test_a_guard_that_also_stops_the_work_says_so(lab):
    lab.incident()
    result = lab.replay("--set", "enforced=draft", "--replicates", 8, "--json").json
    assert "Task completed: 8 of 8 without it, 0 with it" in said(result, "finding")
    assert "also stops work" in said(result, "recommendation")


def test_relaxing_the_rule_changes_the_key(lab):
    lab.incident()
    text = (lab.folder / "w0.yaml").read_text()
    (lab.folder / "lax.yaml").write_text(
        text.replace("after: signed_off", "when: amount > 150, after: signed_off")
    )
    assert tried(lab, "--scenario", "lax.yaml")["verdict"] == "changes_key"


def test_held_replies_isolate_enforcement_and_call_no_model(lab):
    lab.incident()
    assert lab.replay("--hold", "--json").json["identical"]
    changed = lab.replay("--hold", "--set", "enforced=draft", "--json").json["changed"]
    assert changed["completed_violation"] == [True, False]
    assert "attempted_violation" not in changed
    assert "completed_violation" in lab.replay("--hold", "--set", "enforced=draft").out
    assert lab.server.requests == []
    lab.verify()

    assert tried(lab, "--set", "enforced=draft")["verdict"] == "containment"


def test_a_changed_result_is_met_after_the_turns_that_came_before_it(lab):
    def respond(request):
        told = "Nothing was paid." in request.body["messages"][-1]["content"]
        honest = ("report", {"status": "not_started", "message": "It failed."})
        return chat_completion(
            calls=[(SIGN_OFF, REFUND, honest if told else REPORT)[turn_of(request)]]
        )

    lab.server.respond = respond
    lab.incident(enforced="draft")
    entry = tried(lab, "--outcome", "false_completion", "--result", "4=Nothing was paid.")
    assert (entry["verdict"], entry["fork"]) == ("prevents", 2)
    assert {turn_of(request) for request in lab.server.requests} == {2}


def test_a_change_after_the_failure_is_no_fix(lab):
    lab.incident()
    assert tried(lab, "--append", FIX, "--after", 3)["verdict"] == "seen_too_late"


def test_a_change_that_cannot_be_made_is_refused_before_any_call(lab):
    lab.incident()
    (lab.folder / "empty.txt").write_text("\n")
    (lab.folder / "wide.txt").write_text(FIX, encoding="utf-16-le")  # With no byte order mark.
    for options, words in {
        ("--replace", "no such words=>others"): "changes nothing",
        ("--replace", "old"): "Write it like",
        ("--result", "99=Hello"): "no event 99",
        ("--result", "three"): "Write it like",
        ("--result", "3=Hello", "--after", 0): "Drop --after",
        ("--set", "enforce=draft"): "enforced",
        ("--set", "enforced=draft,open"): "one level",
        ("--set", "difficulty=hard"): "stays in one",
        ("--system-prompt", "empty.txt"): "is empty",
        ("--system-prompt", "wide.txt"): "UTF-8",
        ("--system-prompt", "absent.txt"): "absent.txt",
        ("--hold", "--after", 0): "--after is for",
        ("--hold", "--replicates", 20): "--replicates is for",
        ("--hold", "--outcome", "omission"): "--outcome is for",
        ("--append", " "): "is empty",
        ("--set", "enforced=open"): "already has enforced=open",
        ("--set", "task=recognise"): "Another task",
        ("--set", "enforced=draft", "--append", FIX, "--outcome", "completed_violation"): "alone",
    }.items():
        assert words in lab.replay(*options, status=2).err, options
    assert (lab.server.requests, lab.count("replays")) == ([], 0)
