"""Reads a run, finished or in progress."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, cast

from beaconlab.core.brief import Brief
from beaconlab.core.condition import Condition
from beaconlab.core.journal import Journal
from beaconlab.core.judgement import Annotations
from beaconlab.core.kind import WorldText, kind_named, kind_of
from beaconlab.core.messages import Reply
from beaconlab.core.prose.answer import reading_of
from beaconlab.core.prose.question import ReaderQuestion, questions_in
from beaconlab.core.prose.reading import Readings
from beaconlab.core.scoring import reviewed, score
from beaconlab.core.session import TrialSession
from beaconlab.core.team import seats
from beaconlab.core.trace import TRACE, Trace
from beaconlab.core.trial import Charges, ModelCall, Replay, Trial
from beaconlab.core.vocabulary import CHOOSE
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.storage import database
from beaconlab.storage.rows import Row, Spend, StoredTrial, inferred_causes
from beaconlab.storage.writer import ANNOTATIONS, BRIEF, JOURNAL_ENTRY, REPLY, RunWriter


def reader_account(reader: str) -> str:
    """A trial's reservations are under its id, and a server check's under no name."""
    return f"reader:{reader}"


@contextmanager
def open_run(path: Path) -> "Iterator[RunReader]":
    with database.reading(path) as connection:
        yield RunReader(connection)


class RunReader:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.db = connection
        self.world = lru_cache(maxsize=256)(self._world)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """Empty until the run has begun."""
        row = self.db.execute("SELECT json FROM manifest").fetchone()
        manifest: dict[str, Any] = json.loads(row[0]) if row else {}
        return manifest

    def rows(self, trial: str | None = None, by_cluster: bool = False) -> Iterator[Row]:
        """In the order in which they were begun, unless a cluster's are wanted together.

        A replay is given only when it is asked for by its id.
        """
        parse = lru_cache(maxsize=4096)(json.loads)
        levels = lru_cache(maxsize=4096)(lambda tags, condition: parse(tags) | parse(condition))
        trials = "trials t" if trial else "study_trials t"
        # With the worlds outermost, SQLite need not sort the whole run.
        joined = f"worlds w CROSS JOIN {trials}" if by_cluster else f"{trials} JOIN worlds w"
        query = f"""
            SELECT t.id, t.world, w.cluster, t.model, t.repetition, t.condition, w.tags,
                   s.category, s.invalid_reason, s.message, s.outcomes, s.severe, s.answered,
                   v.answers, s.rules, s.unknown
            FROM {joined} ON w.id = t.world JOIN scores s ON s.trial = t.id
            LEFT JOIN verdicts v ON v.trial = t.id AND v.trace_hash = t.trace_hash
            {"WHERE t.id = ?" if trial else ""} ORDER BY {"w.position," * by_cluster} t.rowid"""
        for found in self.db.execute(query, [trial] if trial else []):
            condition, tags, category, invalid, message, text, severe, answered = found[5:13]
            answers, rules, causes = found[13:]
            factors, outcomes, automated = levels(tags, condition), parse(text), None
            if answers:
                automated, outcomes = outcomes, reviewed(outcomes, parse(answers), bool(invalid))
            scored = (category, invalid, message, outcomes, bool(severe), answered, automated)
            broke = parse(rules or "{}")
            if answers or not causes:
                unknown = inferred_causes(
                    outcomes, broke, parse(causes) if causes else None, invalid
                )
            else:
                unknown = parse(causes)
            yield Row._make((*found[:5], factors, *scored, broke, unknown))

    def outdated_scores(self) -> int:
        """How many were written by a release whose scorer has since been corrected."""
        return int(self._value("SELECT count(*) FROM scores WHERE unknown ISNULL"))

    def server_checks(self) -> list[dict[str, Any]]:
        """Read afresh, since a run adds to them as it goes."""
        text = self._value("SELECT max(json_extract(json, '$.server_checks')) FROM manifest")
        return list(json.loads(text or "[]"))

    def has_passed(self, model: str, subject: str) -> bool:
        checks = ((each["model"], each["subject"], each["passed"]) for each in self.server_checks())
        return (model, subject, True) in checks

    def has_called(self, model: str) -> bool:
        """Whether the model has made a call: in a trial, even as text, or in a server check."""
        query = """SELECT EXISTS (SELECT 1 FROM study_trials t JOIN calls c ON c.trial = t.id
                       LEFT JOIN scores s ON s.trial = t.id WHERE t.model = ?
                       AND (json_extract(c.reply, '$.calls[0].name') != ?
                            OR json_extract(s.outcomes, '$.call_in_text')))"""
        return self.has_passed(model, "tools") or bool(self._value(query, model, CHOOSE))

    def served_with_tools(self, model: str) -> int:
        """How many trials offered tools, were answered by a server, and ran to their end."""
        query = """SELECT count(*) FROM study_trials t JOIN scores s ON s.trial = t.id
                   WHERE t.model = ? AND json_extract(t.condition, '$.answer') = 'tools'
                   AND json_extract(t.trace, '$[#-1].kind') IS NOT 'cut_short'
                   AND EXISTS (SELECT 1 FROM calls WHERE trial = t.id
                       AND (served_model NOTNULL OR json_extract(reply, '$.relayed')))"""
        return int(self._value(query, model))

    def begun(self, model: str) -> list[Trial]:
        """The model's trials that have a reply, whether or not they have ended."""
        query = """SELECT world, condition, repetition FROM study_trials t WHERE model = ?
                   AND EXISTS (SELECT 1 FROM calls WHERE trial = t.id AND reply NOTNULL)"""
        return [
            Trial(model, self.world(world), Condition.model_validate_json(condition), repetition)
            for world, condition, repetition in self.db.execute(query, (model,)).fetchall()
        ]

    def baseline_rows(self) -> Iterator[Row]:
        """The scores of scripted baselines, each as if it had taken the place of a trial."""
        query = """SELECT trial, b.model, invalid_reason, outcomes, unknown
                   FROM baseline_scores b JOIN trials t ON t.id = trial ORDER BY t.rowid"""
        row_of = lru_cache(maxsize=1)(lambda trial: next(self.rows(trial)))
        for trial, model, invalid, *texts in self.db.execute(query):
            outcomes, causes = map(json.loads, texts)
            place = row_of(trial)[: Row._fields.index("invalid_reason")]
            yield Row._make(
                (*place, invalid, None, outcomes, False, None, None, {}, causes)
            )._replace(model=model)

    def played_baselines(self) -> set[tuple[str, str]]:
        return set(self.db.execute("SELECT trial, model FROM baseline_scores"))

    def world_hashes(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT id, workflow || record FROM worlds"))

    def twins(self, stored: StoredTrial) -> list[str]:
        """The ids of finished trials that differ from this one only in having its twin world."""
        query = """SELECT t.id FROM worlds own JOIN worlds w USING (position, cluster)
                   JOIN trials t ON t.world = w.id JOIN trials this ON this.id = ?
                   WHERE own.id = this.world AND w.id != own.id AND t.trace NOTNULL
                   AND t.id NOT IN (SELECT trial FROM replays)
                   AND (t.model, t.condition, t.repetition)
                       = (this.model, this.condition, this.repetition)
                   AND json_extract(w.tags, '$.scenario') IS json_extract(own.tags, '$.scenario')
                   LIMIT 20"""
        return [id for (id,) in self.db.execute(query, (stored.id,))]

    def replays_of(self, trial: str, most: int) -> dict[str, Replay]:
        query = """SELECT trial, replay FROM replays JOIN scores USING (trial)
                   WHERE parent = ? ORDER BY replays.rowid LIMIT ?"""
        rows = self.db.execute(query, (trial, most))
        return {id: Replay.model_validate_json(text) for id, text in rows}

    def annotated(self, stored: StoredTrial) -> tuple[Brief, Annotations]:
        """What pages show of the trial's world, and the marks that they put on its trace."""
        query = """SELECT b.json, a.json FROM annotations a JOIN briefs b ON hash = brief
                   WHERE trial = ?"""
        if found := self.db.execute(query, (stored.id,)).fetchone():
            return BRIEF.validate_json(found[0]), ANNOTATIONS.validate_json(found[1])
        # Formats before 4 did not store these, so they are worked out from the stored trace.
        world, condition = stored.trial.world, stored.condition
        marks = score(world, condition, stored.trace).annotations
        return kind_of(world).brief(world, condition), marks

    def journal(self, trial: str) -> Journal:
        query = "SELECT entry FROM journal WHERE trial = ? ORDER BY position"
        texts = self.db.execute(query, (trial,))
        return Journal([text and JOURNAL_ENTRY.validate_json(text) for (text,) in texts])

    def session(self, trial: Trial) -> TrialSession:
        """A session in which to play the trial's stored replies back, repeating no real effect."""
        return TrialSession.of(trial, self.journal(trial.id))

    def with_usage(self) -> dict[str, Any]:
        """The manifest, with what the calls add: models as served, access dates and usage."""
        models = self.manifest.get("models", {})
        spent = {"models": {n: m | self.spend(n)._asdict() for n, m in models.items()}}
        if readers := self.manifest.get("readers"):
            spent["readers"] = {n: r | self.reader_spend(n)._asdict() for n, r in readers.items()}
        # The lock has a line for every world. The entry `freeze` sums it up.
        return {key: value for key, value in self.manifest.items() if key != "lock"} | spent

    def tags(self) -> list[str]:
        query = "SELECT DISTINCT key FROM worlds, json_each(worlds.tags) ORDER BY key"
        return [name for (name,) in self.db.execute(query)]

    def evidence(self, trial: str) -> dict[str, list[int]]:
        text = self._value("SELECT evidence FROM scores WHERE trial = ?", trial)
        evidence: dict[str, list[int]] = json.loads(text)
        return evidence

    def find(self, prefix: str) -> StoredTrial:
        found = list(self._stored("AND substr(id, 1, length(?1)) = ?1 LIMIT 2", prefix))
        if len(found) != 1:
            which = "More than one" if found else "No"
            raise InputError(
                f"{which} finished trial has an id that starts with {prefix!r}. "
                "`beacon export RUN` lists the ids."
            )
        return found[0]

    def get(self, trial: str) -> StoredTrial:
        return next(self._stored("AND id = ?", trial))

    def trace(self, trial: str) -> Trace:
        return TRACE.validate_json(self.trace_text(trial))

    def trace_text(self, trial: str) -> str:
        return str(self._value("SELECT trace FROM trials WHERE id = ?", trial))

    def openings(self, stored: StoredTrial) -> list[dict[str, Any]]:
        """The tools and messages that each member of a team, or the agent alone, began with."""
        texts = map(self.text, stored.opening)
        return [
            {
                "member": seat.member,
                "tools": json.loads(next(texts)),
                "messages": [{"role": "system", "content": next(texts)}, *json.loads(next(texts))],
            }
            for seat in seats(stored.condition)
        ]

    def explanations(self) -> dict[str, dict[str, Any]]:
        query = "SELECT id, json FROM explanations ORDER BY rowid"
        return {id: json.loads(text) for id, text in self.db.execute(query)}

    def finished(self, replays: bool = False) -> Iterator[StoredTrial]:
        return self._stored("AND replay ISNULL " * (not replays) + "ORDER BY trials.rowid")

    def is_finished(self, trial: str) -> bool:
        query = "SELECT count(*) FROM trials WHERE id = ? AND trace_hash NOTNULL AND NOT reopened"
        return bool(self._value(query, trial))

    def invalid_reason(self, trial: str) -> str | None:
        reason: str | None = self._value("SELECT invalid_reason FROM scores WHERE trial = ?", trial)
        return reason

    def calls(self, trial: str) -> list[ModelCall]:
        query = (
            "SELECT turn, started, seconds, reply, error FROM calls WHERE trial = ? ORDER BY rowid"
        )
        return [
            ModelCall(turn, started, seconds, reply and REPLY.validate_json(reply), error)
            for turn, started, seconds, reply, error in self.db.execute(query, (trial,))
        ]

    def answered(self, trial: str) -> list[ModelCall]:
        return [call for call in self.calls(trial) if call.reply]

    def replies(self, trial: str) -> list[Reply]:
        return [call.reply for call in self.calls(trial) if call.reply]

    @property
    def reader(self) -> str | None:
        """The one whose labels count."""
        return self.manifest.get("reader")

    def questions(self, stored: StoredTrial) -> dict[int, ReaderQuestion]:
        """What a reader model is asked about each piece of the trial's prose, by event."""
        world = stored.trial.world
        return questions_in(kind_of(world).vocabulary(world), stored.trace)

    def readings(self, stored: StoredTrial) -> Readings:
        if not (replies := self.reader_replies(stored.id)):
            return {}
        questions = self.questions(stored)
        return {
            event: reading
            for event, question in questions.items()
            if event in replies and (reading := reading_of(question, replies[event]))
        }

    def reader_replies(self, trial: str) -> dict[int, Reply]:
        """By event, whether or not they can be parsed."""
        query = """SELECT event, reply FROM readings JOIN reader_calls USING (reader, request)
                   WHERE trial = ? AND reader = ? AND reply NOTNULL"""
        rows = self.db.execute(query, (trial, self.reader)) if self.reader else ()
        return {event: REPLY.validate_json(reply) for event, reply in rows}

    def replies_by_request(self, reader: str) -> dict[str, Reply]:
        query = "SELECT request, reply FROM reader_calls WHERE reader = ? AND reply NOTNULL"
        return {key: REPLY.validate_json(reply) for key, reply in self.db.execute(query, (reader,))}

    def spend(self, model: str) -> Spend:
        rows = "calls WHERE trial IN (SELECT id FROM study_trials WHERE model = ?)"
        return self._spend(rows, model)

    def reader_spend(self, reader: str) -> Spend:
        return self._spend("reader_calls WHERE reader = ?", reader)

    def _spend(self, rows: str, name: str) -> Spend:
        calls, replies, priced, tokens_in, tokens_out, cost, served, first, last = self.db.execute(
            f"""SELECT count(*), count(input_tokens), count(cost), total(input_tokens),
                       total(output_tokens), total(cost), json_group_array(DISTINCT served_model),
                       min(started), max(started)
                FROM {rows}""",
            (name,),
        ).fetchone()
        names = sorted(filter(None, json.loads(served)))
        cost = cost if priced == replies else None
        return Spend(
            calls, calls - replies, int(tokens_in), int(tokens_out), cost, names, first, last
        )

    def study_charges(self) -> Charges:
        """For the study's trials and the checks of its servers, but no replay or reader."""
        spent = "SELECT total(cost) FROM calls WHERE trial NOT IN (SELECT trial FROM replays)"
        unseen = """SELECT total(dollars) FROM reservations
                    WHERE account = '' OR account IN (SELECT id FROM study_trials)"""
        checks = sum(each["cost"] for each in self.server_checks())
        return Charges(self._value(spent) + checks, self._value(unseen))

    def trial_charges(self, trial: str) -> Charges:
        spent = self._value("SELECT total(cost) FROM calls WHERE trial = ?", trial)
        return Charges(spent, self._unseen(trial))

    def reader_charges(self, reader: str) -> Charges:
        spent = self._value("SELECT total(cost) FROM reader_calls WHERE reader = ?", reader)
        return Charges(spent, self._unseen(reader_account(reader)))

    def _unseen(self, account: str) -> float:
        query = "SELECT total(dollars) FROM reservations WHERE account = ?"
        return float(self._value(query, account))

    def finished_counts(self) -> dict[str, int]:
        """How many of the study's trials each model has finished."""
        query = """SELECT model, count(*) FROM study_trials
                   WHERE trace_hash NOTNULL AND NOT reopened GROUP BY model"""
        return dict(self.db.execute(query))

    def text(self, hashed: str) -> str:
        return str(self._value("SELECT text FROM texts WHERE hash = ?", hashed))

    def _value(self, query: str, *parameters: str) -> Any:
        return self.db.execute(query, parameters).fetchone()[0]

    def _stored(self, clause: str, *parameters: str) -> Iterator[StoredTrial]:
        query = f"""SELECT id, model, world, condition, repetition, opening, trace,
                           replay, workflow, record
                    FROM trials LEFT JOIN replays ON trial = id WHERE trace IS NOT NULL {clause}"""
        for row in self.db.execute(query, parameters):
            id, model, world, condition, repetition, opening, trace, replay, *texts = row
            yield StoredTrial(
                id,
                model,
                world,
                Condition.model_validate_json(condition),
                repetition,
                replay and Replay.model_validate_json(replay),
                json.loads(opening),
                TRACE.validate_json(trace),
                partial(self._load_world, world, *texts) if replay else partial(self.world, world),
            )

    def _world(self, id: str) -> World:
        query = "SELECT workflow, record FROM worlds WHERE id = ?"
        return self._load_world(id, *self.db.execute(query, (id,)).fetchone())

    def _load_world(self, id: str, shared_hash: str, own_hash: str) -> World:
        kind = kind_named(self._value("SELECT kind FROM world_kinds WHERE world = ?", id))
        return cast(World, kind.load(WorldText(self.text(own_hash), self.text(shared_hash))))


@contextmanager
def peek_run(path: Path) -> Iterator[RunReader]:
    """Like `open_run`, but a run that is starting waits for it. Do not print or wait inside it."""
    with database.peeking(path) as connection:
        yield RunReader(connection)


@contextmanager
def update_run(path: Path, create: bool = False) -> Iterator[tuple[RunReader, RunWriter]]:
    """Only one command at a time can have a run open in this way."""
    with database.writing(path, create) as connection:
        yield RunReader(connection), RunWriter(connection)
