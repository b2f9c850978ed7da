"""Joins requests of one conversation whose histories do not simply extend each other.

An application may trim the history that it sends, rewrite it, or leave it to the provider.
"""

from collections.abc import Iterator, Sequence

from beaconlab.core.transcript import CallRecord, Entry
from beaconlab.files.schema import digest
from beaconlab.logs.conversation import GAPS, START_MISSING, Conversation

_SHORTEST_RANDOM_ID = 12  # A shorter call id, such as `call_1`, is in many conversations.


def session_of(request: Conversation) -> str | None:
    """A key that the requests of one conversation share, or None if nothing ties it to others."""
    # A session may have several agents. The start of a prompt tells them apart.
    agent = request.prompt[:60]
    if request.thread:
        return digest([request.thread, agent])
    first = next((call for entry in request.entries for call in entry.calls), None)
    if not first or len(first.id) < _SHORTEST_RANDOM_ID:
        return None
    return digest([first.id, first.tool, first.raw, request.entries[0].text, agent])


def join(whole: Conversation, later: Conversation) -> None:
    repeated = _repeated(whole.entries, later.entries)
    if whole.lacks and whole.lacks[0] not in GAPS and later.entries[repeated:]:
        whole.lacks = None  # It only said how the earlier part ended.
    whole.entries += later.entries[repeated:]
    if later.lacks and not (repeated and later.lacks[0] == START_MISSING):
        whole.note_gap(*later.lacks)
    whole.tools, whole.fields = later.tools or whole.tools, later.fields


def _repeated(known: Sequence[Entry], later: Sequence[Entry]) -> int:
    """Count the first entries of `later` that `known` already has, and copy their results to it.

    Calls are matched one by one, since a history may list as separate turns what was one reply.
    """
    rest, count = (part for entry in known for part in _parts(entry)), 0
    for number, entry in enumerate(later, 1):
        for key, call in _parts(entry):
            if not (same := next((each for each in rest if each[0] == key), None)):
                return count
            if call and (ours := same[1]) and ours.result is None:
                ours.result, ours.succeeded = call.result, call.succeeded
        # A user may well say "Yes" twice. It is history only if the agent's answer is, too.
        count = number if entry.role == "assistant" else count
    return count


def _parts(entry: Entry) -> Iterator[tuple[object, CallRecord | None]]:
    if entry.text.strip():
        yield (entry.role, entry.text.strip()), None
    yield from (((call.id, call.tool, call.raw), call) for call in entry.calls)
