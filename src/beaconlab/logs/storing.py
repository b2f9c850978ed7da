"""Stores conversations as trials. One that the run already has a part of is updated instead."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from beaconlab.core.condition import Condition
from beaconlab.core.messages import Tool
from beaconlab.core.trace import CutShort, Trace, cut_short
from beaconlab.core.transcript import trace_of, transcript_of
from beaconlab.core.trial import Trial
from beaconlab.files.schema import digest
from beaconlab.logs.columns import SOURCE, Columns
from beaconlab.logs.conversation import Conversation
from beaconlab.logs.formats.usage import total_usage
from beaconlab.logs.judging import Judging
from beaconlab.logs.merging import Merged
from beaconlab.logs.sessions import rejoined, session_of
from beaconlab.logs.world import LogWorld
from beaconlab.storage import imports
from beaconlab.storage.reader import RunReader

_CONDITION = Condition()


@dataclass
class Storing:
    run: RunReader
    judging: Judging
    columns: Columns
    label: str
    is_complete: bool
    added: int = 0
    updated: int = 0
    known: int = 0

    def store(self, batch: Sequence[Merged]) -> None:
        self.judging.judge_new([new for each in batch for new in self._put(each)])

    def _put(self, merged: Merged) -> Iterator[tuple[Trial, Trace]]:
        """Store a conversation, and yield it if it is new to the run."""
        run, label, conversation = self.run, self.label, merged.conversation
        key, contents = f"{label} {merged.key}", [f"{label} {each}" for each in merged.contents]
        id, is_latest = imports.stored_as(run, [key, *contents[-1:]]) or (None, True)
        if not is_latest:
            self.known += 1
            return
        is_known, joined = id is not None, None
        session = f"{label} {session_of(conversation)}" if _has_session(conversation) else None
        if not is_known and self.judging.had_trials:
            id = imports.take_over(run, contents[:-1])
            if not id and session and (joined := self._with_stored_part(session, conversation)):
                id, conversation = joined
        trial = self._trial(conversation, id or self._new_id(key))
        trace = trace_of(conversation.entries)
        if why := conversation.why_incomplete(self.is_complete):
            trace = cut_short(trace, *why)
        has_changed = self.judging.put(trial, trace)
        if not is_known:
            # A log of requests may be imported in any order, so remember the earlier states too.
            earlier = contents[:-1] if conversation.is_request else []
            imports.add_record(run, trial.world.id, key, next(iter(contents[-1:]), None), earlier)
        if joined:
            imports.outdate_records(run, trial.world.id)
        if session:
            imports.add_session(run, session, trial.world.id, conversation.time)
        if id:
            self.updated += has_changed
            self.known += not has_changed
        else:
            self.added += 1
            yield trial, trace

    def _with_stored_part(self, session: str, new: Conversation) -> tuple[str, Conversation] | None:
        """The world that has another part of this session, and the two parts joined."""
        if not (found := imports.stored_session(self.run, session)):
            return None
        id, time = found
        stored = self.run.get(self._trial_id(id))
        world, end = stored.trial.world, stored.trace[-1] if stored.trace else None
        assert isinstance(world, LogWorld)
        tools = [tool.plain() for tool in world.tools]
        part = Conversation(new.place, world.prompt, transcript_of(stored.trace), tools, new.fields)
        part.lacks = (end.reason, end.detail) if isinstance(end, CutShort) else None
        part.thread, part.cluster, part.time = new.thread, new.cluster, time
        whole = rejoined(part, new)
        return (id, whole) if whole else None

    def _new_id(self, key: str) -> str:
        """A world's id. Trials' ids are short, so among millions two can be the same."""
        id = f"c{digest(key)[:15]}"
        return self._new_id(f"{key}.") if imports.has_trial(self.run, self._trial_id(id)) else id

    def _trial_id(self, world: str) -> str:
        return Trial(self.label, LogWorld(world, world, {}, "", ()), _CONDITION, 0).id

    def _trial(self, conversation: Conversation, id: str) -> Trial:
        tags = self.columns.tags(conversation.fields) | {SOURCE: str(conversation.place)}
        tools = tuple(Tool(**each) for each in conversation.tools)
        own = conversation.cluster or conversation.thread
        turns = sum(each.role == "assistant" for each in conversation.entries)
        if usage := total_usage(conversation):
            usage["turns"] = turns
        elif self.judging.had_trials and (before := imports.usage(self.run, id)):
            # Importing a part of a conversation again must not lose what the whole had.
            usage = before if before["turns"] == turns else {}
        world = LogWorld(id, id, tags, conversation.prompt, tools, own, usage=usage)
        return Trial(self.label, self.columns.clustered(world), _CONDITION, 0)


def _has_session(conversation: Conversation) -> bool:
    return bool(conversation.session or (conversation.is_request and conversation.thread))
