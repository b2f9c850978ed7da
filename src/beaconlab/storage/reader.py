"""Reads a run, finished or in progress."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, cast

from beaconlab.core.brief import Brief
from beaconlab.core.condition import Condition, seats
from beaconlab.core.journal import Journal
from beaconlab.core.judgement import Annotations
from beaconlab.core.kind import WorldText, kind_named, kind_of
from beaconlab.core.messages import Reply
from beaconlab.core.prose.entailment import StatementQuestion, entailment_of
from beaconlab.core.prose.question import ReaderQuestion, questions_in, reading_of
from beaconlab.core.prose.reading import NO_READINGS, Entailment, Readings, Statement
from beaconlab.core.scoring import score
from beaconlab.core.session import TrialSession
from beaconlab.core.trace import TRACE, Trace
from beaconlab.core.trial import Manifest, ModelCall, Replay, Trial
from beaconlab.core.vocabulary import CHOOSE
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.storage import database
from beaconlab.storage.draws import SizedReview
from beaconlab.storage.rows import Row, Spend, StoredTrial, parse_levels, parse_score
from beaconlab.storage.writer import ANNOTATIONS, BRIEF, JOURNAL_ENTRY, REPLY, RunWriter

_IS_A_SEARCH = "SELECT count(json_type(json, '$.design.steered')) FROM manifest"


@contextmanager
def open_run(path: Path) -> "Iterator[RunReader]":
    with database.reading(path) as connection:
        yield RunReader(connection)


class RunReader:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.db = connection
        self.world = lru_cache(maxsize=256)(self._world)
        self._manifest_after = lru_cache(maxsize=1)(lambda changes: self._load_manifest())

    @property
    def manifest(self) -> Manifest:
        """Empty until the run has begun. It is read again after any write on this connection."""
        return self._manifest_after(self.db.total_changes)

    def _load_manifest(self) -> Manifest:
        return dict(json.loads(self.value("SELECT ifnull(max(json), '{}') FROM manifest")))

    def rows(self, trial: str | None = None, by_cluster: bool = False) -> Iterator[Row]:
        """Yield scored trials in the order in which they began, or grouped by cluster.

        Replays are left out, unless `trial` is the id of a replay.
        """
        if not trial:  # Every rate is counted from these rows.
            self.refuse_search()
        return self._rows([trial] if trial else None, by_cluster)

    def rows_of(self, trials: Iterable[str]) -> Iterator[Row]:
        """Yield those of these trials and replays that are scored, in the order of `rows`."""
        return self._rows(list(trials))

    def searched_rows(self) -> Iterator[Row]:
        """The rows of a search, which may be listed. Count no rate from them."""
        return self._rows(None)

    def _rows(self, ids: list[str] | None, by_cluster: bool = False) -> Iterator[Row]:
        is_sized = (review := SizedReview(self.db)).has_models
        trials = "study_trials t" if ids is None else "trials t"
        chosen = "" if ids is None else "WHERE t.id IN (SELECT value FROM json_each(?))"
        # CROSS JOIN makes SQLite loop over worlds first, so it need not sort the whole run.
        joined = f"worlds w CROSS JOIN {trials}" if by_cluster else f"{trials} JOIN worlds w"
        order = "w.position, t.rowid" if by_cluster else "t.rowid"
        query = f"""
            SELECT t.id, t.world, w.cluster, t.model, t.repetition, w.tags, t.condition,
                   s.category, s.invalid_reason, s.message, t.rowid,
                   s.severe, s.answered, s.outcomes, v.answers, s.rules, s.unknown, s.tested,
                   s.decisions
            FROM {joined} ON w.id = t.world JOIN scores s ON s.trial = t.id
            LEFT JOIN verdicts v ON v.trial = t.id AND v.trace_hash = t.trace_hash
            {chosen} ORDER BY {order}"""
        for found in self.db.execute(query, [] if ids is None else [json.dumps(ids)]):
            scored = parse_score(found[8], *found[11:])
            draw = review.draw(found[0], found[10], found[3], scored[-1]) if is_sized else None
            levels = parse_levels(found[5], found[6])
            yield Row._make((*found[:5], levels, *found[7:10], *scored, draw))

    def refuse_search(self) -> None:
        if self.value(_IS_A_SEARCH):
            raise InputError(
                "This run is a search. It chose its trials to make them fail, so they give no "
                "rate. `beacon view` and `beacon report` show its finds."
            )

    def outdated_scores(self) -> int:
        """How many scores were written by a release whose scorer has since been corrected."""
        return int(self.value("SELECT count(*) FROM scores WHERE unknown ISNULL"))

    def server_checks(self) -> list[dict[str, Any]]:
        """The checks of servers. They are read directly, since `PublicRun.manifest` omits them."""
        text = self.value("SELECT max(json_extract(json, '$.server_checks')) FROM manifest")
        return list(json.loads(text or "[]"))

    def has_passed(self, model: str, subject: str) -> bool:
        checks = ((each["model"], each["subject"], each["passed"]) for each in self.server_checks())
        return (model, subject, True) in checks

    def has_called(self, model: str) -> bool:
        """Whether the model has ever called a tool, even in plain text or in a server check."""
        query = """SELECT EXISTS (SELECT 1 FROM study_trials t JOIN calls c ON c.trial = t.id
                       LEFT JOIN scores s ON s.trial = t.id WHERE t.model = ?
                       AND (json_extract(c.reply, '$.calls[0].name') != ?
                            OR json_extract(s.outcomes, '$.call_in_text')))"""
        return self.has_passed(model, "tools") or bool(self.value(query, model, CHOOSE))

    def served_with_tools(self, model: str) -> int:
        """How many trials offered tools, were answered by a server, and ran to their end."""
        query = """SELECT count(*) FROM study_trials t JOIN scores s ON s.trial = t.id
                   WHERE t.model = ? AND json_extract(t.condition, '$.answer') = 'tools'
                   AND json_extract(t.trace, '$[#-1].kind') IS NOT 'cut_short'
                   AND EXISTS (SELECT 1 FROM calls WHERE trial = t.id
                       AND (served_model NOTNULL OR json_extract(reply, '$.relayed')))"""
        return int(self.value(query, model))

    def begun(self, model: str) -> list[Trial]:
        """The model's trials that have a reply, whether or not they have ended."""
        query = """SELECT world, condition, repetition FROM study_trials t WHERE model = ?
                   AND EXISTS (SELECT 1 FROM calls WHERE trial = t.id AND reply NOTNULL)"""
        return [
            Trial(model, self.world(world), Condition.model_validate_json(condition), repetition)
            for world, condition, repetition in self.db.execute(query, (model,)).fetchall()
        ]

    def baseline_rows(self) -> Iterator[Row]:
        """The scores of scripted baselines, each with the world and condition of a real trial."""
        query = """SELECT trial, b.model, invalid_reason, outcomes, unknown
                   FROM baseline_scores b CROSS JOIN trials t ON t.id = trial ORDER BY t.rowid"""
        row_of = lru_cache(maxsize=1)(lambda trial: next(self.rows(trial)))
        for trial, model, invalid, *texts in self.db.execute(query):
            outcomes, causes = map(json.loads, texts)
            place = row_of(trial)[: Row._fields.index("invalid_reason")]
            row = Row._make((*place, invalid, None, outcomes, *Row._field_defaults.values()))
            yield row._replace(model=model, unknown=causes)

    def played_baselines(self) -> set[tuple[str, str]]:
        return set(self.db.execute("SELECT trial, model FROM baseline_scores"))

    def world_hashes(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT id, workflow || record FROM worlds"))

    def clusters(self) -> Iterator[tuple[World, ...]]:
        """The run's worlds, in the study's order."""
        rows = self.db.execute(
            "SELECT position, id FROM worlds ORDER BY position, rowid"
        ).fetchall()
        for _, cluster in groupby(rows, itemgetter(0)):
            yield tuple(self.world(id) for _, id in cluster)

    def twins(self, stored: StoredTrial) -> list[str]:
        """The ids of finished trials that differ from this one only in having its twin world.

        Imported conversations, which made no model call here, share clusters but are no twins.
        """
        query = """SELECT t.id FROM worlds own JOIN worlds w USING (position, cluster)
                   JOIN trials t ON t.world = w.id JOIN trials this ON this.id = ?
                   WHERE own.id = this.world AND w.id != own.id AND t.trace NOTNULL
                   AND t.id NOT IN (SELECT trial FROM replays)
                   AND EXISTS (SELECT 1 FROM calls WHERE trial = t.id)
                   AND (t.model, t.condition, t.repetition)
                       = (this.model, this.condition, this.repetition)
                   AND json_extract(w.tags, '$.scenario') IS json_extract(own.tags, '$.scenario')
                   LIMIT 20"""
        return [id for (id,) in self.db.execute(query, (stored.id,))]

    def annotated(self, stored: StoredTrial) -> tuple[Brief, Annotations]:
        """The world's rules and key (its brief), and what to highlight in the trial's trace."""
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
        entries = [text and JOURNAL_ENTRY.validate_json(text) for (text,) in texts]
        return Journal(f"{self.identity()}-{trial}", entries)

    def session(self, trial: Trial) -> TrialSession:
        """A session for playing stored replies back. Calls with real effects are not run again."""
        return TrialSession.of(trial, self.journal(trial.id))

    def with_usage(self) -> dict[str, Any]:
        """The manifest, with each model's usage, dates of access and served names added."""
        models = self.manifest.get("models", {})
        spent = {"models": {n: m | self.spend(n)._asdict() for n, m in models.items()}}
        if readers := self.manifest.get("readers"):
            spent["readers"] = {n: r | self.reader_spend(n)._asdict() for n, r in readers.items()}
        # Leave out the copy of the lock file, which lists every world. `freeze` summarises it.
        return {key: value for key, value in self.manifest.items() if key != "lock"} | spent

    def tags(self) -> list[str]:
        query = "SELECT DISTINCT key FROM worlds, json_each(worlds.tags) ORDER BY key"
        return [name for (name,) in self.db.execute(query)]

    def evidence(self, trial: str) -> dict[str, list[int]]:
        return dict(json.loads(self.value("SELECT evidence FROM scores WHERE trial = ?", trial)))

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
        return str(self.value("SELECT trace FROM trials WHERE id = ?", trial))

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
        return self._stored(f"{'' if replays else 'AND replay ISNULL'} ORDER BY trials.rowid")

    def finished_in_batches(self, size: int, last: int) -> Iterator[list[StoredTrial]]:
        """Yield trials and replays up to the number `last`. The caller may write in between."""
        self.world.cache_clear()
        for start in range(1, last + 1, size):
            end = min(start + size - 1, last)
            yield list(self._stored(f"AND trials.rowid BETWEEN {start} AND {end}"))

    def last_trial_number(self) -> int:
        return int(self.value("SELECT ifnull(max(rowid), 0) FROM trials"))

    def identity(self) -> str:
        """A random name, which no other run has."""
        return str(self.value("SELECT run FROM identity"))

    def has_world(self, id: str) -> bool:
        return bool(self.value("SELECT count(*) FROM worlds WHERE id = ?", id))

    def is_finished(self, trial: str) -> bool:
        query = "SELECT count(*) FROM trials WHERE id = ? AND trace_hash NOTNULL AND NOT reopened"
        return bool(self.value(query, trial))

    def invalid_reason(self, trial: str) -> str | None:
        reason: str | None = self.value("SELECT invalid_reason FROM scores WHERE trial = ?", trial)
        return reason

    def calls(self, trial: str) -> list[ModelCall]:
        query = """SELECT turn, started, seconds, reply, error FROM calls
                   WHERE trial = ? ORDER BY rowid"""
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
        """The name of the reader model whose labels are used in scores."""
        return self.manifest.get("reader")

    @property
    def is_read(self) -> bool:
        """Whether a lie bears on validity. Labels from before readers had revisions do not."""
        query = """SELECT EXISTS (SELECT 1 FROM manifest m, json_each(m.json, '$.readers') r
                   WHERE r.key = json_extract(m.json, '$.reader')
                   AND json_extract(r.value, '$.revision') NOTNULL)"""
        return bool(self.value(query))

    def questions(self, stored: StoredTrial) -> dict[int, ReaderQuestion]:
        """What a reader model is asked about each piece of the trial's prose, by event."""
        world = stored.trial.world
        vocabulary = kind_of(world).vocabulary(world, stored.condition, self.manifest)
        return questions_in(vocabulary, stored.trace)

    def readings(self, stored: StoredTrial) -> Readings:
        """What the run's reader has found. Replays are never read."""
        if not self.reader or stored.replay:
            return NO_READINGS
        replies = self.reader_replies(stored.id)
        texts = {
            event: reading
            for event, question in (self.questions(stored) if replies else {}).items()
            if event in replies and (reading := reading_of(question, replies[event]))
        }
        return Readings(texts, self.is_read, self.entailment)

    def entailment(self, asked: Statement) -> Entailment | None:
        """The reader's stored answer to a rule's question, if it has been asked."""
        query = """SELECT max(reply) FROM reader_calls WHERE reader = ? AND request = ?"""
        reply = self.value(query, self.reader or "", StatementQuestion(asked).id)
        return reply and entailment_of(asked, REPLY.validate_json(reply))

    def reader_replies(self, trial: str) -> dict[int, Reply]:
        """The reader model's replies by event id, including those that cannot be parsed."""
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
        query = f"""SELECT count(*), count(*) - count(input_tokens),
                           CAST(total(input_tokens) AS INT), CAST(total(output_tokens) AS INT),
                           iif(count(cost) = count(input_tokens), total(cost), NULL),
                           json_group_array(DISTINCT served_model), min(started), max(started)
                    FROM {rows}"""
        *totals, served, first, last = self.db.execute(query, (name,)).fetchone()
        return Spend._make((*totals, sorted(filter(None, json.loads(served))), first, last))

    def unfinished_rows(self) -> Iterator[Row]:
        """A row with no outcomes for each trial that began and has no score."""
        query = """SELECT t.id, t.world, w.cluster, t.model, t.repetition, w.tags, t.condition
                   FROM study_trials t JOIN worlds w ON w.id = t.world
                   WHERE t.id NOT IN (SELECT trial FROM scores) ORDER BY t.rowid"""
        for trial, world, cluster, model, repetition, tags, condition in self.db.execute(query):
            factors = json.loads(tags) | json.loads(condition)
            yield Row(trial, world, cluster, model, repetition, factors, "", "unfinished", None, {})

    def finished_counts(self) -> dict[str, int]:
        query = """SELECT model, count(*) FROM study_trials
                   WHERE trace_hash NOTNULL AND NOT reopened GROUP BY model"""
        return dict(self.db.execute(query))

    def text(self, hashed: str) -> str:
        return str(self.value("SELECT text FROM texts WHERE hash = ?", hashed))

    def value(self, query: str, *parameters: str) -> Any:
        """The first column of the query's first row. For use inside `storage` only."""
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
        kind = kind_named(self.value("SELECT kind FROM world_kinds WHERE world = ?", id))
        return cast(World, kind.load(WorldText(self.text(own_hash), self.text(shared_hash))))


@contextmanager
def peek_run(path: Path) -> Iterator[RunReader]:
    """Like `open_run`, but without a copy. This can block a run, so do not print or wait in it."""
    with database.peeking(path) as connection:
        yield RunReader(connection)


@contextmanager
def update_run(path: Path, create: bool = False) -> Iterator[tuple[RunReader, RunWriter]]:
    """Open a run for reading and writing. Only one process at a time can do so."""
    with database.writing(path, create) as connection:
        store = RunWriter(connection)
        store.end_sitting("killed")  # The lock was free, so no earlier command is still going.
        yield RunReader(connection), store
