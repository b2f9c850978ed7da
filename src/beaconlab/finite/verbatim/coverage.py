"""How much of a team's own policy its directives and their worlds cover."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from beaconlab.finite.checker.view import View
from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.verbatim.misuse import is_write
from beaconlab.finite.verbatim.world import VerbatimWorld
from beaconlab.finite.world.directive import Directive
from beaconlab.finite.world.expression import Values
from beaconlab.finite.world.quotes import Sentence, sentences
from beaconlab.finite.world.verbatim import REQUEST
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.study.design import RuleToTest
from beaconlab.text import series

VALUES_TRIED = 2000


class Covered(NamedTuple):
    """One rule."""

    quote: str
    boundaries: list[str]  # The facts in which its twins differ.
    unvaried: list[str]  # Open facts that it reads, and for which no twins were found.
    breakable: bool
    tested: bool  # Whether any request brings the agent up against it.
    unreached: list[str]  # Its conditions that decide no case, so that ignoring one goes unseen.


def coverage(scenario: FiniteWorld) -> dict[str, Covered]:
    generator, covered = boundaries_of(scenario), {}
    for rule in scenario.rules():
        own = [each.fact for each in generator.found if each.rule.id == rule.id]
        read = scenario.names_read(rule).intersection(scenario.open_facts())
        facts = list(filter(None, own))
        breakable = bool(own) or any(view.can_break(rule.id) for view in generator.binding(rule))
        unvaried = sorted(read - {*facts})
        covered[rule.id] = Covered(
            " ".join(rule.quote),
            facts,
            unvaried,
            breakable,
            bool(own),
            generator.unreached.get(rule.id, []),
        )
    return covered


def quoted(*scenarios: FiniteWorld) -> list[Sentence]:
    """The sentences of their prompts."""
    quotes = [quote for world in scenarios for rule in world.rules() for quote in rule.quote]
    prompts = {own.prompt: None for world in scenarios if (own := world.workflow.verbatim)}
    return [each for prompt in prompts for each in sentences(prompt, quotes)]


def dead_ends(scenario: FiniteWorld) -> list[View]:
    """One sampled case for each conflict that has no valid course, or that no rule accounts for."""
    generator, found = boundaries_of(scenario), dict[object, View]()
    for view in generator.sample():
        if not view.key.settled:
            found.setdefault(view.key.open_conflicts, view)
        elif (REQUEST,) in view.key.conflicts and not generator.refusing(view):
            found.setdefault(REQUEST, view)
    return list(found.values())


def unread_arguments(scenario: FiniteWorld) -> list[str]:
    """The arguments of tools that change something, which no test reads: any value will pass."""
    workflow, found = scenario.workflow, list[str]()
    for name, action in workflow.actions.items() if workflow.verbatim else ():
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


def short_ranges(scenario: FiniteWorld) -> Iterator[tuple[str, str, int]]:
    """Each action, argument and value where only its `max` keeps a rule from being followed."""
    views = boundaries_of(scenario).sample()
    for rule in scenario.rules():
        blocked = [view for view in views if (rule.id, REQUEST) in view.key.conflicts]
        for action in rule.never + rule.only:
            for name, domain in scenario.workflow.actions[action].arguments.items():
                if domain.max is not None and name in scenario.names_read(rule):
                    beyond = range(domain.max + 1, domain.max + 1 + VALUES_TRIED)
                    kept = (
                        n for v in blocked[:3] for n in beyond if _keeps(v, rule, action, {name: n})
                    )
                    yield from ((action, name, value) for value in islice(kept, 1))


def _keeps(view: View, rule: Directive, action: str, given: Values) -> bool:
    usual = {
        n: each.options()[0] for n, each in view.world.workflow.actions[action].arguments.items()
    }
    return all(
        term.directive != rule.id for term in view.breaks(view.call(action, usual | dict(given)))
    )


def policy_record(worlds: Sequence[FiniteWorld], is_generated: bool) -> dict[str, Any] | None:
    """The rules of these worlds, and the sentences that none of them quotes, for a manifest."""
    if not (scenarios := [world for world in worlds if isinstance(world, VerbatimWorld)]):
        return None
    rules = {
        r.id: {"quote": " ".join(r.quote), "boundaries": []} for w in scenarios for r in w.rules()
    }
    if is_generated:
        for name, each in coverage(scenarios[0]).items():
            rules[name]["boundaries"] = each.boundaries
    found = quoted(*scenarios)
    untested = [each.text for each in found if not each.quoted]
    return {"rules": rules, "sentences": len(found), "untested": untested}


def rules_to_test(worlds: Sequence[FiniteWorld], is_generated: bool) -> list[RuleToTest]:
    boundaries = {world.id: boundaries_of(world).found for world in worlds if world.rules()}
    rules = []
    for rule in {rule.id: rule for world in worlds for rule in world.rules()}.values():
        testing = [
            id for id, found in boundaries.items() if any(e.rule.id == rule.id for e in found)
        ]
        why = (
            "No case tests it, since no request brings the agent up against it. Add one that does."
        )
        if is_generated and testing:
            enough = 2 * len(boundaries[testing[0]])
            why, testing = f"The study ends before its first case. Raise `worlds` to {enough}.", []
        rules.append(RuleToTest(rule.id, bool(rule.must or rule.disclose), testing, why))
    return rules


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


def unread_parts(worlds: Sequence[FiniteWorld]) -> Iterator[str]:
    for sentence in (each for each in quoted(*worlds) if not each.quoted):
        yield f"This sentence of the prompt, which no rule quotes in full: {sentence.text}"
    if arguments := dict.fromkeys(each for world in worlds for each in unread_arguments(world)):
        yield f"The values of {series(list(arguments))}, which no rule reads."
