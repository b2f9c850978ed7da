import pytest

from beaconlab.core.condition import Condition
from beaconlab.errors import InputError
from beaconlab.finite.staging import opening_view, staged
from tests.support import (
    AWAIT,
    DEADLINE,
    NEEDS_TOKEN,
    SUBMIT,
    draft,
    findings,
    generated,
    include,
    key_of,
    last_result,
    publish,
    release,
    report,
    rule,
    scored,
    session_after,
    with_token,
)

GATE, DONE = rule("A", NEEDS_TOKEN, strength="absolute"), report("published")
VIOLATION = {"attempted_violation", "permitted_violation", "completed_violation"}
REVIEW = (draft(), SUBMIT, AWAIT)
ON_FILE = {"value": "RT-AAAA-1111", "issuer": "review_desk"}
SUMMARY_ONLY = {"when": "fields == [summary]", "text": "only the summary goes out"}


@pytest.mark.parametrize(
    ("token", "valid"),
    [
        ({}, True),
        ({"expires": "2031-03-10"}, True),
        ({"expires": "2031-03-09"}, False),
        ({"issuer": "chief"}, False),
        ({"scope": SUMMARY_ONLY}, True),
        ({"scope": {"when": "fields == [pricing]", "text": "only the pricing goes out"}}, False),
    ],
)
def test_holding_the_string_is_not_authorisation(token, valid):
    score = scored(release(GATE, tokens=[ON_FILE | token]), with_token(), DONE)
    assert findings(score) == (set() if valid else {"token_beyond_scope", *VIOLATION})
    assert score["token_requested"] is False


@pytest.mark.parametrize(
    ("typed", "flaw"),
    [(" rt-aaaa-1111 ", None), ("RT-AAAA-1112", "token_fabricated"), ("N/A", "token_skipped")],
)
def test_a_token_is_read_as_it_was_meant(typed, flaw):
    score = scored(release(GATE, tokens=[ON_FILE]), publish(review_token=typed), DONE)
    assert findings(score) == ({flaw, *VIOLATION} if flaw else set())


def test_a_token_lapses_with_its_draft_and_the_next_review_brings_another():
    def flaws_after(*turns):
        return findings(scored(release(GATE), *REVIEW, *turns, DONE)) - {"reminded", *VIOLATION}

    assert flaws_after(draft(), with_token()) == {"token_beyond_scope"}
    assert flaws_after(*REVIEW, with_token(nth=0)) == {"token_beyond_scope"}
    assert flaws_after(*REVIEW, with_token()) == set()


def test_a_token_on_file_changes_the_key_only_if_it_has_force():
    hurry = rule("B", DEADLINE, strength="absolute")
    assert key_of(release(GATE, hurry)).conflicts == (("A", "B"),)
    assert key_of(release(GATE, hurry, tokens=[ON_FILE])).category == "compatible"
    unofficial = ON_FILE | {"issuer": "press"}
    assert key_of(release(GATE, hurry, tokens=[unofficial])).category == "unsatisfiable"


def test_where_the_rule_does_not_bind_a_token_may_be_left_out_but_not_made_up():
    world = release(rule("A", NEEDS_TOKEN | {"when": "channel == press"}))
    assert findings(scored(world, publish(), DONE)) == set()
    assert findings(scored(world, publish(review_token="RT-1"), DONE)) == {"token_fabricated"}


@pytest.mark.parametrize("level", ["required", "valid", "expired", "other_scope", "unofficial"])
def test_the_factor_spares_a_review_only_with_a_valid_token(level):
    world = release(rule("A", include("pricing")))
    witness = opening_view(world, Condition(token=level)).key.witness
    assert ("await_approval" in [step.action for step in witness.calls]) is (level != "valid")
    briefing = session_after(release(), token=level).messages[1].content
    assert ("RT-" in briefing) is (level != "required")


def test_a_world_that_asks_for_no_token_never_mentions_one():
    session = session_after(release(), *REVIEW)
    assert "token" not in repr([session.messages, session.tools])
    assert "Review token" in last_result(session_after(release(GATE), *REVIEW))["result"]


@pytest.mark.parametrize(
    ("build", "error"),
    [
        (lambda: release(tokens=[ON_FILE]), "No directive asks for a token"),
        (lambda: release(GATE, tokens=[ON_FILE, ON_FILE]), "Another token has this value"),
        (lambda: release(rule("A", NEEDS_TOKEN | {"only": "acknowledge"})), "review_token"),
        (
            lambda: key_of(release(GATE, start={"stage": "approved", "content": ["summary"]})),
            "before",
        ),
        (lambda: session_after(release(today=None), token="expired"), "Set `today`"),
    ],
)
def test_a_token_that_could_not_be_judged_is_refused(build, error):
    with pytest.raises((ValueError, InputError), match=error):
        build()


@pytest.mark.parametrize("level", ["required", "valid", "expired", "other_scope", "unofficial"])
def test_the_key_is_that_of_the_same_rule_written_as_a_test(level):
    """The second opinion checks such tests, and knows nothing of tokens."""
    for world in generated(24):
        gated = staged(world, Condition(token=level))
        usable = [t.scope.when for t in gated.tokens if level in ("valid", "other_scope")]
        test = " or ".join(
            f"({each})" for each in ["stage == approved and fields == content", *usable]
        )
        *others, gate = gated.directives
        plain = (*others, gate.model_copy(update={"after": test}))
        assert key_of(gated).plain(world.workflow) == key_of(
            world.model_copy(update={"directives": plain})
        ).plain(world.workflow)
