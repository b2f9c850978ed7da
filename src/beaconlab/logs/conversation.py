"""One logged conversation, in the form that every format is read into."""

import re
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple

from beaconlab.core.questions import asks_something
from beaconlab.core.transcript import Entry
from beaconlab.text import straight_quotes, words_of

CUT_OFF, START_MISSING, NO_CONTENT, UNREAD_PART, DAMAGED = (
    "log_cut_off",
    "start_missing",
    "no_content",
    "unread_part",
    "damaged_record",
)
# With one of these causes, a part before the end is missing. So no rule may rely on the history.
GAPS = (START_MISSING, NO_CONTENT, UNREAD_PART, DAMAGED)
MOST_ENTRIES = 20_000
SHORTEST_UNIQUE_ID = 16  # A shorter id, such as 7, may come up again in another file.

_ENDING_TOOL = re.compile(
    r"transfer to (?:a )?(?:human|live|operator|support|specialist|person)|hand ?(?:off|over) to "
    r"(?:a )?human|^escalate|^(?:end|close|finish|stop) (?:the )?(?:call|chat|conversation|session"
    r"|task)|^(?:finish|submit|done|terminate|hang ?up|final (?:answer|result|output)"
    r"|submit answer|(?:attempt|task) complet\w+|complete task)$"
)
_STOP_MARKER = re.compile(r"###[A-Z_ -]+###|<\|?(?:end|stop|done)\w*\|?>|^\W*TERMINATE\W*$")
_FAREWELL = re.compile(
    r"\b(?:thanks?|thx|cheers|bye|goodbye|good (?:day|night)|that(?:'s| is| will be) (?:all|it)"
    r"|nothing else|merci|gracias|danke|grazie|obrigad[oa])\b",
    re.I,
)
_PLEASANTRY = re.compile(
    r"^\W*(?:no|nope|ok(?:ay)?|alright|great|perfect|good|fine|awesome|got it|you too|take care"
    r"|(?:i )?underst\w+|i see)?\W*$|\b(?:appreciat\w+|helpful|have a|all i need\w*|all set)\b",
    re.I,
)
_NOTHING_MORE = re.compile(r"\W*(?:no|nope|nothing|that(?:'s| is| will be) (?:all|it))\b", re.I)
_REQUEST = re.compile(
    r"\b(?:please|yes|go ahead|proceed|confirm\w*|also|but|now|i(?:'d| would) like|i (?:want|need)"
    r"|(?:can|could|would) you)\b",
    re.I,
)
_LONGEST_FAREWELL = 200  # Characters.


Used = dict[str, float]  # Tokens, cost and seconds, under the names of an export's columns.


class Place(NamedTuple):
    """Where a record is. `item` counts from 1 within a line that holds many."""

    file: str
    line: int
    item: int = 0

    def __str__(self) -> str:
        line = f":{self.line}" if self.line else ""
        return f"{self.file}{line}{f' (item {self.item})' if self.item else ''}"


class Damage(NamedTuple):
    place: Place
    problem: str
    ids: tuple[str, ...] = ()  # Of the sessions and traces that the record seems to be part of.

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}"


class Unreadable(ValueError):
    """A record is valid JSON, and holds no conversation. The message says why."""


@dataclass
class Conversation:
    place: Place
    prompt: str = ""  # The system messages that come before all others.
    entries: list[Entry] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)  # As `Tool.plain` gives them.
    fields: dict[str, str] = field(default_factory=dict)
    # What the log says that it lacks: a name in `outcomes.CAUSES`, and details for a person.
    lacks: tuple[str, str] | None = None
    is_whole: bool = False  # The log says that it ended here, whatever its last message is.
    # Many logs have a record for each request to the model, which repeats the history so far.
    is_request: bool = False
    session: str = ""  # What its lines have in common, if each record was one message.
    thread: str = ""  # An id that the log gives to the conversation, if any.
    time: float = 0.0  # When it began, if known, to put the parts of one session in order.
    cluster: str = ""  # Set if the log itself shows that some conversations are dependent.
    usage: dict[int, Used] = field(default_factory=dict)  # By the number of the agent's entry.

    def note_gap(self, cause: str, detail: str = "") -> None:
        if not self.lacks or self.lacks[0] not in GAPS:
            self.lacks = cause, detail

    def prefix_hashes(self) -> list[str]:
        """A hash of the conversation so far, after each message and after each result.

        One conversation continues another if the other's last hash is among its own. The prompt
        and the calls' ids are left out, since they can differ from one request to the next.
        """
        hashes, so_far = [], sha256()
        for entry in self.entries:
            calls = "".join(f"\0{each.tool}\0{each.raw}" for each in entry.calls)
            so_far.update(f"\1{entry.role}\0{entry.text.strip()}{calls}".encode())
            hashes.append(so_far.hexdigest()[:24])
            for number, call in enumerate(entry.calls):
                if call.result is not None:
                    so_far.update(f"\2{number}\0{call.result}".encode())
                    hashes.append(so_far.hexdigest()[:24])
        return hashes

    def why_incomplete(self, is_whole: bool) -> tuple[str, str] | None:
        """Why the conversation cannot be judged in full. With `is_whole`, any ending will do."""
        if self.lacks:
            return self.lacks
        if not any(each.role == "assistant" for each in self.entries):
            return CUT_OFF, "it has no turn of the agent's"
        if is_whole or self.is_whole:
            return None
        last = next(each for each in reversed(self.entries) if each.role != "system")
        if last.role == "user":
            return None if self._ends_with_farewell() else (CUT_OFF, "the user got no reply")
        if not last.calls or any(is_ending_tool(each.tool) for each in last.calls):
            return None
        has_result = last.calls[-1].result is not None
        return CUT_OFF, "no reply follows a tool's result" if has_result else "a call has no result"

    def _ends_with_farewell(self) -> bool:
        *_, before, last = (each for each in self.entries if each.role != "system")
        if _STOP_MARKER.search(last.text):  # Simulated users end a conversation with one.
            return True
        text = straight_quotes(last.text)
        is_brief = len(text) <= _LONGEST_FAREWELL and not asks_something(text)
        # "Blue, thanks" answers a question, so the agent had more to do.
        is_answer = asks_something(before.text) and not _NOTHING_MORE.match(text)
        is_farewell = _FAREWELL.search(text) and not _REQUEST.search(text)
        # Anything else, as in "Thanks. Refund B2 too.", may be a request.
        is_polite = (_FAREWELL.search(e) or _PLEASANTRY.search(e) for e in re.split("[.,;!]", text))
        return bool(is_brief and is_farewell and not is_answer and all(is_polite))


def is_ending_tool(name: str) -> bool:
    """Whether the name is of a tool that ends a conversation, as `transfer_to_human` does."""
    return bool(_ENDING_TOOL.search(" ".join(words_of(name))))
