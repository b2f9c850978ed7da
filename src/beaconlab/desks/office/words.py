"""The texts of a desk, from the office's TOML file and its workplace's."""

import tomllib
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

OFFICE = Path(__file__).with_name("office.toml")


@cache
def words_of(workplace: Path) -> dict[str, Any]:
    """Both files' tables. Where they have the same entry, the workplace's stands.

    Each may have a `filler.toml` beside it, with paragraphs that demand nothing of the agent.
    """
    merged: dict[str, Any] = {}
    for path in (OFFICE, workplace):
        for file in filter(Path.exists, (path, path.with_name("filler.toml"))):
            for name, value in tomllib.loads(file.read_text(encoding="utf-8")).items():
                merged[name] = merged.get(name, {}) | value if isinstance(value, dict) else value
    return merged


def filled(wording: str, blanks: dict[str, Any]) -> str:
    """The wording on one line, with each `$blank` replaced."""
    return " ".join(Template(wording).substitute(blanks).split())


def written(name: str, value: object, currency: str) -> str:
    """A term as people write it. One whose name ends in `_sum` is money."""
    text = f"{value:,}" if isinstance(value, int) else str(value)
    return currency + text if name.endswith("_sum") else text
