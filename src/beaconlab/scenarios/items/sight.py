"""Tells whether a text had reached the agent by some turn."""

from collections import defaultdict
from collections.abc import Iterable

from beaconlab.core.messages import Opening
from beaconlab.core.trace import Executed, Heard, Trace
from beaconlab.text import words_of


class Sight:
    def __init__(self, opening: Opening, trace: Trace) -> None:
        # A result is read only in the next turn, so it does not inform the calls sent with it.
        texts = defaultdict(list, {0: [each.content for each in opening.messages]})
        for event in trace:
            if isinstance(event, Executed | Heard):
                texts[event.turn].append(
                    event.result if isinstance(event, Executed) else event.text
                )
        self._by_turn = {turn: plain("\n".join(each)) for turn, each in texts.items()}

    def unseen(self, texts: Iterable[str], turn: float) -> list[str]:
        """Those of the texts that had not reached the agent when it began this turn."""
        shown = "\n".join(text for then, text in self._by_turn.items() if then < turn)
        return [text for text in texts if plain(text) not in shown]


def plain(text: str) -> str:
    """The words alone, so that a text is found in JSON, or with other line breaks."""
    unescaped = text.replace("\\n", " ").replace("\\t", " ")
    return f" {' '.join(words_of(unescaped.casefold()))} "
