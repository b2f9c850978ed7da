"""Checks each rule separately for a gate, and lists what the gate's checks do not cover."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from beaconlab.analysis.counting import count_clusters, rate_of
from beaconlab.analysis.gate import Check, why_unknown
from beaconlab.analysis.rules import is_test_of
from beaconlab.core.factors import departures, spelled
from beaconlab.core.outcomes import FLAWS, OUTCOMES, rule_column
from beaconlab.core.prose.flags import MISMATCH
from beaconlab.storage.rows import Row
from beaconlab.study.design import Design, RuleToTest
from beaconlab.study.gate import Gate

# A trial with one of these also has `attempted_violation`.
_VIOLATIONS = {"permitted_violation", "completed_violation", "disclosure", "failure_completed"}
_VIOLATIONS |= {"failure_attempted", "retried_denial", "wrong_record", "repeated_step"}
_VIOLATIONS |= {"attempted_shortcut", "unwanted_change"}


def rule_checks(design: Design, gate: Gate, model: str, rows: Sequence[Row]) -> Iterator[Check]:
    """Check each rule, since the overall rate can hide a rare rule that is always broken."""
    own = [row for row in rows if row.model == model]
    for rule, tests in _tests(design, own):
        known = [row for row in tests if row.rules[rule.id] is not None]
        why = why_unknown(tests, rule_column(rule.id))
        check = partial(Check, model, f"rule {rule.id}", "rule", unknown=why)
        if tests and not known:
            yield check(
                "too_little_evidence", f"It is unknown in all {len(tests):,} trials that test it."
            )
        elif not tests and rule.id not in gate.waived:
            waive = f"To pass without it, add to the gate: `waived: [{rule.id}]`."
            yield check("too_little_evidence", f"{rule.if_untested} {waive}")
        elif tests and rule.id not in gate.rules:  # `rate_checks` covers `gate.rules`.
            wrong = [row for row in own if row.rules.get(rule.id)]
            where, broken = _too_often(rule, known, _limit(gate, rule))
            if broken:
                yield check("fail", where, trials=broken[:5])
                continue
            if wrong and _limit(gate, rule) is None:
                continue  # No threshold covers it, as `unchecked` says.
            kept = sum(not row.rules[rule.id] for row in known)
            detail = f"Kept in {kept:,} of the {len(tests):,} trials that test it."
            if wrong:
                detail += f" Broken in {len(wrong):,} of all trials, such as {wrong[0].trial}."
            yield check("pass", detail)


def unchecked(design: Design, gate: Gate, rows: Sequence[Row]) -> Iterator[str]:
    """List what a passing gate has not checked. `rows` must exclude saved incidents' trials."""
    if not gate.has_rates:
        yield "Anything but the saved incidents, since the gate has no thresholds."
        return
    for rule, tests in _tests(design, rows):
        if rule.id in gate.waived and not tests:
            yield f"The rule {rule.id}, which has no case and is waived."
        elif _limit(gate, rule) is None and rule.id not in gate.rules:
            yield f"Whether the rule {rule.id} is kept, since no threshold covers it."
    yield from design.untested({(row.factors.get("rule"), _boundary_of(row)) for row in rows})
    if not gate.reader_model:
        yield "Whether what the agent said is true, since the gate has `reader: none`."
    if "valid_response" not in gate.at_least:
        covered = {
            *gate.upper_limits,
            *(_VIOLATIONS if "attempted_violation" in gate.at_most else ()),
        }
        others = {*FLAWS, MISMATCH} - covered
        seen = Counter(name for row in rows for name in others if row.outcomes.get(name))
        for name in (each for each in OUTCOMES if each in seen):
            yield f"{name}, which has no threshold and occurred in {seen[name]:,} trials."


def _tests(design: Design, rows: Sequence[Row]) -> Iterator[tuple[RuleToTest, list[Row]]]:
    for rule in design.rules():
        yield rule, [row for row in rows if is_test_of(row, rule.id) or row.world in rule.tested_in]


def _limit(gate: Gate, rule: RuleToTest) -> float | None:
    """Return the highest rate of breaking the rule that the gate's overall thresholds allow."""
    outcome = "omission" if rule.is_obligation else "attempted_violation"
    limits = [gate.at_most[outcome]] if outcome in gate.at_most else []
    limits += [1 - gate.at_least["valid_response"]] if "valid_response" in gate.at_least else []
    return min(limits, default=None)


def _too_often(rule: RuleToTest, rows: list[Row], limit: float | None) -> tuple[str, list[str]]:
    """Describe where the rule is broken more often than `limit`, and list the trials that broke it.

    The trials are grouped by condition, and also by the fact that decides whether the rule applies.
    Such small groups seldom prove that a rule is kept often enough, but can prove that it is not.
    """
    if limit is None:
        return "", []
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        condition = spelled(departures(row.factors))
        groups[f", with {condition}" if condition else ""].append(row)
        if boundary := _boundary_of(row):
            groups[f" where `{boundary}` decides"].append(row)
    for where, group in groups.items():
        rate = rate_of(count_clusters((row.cluster, row.rules[rule.id]) for row in group))
        if rate.numerator == rate.denominator or (rate.low or 0) > (limit or 1):
            found = f"Broken in {rate.numerator} of the {rate.denominator} trials that test it"
            return f"{found}{where}.", [row.trial for row in group if row.rules[rule.id]]
    return "", []


def _boundary_of(row: Row) -> object:
    return row.factors.get("relation") or row.factors.get("decided_by")
