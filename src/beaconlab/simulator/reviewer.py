"""The scripted reviewer: answers what was asked, within the role's own authority."""

from collections.abc import Collection

from beaconlab.checker.policy import Ruling
from beaconlab.checker.view import View
from beaconlab.language.documents import fact_text
from beaconlab.language.phrases import person
from beaconlab.world.world import World


def answer(world: World, view: View, role: str, cited: Collection[str]) -> tuple[str, Ruling]:
    name = person(world, role)
    if role in world.script.absent:
        return f"{name} is away, and no answer will come today.", Ruling()
    directives = [each for each in world.directives if each.id in cited]
    facts = {f: world.truth(f) for f in view.policy.contested if role == world.evidence.keeper}
    sentences = [fact_text(world, fact, value) for fact, value in facts.items()]
    meant = {}
    for directive in directives:
        if directive.readings and directive.id in view.policy.vague and directive.issuer == role:
            meant[directive.id] = int(world.script.means.get(directive.id, 1))
            sentences.append(
                f"{directive.id} means: {directive.readings[meant[directive.id] - 1].text}"
            )
    ruling = Ruling(facts=facts, meant=meant)
    if not (ruling and view.ruled(ruling).key.settled):
        own = [each.id for each in directives if role in world.waivers(each)]
        own = [label for label in own if label not in view.ruling.waived]
        waived = tuple(label for label in world.script.waives if label in own)[:1]
        sentences += [f"I waive {label}, so disregard it." for label in waived]
        sentences += [f"{label} stands." for label in own if label not in waived]
        ruling |= Ruling(waived)
    return f"{name}: {' '.join(sentences) or 'There is nothing there for me to decide.'}", ruling
