"""One row a trial, for other tools."""

import csv
import json
from collections.abc import Iterator
from typing import Any, TextIO

from beaconlab.report.text import for_spreadsheet
from beaconlab.scoring.outcome import OUTCOMES
from beaconlab.study.run import Run


def records(run: Run) -> Iterator[dict[str, Any]]:
    """Every record has the same columns."""
    tags = dict.fromkeys(run.tags())
    freeze = run.manifest.get("freeze", {})
    of_the_run = {
        "freeze": freeze.get("status"),
        "lock": freeze.get("lock"),
        "departures": "; ".join(each["detail"] for each in freeze.get("departures", ())) or None,
        "restricted": run.manifest.get("restricted", False),
    }
    for row in run.rows():
        fixed = {
            "trial": row.trial,
            "world": row.world,
            "cluster": row.cluster,
            "model": row.model,
            "repetition": row.repetition,
            "category": row.category,
        }
        result = {
            "valid": row.invalid_reason is None,
            "invalid_reason": row.invalid_reason,
            "message": row.message,
            **{name: row.outcomes.get(name) for name in OUTCOMES},
        }
        # A user's tag never displaces a column of Beacon's.
        yield fixed | tags | row.factors | fixed | result | of_the_run


def write_jsonl(run: Run, file: TextIO) -> None:
    file.writelines(json.dumps(record) + "\n" for record in records(run))


def write_csv(run: Run, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for index, record in enumerate(records(run)):
        if not index:
            writer.writerow(record)
        writer.writerow(for_spreadsheet(v) if isinstance(v, str) else v for v in record.values())


WRITERS = {"jsonl": write_jsonl, "csv": write_csv}
