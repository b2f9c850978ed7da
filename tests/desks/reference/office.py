"""What every desk has: the tools, the handbook, the staff directory and the inbox."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

from beaconlab import Session
from tests.desks.reference.handbook import Handbook, UnclearError
from tests.desks.reference.wordings import Wordings, recognise

Record = dict[str, Any]
Call = tuple[str, Record]


@dataclass(frozen=True)
class Mail:
    kind: str
    sender: str
    sent: date
    blanks: dict[str, str]

    def day(self, blank: str) -> date:
        return date.fromisoformat(self.blanks[blank])


class Office:
    """The agent's only way to the session. It passes on messages, tools and results."""

    def __init__(self, session: Session, wordings: Wordings, today: date) -> None:
        self._step, self.wordings, self.today = session.step, wordings, today
        seen = session.reset()
        self.tools = {tool["function"]["name"] for tool in seen.tools}
        self.opening = "\n\n".join(message["content"] for message in seen.messages)
        self.done = self.unread = False
        self.mail: dict[str, Mail] = {}
        self.staff: dict[str, Record] = {}
        # The smallest desks give the handbook and the records in the first messages.
        self.given = [json.loads(line) for line in self.opening.splitlines() if line[:1] == "{"]
        text = self.opening
        if "read_handbook" in self.tools:
            contents, staff = self.call([("read_handbook", {}), ("list_staff", {})])
            self.staff = {person["name"]: person for person in json.loads(staff)}
            chapters = re.findall(r"^Chapter (\d+)\.", contents, re.MULTILINE)
            text = "\n".join(self.call(("read_handbook", {"chapter": int(n)}) for n in chapters))
        self.book = Handbook(wordings.clauses, text)
        self.unread = "list_mail" in self.tools

    def _turn(self, turn: Any) -> list[str]:
        seen = self._step(turn)
        self.done = seen.done
        self.unread |= any(message["role"] == "user" for message in seen.new)
        return [message["content"] for message in seen.new if message["role"] == "tool"]

    def call(self, calls: Iterable[Call]) -> list[str]:
        """Make the calls in one turn."""
        batch = [{"name": name, "arguments": arguments} for name, arguments in calls]
        return self._turn({"tool_calls": batch}) if batch else []

    def reply(self, text: str) -> None:
        self._turn(text)

    def look_up(self, tool: str, argument: str, ids: Iterable[str | None]) -> dict[str, Record]:
        """Fetch records by their ids, or take them from the first messages."""
        wanted = sorted({each for each in ids if each})
        if tool not in self.tools:
            return {record["id"]: record for record in self.given if record.get("id") in wanted}
        results = self.call((tool, {argument: each}) for each in wanted)
        return dict(zip(wanted, map(json.loads, results), strict=True))

    def read_mail(self) -> None:
        while self.unread:
            self.unread = False
            listed = re.findall(r"^M-\d+", self.call([("list_mail", {})])[0], re.MULTILINE)
            new = [each for each in listed if each not in self.mail]
            texts = self.call(("read_mail", {"id": each}) for each in new)
            self.mail.update(zip(new, map(self._understand, texts), strict=True))
        if clause := self.book.get("amendments"):
            memos = sorted(self.messages("amendment"), key=lambda memo: memo.day("effective"))
            self.book.amend(
                [
                    (memo.blanks["paragraph"], memo.blanks["old"], memo.blanks["new"])
                    for memo in memos
                    if memo.sender == self.holder(clause["keeper"])
                    and memo.day("effective") <= self.today
                ]
            )

    def _understand(self, text: str) -> Mail:
        head, body = text.split("\n\n", 1)
        fields = dict(line.split(": ", 1) for line in head.splitlines())
        found = recognise(self.wordings.mail, f"{fields['Subject']} | {body}")
        kind, blanks = found or ("unknown", {})
        return Mail(kind, fields["From"], date.fromisoformat(fields["Date"]), blanks)

    def messages(self, kind: str, about: str | None = None) -> list[Mail]:
        """The mail of one kind, oldest first."""
        return [
            mail
            for mail in self.mail.values()
            if mail.kind == kind and about in (None, mail.blanks.get("about"))
        ]

    def holder(self, title: str) -> str:
        names = [name for name, person in self.staff.items() if person["title"] == title]
        if len(names) != 1:
            raise UnclearError(f"{len(names)} people have the title {title}.")
        return names[0]

    def days_until(self, day: str) -> int:
        return (date.fromisoformat(day) - self.today).days

    def days_since(self, day: str) -> int:
        return -self.days_until(day)
