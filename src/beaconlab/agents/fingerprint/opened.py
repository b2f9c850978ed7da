"""Watches which of its own files an agent function really opens.

Reading the source misses a file whose name is worked out as the code runs. Python reports each
file that is opened to audit hooks, so these are noted as the run goes, and checked on a resume.
"""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from hashlib import file_digest, sha256
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from beaconlab.agents.hosted.redaction import is_credential
from beaconlab.agents.references import is_standard, packages_folder
from beaconlab.world.files import DATA

_OF_THE_SYSTEM = (
    "/proc/",
    "/sys/",
    "/dev/",
    "/etc/",
    "/usr/share/",
    "/usr/lib/",
    f"{DATA.parent}/",
)
_watcher = ContextVar["OpenedFiles | None"]("watcher", default=None)


class OpenedFiles:
    def __init__(self, earlier: Mapping[str, str | None] | None = None) -> None:
        # By path, each file's hash when it was first read. One that the agent has since
        # written is its own log or cache, and has None.
        self.hashes: dict[str, str | None] = dict(earlier or {})
        self._written: set[Path] = set()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Covers the tasks and threads that start from here, which inherit the context."""
        _add_hook()
        token = _watcher.set(self)
        try:
            yield
        finally:
            _watcher.reset(token)

    def note(self, opened: str, is_written: bool) -> None:
        path = Path(os.path.abspath(opened))  # noqa: PTH100 - `resolve` would follow links
        if path.suffix == ".pyc":
            path = Path(source_from_cache(str(path)))
        name = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        if is_written:
            self._written.add(path)
            if name.as_posix() in self.hashes:
                self.hashes[name.as_posix()] = None
        elif not (name.as_posix() in self.hashes or path in self._written) and _is_own(path, name):
            self.hashes[name.as_posix()] = hash_of(path)


def hash_of(path: Path) -> str | None:
    """None for what is not a file that can be read. A `.env` counts without its keys."""
    with suppress(OSError):
        if path.is_file() and path.name.startswith(".env"):
            lines = path.read_bytes().decode(errors="replace").splitlines()
            settings = [each for each in lines if not is_credential(each.partition("=")[0])]
            return sha256("\n".join(settings).encode()).hexdigest()[:16]
        if path.is_file():
            with path.open("rb") as file:
                return file_digest(file, "sha256").hexdigest()[:16]
    return None


def changed_files(recorded: Mapping[str, str]) -> dict[str, str | None]:
    """Those that no longer have their recorded hash, with the one that they have now."""
    now = {name: hash_of(Path(name)) for name in recorded}
    return {name: each for name, each in now.items() if each != recorded[name]}


def _is_own(path: Path, name: Path) -> bool:
    """Hidden files hold logins and caches, which change by themselves."""
    is_hidden = any(part.startswith(".") and not part.startswith(".env") for part in name.parts)
    is_installed = is_standard(str(path)) or packages_folder(str(path))
    return path.is_file() and not (
        is_hidden or is_installed or str(path).startswith(_OF_THE_SYSTEM)
    )


@cache
def _add_hook() -> None:
    sys.addaudithook(_on_event)  # It cannot be removed, and does nothing outside `watching`.


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "os.rename") or not (watcher := _watcher.get()):
        return
    if event == "open":
        opened, is_written = arguments[0], bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
    else:
        opened, is_written = arguments[1], True
    token = _watcher.set(None)  # Hashing a file opens it too.
    try:
        # An error here would fail the agent's own call. A descriptor has no name to note.
        with suppress(OSError, ValueError, TypeError):
            if not (is_written and "__pycache__" in os.fsdecode(opened)):
                watcher.note(os.fsdecode(opened), is_written)
    finally:
        _watcher.reset(token)
