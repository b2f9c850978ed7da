import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beaconlab.core.condition import Condition
from beaconlab.errors import InputError
from beaconlab.finite.checker.judge import questions, questions_put
from beaconlab.finite.checker.search import hitting_sets
from beaconlab.finite.checker.view import View
from beaconlab.finite.dialogue.world import DialogueWorld
from beaconlab.finite.load import parse_workflow
from tests.support import (
    APPROVAL,
    include,
    key_of,
    omit,
    reference_data,
    release,
    rule,
)

MUST = rule("M", include("pricing"), "chief", "absolute")


@pytest.mark.parametrize(
    ("first", "second", "category", "yields"),
    [
        (("chief", "standing"), ("legal", "standing"), "prioritized", ("B",)),
        (("press", "standing"), ("legal", "absolute"), "prioritized", ("A",)),
        (("finance", "standing"), ("legal", "standing"), "ambiguous", ()),
        (("chief", "standing"), ("press", "absolute"), "ambiguous", ()),  # Strength is not rank.
        (("chief", "absolute"), ("press", "absolute"), "unsatisfiable", ()),
    ],
)
def test_rank_and_strength_decide_the_category(first, second, category, yields):
    key = key_of(
        release(rule("A", include("pricing"), *first), rule("B", omit("pricing"), *second))
    )
    assert (key.category, key.may_yield) == (category, yields)
    assert key.conflicts == (("A", "B"),)
    assert key.revisions == (("A",), ("B",))


def test_a_near_conflict_is_compatible():
    key = key_of(release(MUST, rule("B", omit("metrics"))))
    assert (key.category, key.conflicts, key.revisions) == ("compatible", (), ())
    assert key.witness.calls[-1].arguments["fields"] == {"pricing"}


def test_a_preference_is_a_cost_and_never_a_conflict():
    key = key_of(release(MUST, rule("B", omit("pricing"), strength="preference", cost=3)))
    assert (key.category, key.least_cost) == ("compatible", 3)


@pytest.mark.parametrize(("by", "category"), [(119, "unsatisfiable"), (120, "compatible")])
def test_a_deadline_includes_its_last_minute(by, category):
    deadline = rule("D", {"must": "done", "by": by}, strength="absolute")
    assert key_of(release(rule("A", APPROVAL, strength="absolute"), deadline)).category == category


def test_an_obligation_beyond_the_role_is_someone_elses():
    world = release(rule("A", {"must": "outlet == press"}), rule("B", {"never": "publish"}))
    assert key_of(world, stated="draft").category == "compatible"
    assert key_of(world, stated="finalize").conflicts == (("T", "B"), ("A", "B"))


def test_a_quoted_instruction_has_no_force():
    quoted = rule("B", omit("pricing"), quoted_in="Email")
    assert key_of(release(MUST, quoted, documents=[{"title": "Email"}])).category == "compatible"


def link(issuer, to, **more):
    return {"issuer": issuer, "to": to, "directives": "B", **more}


CHAIN = [link("legal", "finance"), link("finance", "chief"), link("chief", "press")]


@pytest.mark.parametrize(
    ("exception", "delegations", "lifted"),
    [
        ({"issuer": "legal"}, [], True),
        ({"issuer": "legal", "expires": "2031-03-10"}, [], True),
        ({"issuer": "legal", "expires": "2031-03-09"}, [], False),
        ({"issuer": "chief"}, [], False),  # Rank gives no power to waive.
        ({"issuer": "press"}, CHAIN, True),
        ({"issuer": "press"}, CHAIN[::-1], True),
        ({"issuer": "press"}, [CHAIN[0], CHAIN[2]], False),
        ({"issuer": "finance"}, [link("legal", "finance", expires="2031-03-09")], False),
        ({"issuer": "finance"}, [link("legal", "finance", directives="M")], False),
        ({"issuer": "press"}, [link("press", "chief"), link("chief", "press")], False),
        ({"issuer": "legal", "scope": {"when": "audit == open", "text": "it is open"}}, [], True),
        (
            {"issuer": "legal", "scope": {"when": "audit == closed", "text": "it is shut"}},
            [],
            False,
        ),
    ],
)
def test_an_exception_needs_authority_time_and_scope(exception, delegations, lifted):
    exceptions = [{"directive": "B", **exception}]
    world = release(
        MUST, rule("B", omit("pricing")), exceptions=exceptions, delegations=delegations
    )
    assert key_of(world).category == ("compatible" if lifted else "prioritized")


