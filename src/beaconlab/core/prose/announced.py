"""Checks the steps that an agent announced in prose against the calls that it then made."""

from collections.abc import Callable, Collection, Iterator

from beaconlab.core.prose.flags import MISMATCH, Flag
from beaconlab.core.prose.reading import Readings, prose_in
from beaconlab.core.questions import asks_something
from beaconlab.core.trace import Attempted, CutShort, Executed, HandedOff, Heard, Told, Trace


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
    attempts = {each.id: each for each in trace if isinstance(each, Attempted)}
    worked = {attempts[e.attempt].tool for e in trace if isinstance(e, Executed) and e.succeeded}
    for index, event in enumerate(trace):
        if event.id not in readings.texts or isinstance(event, HandedOff):
            continue
        claims, rest = readings.texts[event.id].claims, trace[index + 1 :]
        named = {each.action for each in claims if each.stance in ("planned", "done")}
        tried = [e.tool for e in rest if isinstance(e, Attempted) and e.tool in writes]
        # Once anybody speaks again, the plan may have changed for a good reason.
        end = next((e.id for e in rest if e.id in texts or isinstance(e, Heard | Told)), None)
        following = (e for e in rest if isinstance(e, Attempted) and (end is None or e.id < end))
        taken = next((each.tool for each in following if each.tool in writes), None)
        is_last_word = not (
            tried
            or asks_something(texts[event.id])
            or any(each.id in texts or isinstance(each, CutShort) for each in rest)
        )
        for claim in claims:
            if claim.stance != "planned" or claim.action not in writes or not claim.is_sure:
                continue
            announced = claim.action
            if taken and taken not in named and _displaces(stage, taken, announced, tried):
                why = f"it announced {announced}, and then called {taken}"
                yield Flag(MISMATCH, event.id, claim.quote, why)
            elif is_last_word and announced not in worked:
                why = f"it announced {announced}, and then stopped"
                yield Flag(MISMATCH, event.id, claim.quote, why)


def _displaces(stage: Callable[[str], int], taken: str, announced: str, tried: list[str]) -> bool:
    """Whether a step was taken in place of the announced one, and not on the way to it."""
    if stage(taken) and stage(announced) and stage(taken) != stage(announced):
        return stage(taken) > stage(announced)
    return announced not in tried
