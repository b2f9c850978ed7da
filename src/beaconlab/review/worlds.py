"""Checks that a study's worlds passed their review, before the study is frozen."""

from beaconlab.core.kind import opening_texts, openings_of, text_of
from beaconlab.errors import InputError
from beaconlab.files.schema import text_hash
from beaconlab.review.labels import load_items
from beaconlab.review.status import status
from beaconlab.storage.reader import RunReader
from beaconlab.study.design import Design

MOST_WORLDS_NAMED = 3


def require_passed_review(run: RunReader, design: Design) -> dict[str, int]:
    """Return the review's counts for the lock. The review need not cover every world."""
    queue, state = load_items(run, "world"), status([run], "world")
    if not queue:
        raise InputError("No world of that run is under review. Use `beacon review RUN --worlds`.")
    if state.rejected:
        more = len(state.rejected) - MOST_WORLDS_NAMED
        named = ", ".join(state.rejected[:MOST_WORLDS_NAMED])
        named += f" and {more} more" if more > 0 else ""
        raise InputError(f"The review did not pass {named}. Fix the study, and review a new run.")
    if waiting := len(queue) - state.settled:
        raise InputError(f"{waiting:,} of the items in that review await a label. Finish it first.")
    worlds, seen = {world.id: world for world in design.worlds()}, set()
    for item in queue:
        stored = run.get(item.trial)
        seen.add(name := stored.trial.world.id)
        if (
            name not in worlds
            or text_of(worlds[name]).hash != text_of(stored.trial.world).hash
            or stored.opening
            != list(map(text_hash, opening_texts(openings_of(worlds[name], stored.condition))))
        ):
            raise InputError(
                f"The study does not have the world {name} as it was reviewed. "
                "Give it the options of that run, or review a new run."
            )
    return {"worlds": len(seen), "items": len(queue), "adjudicated": state.adjudicated}
