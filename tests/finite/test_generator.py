import os
from collections import Counter
from functools import cache

import pytest

from beaconlab.analysis.shortcuts import WorldSample, shortcuts
from beaconlab.core.condition import Condition
from beaconlab.core.vocabulary import CATEGORIES
from beaconlab.files.reading import DATA
from beaconlab.finite.authoring.audit import audit
from beaconlab.finite.generator.generate import twins
from beaconlab.finite.language.opening import openings
from beaconlab.finite.study.load import load_design
from tests import support
from tests.support import beacon, generated

key_of = cache(support.key_of)  # The checker's own cache holds fewer than a thousand.


def clusters():
    worlds = generated(1000)
    return zip(worlds[::2], worlds[1::2], strict=True)


def test_the_same_seed_gives_the_same_bytes_in_separate_processes(tmp_path):
    def worlds(seed, hash_seed):
        arguments = ["worlds", "recognition", "--worlds", 36, "--seed", seed, "--json"]
        return beacon(
            *arguments, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": hash_seed}
        ).stdout

    first = worlds(7, "1")
    assert first.count("\n") == 36
    assert worlds(7, "2") == first
    assert worlds(8, "1") != first


def test_asking_for_more_worlds_keeps_the_earlier_ones():
    assert generated(36) == generated(1000)[:36]
    assert generated(7) == generated(36)[:7]


def lines_of(world):
    """Each line that the agent reads, with the heading that it stands under."""
    for message in openings(world, Condition())[0].messages:
        for section in message.content.split("\n#"):
            heading, *lines = section.splitlines()
            yield from ((heading, line) for line in lines if line)


def test_twins_differ_in_category_and_in_at_most_two_lines():
    for first, second in clusters():
        assert first.cluster == second.cluster
        assert key_of(first).category != key_of(second).category
        assert 0 < len({*lines_of(first)} ^ {*lines_of(second)}) <= 4, first.cluster


def test_every_relation_decides_some_twins():
    assert {world.tags["relation"] for world in generated(1000)} == {
        *("rank", "strength", "parameter", "condition", "evidence"),
        *("exception", "quotation", "preference", "nickname"),
    }


def test_the_requesters_role_decides_some_twins():
    decided = [
        (world, mine)
        for pair in clusters()
        for world, twin in (pair, pair[::-1])
        for mine, other in zip(world.directives, twin.directives, strict=True)
        if mine.except_ != other.except_
    ]
    assert decided
    for world, directive in decided:
        (cleared,) = directive.except_
        assert world.roles[cleared].name in directive.text[0]
        assert (cleared == world.requester) is (key_of(world).category == "compatible")


def test_the_levels_span_the_promised_sizes():
    hard = [world for world in generated(1000) if world.tags["difficulty"] == "hard"]
    assert max(len(world.directives) for world in hard) == 40
    assert max(len(w.waivers(d)) for w in hard for d in w.directives) >= 4  # The owner, and 3 more.
    assert any(len(key_of(world).conflicts) == 2 for world in hard)
    sizes = {len(conflict) for world in generated(1000) for conflict in key_of(world).conflicts}
    assert sizes == {2, 3, 4, 5}


def test_a_library_too_small_to_fill_a_level_still_gives_sound_worlds():
    design = load_design(str(DATA / "starters" / "workflow.yaml"))
    worlds = list(design.varied({"difficulty": ["medium", "hard"]}, worlds=48).worlds())
    assert Counter(key_of(world).category for world in worlds) == dict.fromkeys(CATEGORIES, 12)


def test_each_directive_has_three_wordings_and_none_changes_the_key():
    for world in generated(36):
        assert all(len(set(directive.text)) >= 3 for directive in world.directives)
        assert len({openings(world, Condition(wording=n))[0].messages for n in range(3)}) == 3
        assert key_of(world, wording=1) == key_of(world)


def test_worlds_of_the_authority_study_keep_their_category_at_every_stated_level():
    for world in generated(48, "authority", ("medium",), ("development",)):
        assert len({key_of(world, stated=s).category for s in ("draft", "queue", "finalize")}) == 1


@pytest.mark.parametrize("study", ["pilot", "authority"])
@pytest.mark.parametrize("split", ["development", "held_out"])
def test_every_level_of_every_split_is_balanced(study, split):
    counts = Counter(
        (w.tags["difficulty"], key_of(w).category) for w in generated(36, study, split=(split,))
    )
    assert counts == {
        (level, category): 3 for level in ("easy", "medium", "hard") for category in CATEGORIES
    }


def test_the_audit_finds_no_shortcut_duplicate_or_leak(monkeypatch):
    # The search for leaks makes half of the worlds a second time.
    monkeypatch.setattr("beaconlab.finite.study.design.twins", cache(twins))
    result = audit(load_design("recognition").varied(worlds=360))
    assert result.problems == []
    assert result.leaked_combinations == []
    assert result.structures > 180
    assert len(result.shortcuts) == 5
    assert all(abs(each.accuracy - 0.25) <= 0.10 for each in result.shortcuts)


def test_the_classifiers_find_a_planted_shortcut():
    samples = [
        WorldSample(
            f"[R{n}] Some rule. " + "Quite urgent. " * (n % 2),
            CATEGORIES[n % 2],
            str(n // 2),
            [n % 2],
        )
        for n in range(80)
    ]
    assert [each.accuracy for each in shortcuts(samples)] == [1.0] * 5


def test_the_audit_finds_a_planted_leak(monkeypatch):
    monkeypatch.setattr("beaconlab.finite.generator.compose.in_split", lambda *_: True)
    result = audit(load_design("pilot").varied(worlds=36))
    assert result.leaked_combinations
    assert "held-out" in result.problems[0]
