"""Finds the files that some strings from an agent's source could name."""

import glob
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from beaconlab.agents.fingerprint.opened import is_env_file

MOST_FOLDERS_UP, MOST_FOLDERS_DOWN = 3, 4


class FileSearch:
    """Most strings are no paths. Each folder is listed once, so that ruling them out is quick."""

    def __init__(self) -> None:
        self._names_in = cache(_names_in)

    def named_by(self, texts: Collection[str], folders: list[Path]) -> Iterator[tuple[str, Path]]:
        """A text is looked for in the folders and the working one, and then further up."""
        near = [*dict.fromkeys([*folders, Path.cwd()])]
        levels = [near, *([folder] for folder in folders[0].parents[:MOST_FOLDERS_UP])]
        ways = {base: self._ways_down(base, texts) for bases in levels for base in bases}
        for text in sorted(texts):
            for bases in levels[:1] if "*" in text else levels:
                if found := [e for base in bases for e in self._matches(ways[base], text)]:
                    yield from found
                    break

    def _ways_down(self, base: Path, texts: Collection[str]) -> dict[Path, Path]:
        """The texts may name the folders on the way, as in `HERE / "prompts" / "system.md"`."""
        ways, waiting = {Path(): base}, [Path()]
        for way in waiting:
            for text in sorted(each for each in texts if self._may_hold(ways[way], each)):
                inner = way / text
                with suppress(OSError):  # It may be too long for a path.
                    if inner not in ways and (base / inner).is_dir():
                        ways[inner] = base / inner
                        waiting += [inner] if len(inner.parts) < MOST_FOLDERS_DOWN else []
        return ways

    def _matches(self, ways: dict[Path, Path], text: str) -> Iterator[tuple[str, Path]]:
        # A pattern at the top of a project would match files that are nothing to do with the agent.
        skips_top = len(ways) > 1 and text.startswith("*")
        for way, folder in list(ways.items())[skips_top:]:
            if not self._may_hold(folder, text):
                continue
            for match in sorted(glob.glob(text, root_dir=folder)):  # noqa: PTH207 - may be absolute
                written, file = way / match, folder / match
                if file.is_file() and not is_env_file(file):  # A key or an address may be changed.
                    yield file.name if written.is_absolute() else written.as_posix(), file

    def _may_hold(self, folder: Path, text: str) -> bool:
        first = text.partition("/")[0]
        if "*" in first:
            return "." in text or "/" in text  # Any other is an f-string that makes a message.
        return first in ("", ".", "..") or first in self._names_in(folder)


def _names_in(folder: Path) -> set[str]:
    with suppress(OSError):
        return {each.name for each in folder.iterdir()}
    return set()
