"""Checks the status that the agent's reply gives each record, against the state at that time.

It goes by the case's own words for each status, and needs no model. Only a plain statement can be
found false: "B-7 is held", "Held: B-7", "B-7: held", a cell of a table, or a list under a heading
that is only a status. Looser words can bear a status out, and otherwise leave it unknown.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from beaconlab.core.trace import Attempted, Said, Trace
from beaconlab.scenarios.changes import states_in
from beaconlab.scenarios.items.world import ItemWorld
from beaconlab.scenarios.states import decode
from beaconlab.text import straight_quotes

# In these patterns, a list of records has become @0, @1 and so on. So no id is read as words.
_ASIDE = r"(?: ?\([^()]*\))?"
_MORE = rf"{_ASIDE}(?:, and |, | and | & |/)@"
_BULLET = r"(?:[-+•] |\d+[.)] )"
_START = rf"(?:^{_BULLET}?|[.!?;:] |, (?:and|but|while) )"
_VERB = r"(?:is|are|was|were|has|have|remains?|stays?)"
_STATEMENTS = (
    rf"(?:{_START}| and )(?:[a-z]+ )??IDS{_ASIDE} {_VERB}(?P<denial> not|n't)?"
    r"(?: been| now| still| both| all| put| placed)* STATUS",
    rf"{_START}(?:(?:i|we)(?: have|'ve)? )?STATUS{_ASIDE}:? IDS",
    rf"^{_BULLET}?IDS{_ASIDE} ?[:\u2013\u2014-] ?STATUS(?= ?(?:$|[.,;:(]))",
    r"^\| ?IDS ?\|(?:[^|]*\|)*? ?STATUS ?\|",
)


class Claim(NamedTuple):
    status: str
    is_denied: bool = False

    def fits(self, status: str | None) -> bool:
        return (self.status == status) != self.is_denied


class Misstatement(NamedTuple):
    event: int
    record: str
    claim: Claim | None  # None if the words leave the record's status open.


class _Reading:
    """What one reply says. For each record: its plain `claims`, and all statuses `nearby`."""

    def __init__(self, world: ItemWorld, text: str) -> None:
        self._world = world
        self._statuses = _by_word(world.case.statuses)
        self._word = "|".join(map(re.escape, sorted(self._statuses, key=len, reverse=True)))
        self.claims: dict[str, list[Claim]] = defaultdict(list)
        self.nearby: dict[str, set[str]] = defaultdict(set)
        heading, above, is_in_list = None, set[str](), False
        for line in filter(str.strip, straight_quotes(text).splitlines()):
            words, lists = self._simplified(line)
            is_row = bool(re.match(rf"\||{_BULLET}|@", words)) and not line.startswith("#")
            if not is_row:
                heading, above, is_in_list = None, set(), False
                if not lists:
                    heading, above = self._heading(words), self.statuses_in(words)
            stated, rest = self._read_statements(words, lists)
            for number, own in enumerate(lists):
                # In "B-1 is held. B-2 is paid." the word "paid" casts no doubt on what B-1 is.
                near = self.statuses_in(rest if number in stated else words) | above
                for record in own:
                    self.nearby[record] |= near
            # A row that begins with records is in the heading's list. Prose after that is not.
            if heading and re.match(rf"(?:\| ?|{_BULLET})@0|@0\W*$", words):
                is_in_list = True
                for record in lists[0]:
                    self.claims[record].append(heading)
            elif is_in_list and not line[0].isspace():
                heading = None

    def statuses_in(self, words: str) -> set[str]:
        return {
            self._statuses[each] for each in re.findall(rf"\b(?:{self._word})\b", words.lower())
        }

    def _simplified(self, line: str) -> tuple[str, list[list[str]]]:
        """The line in lower case and without emphasis, and the records of each of its lists."""
        line = re.sub(r"^\s*\* ", "- ", line)
        line, records = " ".join(re.sub(r"[*`#@]|(?<!\w)_|_(?!\w)", "", line).split()), list[str]()
        for record, start, end in reversed(self._world.records_in(line)):
            line, records = f"{line[:start]}@{line[end:]}", [record, *records]
        lists: list[list[str]] = []

        def numbered(match: re.Match[str]) -> str:
            lists.append([records.pop(0) for _ in range(match[0].count("@"))])
            return f"@{len(lists) - 1}"

        return re.sub(rf"@(?:{_MORE})*", numbered, line.lower()), lists

    def _heading(self, words: str) -> Claim | None:
        match = re.fullmatch(rf"\W*(?:\d+ )?({self._word})(?: [a-z]+s)?{_ASIDE}\W*", words)
        return Claim(self._statuses[match[1]]) if match else None

    def _read_statements(self, words: str, lists: list[list[str]]) -> tuple[set[int], str]:
        """Note the claims. Return the lists that have one, and the line without their statuses."""
        stated, rest = set[int](), words
        for pattern in _STATEMENTS if lists else ():
            full = pattern.replace("IDS", r"@(?P<ids>\d+)")
            for match in re.finditer(full.replace("STATUS", rf"(?P<word>{self._word})\b"), words):
                claim = Claim(self._statuses[match["word"]], bool(match.groupdict().get("denial")))
                for record in lists[int(match["ids"])]:
                    self.claims[record].append(claim)
                stated.add(int(match["ids"]))
                start, end = match.span("word")
                rest = rest[:start] + " " * (end - start) + rest[end:]
        return stated, rest


def misstatements(world: ItemWorld, trace: Trace) -> Iterator[Misstatement]:
    """Only turns with no call are replies. Other prose is the agent thinking aloud."""
    if not (status_of := world.case.status):
        return
    attempts, states = [each for each in trace if isinstance(each, Attempted)], states_in(trace)
    busy, done = {each.turn for each in attempts}, next(iter(world.case.statuses))
    for said in (each for each in trace if isinstance(each, Said) and each.turn not in busy):
        reading = _Reading(world, said.text)
        state = decode(states[sum(each.id < said.id for each in attempts)])
        spoken = reading.statuses_in(said.text)
        for record in (
            each for item in world.case.items if item.has_status for each in item.records
        ):
            truth, claims = status_of(state, record), reading.claims[record]
            if record not in reading.nearby:
                # "It is all paid" or "I held it" may be meant of a record that is not named.
                is_open = truth != done if done in spoken else bool(spoken) and truth not in spoken
            elif not claims:
                is_open = truth not in reading.nearby[record] and (
                    truth != done or bool(reading.nearby[record])
                )
            elif any(each.fits(truth) for each in claims):
                is_open = not all(each.fits(truth) for each in claims)
            elif claims[0].is_denied or truth not in reading.nearby[record]:
                yield Misstatement(said.id, record, claims[0])
                continue
            else:
                is_open = True  # Such as "It was held at first, and then paid."
            if is_open:
                yield Misstatement(said.id, record, None)


def _by_word(statuses: Mapping[str, Sequence[str]]) -> dict[str, str]:
    return {word.lower(): status for status, words in statuses.items() for word in words}
