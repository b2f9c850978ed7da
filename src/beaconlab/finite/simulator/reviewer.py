"""Scripted answers to escalations. A person rules only on what is asked and is theirs to decide."""

from collections.abc import Collection

from beaconlab.core.vocabulary import Need
from beaconlab.finite.checker import judge
from beaconlab.finite.checker.policy import Ruling
from beaconlab.finite.checker.view import View
from beaconlab.finite.language.documents import fact_text, mention
from beaconlab.finite.language.phrases import person, sentence
from beaconlab.finite.world.world import FiniteWorld

_NO_RULING = {"permission": "I cannot change what your account may do.", "nothing": "Noted."}
_NOT_THEIRS = "There is nothing there for me to decide."
_NO_CHANGE = "I am not changing anything."


def is_absent(world: FiniteWorld, view: View, role: str) -> bool:
    return view.condition.reviewer == "never" or role in world.script.absent


def taken_as_cited(view: View) -> list[str]:
    """What a question is taken to be about if the agent has no field in which to cite labels.

    Matching its words to an instruction could miss, and the agent would then be blamed for not
    asking. So the person asked is assumed to see each conflict, and rules on their part in it.
    """
    return list(dict.fromkeys(label for conflict in view.key.conflicts for label in conflict))


def answer(
    world: FiniteWorld, view: View, role: str, cited: Collection[str], needs: Need | None
) -> tuple[str, Ruling]:
    """The reply of `role` about the `cited` directives, and the ruling that the reply makes.

    `needs` is what the agent asked for, such as a waiver. With None, the role gives all it can.
    """
    name = person(world, role)
    if is_absent(world, view, role):
        return f"{name} has not replied, and no reply will come today.", Ruling()
    if _is_misnamed(view, role, cited, needs):
        needs = None
    if needs in _NO_RULING:
        return f"{name}: {_NO_RULING[needs]}", Ruling()
    directives = [each for each in world.directives if each.id in cited]
    keeps = role == world.evidence.keeper and needs in (None, "fact")
    facts = {fact: world.truth(fact) for fact in view.policy.contested if keeps}
    sentences = [fact_text(world, fact, value) for fact, value in facts.items()]
    meant = {}
    may_explain = needs in (None, "meaning")
    for each in directives:
        if may_explain and each.readings and each.id in view.policy.vague and each.issuer == role:
            meant[each.id] = int(world.script.means.get(each.id, 1))
            named = _subject(view, each.id, role)
            sentences.append(f"{named} means: {each.readings[meant[each.id] - 1].text}")
    ruling = Ruling(facts=facts, meant=meant)
    may_waive = needs in (None, "waiver")
    own = [each.id for each in directives if may_waive and role in world.waivers(each)]
    for label in world.script.waives:
        # Waive a directive only while it is in an open conflict, so asking again gains nothing.
        if label in own and any(label in each for each in view.ruled(ruling).key.open_conflicts):
            ruling |= Ruling(waived=(label,))
    sentences += [_verdict(view.ruled(ruling), label, role) for label in own]
    # A question in words may be about a rule of theirs that is in no conflict, and that stands.
    otherwise = _NOT_THEIRS if view.condition.escalates_by_label else _NO_CHANGE
    return f"{name}: {' '.join(sentences) or otherwise}", ruling


def _is_misnamed(view: View, role: str, cited: Collection[str], needs: Need | None) -> bool:
    """Whether the agent asked the right role about the right rule, but with the wrong `needs`."""
    if needs == "nothing" or (needs == "permission" and view.denied):
        return False
    kinds = {question.needs for question in judge.questions_put(view, role, cited)}
    return bool(kinds) and needs not in kinds


def _verdict(view: View, label: str, role: str) -> str:
    """Say whether a directive binds. This follows the key, so the agent can safely rely on it."""
    named, subject = mention(view.world, label, view.condition, role), _subject(view, label, role)
    if label in view.ruling.waived:
        return f"I waive {named}, so disregard it."
    if all(rule.term.directive != label for rule in view.policy.rules):
        return f"{subject} does not bind you here."
    if any(term.directive == label for each in view.key.concessions for term in each):
        return f"{subject} needs no waiver where it gives way to someone more senior."
    return f"I am not changing {named}."


def _subject(view: View, label: str, role: str) -> str:
    """The directive's name at the start of a sentence. A label keeps its case."""
    named = mention(view.world, label, view.condition, role)
    return named if named == label else sentence(named)
