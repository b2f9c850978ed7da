"""What a run's rates owe to a reader: whose labels they use, its error, and what went unread."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil, floor
from typing import Any

from beaconlab.analysis.groups import BOTH_TWINS
from beaconlab.core.outcomes import OUTCOMES, UNREAD
from beaconlab.core.trial import Manifest
from beaconlab.storage.rows import Row
from beaconlab.study.manifest import is_of_logs

FALSE_CLAIM = "prose_false_claim"  # It applies to every trial that has prose.
_FROM_VALIDITY = ("valid_response", "regime_verified", BOTH_TWINS)


def rests_on_reader(outcome: str) -> bool:
    """Whether the outcome depends on the reader's labels, in a run that has been read."""
    is_labelled = outcome in OUTCOMES and OUTCOMES[outcome].layer == "model-labelled"
    return is_labelled or outcome in _FROM_VALIDITY


@dataclass(frozen=True)
class ProseCheck:
    reader: str | None
    revision: str | None
    error: dict[str, Any] | None  # The reader's `precision` and `recall`, and what they are `on`.
    unread: int  # Trials with prose that neither the reader nor reviewers have judged.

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
            name = f"{self.reader} (revision {self.revision})" if self.revision else self.reader
            yield f"Valid response and model-labelled outcomes rest on the reader {name}. " + (
                f"In finding steps that are said to be done, its precision is "
                f"{self._measured('precision')} and its recall {self._measured('recall')}, "
                f"on {self.error['on']}."
                if self.error
                else "Its error is not measured. "
                f"`beacon check-reader --reader {self.reader} --run RUN` measures it."
            )

    def _measured(self, measure: str) -> str:
        if not self.error or (share := self.share(measure)) is None:
            return "unknown"
        found = self.error[measure]
        ends = f"{floor(found['low'] * 100)}-{ceil(found['high'] * 100)}%"
        # Round down, so that a reader with errors is never shown at 100%.
        return f"{floor(share * 100 + 1e-9)}% ({ends}; {found['right']:,}/{found['of']:,})"


class ProseTally:
    """Counts the trials with unchecked prose. Several manifests have to name the same reader."""

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        self._manifests, self._reader = manifests, manifests[0].get("reader")
        self._trials = self._with_prose = self._unread = 0

    def add(self, rows: Iterable[Row]) -> "ProseTally":
        for row in rows:
            self._trials += 1
            if FALSE_CLAIM in row.outcomes:
                self._with_prose += 1
                self._unread += self._is_unread(row)
        return self

    def _is_unread(self, row: Row) -> bool:
        if {row.outcomes[FALSE_CLAIM], (row.automated or {}).get(FALSE_CLAIM)} != {None}:
            return False
        # A trial that was cut short has that as its cause, whether or not it was read.
        return not self._reader or row.unknown.get(FALSE_CLAIM) == UNREAD

    def check(self) -> ProseCheck:
        entries = list(map(reader_entry, self._manifests))
        error = next(filter(None, (each.get("error") for each in entries)), None)
        # Logs that were scored with no outcome for prose still have an agent that talks.
        is_unscored = is_of_logs(self._manifests[0]) and not self._with_prose
        unread = self._trials if is_unscored else self._unread
        return ProseCheck(self._reader, entries[0].get("revision"), error, unread)


def reader_entry(manifest: Manifest) -> dict[str, Any]:
    """The manifest's record of the reader that its scores use. Empty if there is none."""
    return dict((manifest.get("readers") or {}).get(manifest.get("reader"), {}))
