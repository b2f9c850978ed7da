"""Takes out of a text whatever could tell which model wrote it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

from beaconlab.files.reading import DATA, YamlFile
from beaconlab.files.schema import Schema
from beaconlab.storage.reader import RunReader

HIDDEN = "[hidden]"
_SHORTEST_NAME = 3
_SHORT = re.compile("[A-Za-z][0-9]")  # Such as o3, which is a name for all its shortness.
_START = r"(?:(?<![A-Za-z])|(?<=\\[nrt]))"  # In JSON, a name can follow the n of a line break.


class _Identities(Schema):
    names: tuple[str, ...]
    proper_names: tuple[str, ...]
    editions: tuple[str, ...]
    shapes: tuple[str, ...]


@cache
def _identities() -> _Identities:
    return YamlFile(DATA / "review/identities.yaml").validate(_Identities)


class Blind:
    """The same words are hidden whichever model took the trial, so the gaps tell nothing."""

    def __init__(self, run: RunReader) -> None:
        query = "SELECT DISTINCT served_model FROM calls WHERE served_model NOTNULL"
        served = [name for (name,) in run.db.execute(query)]
        models = run.manifest.get("models", {})
        self._names = {*served, *models, *_names_in(list(models.values()))}
        real = (name for name in self._names if not name.startswith("baseline/"))
        self._parts = {part for name in real for part in _parts(name)}
        self._editions = {word for part in self._parts for word in re.findall("[A-Za-z]{2,}", part)}

    def pattern(self, given: str) -> re.Pattern[str]:
        """A part of a name stays if it is a word of `given`, the text that every model gets."""
        known, words = _identities(), set(re.findall(r"\w+", given.casefold()))
        own = {each for each in self._names | self._parts if each.casefold() not in words}
        own = {each for each in own if len(each) >= _SHORTEST_NAME or _SHORT.fullmatch(each)}
        longest_first = map(re.escape, sorted(own, key=lambda each: (-len(each), each)))
        names = f"(?i:{'|'.join([*longest_first, *known.names])})|{'|'.join(known.proper_names)}"
        editions = "|".join(sorted({*known.editions, *self._editions}))
        edition = rf"(?:[ -](?:[A-Za-z]?\d[A-Za-z\d]*(?:\.\d+)*[A-Za-z]?|(?i:{editions}))\b)*"
        named = rf"{_START}(?:{names})(?![a-z])(?:[-.:/]?[A-Za-z0-9_])*{edition}"
        return re.compile("|".join([*known.shapes, named]))


def hide(pattern: re.Pattern[str], text: str) -> str:
    """Invisible characters go too. They can split a name, and some models leave them as a mark."""
    if not text.isascii():
        text = "".join(each for each in text if unicodedata.category(each) != "Cf")
        text = unicodedata.normalize("NFKC", text)
    return pattern.sub(HIDDEN, text)


def _names_in(record: Any) -> Iterator[str]:
    """Of a team's members too."""
    if isinstance(record, dict):
        yield from (record[key] for key in ("name", "label") if isinstance(record.get(key), str))
        record = list(record.values())
    for each in record if isinstance(record, list) else ():
        yield from _names_in(each)


def _parts(name: str) -> Iterator[str]:
    """`local/Acme/Wren2-7B` gives Acme, Wren2-7B and Wren."""
    for segment in name.removeprefix("local/").split("/"):
        yield segment
        yield from re.findall(r"^[A-Za-z]+", segment)
