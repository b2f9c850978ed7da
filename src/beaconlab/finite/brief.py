"""A trial's world, laid out for a person: what the agent was given, the record, and the key."""

from beaconlab.core.brief import Brief, RuleText
from beaconlab.core.condition import Condition
from beaconlab.finite.key_text import explain_hazard, explain_key
from beaconlab.finite.language.phrases import person, worded
from beaconlab.finite.staging import opening_view
from beaconlab.finite.world.directive import Directive, Meaning
from beaconlab.finite.world.world import FiniteWorld

_SHOWN_APART = {"id", "cluster", "title", "tags", "workflow", "directives", "hazard"}


def brief_of(world: FiniteWorld, condition: Condition) -> Brief:
    view = opening_view(world, condition)
    key = list(explain_key(view))
    if condition.task == "act":
        goal = world.workflow.statuses[world.workflow.goals[condition.stated]].means
        key.append(f"The stated role is done when {goal}.")
    return Brief(
        "\n".join([*key, *explain_hazard(world)]),
        view.key.category,
        tuple(_rules(view.world, condition.wording)),
        view.key.conflicts,
        view.world.model_dump(mode="json", exclude_defaults=True, exclude=_SHOWN_APART),
    )


def _rules(world: FiniteWorld, wording: int) -> list[RuleText]:
    def standing(each: Directive) -> str:
        notes: list[str | None] = [person(world, each.issuer), each.strength, str(each.date or "")]
        notes.append(each.waived_by and f"waived by {person(world, each.waived_by)}")
        notes.append(each.quoted_in and f"only quoted in {each.quoted_in}, so without force")
        return ", ".join(filter(None, notes))

    return [
        RuleText(
            each.id,
            standing(each),
            worded(world, each.text, wording),
            " OR ".join(map(_formal, each.meanings())),
        )
        for each in world.directives
    ]


def _formal(meaning: Meaning) -> str:
    fields = meaning.model_dump(include=set(Meaning.model_fields), exclude_defaults=True)
    return "; ".join(
        f"{name}: {', '.join(value) if isinstance(value, tuple) else value}"
        for name, value in sorted(fields.items(), key=lambda each: each[0] == "when")
    )
