"""Notices a request whose history was trimmed, and that could not be joined to the rest.

Such a request looks like a whole conversation. But it opens with a turn that another request shows
to have come later.
"""

from beaconlab.files.schema import digest
from beaconlab.logs.conversation import Conversation
from beaconlab.logs.formats.fields import user_in
from beaconlab.storage.scratch import Scratch

_GREETING = 10  # A turn that opens this many times more requests than it answers is a greeting.


class Trimming:
    """`add` all requests before asking about any."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch

    def add(self, request: Conversation) -> None:
        if opening := _opening(request):
            self._scratch.add(f"opens {opening}")
        for key in _replies(request):
            self._scratch.add(f"answers {key}")

    def has_cut(self, request: Conversation) -> bool:
        if not (key := _opening(request)):
            return False
        answers, opens = (self._scratch.count(f"{each} {key}") for each in ("answers", "opens"))
        return answers > 0 and _GREETING * answers >= opens


def _opening(request: Conversation) -> str | None:
    """A key for the agent's first turn, if that is in the request's history."""
    turns = [number for number, each in enumerate(request.entries) if each.role == "assistant"]
    return _turn_key(request, turns[0], _asked(request, turns[0])) if turns[1:] else None


def _replies(request: Conversation) -> set[str]:
    """The keys that a later request has as its `_opening`, if it was trimmed just before the reply.

    The trimming may or may not have kept the user's message.
    """
    turns = [number for number, each in enumerate(request.entries) if each.role == "assistant"]
    if not (turns and turns[-1]):
        return set()
    kept = {"", _asked(request, turns[-1])} if turns[1:] else {""}
    return {_turn_key(request, turns[-1], asked) for asked in kept}


def _asked(request: Conversation, turn: int) -> str:
    return next((e.text for e in reversed(request.entries[:turn]) if e.role == "user"), "")


def _turn_key(request: Conversation, turn: int, asked: str) -> str:
    entry = request.entries[turn]
    made = [(call.id, call.tool, call.raw) for call in entry.calls]
    return digest([request.thread, user_in(request.fields), asked, entry.text.strip(), made])
