"""Exports a run with one row for each trial, as JSON Lines, CSV or Parquet."""

import csv
import json
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from more_itertools import chunked

from beaconlab.core.outcomes import OUTCOMES, explained
from beaconlab.errors import InputError
from beaconlab.storage.decisions import DecisionCounts, count_of
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row
from beaconlab.storage.usage import TrialUsage, usage_by_trial
from beaconlab.text import for_spreadsheet, for_terminal

if TYPE_CHECKING:
    import polars as pl

FORMATS = ("jsonl", "csv", "parquet", "inspect")
_FIRST_COLUMNS = ("trial", "world", "cluster", "model", "repetition", "category")
_OF_DECISIONS = ("decisions", "wrong_decisions", "unknown_decisions")
OWN_COLUMNS = (
    *_FIRST_COLUMNS,
    *_OF_DECISIONS,
    *("valid", "invalid_reason", "message", "unknown", "unknown_why", "answered", "severe"),
    *("review", "overruled", "freeze", "lock", "departures", "restricted", "reader"),
    *("flagged", "weight", "reviewers"),
    *TrialUsage._fields,
)
_FRACTIONS = ("weight", "seconds", "cost", "customer_cost", "reader_cost")
_BATCH = 10_000


def records(run: RunReader) -> Iterator[dict[str, Any]]:
    """Yield one record for each trial. All records have the same columns."""
    tags = dict.fromkeys(run.tags())
    renamed = {name: f"tag.{name}" for name in tags if name in OWN_COLUMNS}
    rules = (run.manifest.get("policy") or {}).get("rules", ())
    freeze = run.manifest.get("freeze", {})
    of_the_run = {
        "freeze": freeze.get("status"),
        "lock": freeze.get("lock"),
        "departures": "; ".join(each["detail"] for each in freeze.get("departures", ())) or None,
        "restricted": run.manifest.get("restricted", False),
        "reader": run.manifest.get("reader"),
    }
    for row, usage in zip(run.rows(), usage_by_trial(run), strict=True):
        fixed = {name: getattr(row, name) for name in _FIRST_COLUMNS}
        result = {
            "valid": row.invalid_reason is None,
            "invalid_reason": row.invalid_reason,
            "message": row.message,
            **{name: row.outcomes.get(name) for name in OUTCOMES},
            **{f"broke.{name}": row.rules.get(name) for name in rules},
            **_decision_columns(row.decisions),
            "unknown": " ".join(row.unknown) or None,
            "unknown_why": "\n".join(explained(row.unknown)) or None,
            "answered": row.answered,
            "severe": row.severe,
            "review": row.review,
            "overruled": " ".join(row.overruled) or None,
        }
        levels = tags | row.factors
        if renamed:
            levels = {renamed.get(name, name): level for name, level in levels.items()}
        yield fixed | levels | result | of_the_run | sampling_columns(row) | usage._asdict()


def sampling_columns(row: Row) -> dict[str, Any]:
    """`weight` is how many trials this one stands for in a sized review: 0 if it is not sampled."""
    draw = row.draw
    return {
        "flagged": row.flagged,
        "weight": draw.sampled / draw.chance if draw and draw.chance else None,
        "reviewers": (draw.reviewers if draw else 2) if row.automated else None,
    }


def _decision_columns(counts: DecisionCounts) -> dict[str, int | None]:
    if not counts:
        return dict.fromkeys(_OF_DECISIONS)
    totals = sum(each.times for each in counts), count_of(counts, True), count_of(counts, None)
    return dict(zip(_OF_DECISIONS, totals, strict=True))


def write_text(run: RunReader, format: str, file: TextIO) -> None:
    lines = _csv(run) if format == "csv" else (json.dumps(each) + "\n" for each in records(run))
    file.writelines(map(for_terminal, lines) if file.isatty() else lines)


def _csv(run: RunReader) -> Iterator[str]:
    for index, record in enumerate(records(run)):
        writer = csv.writer(text := StringIO(), lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        if not index:
            writer.writerow(record)
        writer.writerow(for_spreadsheet(v) if isinstance(v, str) else v for v in record.values())
        yield text.getvalue()


def write_parquet(run: RunReader, path: Path) -> None:
    with path.open("wb") as file:  # Given a path instead, polars would treat `s3://` as a URL.
        if file.isatty():
            raise InputError(f"Parquet is not text, and {path} is a terminal. Name a file.")
        frame_of(run).write_parquet(file)


def frame_of(run: RunReader) -> "pl.DataFrame":
    """Build a data frame in which a column has the same type in every run, even if all null."""
    import polars as pl  # Imported late, since it is slow and the text formats do without it.

    types = dict.fromkeys([*OUTCOMES, "valid", "severe", "restricted", "flagged"], pl.Boolean())
    counts = ["repetition", "wording", "reviewers", *_OF_DECISIONS, *TrialUsage._fields]
    numbers = dict.fromkeys(counts, pl.Int64()) | dict.fromkeys(_FRACTIONS, pl.Float64())
    parts = []
    for batch in chunked(records(run), _BATCH):
        schema = {name: (types | numbers).get(name, pl.String()) for name in batch[0]}
        schema |= {name: pl.Boolean() for name in schema if name.startswith("broke.")}
        parts.append(pl.DataFrame(batch, schema))
    return pl.concat(parts) if parts else pl.DataFrame()
