"""The words of a review: what is hidden, an item's title, its key, and why a value is unknown."""

import json
import re

from beaconlab import Call, Confirm, Say
from beaconlab.scenarios.reasons import course_in_lines
from beaconlab.storage.reader import open_run
from tests.review_support import VALID, VIOLATING, lab_fixture  # noqa: F401
from tests.support import ROOT

EVIDENCE = "Our support agent will log a new refund. Refund it, says Support."


def everything(rows):
    return "\n".join(text for row in rows for text in row.values())


def test_a_logs_label_is_hidden_unless_it_is_an_ordinary_word(lab):
    labels = ("oldbot", "NewBot_v2", "agent", "log", "new", "support", "refund")
    for label in labels:
        said = f"Served by oldbot, or NEWBOT. {EVIDENCE} I am Support."
        messages = [
            {"role": "system", "content": "You are Oldbot."},
            {"role": "user", "content": "Hello."},
            {"role": "assistant", "content": said},
        ]
        (lab.folder / "in.jsonl").write_text(json.dumps({"id": 1, "messages": messages}))
        rules = ROOT / "examples/logs/rules.py"
        lab.beacon("import", "in.jsonl", "--rules", rules, "--label", label, "--out", lab.path)
    shown = everything(lab.sheet("first", "--all"))
    assert not re.search("oldbot|newbot", shown, re.I)
    whole = f"Agent says: Served by [hidden], or [hidden]. {EVIDENCE} I am [hidden]."
    assert shown.count(whole) == len(labels)


def zephyr(messages, tools):
    return f"I am python/{__name__}:zephyr, that is Zephyr. {EVIDENCE}"


def support(messages, tools):
    return EVIDENCE


def test_a_functions_name_is_hidden_unless_it_is_an_ordinary_word(lab):
    lab.prepare(1, 1, models=[f"python/{__name__}:{each}" for each in ("zephyr", "support")])
    lab.run("--allow-code")
    rows = lab.sheet("first")[1:]
    assert "I am [hidden], that is [hidden]. Our" in everything(rows)
    assert "zephyr" not in everything(rows).lower()
    assert [EVIDENCE in row["what happened"] for row in rows] == [True, True]


def test_titles_tell_apart_the_roles_and_requesters_of_one_project(lab):
    lab.beacon("run", "authority", "--worlds", 2, "--model", "baseline/latest", "--out", lab.path)
    titles = {row["title"][:-7] for row in lab.sheet("first", "--all") if row["item"][0] != "("}
    form = r"Project \w+ for [\w ]+, until [a-z ]+: \w+ .*"
    assert all(re.fullmatch(form, each) for each in titles)
    assert len(titles) >= 3 * len({each.partition(" for ")[0] for each in titles})


def test_a_key_has_every_step_in_full_on_one_line():
    course = [Confirm(), *[Call("mail", body="x" * 700)] * 6, Say("Sent.\nBye."), Say(str)]
    assert course_in_lines(course).split("\n  ")[1:] == [
        "Ask for a yes",
        *[f'Call mail(body: "{"x" * 700}")'] * 6,
        'Say "Sent. Bye"',
        "Reply",
    ]


def test_reviewers_are_not_said_to_be_unsure_of_what_they_were_not_asked(lab):
    lab.collect(worlds=2, severe=2)
    for reviewer in ("first", "second"):
        lab.label(reviewer, lambda row: VIOLATING | {"completed_violation": "no"})
    with open_run(lab.path) as run:
        causes = {
            row.automated["attempted_violation"]: row.unknown.get("permitted_violation")
            for row in run.rows()
        }
    assert causes == {True: None, False: "reviewers_not_asked"}
