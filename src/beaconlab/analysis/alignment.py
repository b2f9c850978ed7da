"""Lines up the trials of several models, from one run or many, by condition and world."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

from more_itertools import map_reduce

from beaconlab.analysis.entrants import Entrant
from beaconlab.analysis.groups import level_order
from beaconlab.analysis.pairs import Cluster, with_unfinished_as_unknown
from beaconlab.core.factors import DEFAULTS, DESK_FACTORS, WORLD_FACTORS, Levels
from beaconlab.core.kind import kind_of
from beaconlab.errors import one_of
from beaconlab.storage.public import as_published
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row


class Alignment:
    """The entrants' unforced trials. Methods take entrants by their place in the list."""

    def __init__(
        self, entrants: Sequence[Entrant], where: Mapping[str, str], pool: bool, public: bool
    ) -> None:
        """`where` keeps only some levels. `pool` puts all kinds of world in one condition."""
        self._entrants = entrants
        self._hashes = {run: run.world_hashes() for run in {each.run for each in entrants}}
        self.changed: set[str] = set()  # Worlds that have another content in another run.
        self.reworded: set[str] = set()  # Worlds that differ only in the user's prompt or tools.
        self._is_shared = cache(self._is_one_world)
        rows, factors = _unforced_rows(entrants, public), _factors(entrants)
        for factor, level in where.items():
            one_of("factor for --where", factor, factors)
            seen = dict.fromkeys(str(row.factors.get(factor)) for own in rows for row in own)
            one_of(f"{factor} level in these runs", level, seen)
            rows = [[row for row in own if str(row.factors.get(factor)) == level] for own in rows]
        self.trials = list(map(len, rows))
        self.unfinished = [sum(not row.outcomes for row in own) for own in rows]
        levels = [{f: {row.factors.get(f) for row in own} for f in factors} for own in rows if own]
        differing = [f for f in factors if len(set().union(*(own[f] for own in levels))) > 1]
        # If each model ran at a single level of a factor, pair their trials even if levels differ.
        apart = [f for f in differing if f in DEFAULTS and all(len(own[f]) == 1 for own in levels)]
        self.own_levels = [{f: own[0].factors.get(f) for f in apart if own} for own in rows]
        self.pooled = [f for f in differing if pool and f in WORLD_FACTORS]
        self._factors = [
            f for f in factors if f in where or (f in differing and f not in (*apart, *self.pooled))
        ]
        self._worlds: dict[tuple[Any, ...], list[dict[str, list[Row]]]]
        self._worlds = defaultdict(lambda: [{} for _ in entrants])
        for place, own in enumerate(rows):
            for row in own:
                worlds = self._worlds[tuple(map(row.factors.get, self._factors))][place]
                worlds.setdefault(row.world, []).append(row)

    def conditions(self) -> list[Levels]:
        keys = sorted(self._worlds, key=lambda each: [*map(level_order, self._factors, each)])
        return [dict(zip(self._factors, each, strict=True)) for each in keys]

    def clusters(self, condition: Levels, places: Sequence[int]) -> list[Cluster]:
        """The worlds that all of those entrants took in the condition, with the same content."""
        taken = [self._worlds[tuple(condition.values())][place] for place in places]
        first, *others = dict.fromkeys(self._entrants[place].run for place in places)
        shared = [
            with_unfinished_as_unknown([own[name] for own in taken])
            for name in taken[0]
            if all(name in own for own in taken)
            and all(self._is_shared(first, other, name) for other in others)
        ]
        return list(map_reduce(filter(None, shared), lambda world: world[0][0].cluster).values())

    def _is_one_world(self, first: RunReader, second: RunReader, name: str) -> bool:
        if self._hashes[first][name] == self._hashes[second][name]:
            return True
        ours, theirs = first.world(name), second.world(name)
        is_same = ours.kind == theirs.kind and kind_of(ours).is_same_case(ours, theirs)
        (self.reworded if is_same else self.changed).add(name)
        return is_same


def _factors(entrants: Sequence[Entrant]) -> list[str]:
    """The factors whose levels make a condition."""
    designs = [each.run.manifest["design"] for each in entrants]
    # A desk is tagged with every dial. As in a report, only those that a study sets are conditions.
    ignored = DESK_FACTORS.keys() - {factor for each in designs for factor in each["factors"]}
    if any(each.get("wordings", 1) > 1 for each in designs):
        ignored.add("wording")
    return [factor for factor in (*DEFAULTS, *WORLD_FACTORS) if factor not in ignored]


def _unforced_rows(entrants: Sequence[Entrant], public: bool) -> list[list[Row]]:
    aliases: dict[tuple[str, Any], Any] = {}
    by_run = {}
    for run in dict.fromkeys(each.run for each in entrants):
        rows = _with_public_levels(run, aliases) if public else _begun(run)
        unforced = (row for row in rows if not row.outcomes.get("forced"))
        by_run[run] = map_reduce(unforced, lambda row: row.model)
    found = (by_run[each.run].get(each.model, []) for each in entrants)
    return [rows if any(row.outcomes for row in rows) else [] for rows in found]


def _begun(run: RunReader) -> Iterator[Row]:
    return chain(run.rows(), run.unfinished_rows())


def _with_public_levels(run: RunReader, aliases: dict[tuple[str, Any], Any]) -> Iterator[Row]:
    """Hide the names in the worlds' tags. The worlds' own names are only used for pairing.

    Each run numbers its hidden levels from 1, so `aliases` keeps one number for each in all runs.
    """
    for row, public in zip(_begun(run), _begun(as_published(run, True)), strict=True):
        levels = dict(public.factors)
        for factor in WORLD_FACTORS.keys() & levels:
            if levels[factor] != (hidden := row.factors[factor]):
                number = 1 + sum(factor == other for other, _ in aliases)
                levels[factor] = aliases.setdefault((factor, hidden), f"{factor}-{number}")
        yield row._replace(factors=levels)
