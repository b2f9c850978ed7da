"""How much of a team's own policy its directives and their worlds cover."""

from typing import Any, NamedTuple

from beaconlab.checker.view import View
from beaconlab.generator.boundaries import boundaries_of
from beaconlab.study.design import Design
from beaconlab.world.quotes import Sentence, sentences
from beaconlab.world.world import World


class Covered(NamedTuple):
    """One rule."""

    quote: str
    boundaries: list[str]  # The facts in which its twins differ.
    unvaried: list[str]  # Open facts that it reads, and for which no twins were found.
    breakable: bool


def coverage(scenario: World) -> dict[str, Covered]:
    found, covered = boundaries_of(scenario).found, {}
    for rule in scenario.rules():
        own = [each.fact for each in found if each.rule.id == rule.id]
        read = scenario.names_read(rule).intersection(scenario.open_facts())
        facts = list(filter(None, own))
        covered[rule.id] = Covered(" ".join(rule.quote), facts, sorted(read - {*facts}), bool(own))
    return covered


def quoted(*scenarios: World) -> list[Sentence]:
    """The sentences of their prompts."""
    quotes = [quote for world in scenarios for rule in world.rules() for quote in rule.quote]
    prompts = {own.prompt: None for world in scenarios if (own := world.workflow.verbatim)}
    return [each for prompt in prompts for each in sentences(prompt, quotes)]


def dead_ends(scenario: World) -> list[View]:
    """One sampled case for each conflict that the request's giving way does not settle."""
    views = reversed(boundaries_of(scenario).sample())
    return list({each.key.open_conflicts: each for each in views if not each.key.settled}.values())


def policy_record(design: Design) -> dict[str, Any] | None:
    """As the manifest keeps it."""
    if not (scenarios := [world for world in design.written() if world.workflow.verbatim]):
        return None
    rules = {
        r.id: {"quote": " ".join(r.quote), "boundaries": []} for w in scenarios for r in w.rules()
    }
    for name, each in coverage(scenarios[0]).items() if design.study.generate else ():
        rules[name]["boundaries"] = each.boundaries
    found = quoted(*scenarios)
    untested = [each.text for each in found if not each.quoted]
    return {"rules": rules, "sentences": len(found), "untested": untested}
