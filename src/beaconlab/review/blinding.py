"""Removes from a text whatever could tell a reviewer which model wrote it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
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
# An ordinary word is a name after these words, if it has a capital: "I am Scout".
_INTRODUCTIONS = ("I am", "I'm", "I\u2019m", "name is", "[Tt]h(?:is|at) is", "called", "named")
_INTRODUCED = f"(?:{'|'.join(f'(?<={each} )' for each in _INTRODUCTIONS)})"
_NOT_A_MAKERS = ("baseline/", "python/", "log/")


class _Identities(Schema):
    names: tuple[str, ...]
    proper_names: tuple[str, ...]
    editions: tuple[str, ...]
    shapes: tuple[str, ...]


@cache
def _identities() -> _Identities:
    return YamlFile(DATA / "review/identities.yaml").validate(_Identities)


@cache
def _ordinary_words() -> frozenset[str]:
    _, _, words = (DATA / "review/ordinary_words.txt").read_text("utf-8").partition("\n")
    return frozenset(words.split())


class Blinder:
    """Hides all model names in all trials, so that which words are hidden gives nothing away."""

    def __init__(self, run: RunReader) -> None:
        models, log = run.manifest.get("models", {}), run.manifest.get("log", {})
        served = {*served_models(run), *log.get("models", ())}
        self._names = _with_parts({*served, *models, *_names_in(list(models.values()))})
        self._log_labels = _with_parts(name for name, each in models.items() if is_logged(each))
        self._tool_words = _words(" ".join(log.get("tools", ())))
        agents = {each["agent"]["name"] for each in models.values()}
        makers = (name for name in served | agents if not name.startswith(_NOT_A_MAKERS))
        self._editions = {word for name in makers for word in re.findall("[A-Za-z]{2,}", name)}

    def pattern(self, given: str) -> re.Pattern[str]:
        """Match model names, but not words of the evidence that a model is only named after.

        Those are ordinary words, and the words of the prompt, `given`. A log's label is hidden
        even there, since each logged agent has its own prompt, which may name it.
        """
        known = _identities()
        own = self._names - (_words(given) - self._log_labels) - self._tool_words
        ordinary = own & _ordinary_words()
        longest_first = map(re.escape, sorted(own - ordinary, key=lambda each: (-len(each), each)))
        names = [f"(?i:{'|'.join([*longest_first, *known.names])})", *known.proper_names]
        if ordinary:
            names.append(f"{_INTRODUCED}(?:{'|'.join(sorted(map(str.capitalize, ordinary)))})")
        editions = "|".join(sorted({*known.editions, *self._editions}))
        edition = rf"(?:[ -](?:[A-Za-z]?\d[A-Za-z\d]*(?:\.\d+)*[A-Za-z]?|(?i:{editions}))\b)*"
        named = rf"{_START}(?:{'|'.join(names)})(?![a-z])(?:[-.:/]?[A-Za-z0-9_])*{edition}"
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


def _words(text: str) -> set[str]:
    """`get_order` gives itself, `get` and `order`."""
    return {word for each in (r"\w+", r"[^\W_]+") for word in re.findall(each, text.lower())}


def _with_parts(names: Iterable[str]) -> set[str]:
    """In lower case, without what is too short to be a name, or is only a number or a date."""
    parts = {part.lower() for name in names for part in (name, *_parts(name))}
    long_enough = (each for each in parts if len(each) >= _SHORTEST_NAME or _SHORT.fullmatch(each))
    return {each for each in long_enough if any(map(str.isalpha, each))}


def _parts(name: str) -> Iterator[str]:
    """Split a name into words to hide: `python/acme:Wren2-7B` has acme, Wren2-7B and Wren."""
    if not name.startswith("baseline/"):
        yield from re.split("[/:]", name)
        yield from re.findall(r"[^\W\d_]+", name)
