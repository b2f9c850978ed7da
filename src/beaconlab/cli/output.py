"""Prints a command's result, as text or as JSON."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

from beaconlab.text import for_terminal

if TYPE_CHECKING:
    from rich.console import RenderableType


def print_result(as_json: bool, record: object, page: "Iterable[RenderableType]") -> None:
    if as_json:
        print_json(record)
    else:
        print_all(page)


def print_json(value: object) -> None:
    print(json.dumps(value))


def print_links(links: dict[str, str], as_json: bool) -> None:
    lines = (f"{name:>12}  {link}" for name, link in links.items())
    print(json.dumps(links) if as_json else "\n".join([*lines, "Ctrl-C stops it."]), flush=True)


def print_all(renderables: "Iterable[RenderableType]") -> None:
    """Print tables and strings. A string is neither wrapped nor read as Rich markup."""
    from rich.console import Console

    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    for each in renderables:
        if isinstance(each, str):
            console.out(for_terminal(each))
        else:
            console.print(each)
