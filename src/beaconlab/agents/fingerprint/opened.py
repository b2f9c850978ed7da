"""Records the project files that an agent function opens while it runs.

Analysing the source misses a file whose name is computed at run time. An audit hook sees every file
that is opened, so these files are hashed during the run, and the hashes are checked on a resume.
"""

import inspect
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from hashlib import file_digest, sha256
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from beaconlab.agents.hosted.redaction import is_secret_setting
from beaconlab.agents.references import is_standard, packages_folder
from beaconlab.files.reading import DATA

PROMPTS_AND_SETTINGS = (".md", ".txt", ".prompt", ".j2", ".jinja", ".yaml", ".yml", ".toml")
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", "/usr/lib/")
_LISTS, _REMOVES = ("os.listdir", "os.scandir"), ("os.remove", "shutil.rmtree")
_EVENTS = frozenset(("open", "os.rename", *_LISTS, *_REMOVES))
_IMPORTERS = re.compile("importlib|pkgutil|pkg_resources")

# The `OpenedFiles` objects that are told of a file event: that of the agent whose code is running,
# or an empty list while Beacon itself hashes a file. A thread that inherits no context, as in a
# thread pool, finds None here, and tells everything in `_all_watchers`.
_watchers = ContextVar[list["OpenedFiles"] | None]("watchers", default=None)
_all_watchers: list["OpenedFiles"] = []
# The file hashes from earlier runs in this process, by working directory and agent. An agent that
# cached a file in an earlier run still depends on it, although it does not open it again.
_read_before = defaultdict[tuple[Path, str], dict[str, str | None]](dict)


class OpenedFiles:
    def __init__(self, agent: str) -> None:
        # `hashes` has the hash of each file read and each folder listed, from when this run (or
        # else an earlier one) first read it. A path later written is a log or cache, and has None.
        self._history = _read_before[Path.cwd(), agent]
        self.hashes = dict(self._history)
        self._seen: set[Path] = set()

    @contextmanager
    def watching(self) -> Iterator[None]:
        _add_hook()
        token = _watchers.set([self])
        _all_watchers.append(self)
        try:
            yield
        finally:
            _all_watchers.remove(self)
            _watchers.reset(token)

    def note_read(self, path: Path) -> None:
        if path.suffix == ".pyc":
            path = Path(source_from_cache(str(path)))
        if path not in self._seen and _is_project_file(path) and (hashed := hash_of(path)):
            self._seen.add(path)
            self._set(_name_of(path), hashed)

    def note_written(self, path: Path) -> None:
        """Stop tracking the file and, if it is a prompt, its folder, whose listing may change."""
        for each in (path, path.parent) if path.suffix in PROMPTS_AND_SETTINGS else (path,):
            self._seen.add(each)
            if _name_of(each) in self.hashes:
                self._set(_name_of(each), None)

    def note_removed(self, path: Path) -> None:
        """Stop tracking what the agent deletes: it was temporary, even if a subprocess wrote it."""
        read = [Path(name).absolute() for name, hashed in dict(self.hashes).items() if hashed]
        for each in read:
            if each.is_relative_to(path):
                self.note_written(each)

    def _set(self, name: str, hashed: str | None) -> None:
        self.hashes[name] = self._history[name] = hashed


def hash_of(path: Path) -> str | None:
    """The hash of a file, or of the names of the prompt files in a folder. None if unreadable."""
    with suppress(OSError):
        if path.is_dir():
            lines = sorted(e.name for e in path.iterdir() if e.suffix in PROMPTS_AND_SETTINGS)
        elif not path.is_file():
            return None
        elif is_env_file(path):  # Secrets are left out, so that keys can be rotated.
            lines = path.read_bytes().decode(errors="replace").splitlines()
            lines = [e for e in lines if not is_secret_setting(e.partition("=")[0].strip())]
        else:
            with path.open("rb") as file:
                return file_digest(file, "sha256").hexdigest()[:16]
        return sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:16]
    return None


def changed_files(recorded: Mapping[str, str]) -> dict[str, str | None]:
    now = {name: hash_of(Path(name)) for name in recorded}
    return {name: each for name, each in now.items() if each != recorded[name]}


def is_env_file(path: Path) -> bool:
    return path.name.startswith(".env") or path.suffix == ".env"


def _name_of(path: Path) -> str:
    """Relative to the working directory where possible, so that the project can be moved."""
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def _is_project_file(path: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in Path(_name_of(path)).parts)
    if is_hidden and not (path.suffix in PROMPTS_AND_SETTINGS or is_env_file(path)):
        return False  # Probably a login or a cache, which changes by itself.
    is_installed = is_standard(str(path)) or packages_folder(str(path))
    return not (is_installed or f"{path}/".startswith((*_SYSTEM_FOLDERS, f"{DATA.parent}/")))


@cache
def _add_hook() -> None:
    sys.addaudithook(_on_event)  # Hooks are permanent. This one is idle outside `watching`.


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not _all_watchers:
        return
    if event in _LISTS and _is_listed_by_an_import():
        return
    watchers = _watchers.get()
    token = _watchers.set([])  # Ignore the events that hashing a file causes.
    try:
        # An error here would fail the agent's own call. A file descriptor raises `TypeError`.
        with suppress(OSError, ValueError, TypeError):
            for watcher in set(_all_watchers if watchers is None else watchers):
                _note(watcher, event, arguments)
    finally:
        _watchers.reset(token)


def _note(watcher: OpenedFiles, event: str, arguments: tuple[Any, ...]) -> None:
    given = os.fsdecode(arguments[1 if event == "os.rename" else 0] or ".")
    path = Path(os.path.abspath(given))  # noqa: PTH100 - `resolve` would follow links
    if event in _REMOVES:
        if arguments[1] in (None, -1):  # Skip a path that is relative to a `dir_fd`.
            watcher.note_removed(path)
    elif event == "os.rename" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        watcher.note_written(path)
    elif event in _LISTS or path.is_file():
        watcher.note_read(path)


def _is_listed_by_an_import() -> bool:
    """Whether Python's import system is listing the folder, and not the agent's own code."""
    frame = inspect.currentframe()
    while frame and frame.f_globals is globals():
        frame = frame.f_back
    return bool(frame and _IMPORTERS.search(frame.f_globals.get("__name__", "")))
