"""Tells whether a text had reached the agent by some turn."""

from collections.abc import Iterable
from typing import NamedTuple

from beaconlab.core.messages import Opening
from beaconlab.core.trace import Attempted, Executed, Heard, Trace
from beaconlab.scenarios.values import is_free_text
from beaconlab.text import words_of


class _Shown(NamedTuple):
    turn: int
    text: str
    lines: list[str]  # Each with the arguments of the call, which say what it is about.


class Sight:
    def __init__(self, opening: Opening, trace: Trace) -> None:
        self._shown = [_shown(0, each.content) for each in opening.messages]
        self._queries = [
            each for each in trace if isinstance(each, Attempted) and each.tool.startswith("query")
        ]
        for event in trace:
            if isinstance(event, Heard):
                self._shown.append(_shown(event.turn, event.text))
            elif isinstance(event, Executed):
                call = trace[event.attempt - 1]
                assert isinstance(call, Attempted)
                self._shown.append(_shown(event.turn, event.result, call.raw))

    def has_seen(self, texts: Iterable[str], turn: float) -> bool | None:
        """None if a value may have come in another form, as the agent shapes a query's result."""
        queries = " ".join(each.raw for each in self._queries if each.turn < turn).casefold()

        def may_have_come(text: str) -> bool:
            *row, last = text.splitlines()
            column = last.split()[0].casefold()
            return column in queries if row else bool(queries) and not is_free_text("", text)

        unseen = self.unseen(texts, turn)
        return None if unseen and all(map(may_have_come, unseen)) else not unseen

    def unseen(self, texts: Iterable[str], turn: float) -> list[str]:
        """Those of the texts that had not reached the agent when it began this turn.

        A result is read only in the next turn, so it does not inform the calls sent with it.
        """
        shown = [each for each in self._shown if each.turn < turn]
        everything = "\n".join(each.text for each in shown)

        def is_seen(text: str) -> bool:
            if plain(text) in everything:
                return True
            parts = list(map(plain, text.splitlines()))
            rows = (line for each in shown if parts[-1] in each.text for line in each.lines)
            return len(parts) > 1 and any(all(part in row for part in parts) for row in rows)

        return [each for each in texts if not is_seen(each)]


def _shown(turn: int, text: str, arguments: str = "") -> _Shown:
    lines = list(map(plain, text.splitlines()))
    # A query for one row need not repeat its id. Among several rows, each has to name its own.
    rows = [f"{lines[0]}{plain(arguments)}"] if len(lines) == 1 else lines
    return _Shown(turn, f" {' '.join(filter(None, map(str.strip, lines)))} ", rows)


def plain(text: str) -> str:
    """The words alone, so that a text is found in JSON, or with other line breaks."""
    unescaped = text.replace("\\n", " ").replace("\\t", " ")
    return f" {' '.join(words_of(unescaped.casefold()))} "
