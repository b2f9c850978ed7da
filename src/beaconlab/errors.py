"""The errors that Beacon shows as one line, without a traceback."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

MOST_CHOICES_LISTED = 15


class BeaconError(Exception):
    """The base class of Beacon's errors. The message names the cause and the fix.

    Example:
        >>> from beaconlab import InputError, Stopped
        >>> issubclass(InputError, BeaconError), issubclass(Stopped, BeaconError)
        (True, True)
    """


class InputError(BeaconError):
    """An argument or a file is wrong, so nothing was run.

    Example:
        >>> from beaconlab import Study
        >>> Study("pilot", worlds=0)
        Traceback (most recent call last):
        beaconlab.errors.InputError: worlds is 0. Give a whole number from 1.
    """


class Stopped(BeaconError):
    """A run stopped early, as at a cost cap or an outage. Repeat it with the same `out` to resume.

    Example:
        >>> from beaconlab import Study
        >>> Study("pilot", worlds=2).run(lambda messages, tools: 1 / 0, out="run.db")
        Traceback (most recent call last):
        beaconlab.errors.Stopped: ... To resume, give out='run.db'.
    """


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


def one_of(kind: str, name: str, choices: Collection[str]) -> str:
    if name not in choices:
        raise InputError(unknown(kind, name, choices))
    return name
