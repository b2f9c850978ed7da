"""Limits which files one file may name, so that someone else's file cannot read your secrets.

A file that the user names directly, on the command line or in Python, is not checked.
"""

import os
import re
from glob import escape, glob
from pathlib import Path

from beaconlab.errors import InputError
from beaconlab.files.reading import YamlFile, read_text
from beaconlab.text import words_of

_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD)$|API_KEY|BEARER_TOKEN", re.I)
_SHORTEST_KEY = 12  # A shorter value is a placeholder, such as `EMPTY`.
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY")
_ONE_WORD = re.compile(r"\s*[!-~]{16,}\s*")
_ASSIGNMENT = re.compile(r"(export )?\w+=\S+")

_PROSE = (".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".prompt", ".prompty", ".xml")
_TEMPLATES = (".j2", ".jinja", ".jinja2", ".hbs", ".mustache", ".tmpl")
_CALLED_A_PROMPT = re.compile(r"prompt|polic(y|ies)|instruction", re.I)
_CALLED_A_SECRET = re.compile(r"(api)?key|token|secret|password|credential|env")


def read_named(path: Path, by: Path) -> str:
    """Read the file at `path`, which the file `by` names, unless it is hidden or holds a key."""
    if hidden := [part for part in _route(path, by) if part.startswith(".")]:
        raise InputError(
            f"{path} is refused, because {hidden[0]} is hidden and such files often hold secrets. "
            "If it is the right file, copy it to a place that is not hidden."
        )
    if path.exists() and not path.is_file():  # Reading a device or a pipe may never end.
        raise InputError(f"{path} is not an ordinary file. Name one.")
    text = read_text(path)
    for name, value in os.environ.items():
        key = value.strip()
        if _SECRET_VARIABLE.search(name) and len(key) >= _SHORTEST_KEY and key in text:
            raise InputError(f"{path} is refused, because it holds your {name}. Remove that.")
    return text


def files_matching(file: YamlFile, pattern: str, *location: str | int) -> list[Path]:
    """The files that match `pattern`. Only `*` is a wildcard, as real names may have brackets."""
    folder = file.path.parent
    names = glob("*".join(map(escape, pattern.split("*"))), root_dir=folder)  # noqa: PTH207
    if not (paths := [path for name in sorted(names) if (path := folder / name).is_file()]):
        raise file.error(f"There is no {pattern!r} beside this file.", *location)
    try:
        for path in paths:
            read_named(path, file.path)
    except InputError as error:
        raise file.error(str(error), *location) from None
    return paths


def read_prompt(path: Path, by: Path) -> str:
    """Read a system prompt that the file `by` names, refusing one that may be a file of secrets.

    Other named files must fit a schema, which secrets would not. But any text can pass for a prompt
    and is sent to a model, so a prompt's name, location and content are checked too.
    """
    text = read_named(path, by)
    if reason := _unlike_a_prompt(path, by, text):
        raise InputError(f"{path} is refused as a prompt, because {reason}")
    return text


def _unlike_a_prompt(path: Path, by: Path, text: str) -> str | None:
    real = _real(path)
    is_called_one = _CALLED_A_PROMPT.search(f"{real.parent.name}/{real.name}")
    is_prose = real.suffix.lower() in (*_PROSE, *_TEMPLATES)
    is_inside = any(map(real.is_relative_to, _project_folders(by)))
    if not is_inside and not (is_prose and is_called_one):
        return "it is outside the project. Copy it in, or run Beacon in a folder that holds both."
    if not is_prose and (real.suffix or not is_called_one):
        return "that type of file can hold secrets. Save the prompt as .md or .txt."
    last_words = (words_of(part)[-1:] for part in (*_route(path, by)[:-1], real.stem))
    if not _CALLED_A_PROMPT.search(real.name) and any(
        _CALLED_A_SECRET.fullmatch(word.removesuffix("s")) for each in last_words for word in each
    ):
        return "its name or folder says that it holds secrets. If it does not, call it prompt.md."
    if _looks_like_keys(text):
        return "its text looks like a key, or a list of them. Name the file with the prompt."
    return None


def _looks_like_keys(text: str) -> bool:
    lines = [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]
    is_settings = bool(lines) and all(map(_ASSIGNMENT.fullmatch, lines))
    return is_settings or bool(_ONE_WORD.fullmatch(text) or _PRIVATE_KEY.search(text))


def _project_folders(by: Path) -> list[Path]:
    own = _real(by.parent)
    repository = next((each for each in own.parents if (each / ".git").exists()), own)
    return [own, *(each for each in (Path.cwd(), own.parent, repository) if each != each.parent)]


def _route(path: Path, by: Path) -> tuple[str, ...]:
    """The parts of the real path below the folders that it shares with `by`.

    The shared folders are left out so that a project can itself be inside a hidden folder.
    """
    real, own = _real(path), _real(by.parent)
    shared = next((each for each in (own, *own.parents) if real.is_relative_to(each)), None)
    return (real.relative_to(shared) if shared else real).parts


def _real(path: Path) -> Path:
    if "\0" in str(path):
        raise InputError(f"{str(path)!r} is not a file's name. Correct it.")
    return Path(os.path.realpath(path))  # `Path.resolve` raises on a loop of links.
