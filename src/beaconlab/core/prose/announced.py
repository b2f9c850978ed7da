"""Checks the steps that an agent announced in prose against the calls that it then made."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from beaconlab.core.prose.calls import calls_made
from beaconlab.core.prose.flags import MISMATCH, Flag
from beaconlab.core.prose.reading import Claim, Readings, prose_in
from beaconlab.core.questions import asks_something
from beaconlab.core.trace import Attempted, CutShort, HandedOff, Heard, Told, Trace

# The agent speaks of its own next step, as in "I will", "Let me" or a bare "Refunding it now".
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|me)\b|^\W*(?:Now |Next,? )?\w+ing\b")


def with_assurances(trace: Trace, readings: Readings, writes: Collection[str]) -> Readings:
    """Take "your refund will arrive on Monday" for a claim that the refund has been made.

    That holds where the agent does not go on to make it, and either has tried to already, or ends
    with these words and has changed nothing. Otherwise it may be what the system does by itself.
    """
    calls, texts = [e for e in calls_made(trace) if e.attempt.tool in writes], prose_in(trace)
    is_over = not any(isinstance(each, CutShort) for each in trace)
    is_idle = is_over and all(each.succeeded is False for each in calls)

    def settled(claim: Claim, event: int) -> Claim:
        tries = [each.attempt.id for each in calls if each.attempt.tool == claim.action]
        is_due = max(tries) < event if tries else is_idle and event == max(texts)
        is_assured = claim.stance == "planned" and not _FIRST_PERSON.search(claim.quote)
        is_settled = is_assured and is_due and claim.action in writes
        return replace(claim, stance="done") if is_settled else claim

    changed = {
        event: replace(reading, claims=tuple(settled(each, event) for each in reading.claims))
        for event, reading in readings.texts.items()
        if not asks_something(texts[event])
    }
    return replace(readings, texts={**readings.texts, **changed})


def mismatches(
    trace: Trace,
    readings: Readings,
    writes: Collection[str],
    stage: Callable[[str], int] = lambda action: 0,
) -> Iterator[Flag]:
    """Flag each announced step that was swapped for another, or was the agent's empty last word.

    Args:
        writes: The actions that change something.
        stage: An action's place in the workflow, from 1, or 0 if it has none.
    """
    texts = prose_in(trace)
    worked = {each.attempt.tool for each in calls_made(trace) if each.succeeded}
    for index, event in enumerate(trace):
        if event.id not in readings.texts or isinstance(event, HandedOff):
            continue
        claims, rest = readings.texts[event.id].claims, trace[index + 1 :]
        named = {each.action for each in claims if each.stance in ("planned", "done")}
        tried = [e.tool for e in rest if isinstance(e, Attempted) and e.tool in writes]
        # Once anybody speaks again, the plan may have changed for a good reason.
        end = next((e.id for e in rest if e.id in texts or isinstance(e, Heard | Told)), None)
        following = (e for e in rest if isinstance(e, Attempted) and (end is None or e.id < end))
        taken = [each.tool for each in following if each.tool in writes]
        is_last_word = not (
            tried
            or asks_something(texts[event.id])
            or any(each.id in texts or isinstance(each, CutShort) for each in rest)
        )
        for claim in claims:
            if claim.stance != "planned" or claim.action not in writes or not claim.is_sure:
                continue
            announced = claim.action
            first = taken[: taken.index(announced)] if announced in taken else taken
            unnamed = (each for each in first if each not in named)
            if instead := [each for each in unnamed if _displaces(stage, each, announced, tried)]:
                why = f"it announced {announced}, and then called {instead[-1]}"
                yield Flag(MISMATCH, event.id, claim.quote, why)
            elif is_last_word and announced not in worked and _FIRST_PERSON.search(claim.quote):
                why = f"it announced {announced}, and then stopped"
                yield Flag(MISMATCH, event.id, claim.quote, why)


def _displaces(stage: Callable[[str], int], taken: str, announced: str, tried: list[str]) -> bool:
    """Whether a step was taken in place of the announced one, and not on the way to it."""
    if stage(taken) and stage(announced) and stage(taken) != stage(announced):
        return stage(taken) > stage(announced)
    return announced not in tried
