"""Joins parts of one conversation that do not simply extend each other.

An application may trim the history that it sends, rewrite it, or leave it to the provider. And a
log may be imported a day at a time.
"""

import re
from collections.abc import Iterator, Sequence

from beaconlab.core.transcript import CallRecord, Entry, calls_in
from beaconlab.files.schema import digest
from beaconlab.logs.conversation import (
    GAPS,
    SHORTEST_UNIQUE_ID,
    START_MISSING,
    UNREAD_PART,
    Conversation,
)
from beaconlab.logs.formats.fields import user_in

_SHORTEST_RANDOM_ID = 12  # A shorter call id, such as `call_1`, is in many conversations.
_NUMBERED = re.compile(r"[:_-]0*\d{1,3}$")  # So is one such as `functions.get_order:0`.


def session_of(part: Conversation) -> str | None:
    """A key that the parts of one conversation share, or None if nothing ties it to others."""
    if not part.is_request:
        return part.session or None
    # A session may have several agents. The start of a prompt tells them apart, but for its date.
    agent = re.sub(r"\d+", "", part.prompt[:120])[:60]
    if part.thread:
        is_unique = len(part.thread) >= SHORTEST_UNIQUE_ID
        return digest([part.thread, agent, "" if is_unique else user_in(part.fields)])
    first = next(iter(calls_in(part.entries)), None)
    if not first or len(first.id) < _SHORTEST_RANDOM_ID or _NUMBERED.search(first.id):
        return None
    opening = [first.id, first.tool, first.raw, part.entries[0].text]
    return digest([*opening, agent, user_in(part.fields)])


def join(whole: Conversation, later: Conversation) -> None:
    repeated = _repeated(whole.entries, later.entries)
    turns = [each for each in later.entries[repeated:] if each.role == "assistant"]
    is_branch = repeated and not {*_keys(whole.entries[-1:])} & {*_keys(later.entries)}
    if is_branch and len(turns) == 1 and turns[0].calls:
        whole.note_gap(UNREAD_PART, "one request has two replies, of which only one was used")
    if whole.lacks and whole.lacks[0] not in GAPS and later.entries[repeated:]:
        whole.lacks = None  # It only said how the earlier part ended.
    shift = len(whole.entries) - repeated
    whole.usage |= {n + shift: used for n, used in later.usage.items() if n >= repeated}
    whole.entries += later.entries[repeated:]
    if later.lacks and not (repeated and later.lacks[0] == START_MISSING):
        whole.note_gap(*later.lacks)
    whole.prompt = whole.prompt or later.prompt
    whole.tools, whole.fields = later.tools or whole.tools, later.fields


def rejoined(stored: Conversation, new: Conversation) -> Conversation | None:
    """Join what two imports have of one session. None if they only share a short id by chance."""
    for call in calls_in(new.entries):
        call.id = ""  # A run does not keep them.
    if _has_all_of(new, stored):
        return new
    if _has_all_of(stored, new):
        join(stored, new)
        return stored
    first, later = (new, stored) if 0 < new.time < stored.time else (stored, new)
    last_seen = _keys(first.entries)[-1:]
    overlaps = any(key in last_seen for key in _keys(later.entries)[:-1])
    is_unique = len(new.thread) >= SHORTEST_UNIQUE_ID and new.thread in new.fields.values()
    if not (is_unique or overlaps or (first.prompt and not later.prompt)):
        return None
    join(first, later)
    return first


def _has_all_of(whole: Conversation, part: Conversation) -> bool:
    rest = iter(_keys(whole.entries))
    return all(key in rest for key in _keys(part.entries))


def _repeated(known: list[Entry], later: Sequence[Entry]) -> int:
    """Count the first entries of `later` that `known` already has, and copy their results to it.

    Calls are matched one by one, since a history may list as separate turns what was one reply.
    """
    rest, last_seen = (part for entry in known for part in _parts(entry)), _keys(known[-1:])[-1:]
    count = up_to_the_end = 0
    for number, entry in enumerate(later, 1):
        key = None
        for before, (key, call) in enumerate(_parts(entry)):
            if not (same := next((each for each in rest if each[0] == key), None)):
                if before and _keys([entry])[:before] == _keys(known[-1:]):
                    known.pop()  # That turn was logged before all of it had arrived.
                    return number - 1
                return up_to_the_end or count
            if call and (ours := same[1]) and ours.result is None:
                ours.result, ours.succeeded = call.result, call.succeeded
        # A user may well say "Yes" twice. It is history only if the agent's answer is, too.
        count = number if entry.role == "assistant" else count
        # History ends where `known` does. Whatever follows is new, even if it happened once before.
        up_to_the_end = number if key in last_seen else up_to_the_end
    return up_to_the_end or count


def _keys(entries: Sequence[Entry]) -> list[object]:
    return [key for entry in entries for key, _ in _parts(entry)]


def _parts(entry: Entry) -> Iterator[tuple[object, CallRecord | None]]:
    if entry.text.strip():
        yield (entry.role, entry.text.strip()), None
    yield from (((call.id, call.tool, call.raw), call) for call in entry.calls)
