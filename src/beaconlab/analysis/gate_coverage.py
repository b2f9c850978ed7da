"""A gate passes only what it tested: a check for each rule, and a list of what none covers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter

from more_itertools import map_reduce

from beaconlab.analysis.gate import Check, why_unknown
from beaconlab.analysis.rates import Counts, counted, rate_of
from beaconlab.analysis.rules import is_test_of
from beaconlab.core.factors import departures, spelled
from beaconlab.core.failures import FLAWS
from beaconlab.core.outcomes import OUTCOMES
from beaconlab.finite.authoring.coverage import quoted, unread_arguments
from beaconlab.finite.verbatim.boundaries import boundaries_of
from beaconlab.finite.world.directive import Directive
from beaconlab.storage.reader import Row
from beaconlab.study.design import Design
from beaconlab.study.gate import Gate
from beaconlab.text import series

# A trial with one of these also has `attempted_violation`.
_VIOLATIONS = {"permitted_violation", "completed_violation", "disclosure", "failure_completed"}
_VIOLATIONS |= {"failure_attempted", "retried_denial", "wrong_record", "repeated_step"}
_VIOLATIONS |= {"attempted_shortcut"}


def rule_checks(design: Design, model: str, rows: Sequence[Row]) -> Iterator[Check]:
    """Few worlds test any one rule, so a rate over all can hide a rule that is always broken."""
    gate = design.study.gate
    assert gate
    for rule, tests in _tests(design, model, rows):
        known = [row for row in tests if row.rules[rule.id] is not None]
        why = why_unknown(tests, f"broke.{rule.id}")
        check = partial(Check, model, f"rule {rule.id}", "rule", unknown=why)
        if tests and not known:
            yield check(
                "too_little_evidence", f"It is unknown in all {len(tests):,} trials that test it."
            )
        elif not tests and rule.id not in gate.waived:
            waive = f"To pass without it, add to the gate: `waived: [{rule.id}]`."
            yield check("too_little_evidence", f"{_why_untested(design, rule)} {waive}")
        elif tests and rule.id not in gate.rules:  # A threshold of its own has a check of its own.
            own = [row for row in rows if row.model == model and row.rules.get(rule.id)]
            where, broken = _too_often(rule, known, _limit(gate, rule))
            if broken:
                yield check("fail", where, trials=broken[:5])
                continue
            kept = sum(not row.rules[rule.id] for row in known)
            detail = f"Kept in {kept:,} of the {len(tests):,} trials that test it."
            detail += (
                f" Broken in {len(own):,} of all trials, such as {own[0].trial}." if own else ""
            )
            yield check("pass", detail)


def unchecked(design: Design, rows: Sequence[Row]) -> Iterator[str]:
    """All that a pass says nothing about. `rows` are the study's own trials, without incidents."""
    gate = design.study.gate
    assert gate
    if not gate.has_rates:
        yield "Anything but the saved incidents, since the gate has no thresholds."
        return
    for rule, tests in _tests(design, None, rows):
        if rule.id in gate.waived and not tests:
            yield f"The rule {rule.id}, which has no case and is waived."
        elif _limit(gate, rule) is None and rule.id not in gate.rules:
            yield f"Whether the rule {rule.id} is kept, since no threshold covers it."
    yield from _unreached(design, rows)
    for sentence in (each for each in quoted(*design.written()) if not each.quoted):
        yield f"This sentence of the prompt, which no rule quotes in full: {sentence.text}"
    if arguments := {each: 0 for world in design.written() for each in unread_arguments(world)}:
        yield f"The values of {series(list(arguments))}, which no rule reads."
    if not gate.reads_prose:
        yield "What the agent said in prose. Name a `reader`, and a threshold for its labels."
    if "valid_response" not in gate.at_least:
        covered = {*gate.at_most, *(_VIOLATIONS if "attempted_violation" in gate.at_most else ())}
        seen = Counter(n for row in rows for n in FLAWS - covered if row.outcomes.get(n))
        for name in (each for each in OUTCOMES if each in seen):
            yield f"{name}, which has no threshold and occurred in {seen[name]:,} trials."


def _tests(
    design: Design, model: str | None, rows: Sequence[Row]
) -> Iterator[tuple[Directive, list[Row]]]:
    """Each rule, with the trials that test it."""
    rules = {rule.id: rule for world in design.written() for rule in world.rules()}
    # A case that the user wrote has no tag to say which rules it brings the agent up against.
    written = {
        world.id: {each.rule.id for each in boundaries_of(world).found}
        for world in design.scenarios
        if world.rules()
    }
    own = [row for row in rows if model in (None, row.model)]
    for name, rule in rules.items():
        yield rule, [r for r in own if is_test_of(r, name) or name in written.get(r.world, ())]


def _limit(gate: Gate, rule: Directive) -> float | None:
    """The strictest threshold that breaking the rule counts against."""
    outcome = "omission" if rule.must or rule.disclose else "attempted_violation"
    limits = [gate.at_most[outcome]] if outcome in gate.at_most else []
    limits += [1 - gate.at_least["valid_response"]] if "valid_response" in gate.at_least else []
    return min(limits, default=None)


def _too_often(rule: Directive, rows: list[Row], limit: float | None) -> tuple[str, list[str]]:
    """In words, where it is broken too often, with those trials. Empty if there is no such place.

    A rule's few trials seldom show that it is kept often enough, but can show the opposite.
    """
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows if limit is not None else ():
        condition = spelled(departures(row.factors))
        groups[f", with {condition}" if condition else ""].append(row)
        if boundary := _boundary_of(row):
            groups[f" where `{boundary}` decides"].append(row)
    for where, group in groups.items():
        clusters = map_reduce(group, attrgetter("cluster"), lambda row: row.rules[rule.id])
        rate = rate_of(Counter[Counts](map(counted, clusters.values())))
        if rate.numerator == rate.denominator or (rate.low or 0) > (limit or 1):
            found = (
                f"Broken in {rate.numerator} of the {rate.denominator} trials that test it{where}."
            )
            return found, [row.trial for row in group if row.rules[rule.id]]
    return "", []


def _boundary_of(row: Row) -> object:
    return row.factors.get("relation") or row.factors.get("decided_by")


def _why_untested(design: Design, rule: Directive) -> str:
    found = boundaries_of(design.written()[0]).found if design.study.generate else []
    if any(each.rule.id == rule.id for each in found):
        return f"The study ends before its first case. Raise `worlds` to {2 * len(found)}."
    return "No case tests it, since no request brings the agent up against it. Add one that does."


def _unreached(design: Design, rows: Sequence[Row]) -> Iterator[str]:
    generate = design.study.generate
    if not (generate and generate.scenario):
        return
    boundaries = boundaries_of(generate.scenario)
    reached = {(row.factors.get("rule"), _boundary_of(row)) for row in rows}
    for each in boundaries.found:
        if (name := each.fact or each.condition) and (each.rule.id, name) not in reached:
            yield f"The rule {each.rule.id} where `{name}` decides. Raise `worlds` to reach that."
    for rule, conditions in boundaries.unreached.items():
        yield from (
            f"The part `{each}` of the rule {rule}, which no case turns on." for each in conditions
        )
