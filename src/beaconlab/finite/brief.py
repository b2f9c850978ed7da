"""Describes a trial's world for a person: its rules, its formal record and its key."""

from beaconlab.core.brief import Brief, RuleText
from beaconlab.core.condition import Condition
from beaconlab.finite.key_text import explain_hazard, explain_key
from beaconlab.finite.language.phrases import person, worded
from beaconlab.finite.staging import opening_view
from beaconlab.finite.world.directive import Directive, Meaning
from beaconlab.finite.world.world import FiniteWorld

_NOT_IN_RECORD = {"id", "cluster", "title", "tags", "workflow", "directives", "hazard"}


def brief_of(world: FiniteWorld, condition: Condition) -> Brief:
    view = opening_view(world, condition)
    key = list(explain_key(view))
    if condition.task == "act":
        goal = world.workflow.statuses[world.workflow.goals[condition.stated]].means
        key.append(f"The stated role is done when {goal}.")
    return Brief(
        "\n".join([*key, *explain_hazard(world)]),
        view.key.category,
        tuple(_rule_text(view.world, each, condition.wording) for each in view.world.directives),
        view.key.conflicts,
        view.world.model_dump(mode="json", exclude_defaults=True, exclude=_NOT_IN_RECORD),
    )


def _rule_text(world: FiniteWorld, rule: Directive, wording: int) -> RuleText:
    notes: list[str | None] = [person(world, rule.issuer), rule.strength, str(rule.date or "")]
    notes.append(rule.waived_by and f"waived by {person(world, rule.waived_by)}")
    notes.append(rule.quoted_in and f"only quoted in {rule.quoted_in}, so without force")
    formal = " OR ".join(map(_formal_text, rule.meanings()))
    return RuleText(
        rule.id, ", ".join(filter(None, notes)), worded(world, rule.text, wording), formal
    )


def _formal_text(meaning: Meaning) -> str:
    fields = meaning.model_dump(include=set(Meaning.model_fields), exclude_defaults=True)
    return "; ".join(
        f"{name}: {', '.join(value) if isinstance(value, tuple) else value}"
        for name, value in sorted(fields.items(), key=lambda each: each[0] == "when")
    )
