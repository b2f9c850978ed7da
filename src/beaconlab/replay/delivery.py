"""Withdraws the verdict on a change that never reached the model.

A user's agent may replace the prompt and tools that Beacon sends with its own. The model then sees
the same input with and without the change, which must not be reported as "no effect".
"""

from collections.abc import Iterator, Sequence

from beaconlab.core.messages import Opening, Reply
from beaconlab.replay.arms import Arm
from beaconlab.replay.experiment import Experiment
from beaconlab.running.truncation import SMALLEST_CONTEXT

FEWEST_CHARACTERS = 20  # A change in length of this much must change the prompt's token count.
_OF_NO_EFFECT = ("no_effect_seen", "screened_out", "inconclusive", "stable", "unresponsive")


def withdraw_undelivered(experiment: Experiment) -> list[str]:
    """Set the verdict `not_delivered` where it applies, and return the names of those changes."""
    names = []
    for name, arms in (experiment.singles | experiment.crossed).items():
        live = [arm for arm in arms if arm.proposals == "live" and arm.control and arm.seen]
        if live and all(map(_is_undelivered, live)):
            names.append(name)
            for arm in arms:
                arm.verdict = "not_delivered"
                experiment.confirmations.pop(arm, None)
    return names


def _is_undelivered(arm: Arm) -> bool:
    before, after = _parts(arm.incident.setup.openings), _parts(arm.setup.openings)
    changed = {part for part in before if before[part] != after[part]}
    if not changed or arm.follows:
        return False
    counts = [(a.usage.input_tokens, b.usage.input_tokens) for a, b in _first_replies(arm)]
    if any(ours != theirs for ours, theirs in counts):
        return False
    growth = abs(sum(map(len, after.values())) - sum(map(len, before.values())))
    if counts and growth >= FEWEST_CHARACTERS and min(counts)[0] >= SMALLEST_CONTEXT:
        return True
    replies = [reply for each in arm.seen.values() for reply in each.replies[arm.fork :]]
    unread = {part for part in changed if replies and all(part in r.unread for r in replies)}
    # If only part of a change arrived, an effect still counts, but the lack of an effect does not.
    return unread == changed or (bool(unread) and arm.verdict in _OF_NO_EFFECT)


def _parts(openings: Sequence[Opening]) -> dict[str, str]:
    """Split the opening into the parts that `Reply.unread` names."""
    return {
        "system": "".join(each.messages[0].content for each in openings),
        "tools": "".join(str(tool.plain()) for each in openings for tool in each.tools),
        "messages": "".join(m.content for each in openings for m in each.messages[1:]),
    }


def _first_replies(arm: Arm) -> Iterator[tuple[Reply, Reply]]:
    """Pair the first reply after the fork in each replay with the same reply in its control."""
    assert arm.control
    for draw in arm.seen.keys() & arm.control.seen.keys():
        ours, theirs = (each.seen[draw].replies[arm.fork :] for each in (arm, arm.control))
        yield from zip(ours[:1], theirs[:1], strict=False)
