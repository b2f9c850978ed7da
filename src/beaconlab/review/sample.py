"""Draws a review's random sample, by choosing the cutoffs that `storage/draws.py` records."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from math import ceil

from more_itertools import map_reduce, roundrobin

from beaconlab.errors import InputError
from beaconlab.storage.draws import Cutoff, Draws
from beaconlab.storage.rows import Row

Size = int | float  # A number of trials, or else a share of them.
Stratum = tuple[str, bool]  # A model, and whether its trials are flagged.


def parse_size(text: str, flag: str) -> Size:
    number = text.strip().removesuffix("%")
    is_share = number != text.strip()
    if is_share and number.replace(".", "", 1).isdecimal() and 0 < float(number) <= 100:
        return float(number) / 100
    if not is_share and number.isdecimal() and len(number) < 10 and int(number):
        return int(number)
    raise InputError(
        f"{flag} is {text!r}. Give a number of trials, such as 100, or a share, such as 10%. "
        "It has to be above 0, and a share can be 100% at most."
    )


def cutoffs(
    draws: Draws, rows: Iterable[Row], size: Size, last: int, reached: float | None = None
) -> Iterator[Cutoff]:
    """Choose cutoffs that sample `size` of the rows. `last` is the number of the latest trial.

    While a run goes on, `reached` is the share of it that is done. Each trial then gets the chance
    that it should have at the end, so that the first trials do not fill the sample.
    """
    strata = map_reduce(rows, lambda r: (r.model, r.flagged), lambda r: draws.key(r.trial), sorted)
    totals = {each: ceil(len(keys) / (reached or 1)) for each, keys in sorted(strata.items())}
    for stratum, count in _allocate(size, totals).items():
        chance = count / totals[stratum]
        if reached is None:
            yield Cutoff(*stratum, last, [*strata[stratum], 1.0][count], chance)
        else:
            yield Cutoff(*stratum, last, chance, chance)


def _allocate(size: Size, totals: Mapping[Stratum, int]) -> Mapping[Stratum, int]:
    """Strata take turns, so that each model's rate gets as much checking as the others'."""
    if isinstance(size, float):
        return {stratum: ceil(round(size * total, 9)) or 1 for stratum, total in totals.items()}
    return Counter(islice(roundrobin(*([each] * total for each, total in totals.items())), size))
