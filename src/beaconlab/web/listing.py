"""The viewer's list of trials: those that the address selects, a page at a time."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import polars as pl

from beaconlab.core.outcomes import ANSWERS, FLAWS, OUTCOMES, rule_column
from beaconlab.report.cells import Figure
from beaconlab.web.snapshot import Snapshot

PAGE = 50
MOST_WORDS = 20
_FIRST = {"yes": 0, "unknown": 1, "no": 2}


def listing(snapshot: Snapshot, given: Mapping[str, str]) -> dict[str, Any]:
    """Return the values for `trials.html`, given the URL's query parameters.

    `rate` names the outcome to show, `q` is a text search, and `page` is the page number. Any other
    parameter filters the column of that name.
    """
    index, query = snapshot.index, {name: value for name, value in given.items() if value}
    number = query.pop("page", "1")
    number = number if number.isdecimal() and len(number) < 9 else "1"
    filters = {name: value for name, value in query.items() if name not in ("rate", "q")}
    rules = sorted(name for name in index.frame.columns if name.startswith(rule_column("")))
    outcomes = [*(name for name in OUTCOMES if name in index), *rules]
    outcome = query["rate"] if query.get("rate") in outcomes else None
    others = {name: value for name, value in filters.items() if name != outcome}

    def link(**changes: object) -> str:
        return "?" + urlencode({k: v for k, v in (query | changes).items() if v is not None})

    found = index.where(others)
    if words := query.get("q", "").split()[:MOST_WORDS]:
        found = found.filter(pl.col("trial").is_in(snapshot.texts.matching(words)))
    flaws = [*rules, *(name for name in FLAWS if name in index)]
    columns = ["trial", "world", "model", "category", "cut_short", "review", "message"]
    columns += [n for n in (*snapshot.factors, "valid_response", outcome or "") if n in index]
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
        # Show a rate only if the listed trials share one model and condition. Show none after a
        # text search, which picks trials by what the agent said and so would bias the rate.
        unlike = (len(index.levels(n, others)) > 1 for n in ("model", "forced", *snapshot.factors))
        if "q" not in query and not any(unlike) and (rate := index.rate(others, outcome)):
            provisional = index.is_provisional(others, outcome)
            figure = replace(Figure.of_rate(rate), provisional=provisional)
    pages = max(1, math.ceil(frame.height / PAGE))
    shown = min(max(int(number), 1), pages)
    rows = frame.slice((shown - 1) * PAGE, PAGE).to_dicts()
    return {
        "rows": [row | {"flaws": [name for name in flaws if row[name] == "yes"]} for row in rows],
        "total": frame.height,
        "query": query,
        "outcome": outcome,
        "outcomes": outcomes,
        "figure": figure,
        "tabs": tabs,
        "chips": [
            (name, value, link(**{name: None}))
            for name, value in others.items()
            if value not in snapshot.choices.get(name, ())
        ],
        "place": f"Page {shown:,} of {pages:,}",
        "earlier": shown > 1 and link(page=shown - 1),
        "later": shown < pages and link(page=shown + 1),
    }
