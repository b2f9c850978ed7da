"""Whether a review of worlds clears a study for freezing."""

from beaconlab.core.kind import opening_texts, openings_of, text_of
from beaconlab.errors import InputError
from beaconlab.files.schema import text_hash
from beaconlab.review.ledger import items
from beaconlab.review.status import status
from beaconlab.storage.reader import RunReader
from beaconlab.study.design import Design

MOST_WORLDS_NAMED = 3


def cleared(run: RunReader, design: Design) -> dict[str, int]:
    """What a lock says of the review. It may have covered only some of the worlds."""
    queue, state = items(run, "world"), status([run], "world")
    if not queue:
        raise InputError("No world of that run is under review. Use `beacon review RUN --worlds`.")
    if state.rejected:
        more = len(state.rejected) - MOST_WORLDS_NAMED
        named = ", ".join(state.rejected[:MOST_WORLDS_NAMED]) + f" and {more} more" * (more > 0)
        raise InputError(
            f"The review did not pass {named}. Mend the study, and review a new run of it."
        )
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
