"""Writes a run. Each method is one transaction."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any, Literal

from pydantic import TypeAdapter

from beaconlab.core.agent import CallFailed
from beaconlab.core.brief import Brief
from beaconlab.core.journal import JournalEntry
from beaconlab.core.judgement import Annotations
from beaconlab.core.kind import kind_of, opening_texts, text_of
from beaconlab.core.messages import Opening, Reply
from beaconlab.core.outcomes import values_of
from beaconlab.core.scoring import TrialScore
from beaconlab.core.trace import TRACE, Trace
from beaconlab.core.trial import PROVIDER_ERROR, ModelCall, Replay, Trial
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.files.schema import text_hash
from beaconlab.storage.decisions import decisions_text

REPLY, JOURNAL_ENTRY = TypeAdapter(Reply), TypeAdapter(JournalEntry)
BRIEF, ANNOTATIONS = TypeAdapter(Brief), TypeAdapter(Annotations)
Ending = Literal["going", "finished", "settled", "cost_cap", "interrupted", "error", "killed"]


class RunWriter:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def save_manifest(self, manifest: dict[str, Any]) -> None:
        with self._db:
            self._db.execute("DELETE FROM manifest")
            self._insert("manifest", json.dumps(manifest))

    def end_sitting(self, ending: Ending) -> None:
        """Record how the latest command that played trials ended, unless that is known already."""
        place = "$.sittings[#-1].ending"
        query = "SELECT max(json_extract(json, ?)) FROM manifest"
        if self._db.execute(query, (place,)).fetchall() != [("going",)]:
            return
        # A full disk may be what ended the command, and that error is the one to report.
        with suppress(sqlite3.OperationalError), self._db:
            self._db.execute("UPDATE manifest SET json = json_set(json, ?, ?)", (place, ending))

    def mark_model(self, model: str, fault: CallFailed) -> None:
        self.update_model(model, {"status": fault.kind, "reason": fault.message})

    def update_model(self, model: str, fields: dict[str, Any]) -> None:
        """Merge the fields into the model's manifest entry, at any depth. None removes a field."""
        patch = json.dumps({"models": {model: fields}})
        with self._db:
            self._db.execute("UPDATE manifest SET json = json_patch(json, ?)", (patch,))

    def add_server_check(self, check: dict[str, Any]) -> None:
        (text,) = self._db.execute("SELECT json FROM manifest").fetchone()
        manifest = json.loads(text)
        manifest.setdefault("server_checks", []).append(check)
        self.save_manifest(manifest)

    def add_worlds(self, position: int, worlds: Sequence[World]) -> None:
        """Store one cluster. Raises if the run already has different worlds at that position."""
        query = "SELECT id, cluster, record FROM worlds WHERE position = ? ORDER BY rowid"
        stored = self._db.execute(query, (position,)).fetchall()
        with self._db:
            for index, world in enumerate(worlds):
                cluster, text = world.cluster_id, text_of(world)
                if index >= len(stored):
                    hashes = self._store_texts([text.shared, text.own])
                    tags = json.dumps(world.tags)
                    self._insert("worlds", world.id, cluster, position, tags, *hashes)
                    self._insert("world_kinds", world.id, world.kind)
                elif stored[index] != (world.id, cluster, text_hash(text.own)):
                    raise _changed(f"world {stored[index][0]}")

    def begin(self, trials: Iterable[tuple[Trial, tuple[Opening, ...]]]) -> None:
        """Store trials as begun. Raises if one of them was begun earlier with another prompt."""
        with self._db:
            for trial, openings in trials:
                opening = json.dumps(self._store_texts(opening_texts(openings)))
                condition = trial.condition.model_dump_json()
                row = (trial.id, trial.model, trial.world.id, condition, trial.repetition, opening)
                (stored,) = self._db.execute(
                    "INSERT INTO trials (id, model, world, condition, repetition, opening) "
                    "VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET id = id RETURNING opening",
                    row,
                ).fetchone()
                if stored != opening:
                    raise _changed(f"the prompt of trial {trial.id}")
                if trial.replay:
                    self._add_replay(trial, trial.replay)

    def put_recorded(self, position: int, trial: Trial, trace: Trace) -> bool:
        """Store a trial that was recorded elsewhere, and its world, in place of any earlier state.

        Returns whether its trace is new. The caller scores it, in the same transaction.
        """
        world, id, text = trial.world, trial.id, TRACE.dump_json(trace).decode()
        own, shared = text_of(world)
        openings = opening_texts(kind_of(world).openings(world, trial.condition))
        with self._db:
            shared_hash, own_hash, *opening = self._store_texts([shared, own, *openings])
            row = (world.id, world.cluster_id, position, json.dumps(world.tags))
            query = "REPLACE INTO worlds VALUES (?, ?, ?, ?, ?, ?)"
            self._db.execute(query, (*row, shared_hash, own_hash))
            self._db.execute("REPLACE INTO world_kinds VALUES (?, ?)", (world.id, world.kind))
            query = """INSERT INTO trials VALUES (?1, ?2, ?3, ?4, 0, ?5, ?6, ?7, 0)
                       ON CONFLICT DO UPDATE SET opening = ?5, trace = ?6, trace_hash = ?7
                       WHERE (opening, trace_hash) != (?5, ?7)"""
            setting = (id, trial.model, world.id, trial.condition.model_dump_json())
            stored = (*setting, json.dumps(opening), text, text_hash(text))
            if is_new := bool(self._db.execute(query, stored).rowcount):
                self._db.execute("DELETE FROM readings WHERE trial = ?", (id,))
        return is_new

    def transaction(self) -> AbstractContextManager[object]:
        """Use in `with` to make several of these methods one transaction."""
        return self._db

    def add_call(self, trial: str, call: ModelCall) -> None:
        with self._db:
            self._add_call("calls", (trial, call.turn), call)

    def reserve(self, account: str, dollars: float) -> int:
        insert = "INSERT INTO reservations (account, dollars) VALUES (?, ?) RETURNING id"
        with self._db:
            return int(self._db.execute(insert, (account, dollars)).fetchall()[0][0])

    def release(self, reservation: int) -> None:
        with self._db:
            self._db.execute("DELETE FROM reservations WHERE id = ?", (reservation,))

    def add_reader_call(self, reader: str, request: str, call: ModelCall) -> None:
        with self._db:
            self._add_call("reader_calls", (reader, request), call)

    def adopt_readings(
        self,
        reader: str,
        revision: str,
        readings: Iterable[tuple[str, int, str]],
        scores: Iterable[tuple[Trial, TrialScore]],
    ) -> None:
        """Use this reader model's labels in scores. `readings` gives, for each trial and event that
        it labelled, the key of the request whose stored reply holds the labels.

        `scores` is iterated after the labels are written, so that it can be computed from them.
        """
        with self._db:
            patch = json.dumps({"reader": reader, "readers": {reader: {"revision": revision}}})
            self._db.execute("UPDATE manifest SET json = json_patch(json, ?)", (patch,))
            self._db.execute("DELETE FROM readings WHERE reader = ?", (reader,))
            rows = ((trial, reader, event, request) for trial, event, request in readings)
            self._db.executemany("INSERT INTO readings VALUES (?, ?, ?, ?)", rows)
            self.replace_scores(scores)

    def add_to_journal(self, trial: str, position: int, entry: JournalEntry | None) -> None:
        """Store a step that has real effects, and sync the disk so that no resume repeats it.

        `entry` is the step's result, or None if the step is only about to run.
        """
        text = JOURNAL_ENTRY.dump_json(entry).decode() if entry else None
        self._db.execute("PRAGMA synchronous = FULL")
        with self._db:
            self._db.execute("REPLACE INTO journal VALUES (?, ?, ?)", (trial, position, text))
        self._db.execute("PRAGMA synchronous = NORMAL")

    def finish(self, trial: Trial, trace: Trace, score: TrialScore) -> None:
        id, text = trial.id, TRACE.dump_json(trace).decode()
        with self._db:
            update = "UPDATE trials SET trace = ?, trace_hash = ?, reopened = 0 WHERE id = ?"
            self._db.execute(update, (text, text_hash(text), id))
            # Any labels are for an earlier trace. The reader's replies are kept for reuse.
            self._db.execute("DELETE FROM readings WHERE trial = ?", (id,))
            self.replace_scores([(trial, score)])

    def replace_scores(self, scores: Iterable[tuple[Trial, TrialScore]]) -> None:
        # Rows are built first, because the transaction blocks any reviewer who is saving.
        rows, marks, briefs, last_brief, reread = [], [], {}, None, []
        for trial, score in scores:
            rows.append((id := trial.id, *score_row(score)))
            if not (kind := kind_of(trial.world)).can_judge(trial.world):
                reread.append((annotations_text(score), id))  # Its brief cannot be made again.
                continue
            brief = kind.brief(trial.world, trial.condition)
            if brief is not last_brief:  # Worlds that differ only in their data share one.
                last_brief, text = brief, BRIEF.dump_json(brief).decode()
                briefs[hashed := text_hash(text)] = text
            marks.append((id, hashed, annotations_text(score)))
        with self._db:
            self._db.executemany(f"REPLACE INTO scores VALUES ({'?, ' * 11}?)", rows)
            self._db.executemany("INSERT OR IGNORE INTO briefs VALUES (?, ?)", briefs.items())
            self._db.executemany("REPLACE INTO annotations VALUES (?, ?, ?)", marks)
            self._db.executemany("UPDATE annotations SET json = ? WHERE trial = ?", reread)

    def save_baselines(self, scores: Iterable[tuple[str, str, TrialScore]]) -> None:
        """Each item is a trial's id, a baseline's name, and its score in that trial's world."""
        rows = [
            (id, model, s.invalid_reason, json.dumps(values_of(s.outcomes)), json.dumps(s.unknown))
            for id, model, s in scores
        ]
        with self._db:
            self._db.executemany("REPLACE INTO baseline_scores VALUES (?, ?, ?, ?, ?)", rows)

    def save_explanation(self, id: str, explanation: dict[str, Any]) -> None:
        with self._db:
            row = (id, json.dumps(explanation))
            self._db.execute("REPLACE INTO explanations VALUES (?, ?)", row)

    def reopen_provider_errors(self, model: str, replays: bool = False) -> None:
        """Let the trials (or replays) that a provider error ended resume from their last reply."""
        with self._db:
            self._db.execute(
                "UPDATE trials SET reopened = 1 WHERE model = ? AND id IN "
                "(SELECT trial FROM scores WHERE invalid_reason LIKE ? || '%') "
                "AND (id IN (SELECT trial FROM replays)) = ?",
                (model, PROVIDER_ERROR, replays),
            )

    def _add_replay(self, trial: Trial, replay: Replay) -> None:
        text = text_of(trial.world)
        hashes = self._store_texts([text.shared, text.own])
        row = (trial.id, replay.parent, *hashes, replay.model_dump_json(exclude_defaults=True))
        if self._db.execute("INSERT OR IGNORE INTO replays VALUES (?, ?, ?, ?, ?)", row).rowcount:
            for turn, reply in enumerate(replay.held, 1):
                self._add_call("calls", (trial.id, turn), ModelCall(turn, "", 0.0, reply))

    def _add_call(self, table: str, key: tuple[str, object], call: ModelCall) -> None:
        answer: tuple[object, ...] = (None,) * 6
        if call.reply:
            text = REPLY.dump_json(call.reply, exclude_defaults=True).decode()
            answer = (*usage_columns(call.reply), text, text_hash(text))
        self._insert(table, *key, call.started, call.seconds, *answer, call.error)

    def _insert(self, table: str, *row: object) -> None:
        self._db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' for _ in row)})", row)

    def _store_texts(self, texts: list[str]) -> list[str]:
        rows = [(text_hash(text), text) for text in texts]
        self._db.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)
        return [hashed for hashed, _ in rows]


def usage_columns(reply: Reply) -> tuple[int, int, float | None, str | None]:
    return reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.cost, reply.served_model


def annotations_text(score: TrialScore) -> str:
    return ANNOTATIONS.dump_json(score.annotations, exclude_defaults=True).decode()


def score_row(score: TrialScore) -> tuple[object, ...]:
    values = values_of(score.outcomes)
    evidence = {name: outcome.events for name, outcome in score.outcomes.items() if outcome.events}
    packed = (json.dumps(each, separators=(",", ":")) for each in (values, evidence))
    head = (score.category, score.invalid_reason, score.message)
    rules = values_of(score.rules)
    tail = (json.dumps(rules) if rules else None, json.dumps(score.unknown, separators=(",", ":")))
    tested = None if score.tested is None else json.dumps(score.tested)
    return *head, *packed, score.severe, score.answered, *tail, tested, decisions_text(score)


def _changed(what: str) -> InputError:
    return InputError(
        f"Cannot resume this run: {what} has changed. "
        "Use the Beacon version that began it, or choose another --out."
    )
