"""Reads and checks the values of flags that several commands share."""

from pathlib import Path

from beaconlab.errors import InputError


def levels_of(settings: list[str] | None) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for setting in settings or ():
        factor, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set {setting} has no levels. Write --set stated=draft,queue.")
        levels = filter(None, map(str.strip, text.split(",")))
        chosen.setdefault(factor.strip(), []).extend(levels)
    return chosen


def level_of_each(settings: list[str] | None) -> dict[str, str]:
    from beaconlab.core.factors import respelt_factors

    pairs = [part.partition("=") for each in settings or () for part in each.split(",")]
    levels = {factor.strip(): level.strip() for factor, _, level in pairs}
    if len(levels) < len(pairs) or not all(levels.values()):
        raise InputError("A condition has one level of each factor, as in stated=draft.")
    respelt = respelt_factors({factor: [level] for factor, level in levels.items()})
    return {factor: each[0] for factor, each in respelt.items()}


def replacement(given: str) -> tuple[str, str]:
    from beaconlab.core.messages import without_surrogates

    old, *new = without_surrogates(given).split("=>")
    if len(new) != 1 or not old.strip():
        raise InputError(f"Cannot read --replace {given!r}. Write it like 'old words=>new words'.")
    return old.strip(), new[0].strip()


def require_no_run(output: Path) -> None:
    """Refuse to write over a run file, which swapped arguments would otherwise do."""
    if not output.is_file():
        return
    with output.open("rb") as file:
        if file.read(6) == b"SQLite":
            raise InputError(f"{output} is a run, which this would destroy. Choose another path.")
