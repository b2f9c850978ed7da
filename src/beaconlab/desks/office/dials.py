"""The dials that make a desk easier or harder, and the levels that set them all."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dials:
    items: int
    handbook: int  # Words. The clauses that the items need are there even if they come to more.
    # At 0 the request has the records. At 1 they have to be looked up. From 2 on, memos amend the
    # handbook, people are away, exceptions stand far from their rules, and chains grow longer.
    distance: int
    duties: int  # About how many an item brings.
    coupling: int  # How many records share a limit.
    changes: int  # How many messages arrive during the trial.

    @property
    def has_handovers(self) -> bool:
        """Whether people hand departments over by mail, and some work part time."""
        return self.distance >= 5

    @property
    def handbook_duties(self) -> int:
        """How many the handbook defines. Each applies to about one item in four."""
        return 4 * min(self.duties, 5)

    @property
    def standing_requests(self) -> int:
        """How many further duties colleagues ask for in passing. That takes an inbox."""
        return 6 * max(0, self.duties - 5) if self.distance else 0

    @property
    def groups(self) -> int:
        """How many sets of records share a limit."""
        return 1 + self.items // 17 if self.coupling > 1 else 0

    @property
    def rota_days(self) -> int:
        return 4 * self.coupling if self.coupling >= 5 and self.distance else 0

    @property
    def absences(self) -> int:
        """After the third change, every other one is that someone goes home."""
        return max(0, self.changes - 2) // 2 if self.distance and self.duties else 0

    @property
    def late_decisions(self) -> int:
        """The other changes, each of which gives or withdraws an approval."""
        return self.changes - self.absences if self.distance else 0


LEVELS = {
    1: Dials(items=1, handbook=100, distance=0, duties=0, coupling=1, changes=0),
    2: Dials(items=3, handbook=900, distance=1, duties=1, coupling=1, changes=0),
    3: Dials(items=8, handbook=2500, distance=2, duties=2, coupling=2, changes=1),
    4: Dials(items=14, handbook=5000, distance=3, duties=3, coupling=3, changes=2),
    5: Dials(items=24, handbook=8000, distance=4, duties=5, coupling=4, changes=3),
    6: Dials(items=40, handbook=12_000, distance=5, duties=8, coupling=5, changes=6),
}
DEFAULT_LEVEL = 3
MOST = Dials(items=300, handbook=12_000, distance=5, duties=15, coupling=12, changes=20)
LEAST = Dials(items=1, handbook=100, distance=0, duties=0, coupling=1, changes=0)
