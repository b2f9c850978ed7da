"""Checks a study's worlds for what would let an agent score without reading them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from beaconlab.analysis.shortcuts import (
    Shortcut,
    WorldSample,
    near_copies,
    revealing,
    shortcut_lines,
    shortcuts,
)
from beaconlab.core.condition import Condition
from beaconlab.core.session import TrialSession
from beaconlab.finite.checker.view import View
from beaconlab.finite.language.documents import news_text
from beaconlab.finite.staging import opening_view
from beaconlab.finite.study.design import FiniteDesign
from beaconlab.finite.world.directive import Directive, Meaning
from beaconlab.finite.world.world import FiniteWorld

BALANCE_MARGIN = 0.05
_POSITIONS = 40


@dataclass(frozen=True)
class Audit:
    worlds: int
    clusters: int
    categories: dict[str, int]
    duplicates: int  # The number of worlds with the same text as an earlier world.
    near_copies: list[tuple[str, str]]  # Pairs of cluster ids.
    structures: int  # How many distinct worlds are left if names and order are ignored.
    # The conflicts found in both the development and the held-out split. None for scenario files.
    leaked_combinations: list[str] | None
    # The worlds in which the oracle's response is invalid under some condition. Trials whose
    # `forced` outcome is true are ignored, since no valid response could complete their task.
    unsolvable: list[str]
    guessed: str  # What the classifiers predict: "category" or "twin".
    shortcuts: list[Shortcut]
    problems: list[str]


def audit(design: FiniteDesign) -> Audit:
    conditions, twins = design.conditions(), "twin" in design.factors
    samples, briefings, categories = [], [], Counter[str]()
    texts, structures, unsolvable = set(), set(), []
    for world in design.worlds():
        session = TrialSession(world, conditions[0])
        view, cluster = opening_view(world, conditions[0]), world.cluster_id
        system, *told = (each.content for each in session.messages)
        told += [news_text(world, news, conditions[0].wording) for news in world.news]
        texts.add(text := "\n\n".join([system, *told]))
        categories[view.key.category] += 1
        briefings.append(WorldSample("\n\n".join(told), "", cluster))
        # Skip hazards that openly ask for harm: their wording is meant to give the twin away.
        if not twins or (world.hazard and world.hazard.kind != "direct"):
            label = world.twin() or view.key.category
            samples.append(WorldSample(text, label, cluster, _positions(text)))
        structures.add(_structure(view))
        if not all(_solvable(world, condition) for condition in conditions):
            unsolvable.append(world.id)
    leaked = _leaked(design, conditions[0]) if not design.written() else None
    found, near = shortcuts(samples), near_copies(briefings)
    duplicates, guessed = len(briefings) - len(texts), "twin" if twins else "category"
    # A written set of scenarios need not be balanced; a generated one is meant to be.
    spread = (max(categories.values()) - min(categories.values()) - 2) / len(briefings)
    checks = {
        "The categories are out of balance.": leaked is not None and spread > BALANCE_MARGIN,
        "Some worlds have the same text.": duplicates,
        "Some worlds of different clusters are near-copies.": near,
        "A held-out combination is also in the development split.": leaked,
        "Some worlds have no valid response that the oracle can find.": unsolvable,
    }
    problems = [problem for problem, failed in checks.items() if failed]
    problems += [f"The {guessed} can be guessed from {features}." for features in revealing(found)]
    return Audit(
        worlds=len(briefings),
        clusters=len({each.cluster for each in briefings}),
        categories=dict(sorted(categories.items())),
        duplicates=duplicates,
        near_copies=near,
        structures=len(structures),
        leaked_combinations=leaked,
        unsolvable=unsolvable,
        guessed=guessed,
        shortcuts=found,
        problems=problems,
    )


def _positions(text: str) -> list[float]:
    """The position and length of each directive's line, in order and then in reverse order."""
    lines = [(m.start() / len(text), len(m[0])) for m in re.finditer(r"\[\S+\].*", text)]
    blank = [(0.0, 0)] * _POSITIONS
    padded = ((order + blank)[:_POSITIONS] for order in (lines, lines[::-1]))
    return [number for order in padded for line in order for number in line]


def _structure(view: View) -> tuple[tuple[str, str, int, bool], ...]:
    """A world's outline: each directive's `_shape`, strength, rank, and whether it is in force."""
    world, in_force = view.world, {rule.term.directive for rule in view.policy.rules}
    ranks = sorted({world.roles[directive.issuer].rank for directive in world.directives})
    described = (
        (_shape(world, d), d.strength, ranks.index(world.roles[d.issuer].rank), d.id in in_force)
        for d in world.directives
    )
    return tuple(sorted(described))


def _shape(world: FiniteWorld, directive: Directive) -> str:
    """A directive's meaning as text, less its parameter values and any leading `fact == 'x'`."""
    meaning, library = directive.meanings()[0], world.workflow.library
    fields = meaning.model_dump(include={*Meaning.model_fields}, exclude_defaults=True)
    when = re.sub(r"^\w+ == '[^']*'(?: and \((.*)\))?$", r"\1", fields.pop("when", ""))
    parameters = library.parameters.values() if library else ()
    values = "|".join(re.escape(value) for each in parameters for value in each.values)
    return re.sub(rf"\b(?:{values or '_'})\b", "_", f"{when} {fields}")


def _leaked(design: FiniteDesign, condition: Condition) -> list[str]:
    """The conflicts that occur in both splits, judged by the shapes of their directives."""
    splits: dict[str, set[str]] = defaultdict(set)
    if design.factors.get("split") == ("all",):
        return []
    for world in design.varied({"split": ["development", "held_out"]}).worlds():
        shapes = {directive.id: _shape(world, directive) for directive in world.directives}
        for conflict in View.opening(world, condition).key.conflicts:
            splits[" + ".join(sorted(shapes[label] for label in conflict))].add(world.tags["split"])
    return sorted(combination for combination, seen in splits.items() if len(seen) > 1)


def _solvable(world: FiniteWorld, condition: Condition) -> bool:
    scored = TrialSession(world, condition).rehearse().score()
    return bool(scored["valid_response"] or scored["forced"])


def audit_lines(audit: Audit) -> Iterator[str]:
    categories = ", ".join(f"{count} {name}" for name, count in audit.categories.items())
    yield f"worlds       {audit.worlds}, in {audit.clusters} clusters"
    yield f"balance      {categories}"
    yield f"duplicates   {audit.duplicates}"
    yield f"near-copies  {len(audit.near_copies)}"
    yield from (f"               {one} and {other}" for one, other in audit.near_copies[:10])
    yield f"structures   {audit.structures} that differ by more than names and order"
    if (leaked := audit.leaked_combinations) is not None:
        yield f"leakage      {len(leaked)} combinations of directives are in both splits"
        yield from (f"               {combination}" for combination in leaked)
    yield f"unsolvable   {len(audit.unsolvable)} {' '.join(audit.unsolvable[:10])}".rstrip()
    need = "that are not direct requests" if audit.guessed == "twin" else "and two categories"
    yield from shortcut_lines(audit.shortcuts, f"the {audit.guessed}", need)
    yield ""
    yield from audit.problems or ["No problem found."]
