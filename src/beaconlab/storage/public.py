"""Reads a run for publication: its outcomes, without its seed or any text from its worlds.

The fields to keep are listed, so a field that is added later stays private until it is listed.
"""

import json
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any, get_args

from beaconlab.core.factors import DEFAULTS, DIALS
from beaconlab.core.trial import Manifest
from beaconlab.core.vocabulary import TWINS, Difficulty, Split, public_name
from beaconlab.files.reading import DATA, built_ins
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row

_DESIGN = ("arms", "contrasts", "comparisons", "wordings", "limits")
_MANIFEST = ("restricted", "arms", "sittings", "reader")
_LEFT_OUT = "the provider's words are left out"


def as_published(run: RunReader, public: bool | None) -> RunReader:
    """The run, without private fields if `public`. None means "if any world is restricted"."""
    wanted = run.manifest.get("restricted") if public is None else public
    return PublicRun(run.db) if wanted else run


@cache
def _known_levels() -> dict[str, set[str]]:
    """The tags that are published, each with its built-in values. Other values are renamed."""
    return {
        "difficulty": set(get_args(Difficulty)),
        "split": set(get_args(Split)),
        "workflow": set(built_ins("workflows")),
        "family": {folder.name for folder in (DATA / "scenarios").glob("*/*")},
        "twin": set(TWINS),
        "scenario": set(),
        "desk": set(),
        **{dial: set() for dial in DIALS},
    }


def _is_public(tag: str, level: object) -> bool:
    """Whether the level can be published as it is. The number on a dial gives no text away."""
    return level in _known_levels()[tag] or (tag in DIALS and str(level).isdecimal())


class PublicRun(RunReader):
    """A run whose manifest, tags and rows are safe to publish. Its traces and texts are not."""

    def _load_manifest(self) -> Manifest:
        whole = super()._load_manifest()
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
            if factor in DEFAULTS or _is_public(factor, level)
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
            # Trials are numbered, since an id is a hash that could confirm a guess about the world.
            number = self.value("SELECT rowid FROM trials WHERE id = ?", row.trial)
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
                decisions=row.decisions,
                flagged=row.flagged,
                draw=row.draw,
            )

    def unfinished_rows(self) -> Iterator[Row]:
        for row in super().unfinished_rows():
            world, cluster, tags = self._worlds[row.world]
            factors = tags | _only(row.factors, DEFAULTS)
            yield row._replace(trial="", world=world, cluster=cluster, factors=factors)

    def explanations(self) -> dict[str, dict[str, Any]]:
        return {}  # Explanations quote the text of worlds.

    @cached_property
    def _replays(self) -> list[int]:
        query = "SELECT trials.rowid FROM trials JOIN replays ON trial = id ORDER BY 1"
        return [rowid for (rowid,) in self.db.execute(query)]

    @cached_property
    def _worlds(self) -> dict[str, tuple[str, str, dict[str, str]]]:
        """Each world's public name (`world-3-1`), cluster (`cluster-3`) and tags, by its real id.

        The numbers follow the schedule, so they are the same in every run of a study.
        """
        worlds, sizes = {}, Counter[int]()
        names: dict[str, dict[str, str]] = {tag: {} for tag in _known_levels()}
        query = "SELECT id, position + 1, tags FROM worlds ORDER BY position, rowid"
        for id, place, text in self.db.execute(query):
            sizes[place] += 1
            tags = _only(json.loads(text), names)
            for tag, value in tags.items():
                if not _is_public(tag, value):
                    tags[tag] = names[tag].setdefault(value, f"{tag}-{len(names[tag]) + 1}")
            worlds[id] = f"world-{place}-{sizes[place]}", f"cluster-{place}", tags
        return worlds

    def _levels(self, tag: str) -> list[str]:
        return sorted({tags[tag] for _, _, tags in self._worlds.values() if tag in tags})


def _model(entry: Manifest) -> Manifest:
    """Leave out error messages and a reader model's prompts, since both may quote a world."""
    reason = {"reason": _LEFT_OUT} if "reason" in entry else {}
    return _only(entry, ("agent", "price", "status", "damaged", "revision", "error")) | reason


def _only(record: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: record[key] for key in keys if key in record}
