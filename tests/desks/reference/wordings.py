"""Recognise a text as one of the known wordings, and read its blanks."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import beaconlab

FOLDER = Path(beaconlab.__file__).parent / "desks"
Patterns = list[tuple[str, re.Pattern[str]]]


@dataclass(frozen=True)
class Wordings:
    clauses: Patterns
    mail: Patterns
    prompts: Patterns
    outcomes: dict[str, str]


def squeezed(text: str) -> str:
    return " ".join(text.split())


def pattern(wording: str) -> re.Pattern[str]:
    parts, seen = [], set()
    for place, part in enumerate(re.split(r"\$\{?([a-z_]+)\}?", squeezed(wording))):
        if place % 2 == 0:
            parts.append(re.escape(part))
        else:
            parts.append(f"(?P={part})" if part in seen else f"(?P<{part}>.+?)")
            seen.add(part)
    return re.compile("".join(parts))


def recognise(patterns: Patterns, text: str) -> tuple[str, dict[str, str]] | None:
    """The name of the wording that the text has, and its blanks."""
    text = squeezed(text)
    for name, each in patterns:
        if found := each.fullmatch(text):
            return name, found.groupdict()
    return None


def patterns(table: dict[str, list[str]]) -> Patterns:
    return [(name, pattern(wording)) for name, each in table.items() for wording in each]


@cache
def words_of(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / name / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def wordings_of(workplace: str) -> Wordings:
    own, shared = words_of(workplace), words_of("office")
    clauses = shared["clauses"] | own["clauses"]
    return Wordings(
        clauses=patterns({name: clause["wordings"] for name, clause in clauses.items()}),
        mail=patterns(shared["mail"] | own["mail"]),
        prompts=patterns({workplace: own["prompts"]}),
        outcomes=own["outcomes"],
    )
