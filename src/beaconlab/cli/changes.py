"""Reads the flags that say what `beacon replay` changes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from beaconlab.cli.parsing import levels_of
from beaconlab.core.factors import WORLD_FACTORS, read_levels, respelt_factors
from beaconlab.core.messages import without_surrogates
from beaconlab.errors import InputError
from beaconlab.files.reading import read_text
from beaconlab.files.schema import Mistake
from beaconlab.finite.study.scenario import load_scenario
from beaconlab.replay.fix import Fix

_MAX_PROMPT = 256 * 1024  # Bytes. Every replay stores a copy.


def fix_of(
    settings: list[str] | None,
    scenario: Path | None,
    system_prompt: Path | None,
    replacements: list[str],
    addition: str | None,
    results: list[str],
) -> Fix:
    if addition is not None and not addition.strip():
        raise InputError("--append is empty. Give the words to add, in quotes.")
    chosen = respelt_factors(levels_of(settings))
    return Fix(
        levels={factor: _level(factor, given) for factor, given in chosen.items()},
        worlds=load_scenario(scenario) if scenario else (),
        system_prompt=_prompt(system_prompt) if system_prompt else None,
        replacements=tuple(map(_replacement, replacements)),
        addition=without_surrogates((addition or "").strip()),
        results=dict(map(_result, results)),
    )


def _level(factor: str, given: Sequence[str]) -> Any:
    if factor in WORLD_FACTORS:
        raise InputError(f"{factor} chooses the worlds, and a replay stays in one. Leave it out.")
    try:
        level, *others = read_levels(factor, given)
    except Mistake as mistake:
        raise InputError(str(mistake)) from None
    if others:
        raise InputError(f"A replay has one level of {factor}. Give each a command of its own.")
    return level


def _prompt(path: Path) -> str:
    if not (text := read_text(path, _MAX_PROMPT).strip()):
        raise InputError(
            f"{path} is empty. `beacon show RUN TRIAL --prompt` has the prompt to edit."
        )
    return text


def _replacement(given: str) -> tuple[str, str]:
    old, *new = without_surrogates(given).split("=>")
    if len(new) != 1 or not old.strip():
        raise InputError(f"Cannot read --replace {given!r}. Write it like 'old words=>new words'.")
    return old.strip(), new[0].strip()


def _result(given: str) -> tuple[int, str]:
    event, _, text = (part.strip() for part in without_surrogates(given).partition("="))
    if not (event.isdecimal() and text):
        raise InputError(f"Cannot read --result {given!r}. Write it like '3=Nothing was sent.'")
    return int(event), text
