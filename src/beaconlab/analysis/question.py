"""What a comparison of models is asked, and the form in which its figures are counted."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from beaconlab.analysis.counting import Rate
from beaconlab.analysis.declared import DeclaredResult
from beaconlab.analysis.entrants import Entrant, place_of
from beaconlab.analysis.entries import Entry
from beaconlab.analysis.pairs import PairResult
from beaconlab.core.factors import Levels, spelled
from beaconlab.study.comparison import pairs_of


class Question(NamedTuple):
    """What to compare. Each choice but `public` makes the family smaller, or its cells larger."""

    models: Sequence[str] = ()
    versus: str | None = None
    outcomes: Sequence[str] = ()
    where: Mapping[str, str] = {}
    pool: bool = False
    public: bool | None = None  # None means "if any world is restricted".

    def pairs(self, entrants: Sequence[Entrant], names: Sequence[str]) -> list[tuple[int, int]]:
        """The places of the entrants to compare."""
        versus = place_of(self.versus, entrants, names) if self.versus else None
        return pairs_of(range(len(names)), versus)


@dataclass(frozen=True)
class ModelRates:
    """One model's rates, over the worlds that every model compared took in the condition."""

    name: str
    condition: Levels
    rates: dict[str, Rate | None]


class Basis(NamedTuple):
    """The trials behind the figures of some models on one outcome, found only when asked for."""

    sources: dict[str, str]  # The run of each model, in the order in which they are compared.
    # Gives those of the rate of the model at a place, or with None those of the difference.
    entries: Callable[[int | None], Iterable[Entry]]
    is_provisional: Callable[[int | None], bool]  # Whether a review could still change that figure.


def basis_key(names: Sequence[str], condition: Levels, outcome: str) -> tuple[str, ...]:
    return *names, spelled(condition), outcome


def declared_key(runs: Sequence[str], found: DeclaredResult) -> tuple[str, ...]:
    return "declared", *runs, found.name, *found.pair


class Counted(NamedTuple):
    names: list[str]
    outcomes: list[PairResult]
    rates: list[ModelRates]
    notes: list[str]
    bases: dict[tuple[str, ...], Basis]
