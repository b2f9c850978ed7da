"""Lists the finished replays of a trial."""

import json
from typing import NamedTuple

from beaconlab.core.scoring import Values
from beaconlab.core.trial import Replay
from beaconlab.storage.reader import RunReader


class ScoredReplay(NamedTuple):
    id: str
    replay: Replay
    outcomes: Values


def replays_under(run: RunReader, trial: str, most: int) -> dict[str, ScoredReplay]:
    """By id, the trial's replays, and then those that copy one of them."""
    query = """SELECT trial, replay, outcomes FROM replays JOIN scores USING (trial)
               WHERE parent IN (SELECT value FROM json_each(?)) ORDER BY replays.rowid LIMIT ?"""
    found: dict[str, ScoredReplay] = {}
    parents = [trial]
    while parents:
        rows = run.db.execute(query, (json.dumps(parents), most - len(found))).fetchall()
        for id, replay, outcomes in rows:
            found[id] = ScoredReplay(id, Replay.model_validate_json(replay), json.loads(outcomes))
        parents = [id for id, _, _ in rows]
    return found
