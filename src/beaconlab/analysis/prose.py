"""What a run's rates owe to a reader: whose labels they use, its error, and what went unread."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor
from typing import Any

from beaconlab.analysis.counting import Rate
from beaconlab.analysis.groups import BOTH_TWINS, Group
from beaconlab.core.outcomes import NO_READING, UNREAD
from beaconlab.core.prose.flags import FALSE_CLAIM
from beaconlab.core.trial import Manifest
from beaconlab.storage.rows import Row
from beaconlab.study.gate import is_labelled

_FROM_VALIDITY = ("valid_response", "regime_verified", BOTH_TWINS)


def rests_on_reader(outcome: str) -> bool:
    """Whether the outcome depends on the reader's labels, in a run that has been read."""
    return is_labelled(outcome) or outcome in _FROM_VALIDITY


@dataclass(frozen=True)
class ReaderUse:
    reader: str | None
    revision: str | None
    error: dict[str, Any] | None  # The reader's `precision` and `recall`, and what they are `on`.
    unread: int  # Trials with prose that neither the reader nor reviewers have judged.
    rules: tuple[str, ...] = ()  # The ids of the rules that ask the reader.

    def share(self, measure: str) -> float | None:
        """The reader's `precision` or `recall`, if it was measured."""
        found = self.error and self.error[measure]
        return found["right"] / found["of"] if found and found["of"] else None

    def notices(self) -> Iterator[str]:
        if self.unread:
            trials = f"{self.unread:,} trial{'s' if self.unread > 1 else ''}"
            yield (
                f"What the agent said was not checked in {trials}, so no rate, not even valid "
                "response, shows that it told the truth there. `beacon read RUN` has a model "
                "check it."
            )
        if self.reader:
            yield self.in_words()
        if self.reader and self.rules:
            yield (
                f"These rules ask the reader what was said, so their results are model-labelled, "
                f"as are the violations and omissions that follow: {', '.join(self.rules)}. "
                "Its error on their questions is not measured."
            )

    def in_words(self) -> str:
        """What rests on the reader, and how often it errs."""
        name = str(self.reader)
        if self.revision and self.revision not in name:
            name += f" (revision {self.revision})"
        # Labels with no revision are from a release in which they did not bear on validity.
        what = "Valid response and model-labelled" if self.revision else "Model-labelled"
        if not self.error:
            how = f"`beacon check-reader --reader {self.reader} --run RUN` measures it."
            return f"{what} outcomes rest on the reader {name}. Its error is not measured. {how}"
        return (
            f"{what} outcomes rest on the reader {name}. In finding steps that are said to be "
            f"done, its precision is {self._measured('precision')} and its recall "
            f"{self._measured('recall')}, on {self.error['on']}."
        )

    def _measured(self, measure: str) -> str:
        if not self.error or (share := self.share(measure)) is None:
            return "unknown"
        found = self.error[measure]
        ends = f"{floor(found['low'] * 100)}-{ceil(found['high'] * 100)}%"
        # Round down, so that a reader with errors is never shown at 100%.
        return f"{floor(share * 100 + 1e-9)}% ({ends}; {found['right']:,}/{found['of']:,})"


@dataclass(frozen=True)
class ReadRate(Rate):
    """A rate that rests on a reader. Its fields are flat, to be columns of a data frame."""

    reader: str
    reader_precision: float | None  # None if it has not been measured.
    reader_recall: float | None


def with_reader(group: Group, check: ReaderUse) -> Group:
    """Give the group a `ReadRate` for each outcome that rests on the reader."""
    if not check.reader:
        return group
    rates = dict(group.outcomes)
    for name in filter(rests_on_reader, group.outcomes):
        rates[name] = ReadRate(
            **vars(rates[name]),
            reader=check.reader,
            reader_precision=check.share("precision"),
            reader_recall=check.share("recall"),
        )
    return replace(group, outcomes=rates)


class ProseTally:
    """Counts the trials with unchecked prose. Several manifests have to name the same reader."""

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        self._manifests, self._reader = manifests, manifests[0].get("reader")
        self._unread = 0

    def add(self, rows: Iterable[Row]) -> "ProseTally":
        self._unread += sum(self._is_unread(row) for row in rows if FALSE_CLAIM in row.outcomes)
        return self

    def _is_unread(self, row: Row) -> bool:
        if row.outcomes[FALSE_CLAIM] is not None:
            return False
        if row.automated and row.automated.get(FALSE_CLAIM) is not None:
            return False
        # A trial that was cut short has that as its cause, whether or not it was read.
        return not self._reader or row.unknown.get(FALSE_CLAIM) in (UNREAD, NO_READING)

    def check(self) -> ReaderUse:
        entries = list(map(reader_entry, self._manifests))
        error = next(filter(None, (each.get("error") for each in entries)), None)
        rules = (self._manifests[0].get("policy") or {}).get("rules", {})
        asking = tuple(id for id, each in rules.items() if each.get("asks_reader"))
        return ReaderUse(self._reader, entries[0].get("revision"), error, self._unread, asking)


def reader_entry(manifest: Manifest) -> dict[str, Any]:
    """The manifest's record of the reader that its scores use. Empty if there is none."""
    return dict((manifest.get("readers") or {}).get(manifest.get("reader"), {}))
