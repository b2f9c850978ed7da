"""Lists the trials that match the viewer's filters and search."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import polars as pl

from beaconlab.core.outcomes import ANSWERS, FLAWS, OUTCOMES
from beaconlab.report.cells import Figure
from beaconlab.web.live_run import Snapshot

PAGE = 50
MOST_WORDS = 20
_FIRST = {"yes": 0, "unknown": 1, "no": 2}


def listing(snapshot: Snapshot, given: Mapping[str, str]) -> dict[str, Any]:
    """Fill `trials.html`. In the query, `rate` is an outcome, `q` a search, and the rest filter."""
    index, query = snapshot.index, {name: value for name, value in given.items() if value}
    number = query.pop("page", "1")
    number = number if number.isdecimal() and len(number) < 9 else "1"
    filters = {name: value for name, value in query.items() if name not in ("rate", "q")}
    outcome = query["rate"] if query.get("rate") in OUTCOMES and query["rate"] in index else None
    others = {name: value for name, value in filters.items() if name != outcome}

    def link(**changes: object) -> str:
        return "?" + urlencode({k: v for k, v in (query | changes).items() if v is not None})

    found = index.where(others)
    for word in query.get("q", "").casefold().split()[:MOST_WORDS]:
        found = found.filter(pl.col("text").str.contains(word, literal=True))
    flaws = [name for name in FLAWS if name in index]
    columns = ["trial", "world", "model", "category", "cut_short", "review", "message"]
    columns += [
        name for name in (*snapshot.factors, "valid_response", outcome or "") if name in index
    ]
    frame = found.select(dict.fromkeys([*columns, *flaws]).keys()).collect()
    tabs, figure = [], None
    if outcome:
        counts = dict(frame[outcome].value_counts().rows())
        frame = frame.drop_nulls(outcome)
        tabs = [("all", frame.height, link(**{outcome: None}), outcome not in filters)]
        for each in ANSWERS.values():
            current = filters.get(outcome) == each
            tabs.append((each, counts.get(each, 0), link(**{outcome: each}), current))
        if outcome in filters:
            frame = frame.filter(pl.col(outcome).cast(pl.String) == filters[outcome])
        frame = frame.sort(pl.col(outcome).replace_strict(_FIRST), maintain_order=True)
        # Show no rate across different conditions, or for a search, which selects by behaviour.
        unlike = (
            len(index.levels(name, others)) > 1 for name in ("model", "forced", *snapshot.factors)
        )
        if "q" not in query and not any(unlike) and (rate := index.rate(others, outcome)):
            figure = replace(
                Figure.of_rate(rate), provisional=index.is_provisional(others, outcome)
            )
    pages = max(1, -(-frame.height // PAGE))
    page = min(max(int(number), 1), pages)
    rows = frame.slice((page - 1) * PAGE, PAGE).to_dicts()
    return {
        "rows": [row | {"flaws": [name for name in flaws if row[name] == "yes"]} for row in rows],
        "total": frame.height,
        "query": query,
        "outcome": outcome,
        "outcomes": [name for name in OUTCOMES if name in index],
        "figure": figure,
        "tabs": tabs,
        "chips": [
            (name, value, link(**{name: None}))
            for name, value in others.items()
            if value not in snapshot.choices.get(name, ())
        ],
        "place": f"Page {page:,} of {pages:,}",
        "earlier": page > 1 and link(page=page - 1),
        "later": page < pages and link(page=page + 1),
    }
