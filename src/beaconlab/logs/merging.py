"""Finds the records that are earlier states of one conversation, so that it is counted once.

Many logs have a record for each request to the model, and each record repeats the history. Others
write a conversation again whenever it grows. Only the fullest record of each is kept.

Across imports, a record is the same if its messages and fields are. With a conversation's id, or an
`id` that is long enough to be unique, its other fields may change. Identical records with no id all
count within a file, and once across files.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from beaconlab.core.transcript import calls_in
from beaconlab.files.schema import digest
from beaconlab.logs.conversation import (
    DAMAGED,
    SHORTEST_UNIQUE_ID,
    START_MISSING,
    Conversation,
    Damage,
)
from beaconlab.logs.formats.fields import user_in
from beaconlab.logs.formats.usage import turn_hashes
from beaconlab.logs.sessions import join, session_of
from beaconlab.logs.trimming import Trimming
from beaconlab.storage.scratch import Scratch

# Records that differ in one of these fields are different conversations, even if they share an id.
_OF_A_REPEAT = re.compile(
    r"^(?:model|task|eval_id|(?:epoch|trial|attempt|rep|repeat|repetition|rollout|run|sample|seed)"
    r"(?:_?(?:id|idx|index|num|number))?)$",
    re.I,
)


class Merged(NamedTuple):
    conversation: Conversation
    key: str  # The same whenever this record is imported, and different for any other.
    # Hashes by which a longer or shorter record of this conversation is recognised in a later
    # import, shortest first. The last is of the whole. Empty if nothing is distinctive enough.
    contents: list[str]


class Merger:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch, self._trimming = scratch, Trimming(scratch)
        self._shares_scopes = False  # In many logs no two records do, so none can be merged.
        self.merged = 0  # How many records turned out to be part of another.

    def add(self, conversation: Conversation) -> None:
        hashes, scope = conversation.prefix_hashes(), _scope(conversation)
        self._scratch.append("conversations", (conversation, hashes))
        if scope is not None and hashes:
            self._scratch.append("prefixes", (scope, hashes))
            self._scratch.add(f"has {scope} {hashes[-1]}")
            self._shares_scopes |= self._scratch.add(f"in {scope}") > 1
        if conversation.is_request:
            self._trimming.add(conversation)
            for number, step in turn_hashes(conversation, hashes) if conversation.usage else ():
                if number in conversation.usage:
                    self._scratch.append("usage", conversation.usage[number], f"{scope} {step}")

    def add_damage(self, damage: Damage) -> None:
        for id in damage.ids:
            self._scratch.add(f"damaged {id}")

    def conversations(self) -> Iterator[Merged]:
        scratch = self._scratch
        for scope, hashes in scratch.values("prefixes") if self._shares_scopes else ():
            earlier = reversed(hashes[:-1]) if scratch.count(f"in {scope}") > 1 else iter(())
            if found := next((h for h in earlier if scratch.count(f"has {scope} {h}")), None):
                scratch.add(f"continued {scope} {found}")
        for conversation, hashes in scratch.values("conversations"):
            if self._shares_scopes and hashes and self._is_continued(conversation, hashes[-1]):
                self.merged += 1
                continue
            if conversation.is_request and conversation.usage:
                self._add_earlier_usage(conversation, hashes)
            if conversation.is_request and (session := session_of(conversation)):
                scratch.append("sessions", conversation, session)
            else:
                yield from self._identified(conversation, hashes)
        for group in scratch.groups("sessions"):
            first, *later = sorted(group, key=lambda each: each.time)
            for each in later:
                join(first, each)
            self.merged += len(later)
            yield from self._identified(first, first.prefix_hashes())

    def _add_earlier_usage(self, request: Conversation, hashes: Sequence[str]) -> None:
        """A request has the usage of its own reply. The records that it continues have the rest."""
        scope = _scope(request)
        for number, step in turn_hashes(request, hashes):
            if used := self._scratch.get("usage", f"{scope} {step}"):
                request.usage.setdefault(number, used)

    def _is_continued(self, conversation: Conversation, whole: str) -> bool:
        scope = _scope(conversation)
        if scope is None or not self._scratch.count(key := f"continued {scope} {whole}"):
            return False
        if _id_of(conversation) or conversation.why_incomplete(False):
            return True
        # Without ids, two users may begin alike and only one go on. So each longer record accounts
        # for just one shorter record.
        return self._scratch.add(f"used {key}") <= self._scratch.count(key)

    def _identified(self, conversation: Conversation, hashes: Sequence[str]) -> Iterator[Merged]:
        fields, scope = conversation.fields, _scope(conversation)
        if conversation.is_request:
            self._note_what_it_lacks(conversation)
        id = fields.get("id", "")
        is_unique = len(id) >= SHORTEST_UNIQUE_ID or "conversation_id" in fields
        # With a unique id, a record is the same even if a rating has since been added to it.
        name = scope if is_unique else sorted(fields.items())
        ids = [call.id for call in calls_in(conversation.entries)]
        key = digest([name, conversation.prompt, hashes[-1:], ids])[:32]
        # Records without ids may be alike by chance. So one file can hold several of them, and
        # only a repeat in another file is taken for an overlap between the files.
        number = self._scratch.add(f"seen {conversation.place.file} {key}")
        if number > 1 and (id or is_unique):
            self.merged += 1
            return
        start = len(hashes) if scope is None else _first_distinctive(conversation)
        yield Merged(conversation, f"{key}-{number}", [f"{scope} {h}" for h in hashes[start:]])

    def _note_what_it_lacks(self, request: Conversation) -> None:
        count = self._scratch.count
        if any(
            count(f"damaged {id}") for id in (request.thread, request.fields.get("trace_id")) if id
        ):
            request.note_gap(DAMAGED)
        if self._trimming.has_cut(request):
            detail = "it continues another request, and no id and prompt tie the two together"
            request.note_gap(START_MISSING, detail)


def _id_of(conversation: Conversation) -> str:
    # The `id` of a request, or one beside a `conversation_id`, is that of the record alone.
    is_of_the_record = conversation.is_request or "conversation_id" in conversation.fields
    own = "" if is_of_the_record else conversation.fields.get("id", "")
    return f"{conversation.thread} {own}".strip()


def _scope(conversation: Conversation) -> str | None:
    """Only records with the same scope can be one conversation. None if this one stands alone."""
    id, is_request = _id_of(conversation), conversation.is_request
    if not (id or is_request):
        return None
    fields = conversation.fields
    user = "" if len(id) >= SHORTEST_UNIQUE_ID else user_in(fields)
    repeat = () if is_request else (v for n, v in sorted(fields.items()) if _OF_A_REPEAT.search(n))
    return " ".join(filter(None, [id, user, *repeat]))


def _first_distinctive(conversation: Conversation) -> int:
    """How many of its `prefix_hashes` other conversations with its scope may well have too."""
    entries = conversation.entries
    found = (n for n, e in enumerate(entries, 1) if any(c.result is not None for c in e.calls))
    return 0 if _id_of(conversation) else next(found, len(entries))
