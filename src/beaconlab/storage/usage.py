"""Adds up each trial's tokens, cost, turns and time. What was not recorded is None, and never 0."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from beaconlab.core.vocabulary import CHOOSE
from beaconlab.storage.reader import RunReader


class TrialUsage(NamedTuple):
    """Tokens and dollars are those of every model in the trial, as in the run's own totals."""

    turns: int  # The agent's replies, or its team's.
    calls: int | None = None  # Requests to any model, answered or not.
    failed_calls: int | None = None
    seconds: float | None = None  # Spent in those requests.
    input_tokens: int | None = None
    output_tokens: int | None = None
    # Parts of those two. Providers leave out a part that they do not count, so 0 is not recorded.
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: float | None = None
    # The part that went to a model that plays the customer.
    customer_input_tokens: int | None = None
    customer_output_tokens: int | None = None
    customer_cost: float | None = None
    reader_cost: float | None = None  # It is not in `cost`.


_CALLS = """
    SELECT seconds, reply NOTNULL, input_tokens, output_tokens, cost, served_model NOTNULL,
           json_extract(reply, '$.usage', '$.internal', '$.for_requester', '$.calls[0].name'),
           json_type(reply, '$.text') NOTNULL OR json_type(reply, '$.calls') NOTNULL
    FROM calls WHERE trial = ?"""
# Trials with the same prose share one request to the reader, so they share its cost too.
_TRIALS = """
    WITH uses AS MATERIALIZED (
             SELECT request, count(*) times FROM readings WHERE reader = :reader GROUP BY request),
         shares AS MATERIALIZED (
             SELECT trial, iif(count(cost) = count(*), total(cost / times), NULL) cost
             FROM readings JOIN uses USING (request) JOIN reader_calls USING (reader, request)
             WHERE reader = :reader AND reply NOTNULL GROUP BY trial)
    SELECT t.id, shares.cost FROM study_trials t JOIN scores s ON s.trial = t.id
    LEFT JOIN shares ON shares.trial = t.id ORDER BY t.rowid"""
# An imported conversation made no call here. Its world has what the log recorded.
_RECORDED = """
    SELECT ifnull(json_extract(trace, '$[#-1].turn'), 0), json_extract(text, '$.usage')
    FROM trials t JOIN worlds w ON w.id = t.world JOIN texts ON hash = record WHERE t.id = ?"""
_PARTS = ("cached_tokens", "cache_write_tokens", "reasoning_tokens")


class _Reply(NamedTuple):
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    parts: dict[str, int]
    is_turn: bool
    is_customer: bool


def usage_by_trial(run: RunReader) -> Iterator[TrialUsage]:
    """Yield one for each of `run.rows()`, in the same order."""
    for trial, reading in run.db.execute(_TRIALS, {"reader": run.reader}):
        yield _usage(run, trial)._replace(reader_cost=reading)


def _usage(run: RunReader, trial: str) -> TrialUsage:
    calls = run.db.execute(_CALLS, (trial,)).fetchall()
    if not calls:
        turns, recorded = run.db.execute(_RECORDED, (trial,)).fetchone()
        return TrialUsage(**json.loads(recorded or "{}") | {"turns": turns})
    replies = [_reply(*rest) for _, has_reply, *rest in calls if has_reply]
    read, written, cost = _totals(replies)
    cached, stored, thought = (
        (sum(each.parts.get(name, 0) for each in replies) or None) if read else None
        for name in _PARTS
    )
    turns, failed = sum(each.is_turn for each in replies), len(calls) - len(replies)
    seconds = round(sum(call[0] for call in calls), 6) or None
    tokens, customer = (
        (read, written, cached, stored, thought),
        [e for e in replies if e.is_customer],
    )
    return TrialUsage(turns, len(calls), failed, seconds, *tokens, cost, *_totals(customer))


def _reply(
    read: int, written: int, cost: float | None, is_served: bool, fields: str, has_content: bool
) -> _Reply:
    usage, is_internal, is_marked, tool = json.loads(fields)
    # A count of 0 means that none was reported, unless no model wrote the reply and it was free.
    is_free = cost == 0 and not (read or (is_served and has_content))
    counts = (
        read if read or is_free else None,
        written if written or is_free or (read and not has_content) else None,
    )
    # Earlier releases did not mark the customer's replies, which all called one tool.
    is_customer = bool(is_marked) or tool == CHOOSE
    return _Reply(*counts, cost, usage or {}, not (is_internal or is_customer), is_customer)


def _totals(replies: list[_Reply]) -> tuple[int | None, int | None, float | None]:
    """Tokens in, tokens out and dollars. Each is unknown if it is for any one reply."""
    if not replies:
        return None, None, None
    columns = zip(*(each[:3] for each in replies), strict=True)
    read, written, cost = (None if None in each else sum(each) for each in columns)
    return read or None, written if read or written else None, cost
