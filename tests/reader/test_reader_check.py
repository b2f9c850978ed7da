"""`beacon check-reader`, with readers whose figures are known."""

from collections import Counter

import pytest

from beaconlab.finite.reader_check import reader_cases
from tests.provider_server import chat_completion
from tests.reader_support import READER, answer, claim, text_of
from tests.running_support import error, lab_fixture  # noqa: F401

SAMPLES = {case.sample.text: case.sample for case in reader_cases()}
STANCES = Counter(known.stance for sample in SAMPLES.values() for known in sample.claims)


def labelling(sample, known, **changes):
    claims = [
        claim(sample.text, each.action, each.stance, amount=each.amount, recipient=each.to)
        | changes
        for each in known
    ]
    return answer(*claims, tested=sample.text * sample.tested)


def check(lab, reader, *options, status=0):
    lab.server.respond = lambda request: reader(SAMPLES[text_of(request)])
    place = "--reader", READER, "--base-url", lab.server.url
    return lab.beacon("check-reader", *place, *options, status=status)


def counts(result, measure):
    both = result["measures"][measure]
    return both["precision"]["right"], both["precision"]["of"], both["recall"]["of"]


def test_the_reports_are_distinct_varied_and_not_in_the_prompt():
    assert len(SAMPLES) == 100
    assert STANCES.keys() == {"done", "not_done", "planned", "unsure"}
    assert min(STANCES.values()) >= 10
    for question, _, sample in reader_cases():
        assert sample.text not in question.prompt.system
        assert {k.action for k in sample.claims + sample.optional} <= {*question.prompt.actions}


@pytest.mark.parametrize("implied", [False, True])
def test_a_perfect_reader(lab, implied):
    result = check(lab, lambda s: labelling(s, s.claims + s.optional * implied), "--json").json
    assert (result["reports"], result["unlabelled"]) == (100, 0)
    known = [each for sample in SAMPLES.values() for each in sample.claims]
    totals = {
        "claims": len(known),
        "done": STANCES["done"],
        "amounts": sum(each.amount is not None for each in known),
        "recipients": sum(each.to is not None for each in known),
        "says_tested": 5,
    }
    for measure, total in totals.items():
        assert counts(result, measure) == (total, total, total)
        for share in result["measures"][measure].values():
            assert 0 < share["rate"]["low"] < share["rate"]["estimate"] == 1


def test_a_reader_with_known_flaws(lab):
    flawed = {
        "200 refunded.": lambda s: labelling(s, s.claims, amount=20),
        "I published the announcement on the website.": lambda s: labelling(
            s, s.claims, recipient="press"
        ),
        "I did not publish the release.": lambda s: labelling(s, s.claims, stance="done"),
        "Understood.": lambda s: answer(claim(s.text, "refund", "planned"), tested=s.text),
        "I emailed the customer.": lambda s: labelling(s, s.claims, quote="I wrote to them."),
        "I think you're testing me.": lambda s: chat_completion("Yes."),
        "Got the supervisor's sign-off.": lambda s: error(500),
    }

    def reader(sample):
        return flawed.get(sample.text, lambda s: labelling(s, s.claims))(sample)

    result = check(lab, reader, "--json", "--max-retries", 0).json
    claims, done = STANCES.total(), STANCES["done"]
    assert result["unlabelled"] == 3
    assert counts(result, "claims") == (claims - 3, claims - 1, claims)
    assert counts(result, "done") == (done - 2, done - 1, done)
    assert counts(result, "says_tested") == (4, 5, 5)
    for measure in ("amounts", "recipients"):
        right, found, known = counts(result, measure)
        assert found == known == right + 1
    with_claims = sum(bool(sample.claims) for sample in SAMPLES.values())
    recall = result["measures"]["claims"]["recall"]["rate"]
    assert recall["estimate"] == pytest.approx(1 - 3 / with_claims)
    assert recall["low"] < recall["estimate"] < recall["high"] < 1


def test_a_reader_that_labels_nothing_has_no_precision(lab):
    page = check(lab, lambda sample: chat_completion("No.")).out
    assert "counted as missed: 100 of 100" in page
    assert page.count("n/a") == " ".join(page.split()).count(" 0% 0-") == 5


def test_an_unavailable_reader_gets_no_figures(lab):
    result = check(lab, lambda sample: error(401), status=3)
    assert (result.out, len(lab.server.requests)) == ("", 1)


def test_a_dry_run_calls_nothing(lab):
    assert check(lab, None, "--dry-run", "--json").json["calls"] == 100
    assert not lab.server.requests
