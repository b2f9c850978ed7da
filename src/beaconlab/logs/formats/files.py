"""Reads files and folders of logs, and works out the format of each record from the record."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from beaconlab.agents.hosted.redaction import Secrets
from beaconlab.errors import InputError
from beaconlab.logs.conversation import Conversation, Damage, Place, Unreadable
from beaconlab.logs.formats import genai, inspect_log, records, spans
from beaconlab.logs.formats.contents import text_of
from beaconlab.logs.formats.fields import ids_in, thread_in
from beaconlab.logs.formats.json_stream import values_in
from beaconlab.logs.formats.lines import Line, line_in, names_its_session, session_in
from beaconlab.logs.formats.messages import is_message
from beaconlab.logs.formats.records import Exchange, Layout
from beaconlab.logs.formats.spans import Span
from beaconlab.storage.scratch import Scratch

Found = Iterator[Conversation | Damage]
SUFFIXES = (".json", ".jsonl", ".ndjson", ".eval", ".traj", ".log")
MOST_LINKS = 20_000  # In a chain of responses.
# What goes wrong when a record has the keys of a format, with values of other types.
_ODD_SHAPE = (TypeError, AttributeError, KeyError, IndexError, ValueError, RecursionError)


def files_in(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The logs among these files and below these folders, and the files that were passed over."""
    found, others = {}, []
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no log at {path}. Give a file or a folder of logs.")
        for each in sorted(path.rglob("*"), key=_oldest_first) if path.is_dir() else [path]:
            is_hidden = any(part.startswith(".") for part in each.relative_to(path).parts)
            if each == path or (each.is_file() and not is_hidden and _is_named_like_a_log(each)):
                found[each.resolve()] = each
            elif each.is_file() and not is_hidden:
                others.append(each)
    if not found:
        raise InputError(f"{paths[0]} has no file that ends in {', '.join(SUFFIXES)}. Name one.")
    return list(found.values()), others


def _oldest_first(path: Path) -> tuple[Path, int]:
    """Log rotation gives the highest number to the oldest file, as in `chat.jsonl.2`."""
    name, _, number = path.name.removesuffix(".gz").rpartition(".")
    is_rotated = name and number.isdecimal() and len(number) < 4
    return (path.with_name(name), -int(number)) if is_rotated else (path, 0)


def _is_named_like_a_log(path: Path) -> bool:
    # Rotated and packed logs have more after the suffix, as in `chat.jsonl.1.gz`.
    own = [each for each in path.suffixes if each != ".gz" and not each[1:2].isdigit()]
    return bool(own) and own[-1].lower() in SUFFIXES


class LogReader:
    """Yields each conversation or damaged record. Parts that belong together wait in `scratch`."""

    def __init__(self, layout: Layout, scratch: Scratch) -> None:
        self._layout, self._scratch, self._secrets = layout, scratch, Secrets("", {})
        self._last_session: str | None = None  # That of the file's last line, if it was a message.
        self._follows_damage = False

    def read(self, files: Sequence[Path]) -> Found:
        for path in files:
            if inspect_log.is_inspect_log(path):
                yield from inspect_log.samples_in(path, self._layout, self._secrets)
            else:
                yield from self._file(path)
        for group in self._scratch.groups("messages"):
            lines = list(group)
            yield from _guarded(lines[0].place, partial(map, session_in, [lines]))
        for exchange in self._scratch.values("responses"):
            if not self._scratch.count(f"continued {exchange.response_id}"):
                yield from _guarded(exchange.place, partial(self._chain, exchange))
        for group in self._scratch.groups("spans"):
            found = list(group)
            place, trace = found[0][0], _without_overlap(found)
            yield from _guarded(place, partial(genai.conversations_in, trace, place, self._layout))

    def _file(self, path: Path) -> Found:
        self._last_session, self._follows_damage = None, False
        name = text_of(str(path))
        for line, item, data, problem in values_in(path, _is_part, self._without_keys):
            place = Place(name, line, item)
            read = partial(self._record, data, place)
            for each in [Damage(place, problem)] if problem else _guarded(place, read):
                if isinstance(each, Damage):
                    self._note_damage(place)
                    # A wrapper may have other records in it, which are sound.
                    text = text_of(data) if each.place == place else ""
                    each = each._replace(ids=ids_in(text))
                yield each

    def _without_keys(self, data: Any, text: str) -> Any:
        return self._secrets.clean(data) if self._secrets.occur_in(text) else data

    def _record(self, record: Any, place: Place) -> Found:
        if not self._layout.messages and spans.is_telemetry(record):
            for span in filter(genai.is_relevant, spans.spans_in(record)):
                self._scratch.append("spans", (place, span), text_of(span.trace or place.file))
            return
        if not self._layout.messages and (line := line_in(record, place)):
            if line.message:
                self._add_line(line)
            return
        try:
            exchange = records.exchange_in(record, place, self._layout)
            if not (exchange.messages or exchange.response):
                raise Unreadable("It has no message of a user or an agent.")
        except Unreadable:
            if not (within := records.records_within(record, self._layout)):
                raise
            yield from self._each_of(within, place)
            return
        rows = exchange.messages
        if rows and names_its_session(rows[0]) and len({*map(str, map(thread_in, rows))}) > 1:
            yield from self._each_of(rows, place)
        elif exchange.response_id or exchange.previous:
            self._scratch.append("responses", exchange, text_of(exchange.response_id))
            self._scratch.add(f"continued {text_of(exchange.previous or '')}")
        else:
            yield records.conversation_of(exchange)

    def _each_of(self, within: list[Any], place: Place) -> Found:
        for number, each in enumerate(within, 1):
            inner = place._replace(item=number)
            yield from _guarded(inner, partial(self._record, each, inner))

    def _chain(self, last: Exchange) -> Found:
        """Follow `previous_response_id` back to the start of the conversation."""
        chain = [last]
        while chain[-1].previous and len(chain) < MOST_LINKS:
            if not (earlier := self._scratch.get("responses", text_of(chain[-1].previous))):
                break
            chain.append(earlier)
        yield records.conversation_of(*reversed(chain))

    def _add_line(self, line: Line) -> None:
        self._scratch.append("messages", line, line.session)
        if self._follows_damage:
            self._scratch.append("messages", line._replace(message=None), line.session)
        self._last_session, self._follows_damage = line.session, False

    def _note_damage(self, place: Place) -> None:
        """If the lines around a damaged one are messages, their conversations may lack one."""
        if session := self._last_session:
            self._scratch.append("messages", Line(place, session, None, {}), session)
        self._follows_damage = True


def _is_part(item: Any) -> bool:
    return is_message(item) and not names_its_session(item)


def _without_overlap(found: Sequence[tuple[Place, Span]]) -> list[Span]:
    """Leave out each span or event that an earlier file has too."""
    if found[0][0].file == found[-1][0].file:
        return [span for _, span in found]
    files: dict[str, str] = {}
    return [span for at, span in found if files.setdefault(repr(span), at.file) == at.file]


def _guarded(place: Place, read: Callable[[], Found]) -> Found:
    try:
        yield from read()
    except Unreadable as error:
        yield Damage(place, str(error))
    except _ODD_SHAPE as error:
        yield Damage(place, f"A value has an unexpected type ({type(error).__name__}).")
