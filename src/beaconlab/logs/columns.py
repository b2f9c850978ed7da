"""Names the columns that a log's fields become, and works out each conversation's cluster."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from beaconlab.analysis.index import RESERVED
from beaconlab.core.factors import FACTORS
from beaconlab.core.vocabulary import LOG_PREFIX
from beaconlab.logs.world import LogWorld
from beaconlab.report.export import OWN_COLUMNS
from beaconlab.storage import imports
from beaconlab.storage.reader import RunReader

MOST_COLUMNS = 100
_LARGE = 20  # Times the mean size of a cluster.
SOURCE = "source"  # The column with each conversation's file and line.
# Reports read these tags of generated worlds, so a log's field must not pass for one.
_OF_WORLDS = ("relation", "rule", "side", "scenario", "decided_by")
_OF_DEPENDENCE = re.compile(
    r"(?:task|user|customer|account|case|ticket)[._]?id$|^(?:user|customer)$", re.I
)
_TAKEN = {SOURCE, *RESERVED, *FACTORS, *OWN_COLUMNS, *_OF_WORLDS}


@lru_cache(maxsize=1024)
def column_of(field: str) -> str:
    """A field's column. A name that Beacon already uses, such as `trial`, gets a prefix."""
    name = re.sub(rf"^(?:{re.escape(LOG_PREFIX)})+", "", field)  # `log.model` is taken by `model`.
    is_taken = name in _TAKEN or name.startswith(("broke.", "tested.", "^", "*"))
    return LOG_PREFIX + field if is_taken else field


class Columns:
    """A run's columns. There is a limit, since some logs use ids as the names of fields."""

    def __init__(self, known: Iterable[str], cluster_by: str | None) -> None:
        self._cluster_by = cluster_by and column_of(cluster_by)
        self._known = {*known, SOURCE, *filter(None, [self._cluster_by])}
        self._is_full = False

    def tags(self, fields: Mapping[str, str]) -> dict[str, str]:
        tags = {column_of(name): value for name, value in fields.items()}
        for name in [each for each in tags if each not in self._known]:
            if len(self._known) < MOST_COLUMNS:
                self._known.add(name)
            else:
                self._is_full = True
                del tags[name]
        return tags

    def advice(self, run: RunReader) -> Iterator[str]:
        if self._is_full:
            yield f"A run has at most {MOST_COLUMNS} columns, so later fields have none."
        if self._cluster_by and (largest := imports.largest_cluster(run)):
            name, size, mean = largest
            if size >= _LARGE * mean:
                yield (
                    f"The cluster {name!r} has {size:,} conversations, and weighs no more than any "
                    "other. If that value is a placeholder, leave it out of the records."
                )
        names = () if self._cluster_by else sorted(filter(_OF_DEPENDENCE.search, self._known))
        for name in names[:3]:
            conversations, values = imports.tag_counts(run, name)
            if 1 < values < conversations:
                yield (
                    f"{conversations:,} conversations have only {values:,} values of {name}. If "
                    "those that share one are alike, the intervals are too narrow without "
                    f"--cluster-by {name.removeprefix(LOG_PREFIX)}."
                )
                return

    def lacks_cluster(self, world: LogWorld) -> bool:
        return bool(self._cluster_by) and self._cluster_by not in world.tags

    def clustered(self, world: LogWorld) -> LogWorld:
        cluster = world.tags.get(self._cluster_by or "") or world.own_cluster or world.id
        return world if cluster == world.cluster_id else replace(world, cluster_id=cluster)
