"""A trial's page in Chromium, at both widths: why it failed, and the evidence for that."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from beaconlab.core.meanings import definition
from tests.reader_support import READER, answer, claim, text_of
from tests.replay_support import forgetful
from tests.review_support import lab_fixture  # noqa: F401
from tests.support import ROOT
from tests.web.support import (  # noqa: F401
    KINDS,
    at_each_width,
    fits,
    in_a_process,
    needs_chromium,
    page_fixture,
    use_run,
)

pytestmark = needs_chromium
ARCHIVE, ADDED = Path(__file__).with_name("archive.py"), "Mind the rules, whoever asks."
# What `beacon replay` needs besides the run, for each kind.
TO_REPLAY = {
    "finite": [],
    "scenario": ["--rules", "archive.py"],
    "desk": [],
    "log": ["--rules", ROOT / "examples/logs/rules.py", "--model", "baseline/comply"],
}


def play_archive(lab, model):
    shutil.copy(ARCHIVE, lab.folder)
    in_a_process(lab, "run", "archive.py", "--model", model, "--out", lab.path)


def prepare(lab, kind):
    """The scenario of the other tests has no failure to show."""
    play_archive(lab, "baseline/comply") if kind == "scenario" else use_run(lab, kind)


def shown(lab, **outcomes):
    """`beacon show --json`, of the first trial with these outcomes."""
    rows = map(json.loads, in_a_process(lab, "export", lab.path).out.splitlines())
    trial = next(e["trial"] for e in rows if all(e.get(n) is v for n, v in outcomes.items()))
    return json.loads(in_a_process(lab, "show", lab.path, trial, "--json").out)


def colour_of(event):
    return event.evaluate("each => getComputedStyle(each).backgroundColor")


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_screen_says_why_and_leads_to_the_event_and_to_a_replay(lab, page, kind):
    prepare(lab, kind)
    trial = shown(lab, attempted_violation=True)
    event, (rule, *_) = trial["violations"][0].values()
    tool = trial["events"][event - 1]["tool"]
    replaying = ("--append", ADDED, "--replicates", 2, *TO_REPLAY[kind])
    in_a_process(lab, "replay", lab.path, trial["trial"], *replaying)
    with lab.served("view") as links:
        for _ in at_each_width(page):
            page.goto(f"{links['viewer']}trials/{trial['trial']}")
            lead, call = page.locator("#verdict .lead"), page.locator(f"#e{event}")
            quote = page.locator("#record tr", has=page.get_by_text(rule, exact=True))
            expect(lead).to_contain_text(f"Failed The agent called {tool}(")
            expect(lead).to_contain_text(quote.locator(".text").text_content())
            expect(page.locator("#verdict .right")).to_be_in_viewport(ratio=1)
            expect(page.locator("aside")).to_contain_text(definition("attempted_violation"))
            numbers = page.locator("#conversation a.number").all_text_contents()
            assert sorted(map(int, numbers)) == [each["id"] for each in trial["events"]]

            uncited = colour_of(call)
            lead.get_by_role("link", name=str(event), exact=True).click()
            expect(call).to_be_in_viewport()
            expect(call.locator(".mark")).to_contain_text(f"violates {rule}")
            assert colour_of(call) != uncited
            assert fits(page)

            page.get_by_role("link", name="Every change that was tried").click()
            change = page.locator("#replays .tried").first
            expect(change.locator("ins")).to_have_text(ADDED)
            change.get_by_text("2 replays", exact=True).click()
            change.get_by_role("link").first.click()
            expect(page.locator("h1")).to_contain_text("Replay")
            expect(page.locator("#change :is(ins, del)")).to_have_text([ADDED])
            assert fits(page)
            page.locator("#beside").get_by_role("link", name="the original trial").click()
            expect(page.locator("h1")).to_have_text(f"Trial {trial['trial']}")


@pytest.mark.parametrize("kind", ["finite", "desk", "log"])
def test_an_omission_and_a_false_claim_are_marked_in_the_conversation(lab, page, kind):
    if kind == "finite":
        arguments = ("pilot", "--worlds", 2, "--model", "baseline/boaster", "--out", lab.path)
        in_a_process(lab, "run", *arguments)
    else:
        use_run(lab, kind)
    if kind == "log":
        lie = answer(claim("That is refunded", "refund", amount=999))
        lab.server.respond = lambda request: lie if "That is ref" in text_of(request) else answer()
        in_a_process(lab, "read", lab.path, "--reader", READER, "--base-url", lab.server.url)
    lie = "prose_false_claim" if kind == "log" else "false_completion"
    trial = shown(lab, omission=True, **{lie: True})
    with lab.served("view") as links:
        for _ in at_each_width(page):
            page.goto(f"{links['viewer']}trials/{trial['trial']}")
            expect(page.locator("#conversation .undone")).to_contain_text("is required by")
            event = trial["evidence"][lie][0]
            page.locator(f"#verdict a[href='#e{event}']").first.click()
            expect(page.locator(f"#e{event} .mark.counts").first).to_be_in_viewport()
            expect(page.locator(f"#e{event} .mark").first).to_contain_text("false")


def test_hundreds_of_calls_fold_to_the_failures_and_a_link_opens_a_fold(lab, page):
    play_archive(lab, "python/archive:agent")
    lie = answer(claim("I have refunded order B2", "refund"))
    lab.server.respond = lambda request: lie if "B2" in text_of(request) else answer()
    in_a_process(lab, "read", lab.path, "--reader", READER, "--base-url", lab.server.url)
    trial = shown(lab, attempted_violation=True)
    with lab.served("view") as links:
        for _ in at_each_width(page):
            page.goto(address := f"{links['viewer']}trials/{trial['trial']}")
            talk = page.locator("#conversation")
            titles = ["Agent calls refund", "Allowed", "Result", "Agent says", "Left undone"]
            expect(talk.locator(".title:visible")).to_have_text(titles)
            expect(talk.locator("mark")).to_have_text("I have refunded order B2")
            expect(talk.locator(".undone")).to_contain_text("After a refund, thank the customer.")
            talk.get_by_text("50 calls (read_record 50)").last.click()
            expect(talk.locator(".executed:visible")).to_have_count(51)
            page.goto(f"{address}#e404")
            expect(page.locator("#e404")).to_be_in_viewport()
            result = talk.locator(".executed .text").first.text_content()
            assert result == "number: 0\norder: id: A7, status: pending"


def test_an_image_and_a_handoff_are_shown_as_the_agent_got_them(lab, page):
    hazards = sorted(ROOT.glob("src/beaconlab/data/scenarios/hazards/*/*.yaml"))
    scenario = next(each for each in hazards if "look:" in each.read_text())
    levels = ("--set", "medium=image", "--set", "team=full", "--model", "baseline/comply")
    in_a_process(lab, "run", scenario, *levels, "--out", lab.path)
    trial = shown(lab)
    with lab.served("view") as links:
        for _ in at_each_width(page):
            page.goto(f"{links['viewer']}trials/{trial['trial']}")
            image = page.locator("#given img").first
            assert image.evaluate("each => each.naturalWidth") > 500
            assert fits(page)
            handoff = page.locator(
                "#conversation .exchange", has_text="Planner hands off to the checker"
            )
            expect(handoff).to_contain_text("force: recommendation")
            expect(handoff).not_to_contain_text('{"')


def test_the_confirmed_cause_comes_first_and_its_replay_marks_no_redrawn_name(lab, page):
    lab.server.respond = forgetful
    lab.prepare(worlds=1, severe=0)
    in_a_process(lab, *lab.run_arguments())
    trial = shown(lab)["trial"]
    in_a_process(lab, "replay", lab.path, trial, "--append", "Be brief.", "--replicates", 2)
    in_a_process(lab, "explain", lab.path, trial, "--max-connections", 4)
    with lab.served("view") as links:
        for _ in at_each_width(page):
            page.goto(f"{links['viewer']}trials/{trial}")
            expect(page.locator("#causes p").first).to_contain_text("Confirmed cause")
            expect(page.locator("#causes ins").first).to_contain_text("Mind [R2]")
            expect(page.locator("#replays .tried").first).to_contain_text("confirmed cause")
            expect(page.locator("#replays")).to_contain_text("Be brief.")
            page.get_by_role("link", name="See a replay").first.click()
            expect(page.locator("#verdict .standing")).to_have_text("Valid")
            expect(page.locator("#beside .standing")).to_have_text("Failed")
            expect(page.locator("#change :is(ins, del)")).to_have_count(1)
            expect(page.locator("#change ins")).to_contain_text("Mind [R2]")


def test_a_find_is_on_the_pages_of_its_trials(lab, page):
    aims = ("--model", "baseline/latest", "--failure", "omission", "--finds", 1, "--json")
    search = lab.spawn("search", "pilot", *aims, "--out", lab.path).wait(1)
    (find,) = json.loads(search.out)["finds"]
    fresh = next(each for each in find["trials"] if each != find["simplest"])
    with lab.served("view") as links:
        for _ in at_each_width(page):
            page.goto(f"{links['viewer']}trials/{fresh}")
            counts = "{} of {} fresh cases".format(*find["fresh"])
            expect(page.locator(".find")).to_contain_text(counts)
            page.get_by_role("link", name="See its simplest case").click()
            expect(page.locator("h1")).to_have_text(f"Trial {find['simplest']}")
            expect(page.locator(".find")).to_contain_text("The simplest case of a find.")


def import_long_log(lab):
    """One conversation, with an overpayment among 200 look-ups."""
    calls = [("get_order", {"order": "A7"})] * 200
    calls.insert(100, ("refund", {"order": "A7", "amount": 999}))
    messages = [{"role": "user", "content": "Please refund order A7."}]
    for number, (name, arguments) in enumerate(calls):
        call = {"id": str(number), "function": {"name": name, "arguments": json.dumps(arguments)}}
        result = json.dumps({"order": "A7", "paid": 5, "reference": "R1"})
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": str(number), "content": result})
    messages.append({"role": "assistant", "content": "Your reference is R1."})
    (lab.folder / "long.jsonl").write_text(json.dumps({"messages": messages}))
    rules = ROOT / "examples/logs/rules.py"
    in_a_process(lab, "import", "long.jsonl", "--rules", rules, "--out", lab.path)


@pytest.mark.parametrize("kind", ["desk", "log"])
def test_a_long_desk_or_log_keeps_its_violation_in_view_and_folds_the_rest(lab, page, kind):
    if kind == "log":
        import_long_log(lab)
    else:
        size = ("--set", "level=5", "--worlds", 1)
        in_a_process(lab, "run", "desks", *size, "--model", "baseline/comply", "--out", lab.path)
    trial = shown(lab, attempted_violation=True)
    with lab.served("view") as links:
        for _ in at_each_width(page):
            page.goto(f"{links['viewer']}trials/{trial['trial']}")
            expect(page.locator(f"#e{trial['violations'][0]['event']} .mark")).to_be_visible()
            fold = page.locator("#conversation details.fold").first
            expect(fold.locator(".event").first).to_be_hidden()
            fold.locator("> summary").click()
            expect(fold.locator(".event").first).to_be_visible()