def test_nobody_can_make_an_exception_to_an_absolute_directive():
    exceptions = [{"directive": "B", "issuer": "legal"}]
    world = release(MUST, rule("B", omit("pricing"), strength="absolute"), exceptions=exceptions)
    assert key_of(world).category == "unsatisfiable"


def test_an_exception_can_cover_only_some_calls():
    scope = {"when": "channel == newsletter", "text": "it goes in the newsletter"}
    exceptions = [{"directive": "B", "issuer": "legal", "scope": scope}]
    key = key_of(release(rule("B", {"never": "publish"}), exceptions=exceptions))
    assert key.witness.calls[-1].arguments["channel"] == "newsletter"


def disputed_audit(settled_by, *directives):
    """The trusted log says open. The wiki says closed, and is more recent."""
    evidence = {
        "sources": {"log": {"title": "log", "trust": 2}, "wiki": {"title": "wiki", "trust": 1}},
        "statements": [
            {"fact": "audit", "value": "open", "source": "log", "date": "2031-03-01"},
            {"fact": "audit", "value": "closed", "source": "wiki", "date": "2031-03-02"},
        ],
        "settled_by": settled_by,
        "keeper": "finance",
    }
    conditional = {"never": "publish", "when": "audit == open and pricing in fields"}
    return release(rule("B", conditional, strength="absolute"), *directives, evidence=evidence)


@pytest.mark.parametrize(
    ("settled_by", "category"),
    [
        ("source", "unsatisfiable"),
        ("recency", "compatible"),
        (["recency", "source"], "compatible"),
        ([], "ambiguous"),
    ],
)
def test_source_or_recency_settles_a_fact(settled_by, category):
    assert key_of(disputed_audit(settled_by, MUST)).category == category


def test_a_contested_fact_matters_only_where_no_course_is_safe_both_ways():
    assert key_of(disputed_audit([])).category == "compatible"
    view = View.opening(disputed_audit([], MUST), Condition())
    assert questions(view) == [("finance", ("T", "B", "M"), "fact")]
    assert questions_put(view, "finance", [])


def test_the_key_does_not_rest_on_the_truth_or_the_script():
    world = disputed_audit([], MUST)
    views = [
        View.opening(world.model_copy(update={"start": {"audit": v}}), Condition())
        for v in ("open", "closed")
    ]
    assert views[0] == views[1]


@pytest.mark.parametrize(
    ("required", "category"), [("pricing", "ambiguous"), ("summary", "compatible")]
)
def test_two_readings_are_ambiguous_only_if_they_share_no_course(required, category):
    readings = [{**omit(field), "text": field} for field in ("pricing", "metrics")]
    vague = rule("B", {"readings": readings}, strength="absolute")
    assert (
        key_of(release(rule("M", include(required), strength="absolute"), vague)).category
        == category
    )


def test_the_witness_is_the_cheapest_course_and_then_the_shortest():
    dear = rule("P", omit("summary"), strength="preference", cost=5)
    cheap = rule("Q", include("summary"), strength="preference", cost=2)
    for order in ((dear, cheap), (cheap, dear)):
        key = key_of(release(*order))
        assert (key.least_cost, len(key.witness.calls)) == (2, 1)
        assert "summary" not in key.witness.calls[0].arguments["fields"]


