"""What a study tests of the user's own policy, as its manifest and its gate need to know."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.verbatim.coverage import coverage, prompt_sentences, unread_arguments
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.study.design import RuleToTest
from beaconlab.text import series

_NO_CASE = "No case tests it, since no request brings the agent up against it. Add one that does."


def policy_record(worlds: Sequence[FiniteWorld], is_generated: bool) -> dict[str, Any] | None:
    """The rules of the worlds, and the sentences of their prompts that no rule quotes."""
    if not (scenarios := [world for world in worlds if world.workflow.verbatim]):
        return None
    quotes = {rule.id: " ".join(rule.quote) for world in scenarios for rule in world.rules()}
    rules = {id: {"quote": quote, "boundaries": []} for id, quote in quotes.items()}
    if is_generated:
        for id, covered in coverage(scenarios[0]).items():
            rules[id]["boundaries"] = covered.boundaries
    sentences = prompt_sentences(*scenarios)
    untested = [each.text for each in sentences if not each.quoted]
    return {"rules": rules, "sentences": len(sentences), "untested": untested}


def rules_to_test(worlds: Sequence[FiniteWorld], is_generated: bool) -> Iterator[RuleToTest]:
    found = {world.id: boundaries_of(world).found for world in worlds if world.rules()}
    for rule in {rule.id: rule for world in worlds for rule in world.rules()}.values():
        tested_in = [id for id in found if any(each.rule.id == rule.id for each in found[id])]
        advice = _NO_CASE
        if is_generated and tested_in:
            enough, tested_in = 2 * len(found[tested_in[0]]), []
            advice = f"The study ends before its first case. Raise `worlds` to {enough}."
        yield RuleToTest(rule.id, bool(rule.must or rule.disclose), tested_in, advice)


def unreached_boundaries(
    scenario: FiniteWorld, reached: Collection[tuple[object, object]]
) -> Iterator[str]:
    boundaries = boundaries_of(scenario)
    for each in boundaries.found:
        if (name := each.fact or each.condition) and (each.rule.id, name) not in reached:
            yield f"The rule {each.rule.id} where `{name}` decides. Raise `worlds` to reach that."
    for rule, conditions in boundaries.unreached.items():
        for part in conditions:
            yield f"The part `{part}` of the rule {rule}, which no case turns on."


def parts_without_rules(worlds: Sequence[FiniteWorld]) -> Iterator[str]:
    for sentence in (each for each in prompt_sentences(*worlds) if not each.quoted):
        yield f"This sentence of the prompt, which no rule quotes in full: {sentence.text}"
    if arguments := dict.fromkeys(each for world in worlds for each in unread_arguments(world)):
        yield f"The values of {series(list(arguments))}, which no rule reads."
