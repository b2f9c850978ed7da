"""A list's entries as a table: the order in which they stand, and what they add up to."""

from typing import NamedTuple

import polars as pl

from beaconlab.analysis.entries import Entry
from beaconlab.core.outcomes import ANSWERS
from beaconlab.report.selection import Entries, Selection, Source

_TYPES = {str: pl.String, int: pl.Int64, bool: pl.Boolean}
_SCHEMA = {name: _TYPES[each] for name, each in Entry.__annotations__.items()}
_IRREGULAR = {"boundary": "boundaries"}
UNDECIDED = "undecided"  # The name of a tab.
IS_UNDECIDED = pl.col("undecided") != ""
_UNDECIDED = (
    "Such a trial keeps any label of the scorer's in the estimate, and counts as no and as yes in "
    "the range."
)


class Totals(NamedTuple):
    yes: int
    no: int
    unknown: int


def table_of(found: Entries) -> pl.DataFrame:
    """Put what is counted first, with the yeses or the units whose sides differ at its top."""
    if not isinstance(found, pl.DataFrame):
        found = pl.DataFrame(list(found), _SCHEMA, orient="row")
    lacking = Entry.unasked("")._asdict().items()
    table = found.with_columns(
        pl.lit(value, _SCHEMA[name]).alias(name) for name, value in lacking if name not in found
    )
    if not (table["unit"] != "").any():
        return table.sort(["is_counted", "yes"], descending=True, maintain_order=True)
    yes, no = pl.col("yes").sum(), pl.col("no").sum()
    table = table.with_columns(_rate=(yes / (yes + no)).over("unit", "side")).with_row_index("_row")
    order = [
        pl.col("is_counted"),
        pl.col("_rate").n_unique().over("unit") > 1,
        yes.over("unit") > 0,
        pl.col("_row").min().over("unit"),
    ]
    table = table.sort(order, descending=[True, True, True, False], maintain_order=True)
    return table.drop("_rate", "_row")


def entries_of_figure(selection: Selection, source: Source) -> pl.DataFrame:
    table = table_of(selection.find(source))
    number = (pl.col("unit").rle_id() + 1).cast(pl.String)  # A pair has no name of its own.
    return table.with_columns(unit=number) if selection.unit == "pair" else table


def totals_of(table: pl.DataFrame, selection: Selection) -> Totals:
    """Add up the answers. Where the figure asks its question of a pair, each pair counts once."""
    if has_shared_answers(selection):
        table = table.unique("unit")
    return Totals(*table.select(pl.col(*ANSWERS.values()).sum()).row(0))


def has_shared_answers(selection: Selection) -> bool:
    return selection.unit == "pair" and not selection.counts_units


def in_words(table: pl.DataFrame, selection: Selection) -> str:
    """Count the listed trials in the figure's own terms."""
    unit, trials = selection.unit, counted(table["trial"].n_unique(), "trial")
    known = table.filter("is_counted")
    if not selection.counts_units:
        (yes, no, _), unknown = totals_of(known, selection), totals_of(table, selection).unknown
        said = f"{counted(yes + no, f'known {unit}')}: {yes:,} {selection.answers[0]}"
        said += f" and {no:,} {selection.answers[1]}."
        said += f" Unknown: {unknown:,} more." if unknown else ""
        if undecided := table.filter(IS_UNDECIDED).height:
            said += f" Of all these, the sized review leaves {undecided:,} undecided. {_UNDECIDED}"
        return said if unit == "trial" else f"{said} They are in {trials}."
    if unit == "trial":
        return f"{trials}."
    units, left_out = (
        known["unit"].n_unique(),
        table.filter(~pl.col("is_counted"))["unit"].n_unique(),
    )
    said = f"{counted(units, unit)}, with {counted(known['trial'].n_unique(), 'trial')}."
    return f"{said} Left out as unknown: {counted(left_out, f'more {unit}')}." if left_out else said


def counted(number: int, thing: str) -> str:
    start, _, noun = thing.rpartition(" ")
    return f"{number:,} {thing if number == 1 else f'{start} {plural(noun)}'.strip()}"


def plural(noun: str) -> str:
    return _IRREGULAR.get(noun, f"{noun}s")
