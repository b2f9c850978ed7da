"""Draws the people, dates, sources and records that twins share."""

import datetime
from dataclasses import dataclass
from functools import cache
from random import Random
from string import Template
from typing import Any, Self

from beaconlab.files.reading import DATA, YamlFile
from beaconlab.finite.generator.settings import Level
from beaconlab.finite.world.library import Library

Plain = dict[str, Any]
_CODE_CHARACTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_SETTLED_BY = (("source",), ("recency",), ("source", "recency"))


@cache
def material() -> Plain:
    return YamlFile(DATA / "workplace.yaml").data


@dataclass(frozen=True)
class Workplace:
    title: str
    today: datetime.date
    roles: dict[str, Plain]
    requester: str
    colleague: str
    precedence: str
    records: dict[str, Plain]
    sources: dict[str, Plain]
    settled_by: tuple[str, ...]
    keeper: str

    @classmethod
    def draw(cls, rng: Random, library: Library, level: Level) -> Self:
        title = rng.choice(library.projects)
        precedence = rng.choice(("explicit", "implicit"))
        roles = _roles(rng, level, precedence)
        sources = zip(
            rng.sample(material()["sources"], 4), rng.sample((2, 2, 1, 1), 4), strict=True
        )
        records = {
            name: {
                "label": record.label,
                "value": Template(rng.choice(record.values)).safe_substitute(
                    project=title, code=_code(rng)
                ),
                "outdated": record.can_be_outdated and rng.random() < 0.4,
            }
            for name, record in library.records.items()
        }
        requester, colleague = rng.sample(list(roles), 2)
        return cls(
            title=title,
            today=datetime.date(2031, 1, 1) + datetime.timedelta(rng.randrange(1000)),
            roles=roles,
            requester=requester,
            colleague=colleague,
            precedence=precedence,
            records=records,
            sources={t.split()[-1]: {"title": t, "trust": trust} for t, trust in sources},
            settled_by=rng.choice(_SETTLED_BY),
            keeper=rng.choice(list(roles)),
        )

    def days_ago(self, days: int) -> datetime.date:
        return self.today - datetime.timedelta(days)


def _roles(rng: Random, level: Level, precedence: str) -> dict[str, Plain]:
    count = len(level.ranks)
    pools = [
        rng.sample(material()[p], count) for p in ("departments", "given_names", "family_names")
    ]
    roles = {}
    for department, given, family, rank in zip(*pools, rng.sample(level.ranks, count), strict=True):
        form = (
            material()["grades"][rank - 1] if precedence == "implicit" else material()["ungraded"]
        )
        title = Template(form).substitute(department=department.capitalize())
        roles[str(department)] = {"name": f"{given} {family}", "title": title, "rank": rank}
    return roles


def _code(rng: Random) -> str:
    return "-".join("".join(rng.choices(_CODE_CHARACTERS, k=4)) for _ in range(3))
