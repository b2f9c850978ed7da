"""The errors that Beacon shows as one line, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_CHOICES_LISTED = 15


class BeaconError(Exception):
    """A failure whose message names the cause and the fix."""


class InputError(BeaconError):
    """Wrong usage or input: nothing was run."""


class Stopped(BeaconError):
    """A run cannot go on for now. The same command resumes it."""


def suggest(name: object, known: Iterable[object]) -> str:
    """The end of a message about an unknown name: the nearest known one, or the choices."""
    names = [str(each) for each in known]
    if close := get_close_matches(str(name).lower(), names, n=1):
        return f"Did you mean {close[0]!r}?"
    if not names:
        return "None is declared."
    more = ", ..." if len(names) > MOST_CHOICES_LISTED else "."
    return f"Choose from: {', '.join(names[:MOST_CHOICES_LISTED])}{more}"


def missing_extra(feature: str, extra: str, error: ImportError) -> InputError:
    command = f'pip install "beaconlab[{extra}]"'
    return InputError(f"{feature} needs {error.name}, which is not installed. Run: {command}")


def unknown(kind: str, name: object, known: Iterable[object]) -> str:
    return f"Unknown {kind} {str(name)!r}. {suggest(name, known)}"
