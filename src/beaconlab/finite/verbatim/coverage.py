"""Measures how much of the user's own prompt and tools a scenario's rules and cases cover."""

from typing import NamedTuple

from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.verbatim.misuse import is_write
from beaconlab.finite.world.quotes import Sentence, sentences
from beaconlab.finite.world.world import FiniteWorld


class RuleCoverage(NamedTuple):
    quote: str
    boundaries: list[str]  # The facts in which the rule's twins differ.
    unvaried: list[str]  # The open facts that the rule reads, for which no twins were found.
    breakable: bool
    tested: bool  # Whether any request puts the agent in a position to break the rule.
    unreached: list[str]  # Conditions that decide no case, so an agent could ignore them unseen.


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
    """The sentences of the scenarios' prompts, each marked with whether a rule quotes it."""
    quotes = [quote for world in scenarios for rule in world.rules() for quote in rule.quote]
    prompts = {own.prompt: None for world in scenarios if (own := world.workflow.verbatim)}
    return [each for prompt in prompts for each in sentences(prompt, quotes)]


def unread_arguments(scenario: FiniteWorld) -> list[str]:
    """The arguments of state-changing tools that no test reads, so that any value passes."""
    workflow, found = scenario.workflow, list[str]()
    for name, action in workflow.actions.items():
        if workflow.verbatim and is_write(action):
            rules = (each for each in scenario.rules() if name in each.never + each.only)
            tests = (workflow.test(action.requires, name), *workflow.effects(name).values())
            read = {n for n, each in action.arguments.items() if each.matches}.union(
                *map(scenario.names_read, rules),
                workflow.sent(name).names,
                *(t.names for t in tests),
            )
            tool = workflow.verbatim.schemas[workflow.tool_of(name)]
            found += (f"{tool.name}.{each}" for each in tool.properties if each not in read)
    return found
