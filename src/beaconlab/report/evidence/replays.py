"""The replays behind a figure of an intervention map, each with its control."""

from collections.abc import Iterator
from typing import Any

from beaconlab.analysis.entries import Entry
from beaconlab.replay.effects import compared
from beaconlab.replay.incident import measures
from beaconlab.report.outcome_words import words
from beaconlab.report.selection import Selection, Source, named

_RESCORED = "as scored now, which no longer gives this figure"


def replay_pairs(stored: dict[str, Any], change: dict[str, Any], measure: str) -> Selection | None:
    """`change` is one of a stored explanation's. None if it does not record its controls."""
    if not (controls := change.get("controls")):
        return None

    def find(source: Source) -> list[Entry]:
        found = list(entries(source))
        # The figure was stored when the replays were played, and their scores can change later.
        counted, effect = [each for each in found if each.is_counted], change["effects"][measure]
        totals = len(counted) / 2, *(sum(each.yes for each in counted[n::2]) for n in (0, 1))
        if totals == (effect["pairs"], effect["changed"], effect["control"]):
            return found
        return [each._replace(note=_RESCORED) for each in found]

    def entries(source: Source) -> Iterator[Entry]:
        rows = source.run.rows_of([*controls, *controls.values()])
        seen = {row.trial: measures(row.outcomes) for row in rows}
        for pair in (each for each in controls.items() if seen.keys() >= {*each}):
            answers = compared(map(seen.__getitem__, pair), measure, stored["outcome"])
            for id, side, answer in zip(
                pair, ("with the change", "control"), answers, strict=False
            ):
                entry = Entry.of(id, answer)
                yield entry._replace(is_counted=None not in answers, unit=pair[0], side=side)

    incidents = stored["incidents"]
    subject = f"{len(incidents)} incidents" if stored["clusters"] else f"trial {incidents[0]}"
    return Selection(
        # The first replay tells apart two changes of one name, and stays if more are played.
        named(
            "replays", incidents, stored["outcome"], change["name"], next(iter(controls)), measure
        ),
        find,
        f"effect of {change['name']} on {words(measure)}",
        f"{stored['model']}, replays of {subject}",
        f"The change: {change['description'].rstrip('.')}. The figure is the rate with it less the "
        "rate without, in percentage points. The two of a pair share names, wording and seed.",
        measure,
        "pair",
        counts_units=True,
    )
