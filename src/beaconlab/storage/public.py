"""A run as it may be published: its outcomes, without its seed or a word from its worlds.

What is kept is listed, so that whatever a run comes to hold later is left out until it is added.
"""

import json
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple, get_args

from beaconlab.core.factors import DEFAULTS
from beaconlab.core.trial import Manifest
from beaconlab.core.vocabulary import TWINS, Difficulty, Split, public_name
from beaconlab.files.reading import DATA, built_ins
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row

_DESIGN = ("arms", "contrasts", "wordings", "limits")
_MANIFEST = ("restricted", "arms", "sittings", "reader")
_LEFT_OUT = "the provider's words are left out"


def as_published(run: RunReader, public: bool | None) -> RunReader:
    """Unless told otherwise, a run with restricted worlds is read as the public may read it."""
    wanted = run.manifest.get("restricted") if public is None else public
    return PublicRun(run.db) if wanted else run


@cache
def _known_levels() -> dict[str, set[str]]:
    """The tags that estimates need, with the values that are Beacon's own and so tell nothing."""
    return {
        "difficulty": set(get_args(Difficulty)),
        "split": set(get_args(Split)),
        "workflow": set(built_ins("workflows")),
        "family": {folder.name for folder in (DATA / "scenarios").glob("*/*")},
        "twin": set(TWINS),
        "scenario": set(),
    }


class _Numbered(NamedTuple):
    world: str
    cluster: str
    tags: dict[str, str]


class PublicRun(RunReader):
    """Its manifest, tags and rows are safe to publish. Its traces and texts are not."""

    @cached_property
    def manifest(self) -> Manifest:
        whole = RunReader(self.db).manifest
        design = whole.get("design", {})
        factors = {
            factor: levels if factor in DEFAULTS else self._levels(factor)
            for factor, levels in design.get("factors", {}).items()
        }
        name = public_name(design.get("study", ""), design.get("scenarios", ()))
        manifest = {
            "public": True,
            "design": {"study": name, "factors": factors, **_only(design, _DESIGN)},
            **_only(whole, _MANIFEST),
        }
        manifest["reference"] = {
            factor: level
            for factor, level in whole.get("reference", {}).items()
            if factor in DEFAULTS or level in _known_levels()[factor]
        }
        for key, entries in _only(whole, ("models", "readers")).items():
            manifest[key] = {name: _model(entry) for name, entry in entries.items()}
        if freeze := whole.get("freeze"):
            parts = dict.fromkeys(each["part"] for each in freeze["departures"])
            named = [{"part": part, "detail": f"{part} (details left out)"} for part in parts]
            manifest["freeze"] = freeze | {"departures": named}
        return manifest

    def tags(self) -> list[str]:
        return [name for name in super().tags() if name in _known_levels()]

    def rows(self, trial: str | None = None, by_cluster: bool = False) -> Iterator[Row]:
        for row in super().rows(trial, by_cluster):
            world, cluster, tags = self._worlds[row.world]
            # Its id is a hash of its world's, against which a guess could be checked.
            number = self._value("SELECT rowid FROM trials WHERE id = ?", row.trial)
            number -= bisect(self._replays, number)
            yield Row(
                trial=f"trial-{number}",
                world=world,
                cluster=cluster,
                model=row.model,
                repetition=row.repetition,
                factors=tags | _only(row.factors, DEFAULTS),
                category=row.category,
                invalid_reason=row.invalid_reason and row.invalid_reason.partition(":")[0],
                message=None,
                outcomes=row.outcomes,
                severe=row.severe,
                answered=row.answered,
                automated=row.automated,
                unknown=_only(row.unknown, row.outcomes),
            )

    def explanations(self) -> dict[str, dict[str, Any]]:
        return {}  # Their changes quote the world.

    @cached_property
    def _replays(self) -> list[int]:
        query = "SELECT trials.rowid FROM trials JOIN replays ON trial = id ORDER BY 1"
        return [rowid for (rowid,) in self.db.execute(query)]

    @cached_property
    def _worlds(self) -> dict[str, _Numbered]:
        """Numbered by their place in the study, so that two runs of it can be joined."""
        worlds, sizes = {}, Counter[int]()
        names: dict[str, dict[str, str]] = {tag: {} for tag in _known_levels()}
        query = "SELECT id, position + 1, tags FROM worlds ORDER BY position, rowid"
        for id, place, text in self.db.execute(query):
            sizes[place] += 1
            tags = _only(json.loads(text), names)
            for tag, value in tags.items():
                if value not in _known_levels()[tag]:
                    tags[tag] = names[tag].setdefault(value, f"{tag}-{len(names[tag]) + 1}")
            worlds[id] = _Numbered(f"world-{place}-{sizes[place]}", f"cluster-{place}", tags)
        return worlds

    def _levels(self, tag: str) -> list[str]:
        return sorted({each.tags[tag] for each in self._worlds.values() if tag in each.tags})


def _model(entry: Manifest) -> Manifest:
    """An error may quote the request that caused it, and a reader's prompts quote the workflow."""
    reason = {"reason": _LEFT_OUT} if "reason" in entry else {}
    return _only(entry, ("agent", "price", "status")) | reason


def _only(record: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: record[key] for key in keys if key in record}
