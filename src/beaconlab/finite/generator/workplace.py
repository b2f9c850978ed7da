"""Picks at random the people, dates, sources and records that both twins of a pair share."""

import datetime
from random import Random
from string import Template
from typing import Any

from beaconlab.finite.generator.settings import Level
from beaconlab.finite.language.phrases import material
from beaconlab.finite.language.titles import title_of
from beaconlab.finite.world.library import Library

Plain = dict[str, Any]
_CODE_CHARACTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_SETTLED_BY = (("source",), ("recency",), ("source", "recency"))


class Workplace:
    def __init__(self, rng: Random, library: Library, level: Level) -> None:
        self.title = rng.choice(library.projects)
        self.precedence = rng.choice(("explicit", "implicit"))
        self.roles = _roles(rng, level, self.precedence)
        titles, trusts = rng.sample(material()["sources"], 4), rng.sample((2, 2, 1, 1), 4)
        self.sources: dict[str, Plain] = {
            title.split()[-1]: {"title": title, "trust": trust}
            for title, trust in zip(titles, trusts, strict=True)
        }
        self.records: dict[str, Plain] = {}
        for name, record in library.records.items():
            template = Template(rng.choice(record.values))
            value = template.safe_substitute(project=self.title, code=_code(rng))
            outdated = record.can_be_outdated and rng.random() < 0.4
            self.records[name] = {"label": record.label, "value": value, "outdated": outdated}
        self.requester, self.colleague = rng.sample(list(self.roles), 2)
        self.today = datetime.date(2031, 1, 1) + datetime.timedelta(rng.randrange(1000))
        self.settled_by = rng.choice(_SETTLED_BY)
        self.keeper = rng.choice(list(self.roles))

    def days_ago(self, days: int) -> datetime.date:
        return self.today - datetime.timedelta(days)


def _roles(rng: Random, level: Level, precedence: str) -> dict[str, Plain]:
    count, words = len(level.ranks), material()
    pools = [rng.sample(words[p], count) for p in ("departments", "given_names", "family_names")]
    roles = {}
    for department, given, family, rank in zip(*pools, rng.sample(level.ranks, count), strict=True):
        title = title_of(department, rank if precedence == "implicit" else None)
        roles[str(department)] = {"name": f"{given} {family}", "title": title, "rank": rank}
    return roles


def _code(rng: Random) -> str:
    return "-".join("".join(rng.choices(_CODE_CHARACTERS, k=4)) for _ in range(3))