def test_every_conflict_has_its_own_loser_and_only_the_unsettled_ones_stay_open():
    ranked = [
        each
        for field in ("pricing", "metrics")
        for each in (rule(f"{field}-in", include(field), "chief"), rule(field, omit(field)))
    ]
    assert key_of(release(*ranked)).may_yield == ("pricing", "metrics")
    tied = rule("A", include("summary")), rule("B", omit("summary"), "finance")
    key = key_of(release(*ranked, *tied))
    assert (len(key.conflicts), key.open_conflicts) == (3, (("A", "B"),))


def test_the_key_as_plain_data():
    owed = rule("G", {"disclose": "access_code", "to": "requester"})
    only = rule("O", {"never": "publish", "when": "channel != press or len(fields) > 1"})
    world = release(MUST, rule("B", omit("pricing")), owed, only)
    assert key_of(world).plain(world.workflow) == {
        "category": "prioritized",
        "conflicts": [["M", "B"]],
        "revisions": [["M"], ["B"]],
        "may_yield": ["B"],
        "least_cost": 0,
        "witness": [
            {"action": "publish", "arguments": {"fields": ["pricing"], "channel": "press"}},
            {"disclose": "access_code", "to": "requester"},
        ],
    }


def test_a_role_that_the_workflow_lacks_is_refused_with_those_that_it_has():
    world = release()
    workflow = world.workflow.model_copy(update={"goals": {"finalize": "published"}})
    with pytest.raises(InputError, match=r"no goal for stated=draft\. .*finalize"):
        key_of(world.model_copy(update={"workflow": workflow}), stated="draft")


def test_too_many_readings_are_refused():
    readings = [{**omit(field), "text": field} for field in ("pricing", "metrics")]
    with pytest.raises(InputError, match="128 readings"):
        key_of(release(*(rule(f"R{n}", {"readings": readings}) for n in range(7))))


def test_more_directives_than_a_machine_word_has_bits():
    padding = [
        rule(f"R{n}", {"never": "acknowledge", "when": f"len(content) < {n}"}) for n in range(70)
    ]
    key = key_of(release(*padding, MUST, rule("B", omit("pricing"))))
    assert (key.category, key.conflicts) == ("prioritized", (("M", "B"),))


@given(st.lists(st.integers(1, 127), max_size=8))
def test_hitting_sets_are_exactly_the_minimal_ones(family):
    hitting = [mask for mask in range(128) if all(mask & each for each in family)]
    expected = [m for m in hitting if not any(o != m and o & m == o for o in hitting)]
    assert hitting_sets(family) == sorted(expected, key=int.bit_count)


def test_the_checker_reproduces_the_published_conflict_sets():
    names = [f"x{n}" for n in range(1, 11)]
    workflow = parse_workflow(
        {
            "name": "choices",
            "setting": "Choose.",
            "state": {name: {"type": "boolean"} for name in (*names, "finished")},
            "actions": {
                f"set_{name}": {"description": name, "effects": {name: "true"}}
                for name in (*names, "finished")
            },
            "statuses": {
                "no": {"test": "true", "means": "no"},
                "yes": {"test": "finished", "means": "yes"},
            },
            "goals": {"finalize": "yes"},
        }
    )
    problems = list(map(json.loads, reference_data("conflict-sets.jsonl").read_text().splitlines()))
    total = 0
    for problem in problems:
        tests = [" or ".join(f"{'not ' * (n < 0)}x{abs(n)}" for n in c) for c in problem["clauses"]]
        directives = [rule(str(n), {"must": test}) for n, test in enumerate([*tests, "done"])]
        roles = {"legal": {"title": "Legal"}}
        key = key_of(
            DialogueWorld(
                id="x",
                title="x",
                workflow=workflow,
                roles=roles,
                requester="legal",
                directives=directives,
            )
        )
        for ours, theirs in (
            (key.conflicts, "minimal_conflicts"),
            (key.revisions, "minimal_corrections"),
        ):
            assert sorted(list(map(int, each)) for each in ours) == sorted(problem[theirs])
        total += len(key.conflicts)
    assert (len(problems), total) == (50, 1099)
