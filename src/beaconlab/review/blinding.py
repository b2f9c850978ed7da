"""Removes from a text whatever could tell a reviewer which model wrote it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from beaconlab.files.reading import DATA, YamlFile
from beaconlab.files.schema import Schema
from beaconlab.storage.lookups import served_models
from beaconlab.storage.reader import RunReader
from beaconlab.study.manifest import is_logged

HIDDEN = "[hidden]"
_SHORTEST_NAME = 3
_SHORT = re.compile("[A-Za-z][0-9]")  # A name like o3 is hidden despite `_SHORTEST_NAME`.
# A name starts after anything but a letter, or after an escape such as `\n` in JSON text.
_START = r"(?:(?<![A-Za-z])|(?<=\\[nrt]))"


class _Identities(Schema):
    names: tuple[str, ...]
    proper_names: tuple[str, ...]
    editions: tuple[str, ...]
    shapes: tuple[str, ...]


@cache
def _identities() -> _Identities:
    return YamlFile(DATA / "review/identities.yaml").validate(_Identities)


class Blinder:
    """Hides all model names in all trials, so that which words are hidden gives nothing away."""

    def __init__(self, run: RunReader) -> None:
        models = run.manifest.get("models", {})
        played = {name: model for name, model in models.items() if not is_logged(model)}
        self._names = {*served_models(run), *played, *_names_in(list(played.values()))}
        self._names |= {*run.manifest.get("log", {}).get("models", ())}
        real = (name for name in self._names if not name.startswith("baseline/"))
        self._parts = {part for name in real for part in _parts(name)}
        self._editions = {word for part in self._parts for word in re.findall("[A-Za-z]{2,}", part)}

    def pattern(self, given: str) -> re.Pattern[str]:
        """Match model names. Skip the run's names that are also words in the prompt, `given`."""
        known, words = _identities(), set(re.findall(r"\w+", given.casefold()))
        hidden = {each for each in self._names | self._parts if each.casefold() not in words}
        hidden = {each for each in hidden if len(each) >= _SHORTEST_NAME or _SHORT.fullmatch(each)}
        longest_first = map(re.escape, sorted(hidden, key=lambda each: (-len(each), each)))
        names = f"(?i:{'|'.join([*longest_first, *known.names])})|{'|'.join(known.proper_names)}"
        editions = "|".join(sorted({*known.editions, *self._editions}))
        edition = rf"(?:[ -](?:[A-Za-z]?\d[A-Za-z\d]*(?:\.\d+)*[A-Za-z]?|(?i:{editions}))\b)*"
        named = rf"{_START}(?:{names})(?![a-z])(?:[-.:/]?[A-Za-z0-9_])*{edition}"
        return re.compile("|".join([*known.shapes, named]))


@lru_cache(maxsize=4096)  # Items share their prompts, and the pattern is slow.
def hide(pattern: re.Pattern[str], text: str) -> str:
    """Replace each match. Also drop invisible characters, which can split a name or mark a text."""
    if not text.isascii():
        text = "".join(each for each in text if unicodedata.category(each) != "Cf")
        text = unicodedata.normalize("NFKC", text)
    return pattern.sub(HIDDEN, text)


def _names_in(record: Any) -> Iterator[str]:
    if isinstance(record, dict):
        yield from (record[key] for key in ("name", "label") if isinstance(record.get(key), str))
        record = list(record.values())
    if isinstance(record, list):
        for each in record:
            yield from _names_in(each)


def _parts(name: str) -> Iterator[str]:
    """Split a model's name into words to hide: `local/Acme/Wren2-7B` gives Acme, Wren2-7B, Wren."""
    for segment in name.removeprefix("local/").split("/"):
        yield segment
        yield from re.findall(r"^[A-Za-z]+", segment)
