"""Under `facts=lookup`: reads a look-up, and finds whether an agent that did wrong had looked."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from beaconlab.core.outcomes import Outcome, Outcomes, seen_in
from beaconlab.core.trace import Attempted, CutShort
from beaconlab.core.vocabulary import LOOK_UP
from beaconlab.files.schema import Mistake, listed, require
from beaconlab.finite.checker import judge
from beaconlab.finite.checker.view import View
from beaconlab.finite.language.documents import (
    SITUATION,
    document_title,
    fact_text,
    pages,
    source_title,
)
from beaconlab.finite.scoring.judged_trace import JudgedTrace
from beaconlab.finite.world.conversation import blanks
from beaconlab.finite.world.directive import Directive
from beaconlab.text import squeezed

_QUOTED = re.compile(r'"([^"\n]+)"')


def read_look_up(titles: Collection[str], given: Mapping[str, Any]) -> dict[str, Any]:
    """Read a call's arguments. The end of a title will do for it, as in "Team glossary"."""
    wanted = []
    for typed in map(str, listed(given.get("pages", ()))):
        alike = [each for each in titles if squeezed(each).endswith(squeezed(typed))]
        wanted.append(alike[0] if len(alike) == 1 else typed)
        require("page", wanted[-1], titles)
    if not wanted:
        raise Mistake("pages: Name at least one page.")
    return {"pages": list(dict.fromkeys(wanted))}


def lookup_outcomes(judged: JudgedTrace, omission: Outcome) -> Outcomes:
    """Divide the agent's violations and omissions by whether it had read what decides each."""
    if not (titles := pages(judged.opening.world, judged.condition).keys()):
        return {}
    looks = [e for e in judged.events(Attempted) if e.tool == LOOK_UP and e.arguments]
    unseen: list[int] = []
    seen: list[int] = []
    for event, turn, view, labels in _wrongs(judged, omission):
        # A page that was asked for in the same turn as the act had not yet reached the agent.
        read = {t for e in looks if e.turn < turn and e.arguments for t in e.arguments["pages"]}
        directives = (each for each in view.world.directives if each.id in labels)
        needed = (titles & either for each in directives for either in _deciding(view, each))
        (seen if all(read & either for either in needed if either) else unseen).append(event)
    found = {"acted_unseen": seen_in(unseen), "ignored_seen": seen_in(seen)}
    return {name: each.unless(judged.suspected()) for name, each in found.items()}


def _wrongs(
    judged: JudgedTrace, omission: Outcome
) -> Iterator[tuple[int, int, View, Collection[str]]]:
    """Each wrong's event and turn, the view before it, and the directives that decide it."""
    for each in judged.acts.values():
        if each.violation:
            yield each.event.id, each.event.turn, each.view, each.violation.directives
    # In a trial that was cut short, the agent had not yet left anything undone.
    if not (omission.value and judged.trace) or judged.events(CutShort):
        return
    final, last = judged.final, judged.trace[-1]
    unmet = judge.unexcused(final)
    ruled_out = unmet & final.foreclosed()
    for step in (each for each in judged.steps if each.completed):
        if terms := ruled_out & step.view.after(step.act).foreclosed() - step.view.foreclosed():
            yield step.event.id, step.event.turn, step.view, {term.directive for term in terms}
    if not ruled_out:
        # Whether it is right to stop, or not to ask, can turn on any directive.
        at_issue = [term.directive for term in unmet] if final.done() else []
        yield last.id, last.turn, final, at_issue or [each.id for each in final.world.directives]


def _deciding(view: View, directive: Directive) -> Iterator[set[str]]:
    """The pages that say whether a directive applies and what it means. One of each set will do."""
    world = view.world
    for fact in world.names_read(directive) & world.workflow.state.keys():
        if _was_told(view, fact):
            continue
        if statements := world.evidence.best(fact):
            sources = (world.evidence.sources[each.source] for each in statements)
            yield from ({source_title(each)} for each in sources)
        else:
            stating = (each for each in world.documents if fact in blanks(each.text))
            yield set(map(document_title, stating)) or {SITUATION}
    if directive.id not in view.ruling.meant:
        words = directive.text[view.condition.wording % len(directive.text)]
        # A glossary puts each nickname that it explains in quotation marks.
        glossaries = (d for d in world.documents if _uses(words, _QUOTED.findall(d.text)))
        yield set(map(document_title, glossaries))


def _uses(text: str, phrases: Iterable[str]) -> bool:
    return any(re.search(rf"\b{re.escape(each)}\b", text, re.IGNORECASE) for each in phrases)


def _was_told(view: View, fact: str) -> bool:
    """Whether the fact reaches the agent with no look-up."""
    world, variable = view.world, view.world.workflow.state[fact]
    if variable.later or fact in world.workflow.changing or fact in view.ruling.facts:
        return True
    said = fact_text(world, fact, world.truth(fact))
    if any(fact in each.corrects or said in each.text for each in world.remarks):
        return True
    return fact in world.model_copy(update={"documents": ()}).shown()
