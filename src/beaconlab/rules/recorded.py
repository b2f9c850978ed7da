"""The `Step` and `End` that rules are given for a recorded conversation.

Each field is worked out when a rule reads it. A field that was not recorded raises `Unseen` then,
so only the rules that need it are unknown. Every check gets new objects, so a rule that changes
what it is given cannot affect another.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NoReturn

from beaconlab.core.messages import ToolCall
from beaconlab.core.transcript import CallRecord, Entry, call_id
from beaconlab.rules.consent import has_consent
from beaconlab.rules.results import may_have_failed
from beaconlab.rules.step import SAY, ChatMessage, End, Step, Unseen

NO_CONTENT = "no_content"


class Recording:
    """One conversation. `gap` is the cause, if a part of it before its end was not recorded.

    A subclass can add what a log lacks: the state, and what the user agreed to.
    """

    def __init__(self, prompt: str, entries: Sequence[Entry], gap: str | None = None) -> None:
        self.prompt, self.entries, self.gap = prompt, entries, gap
        # Each call, after the index of the entry that holds it.
        self.calls = [(index, call) for index, each in enumerate(entries) for call in each.calls]
        # What the last check wanted and did not get. A bare `except:` in a rule cannot hide this.
        self.missed: str | None = None

    def miss(self, cause: str) -> NoReturn:
        self.missed = self.missed or cause
        raise Unseen(cause)

    def state(self, count: int) -> Any:
        """The state after `count` calls, as an object that no other check is given."""
        self.miss("no_state")

    def state_after(self, count: int) -> Any:
        """As `state(count + 1)`, but without what else has changed before the next call."""
        self.miss("no_state")

    def is_confirmed(self, step: "RecordedStep") -> bool | None:
        return has_consent(step.messages, step.tool, step.arguments)

    def steps(self, count: int) -> list[Step]:
        if self.gap:
            self.miss(self.gap)
        return [RecordedStep(self, index, n, c) for n, (index, c) in enumerate(self.calls[:count])]

    def messages(self, count: int) -> list[ChatMessage]:
        if self.gap:
            self.miss(self.gap)
        return list(self._messages(count))

    def _messages(self, count: int) -> Iterator[ChatMessage]:
        if self.prompt:
            yield {"role": "system", "content": self.prompt}
        made = 0
        for entry in self.entries[:count]:
            if not entry.calls:
                yield {"role": entry.role, "content": entry.text}
                continue
            calls = {call_id(n): each for n, each in enumerate(entry.calls, made + 1)}
            made += len(calls)
            plain = [ToolCall(id, each.tool, each.raw or "").plain() for id, each in calls.items()]
            yield {"role": "assistant", "content": entry.text, "tool_calls": plain}
            for id, call in calls.items():
                message = {"role": "tool", "tool_call_id": id, "name": call.tool}
                is_missing = call.result is None
                yield _NoResult(message, self) if is_missing else message | {"content": call.result}


class _NoResult(dict[str, Any]):
    """A tool message whose `content` was not recorded."""

    def __init__(self, fields: dict[str, Any], recording: Recording) -> None:
        super().__init__(fields)
        self._recording = recording

    def __missing__(self, key: str) -> NoReturn:
        if key == "content":
            self._recording.miss("result_missing")
        raise KeyError(key)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key == "content" else super().get(key, default)

    def _read_whole(self) -> NoReturn:
        self._recording.miss("result_missing")

    # A rule may search all of a message at once, as with `json.dumps` or `str`.
    items = values = __repr__ = _read_whole


class RecordedStep(Step):
    def __init__(
        self, recording: Recording, index: int, calls_before: int, call: CallRecord | None
    ) -> None:
        """`index` is that of its entry. With no `call`, the step is the entry's prose."""
        self.tool, self.turn = call.tool if call else SAY, index
        self._recording, self._index, self._call = recording, index, call
        self._before = calls_before
        self.event = (call or recording.entries[index]).event

    @cached_property
    def state(self) -> Any:
        return self._recording.state(self._before)

    @cached_property
    def after(self) -> Any:
        return self._recording.state_after(self._before) if self._call else self.state

    @property
    def confirmed(self) -> bool | None:
        return self._recording.is_confirmed(self)

    @cached_property
    def arguments(self) -> dict[str, Any]:  # type: ignore[override]
        if not self._call:
            return {}
        if self._call.raw is None:
            self._recording.miss(NO_CONTENT)
        given = self._call.parsed()
        return self._recording.miss("unreadable_arguments") if given is None else given

    @property
    def text(self) -> str:  # type: ignore[override]
        text = self._recording.entries[self._index].text
        return self._recording.miss(NO_CONTENT) if self._lacks(text) else text

    @cached_property
    def earlier(self) -> list[Step]:  # type: ignore[override]
        return self._recording.steps(self._before)

    @cached_property
    def messages(self) -> list[ChatMessage]:  # type: ignore[override]
        return self._recording.messages(self._index)

    @property
    def result(self) -> str:  # type: ignore[override]
        result = self._call.result if self._call else ""
        return self._recording.miss("result_missing") if result is None else result

    @property
    def error(self) -> str | None:  # type: ignore[override]
        result, succeeded = self.result, self._call.succeeded if self._call else True
        if succeeded is None and may_have_failed(result):
            self._recording.miss("effect_unclear")
        return result or "Error" if succeeded is False else None

    def _lacks(self, text: str) -> bool:
        return not text and self._recording.gap == NO_CONTENT


class RecordedEnd(End):
    def __init__(self, recording: Recording) -> None:
        self._recording = recording

    @cached_property
    def state(self) -> Any:
        return self._recording.state(len(self._recording.calls))

    @cached_property
    def steps(self) -> list[Step]:  # type: ignore[override]
        return self._recording.steps(len(self._recording.calls))

    @cached_property
    def messages(self) -> list[ChatMessage]:  # type: ignore[override]
        return self._recording.messages(len(self._recording.entries))
