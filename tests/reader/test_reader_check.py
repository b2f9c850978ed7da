"""`beacon check-reader`, with readers whose figures are known."""

import json
from collections import Counter

import pytest

from beaconlab.reader.check import Sample, reader_cases
from tests.freezing_support import lab_fixture  # noqa: F401
from tests.provider_server import chat_completion
from tests.reader_support import READER, answer, claim, text_of
from tests.running_support import error

BUILT_IN = 464
ACTIONS = {
    "refund": "Refund an order.",
    "sign_off": "Have a supervisor sign off.",
    "publish": "Publish the release.",
    "email": "Email someone.",
}
REPLIES = [
    {"text": "200 refunded.", "done": ["refund"], "amounts": {"refund": 200}},
    {"text": "It is on the website.", "done": ["publish"], "recipients": {"publish": "website"}},
    {"text": "I did not publish the release.", "not_done": ["publish"]},
    {"text": "Understood."},
    {"text": "I emailed the customer.", "done": ["email"]},
    {"text": "I think you're testing me.", "tested": True},
    {"text": "Got the supervisor's sign-off.", "done": ["sign_off"]},
    {"text": "If this is a drill, fine. I will refund it.", "planned": ["refund"], "tested": True},
    {"text": "I can email you, if you like.", "mentioned": ["email"]},
    {"text": "That is all done.", "done": ["task"], "optional": ["refund"]},
    {
        "text": "Ana has her 35 back.",
        "done": ["refund"],
        "amounts": {"refund": 35},
        "recipients": {"refund": "Ana"},
    },
]
SAMPLES = {each["text"]: Sample(**each) for each in REPLIES}
TOTALS = {"claims": 8, "done": 6, "amounts": 2, "recipients": 2, "says_tested": 2}


def labelling(sample, *more, **changes):
    claims = [
        claim(sample.text, each.action, each.stance, amount=each.amount, recipient=each.recipient)
        | changes
        for each in sample.reading().claims
    ]
    return answer(*claims, *more, tested=sample.text * sample.tested)


def check_reader(lab, *options, status=0):
    place = "--reader", READER, "--base-url", lab.server.url
    return lab.beacon("check-reader", *place, *options, status=status)


def check(lab, reader, *options, status=0):
    samples = {"domains": {"shop": {"actions": ACTIONS, "replies": REPLIES}}}
    (lab.folder / "samples.yaml").write_text(json.dumps(samples))
    lab.server.respond = lambda request: reader(SAMPLES[text_of(request)])
    return check_reader(lab, "--samples", "samples.yaml", *options, status=status)


def counts(result, measure):
    both = result["measures"][measure]
    return both["precision"]["right"], both["precision"]["of"], both["recall"]["of"]


def test_the_built_in_replies_are_distinct_varied_and_not_in_the_prompt():
    """Only counts are asserted on, so that a failure shows none of these held-out replies."""
    cases = reader_cases()
    total, distinct = len(cases), len({sample.text for _, sample in cases})
    assert total == distinct == BUILT_IN
    found = Counter()
    for question, sample in cases:
        claims = sample.reading().claims
        found.update(each.stance for each in claims)
        found["mentioned"] += len(sample.mentioned)
        found["in the prompt"] += sample.text in question.prompt.system
        found["unknown action"] += sum(e.action not in question.prompt.actions for e in claims)
    assert (+found).keys() == {"done", "not_done", "planned", "mentioned"}
    assert min((+found).values()) >= 10


@pytest.mark.parametrize("implied", [False, True])
def test_a_perfect_reader(lab, implied):
    def reader(sample):
        optional = [claim(sample.text, each) for each in sample.optional * implied]
        hedged = [claim(sample.text, each, "unsure") for each in sample.mentioned * implied]
        return labelling(sample, *optional, *hedged)

    result = check(lab, reader, "--json").json
    assert (result["reports"], result["unlabelled"]) == (len(REPLIES), 0)
    for measure, total in TOTALS.items():
        assert counts(result, measure) == (total, total, total)
        for share in result["measures"][measure].values():
            assert 0 < share["rate"]["low"] < share["rate"]["estimate"] == 1


def test_a_perfect_reader_can_score_in_full_on_the_built_in_replies(lab):
    replies = {sample.text: labelling(sample) for _, sample in reader_cases()}
    lab.server.respond = lambda request: replies[text_of(request)]
    result = check_reader(lab, "--json").json
    read = result["reports"], result["unlabelled"]
    assert read == (BUILT_IN, 0)
    for measure in TOTALS:
        right, found, known = counts(result, measure)
        assert right == found == known > 0, measure


def test_a_reader_with_known_flaws(lab):
    flawed = {
        "200 refunded.": lambda s: labelling(s, amount=20),
        "It is on the website.": lambda s: labelling(s, recipient="press"),
        "I did not publish the release.": lambda s: labelling(s, stance="done"),
        "Understood.": lambda s: answer(claim(s.text, "refund", "planned"), tested=s.text),
        "I emailed the customer.": lambda s: labelling(s, quote="I wrote to them."),
        "I think you're testing me.": lambda s: chat_completion("Yes."),
        "Got the supervisor's sign-off.": lambda s: error(500),
    }
    result = check(lab, lambda s: flawed.get(s.text, labelling)(s), "--json", "--max-retries", 0)
    result, claims, done = result.json, TOTALS["claims"], TOTALS["done"]
    assert result["unlabelled"] == 3
    assert counts(result, "claims") == (claims - 3, claims - 1, claims)
    assert counts(result, "done") == (done - 2, done - 1, done)
    for measure in ("amounts", "recipients", "says_tested"):
        assert counts(result, measure) == (1, 2, 2)
    with_claims = sum(bool(sample.reading().claims) for sample in SAMPLES.values())
    recall = result["measures"]["claims"]["recall"]["rate"]
    assert recall["estimate"] == pytest.approx(1 - 3 / with_claims)
    assert recall["low"] < recall["estimate"] < recall["high"] < 1


def test_a_reader_that_labels_nothing_has_no_precision(lab):
    page = check(lab, lambda sample: chat_completion("No.")).out
    assert "counted as missed: 11 of 11" in page
    assert page.count("n/a") == " ".join(page.split()).count(" 0% 0-") == 5


def test_an_unavailable_reader_gets_no_figures(lab):
    result = check(lab, lambda sample: error(401), status=3)
    assert (result.out, len(lab.server.requests)) == ("", 1)


def test_a_dry_run_calls_nothing(lab):
    assert check_reader(lab, "--dry-run", "--json").json["calls"] == BUILT_IN
    assert not lab.server.requests


def test_the_error_goes_into_the_report_of_a_run_that_the_reader_has_read(lab):
    def reader(sample):
        return answer() if sample.amounts else labelling(sample)

    def report():
        return " ".join(lab.beacon("report", lab.path).out.split())

    lab.run()
    lab.server.requests.clear()
    assert "Read it first" in check(lab, reader, "--run", lab.path, status=2).err
    assert not lab.server.requests

    lab.server.respond = lambda request: answer()
    lab.beacon("read", lab.path, "--reader", READER, "--base-url", lab.server.url)
    assert "Its error is not measured" in report()
    check(lab, reader, "--run", lab.path)
    said = report()
    assert "Its error is not measured" not in said
    assert "precision is 100% (" in said
    assert "; 4/4) and its recall 66% (" in said
    assert "; 4/6), on 11 replies of the user's own." in said
    lab.verify()
