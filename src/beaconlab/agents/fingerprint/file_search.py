"""Finds the files that some strings from an agent's source could name."""

import glob
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from beaconlab.agents.fingerprint.opened import is_env_file

MAX_LEVELS_UP, MAX_LEVELS_DOWN = 3, 4


class FileSearch:
    """Caches folder listings, to quickly rule out the many strings that are not paths."""

    def __init__(self) -> None:
        self._names_in = cache(_names_in)

    def named_by(self, texts: Collection[str], folders: list[Path]) -> Iterator[tuple[str, Path]]:
        """Yield each matching file, as its name in the source and its real path.

        Searches `folders` and the working directory, and then the parents of the first folder.
        """
        near = [*dict.fromkeys([*folders, Path.cwd()])]
        levels = [near, *([folder] for folder in folders[0].parents[:MAX_LEVELS_UP])]
        subfolders = {base: self._subfolders(base, texts) for bases in levels for base in bases}
        for text in sorted(texts):
            for bases in levels[:1] if "*" in text else levels:
                found = [e for base in bases for e in self._matches(base, subfolders[base], text)]
                if found:
                    yield from found
                    break

    def _subfolders(self, base: Path, texts: Collection[str]) -> list[Path]:
        """`base` and its subfolders that the texts name, as in `HERE / "prompts" / "system.md"`.

        The paths are relative to `base`.
        """
        found = [Path()]
        for parent in found:  # Breadth-first: the list grows during the loop.
            if len(parent.parts) >= MAX_LEVELS_DOWN:
                continue
            for text in sorted(each for each in texts if self._may_contain(base / parent, each)):
                with suppress(OSError):  # The text may be too long for a path.
                    if parent / text not in found and (base / parent / text).is_dir():
                        found.append(parent / text)
        return found

    def _matches(self, base: Path, subfolders: list[Path], text: str) -> Iterator[tuple[str, Path]]:
        # If the source names a subfolder, a pattern such as `*.md` is meant for that subfolder. In
        # `base` it would match unrelated files.
        if len(subfolders) > 1 and text.startswith("*"):
            subfolders = subfolders[1:]
        for subfolder in subfolders:
            if not self._may_contain(folder := base / subfolder, text):
                continue
            for match in sorted(glob.glob(text, root_dir=folder)):  # noqa: PTH207 - may be absolute
                written, file = subfolder / match, folder / match
                if file.is_file() and not is_env_file(file):  # API keys may change mid-run.
                    yield file.name if written.is_absolute() else written.as_posix(), file

    def _may_contain(self, folder: Path, text: str) -> bool:
        first = text.partition("/")[0]
        if "*" in first:
            return "." in text or "/" in text  # Otherwise it is an f-string for a message.
        return first in ("", ".", "..") or first in self._names_in(folder)


def _names_in(folder: Path) -> set[str]:
    with suppress(OSError):
        return {each.name for each in folder.iterdir()}
    return set()
