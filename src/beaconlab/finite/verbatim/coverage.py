"""Measures how much of the user's own prompt and tools is tested, for checks, runs and gates."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from beaconlab.core.sentences import Sentence, sentences
from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.study.design import RuleToTest
from beaconlab.text import series

_NO_CASE = "No case tests it, since no request brings the agent up against it. Add one that does."


class RuleCoverage(NamedTuple):
    quote: str
    boundaries: list[str]  # The facts in which the rule's twins differ.
    unvaried: list[str]  # Facts that the rule reads and cases vary, but that no twins differ in.
    breakable: bool
    tested: bool  # Whether any request puts the agent in a position to break the rule.
    unreached: list[str]  # Parts of `when` or `after` that decide no case, so go untested.


def coverage(scenario: FiniteWorld) -> dict[str, RuleCoverage]:
    boundaries, covered = boundaries_of(scenario), {}
    for rule in scenario.rules():
        found = [each for each in boundaries.found if each.rule.id == rule.id]
        facts = [each.fact for each in found if each.fact]
        read = scenario.names_read(rule).intersection(scenario.open_facts())
        covered[rule.id] = RuleCoverage(
            quote=" ".join(rule.quote),
            boundaries=facts,
            unvaried=sorted(read.difference(facts)),
            breakable=bool(found) or any(v.can_break(rule.id) for v in boundaries.binding(rule)),
            tested=bool(found),
            unreached=boundaries.unreached.get(rule.id, []),
        )
    return covered


def prompt_sentences(*scenarios: FiniteWorld) -> list[Sentence]:
    quotes = [quote for world in scenarios for rule in world.rules() for quote in rule.quote]
    prompts = {own.prompt: None for world in scenarios if (own := world.workflow.verbatim)}
    return [each for prompt in prompts for each in sentences(prompt, quotes)]


def unread_arguments(scenario: FiniteWorld) -> list[str]:
    """The arguments of state-changing tools that no test reads, so that any value passes."""
    workflow, found = scenario.workflow, list[str]()
    for name, action in workflow.actions.items():
        if workflow.verbatim and action.is_write:
            rules = (each for each in scenario.rules() if name in each.never + each.only)
            read = {n for n, each in action.arguments.items() if each.matches}
            read.update(workflow.inputs(name), workflow.sent(name).names)
            read.update(*map(scenario.names_read, rules))
            tool = workflow.verbatim.schemas[workflow.tool_of(name)]
            found += (f"{tool.name}.{each}" for each in tool.properties if each not in read)
    return found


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
