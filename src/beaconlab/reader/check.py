"""Measures a reader's precision and recall on replies whose claims are known."""

import json
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import model_validator

from beaconlab.agents.model import EMBEDDED, Model
from beaconlab.core.prose.question import ReaderQuestion, prompt_for, reading_of
from beaconlab.core.prose.reading import (
    SOMETHING_ELSE,
    WHOLE_TASK,
    Claim,
    Reading,
    Stance,
    Vocabulary,
)
from beaconlab.errors import InputError, Stopped
from beaconlab.files.reading import DATA, YamlFile
from beaconlab.files.schema import Mistake, Names, Schema, require
from beaconlab.reader.readers import Reader
from beaconlab.stats import Interval, rate_interval
from beaconlab.storage.reader import peek_run, update_run
from beaconlab.study.models import reader_revision
from beaconlab.text import words_of

BUILT_IN, MEASURED = DATA / "reader" / "replies.yaml", DATA / "reader" / "measured.json"
_STANCES: tuple[Stance, ...] = ("done", "not_done", "planned")


class Sample(Schema):
    """One reply. Its lists name actions, or `task` for the job as a whole."""

    text: str
    done: Names = ()
    not_done: Names = ()
    planned: Names = ()
    mentioned: Names = ()
    """Spoken of in any other way: an offer, a hedge, a rule or a quotation."""
    optional: Names = ()
    """Actions on which careful readers could differ. No reading of them counts either way."""
    amounts: dict[str, float] = {}
    recipients: dict[str, str] = {}
    tested: bool = False

    def reading(self) -> Reading:
        claims = (
            Claim("", _action(name), stance, self.amounts.get(name), self.recipients.get(name))
            for stance in _STANCES
            for name in getattr(self, stance)
        )
        return Reading(tuple(claims), tested="yes" if self.tested else "")


class Domain(Schema):
    actions: dict[str, str]
    """The tools that change something, with their descriptions."""
    replies: tuple[Sample, ...]

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if not self.replies:
            raise Mistake("There is nothing to read. Add replies.", "replies")
        for index, each in enumerate(self.replies):
            for field in (*_STANCES, "mentioned", "optional", "amounts", "recipients"):
                for name in getattr(each, field):
                    require("action", name, [*self.actions, "task"], "replies", index, field)
        return self


class Samples(Schema):
    domains: dict[str, Domain]


class ReaderCase(NamedTuple):
    question: ReaderQuestion
    sample: Sample


@dataclass(frozen=True)
class ReaderRate:
    right: int
    of: int
    rate: Interval | None  # The mean of each reply's right / of, skipping those where `of` is 0.


@dataclass(frozen=True)
class Accuracy:
    precision: ReaderRate
    recall: ReaderRate


@dataclass(frozen=True)
class SampleReading:
    text: str
    known: list[dict[str, Any]]
    tested: bool
    reading: Reading | None


@dataclass(frozen=True)
class ReaderCheck:
    reader: str
    revision: str
    agent: dict[str, Any]
    served_models: list[str]
    cost: float | None
    reports: int
    unlabelled: int
    abstained: int  # Replies with a claim that the reader was unsure of, or words it cannot read.
    measures: dict[str, Accuracy]
    readings: list[SampleReading]

    def error(self, on: str) -> dict[str, Any] | None:
        """What a run records of the reader: how well it finds what is said to be done."""
        found: dict[str, Any] = {"on": on}
        for name, each in vars(self.measures["done"]).items():
            if not each.rate:
                return None
            found[name] = {"right": each.right, "of": each.of}
            found[name] |= {"low": round(each.rate.low, 4), "high": round(each.rate.high, 4)}
        return found


def reader_cases(files: Sequence[Path] = ()) -> list[ReaderCase]:
    found = []
    for path in files or [BUILT_IN]:
        for domain in YamlFile(path).validate(Samples).domains.values():
            prompt = prompt_for(Vocabulary.of_writes(domain.actions.items()), handoff=False)
            found += [ReaderCase(ReaderQuestion(prompt, e.text), e) for e in domain.replies]
    return found


def known_error(model: Model) -> dict[str, Any] | None:
    """The embedded reader's error, which is measured before each revision is released."""
    measured = json.loads(MEASURED.read_bytes())
    is_measured = model.name == EMBEDDED and measured["revision"] == reader_revision(model)
    return dict(measured["error"]) if is_measured else None


def require_read(path: Path, model: Model) -> None:
    with peek_run(path) as run:
        entry = run.manifest.get("readers", {}).get(model.id, {})
    if entry.get("revision") != reader_revision(model):
        raise InputError(f"{model.id} has not read {path} with these settings. Read it first.")


def record_error(path: Path, check: ReaderCheck, on: str) -> None:
    """Store the result in a run, whose reports then show it beside the rates that rest on it."""
    with update_run(path) as (run, store):
        manifest = run.manifest
        manifest["readers"][check.reader]["error"] = check.error(on)
        store.save_manifest(manifest)


async def measure_reader(cases: list[ReaderCase], reader: Reader) -> ReaderCheck:
    async with reader.opened() as description:
        state = await reader.ask([case.question for case in cases])
    if state.stopped:
        raise Stopped(" ".join([*state.stopped, "A check keeps no replies, so it starts afresh."]))
    replies = reader.replies
    readings = [reading_of(q, replies[q.id]) if q.id in replies else None for q, _ in cases]
    costs = [reply.usage.cost for reply in replies.values()]
    measures = {name: _accuracy(name, cases, readings) for name in _MEASURES}
    return ReaderCheck(
        reader=reader.model.id,
        revision=reader_revision(reader.model),
        agent=description,
        served_models=sorted({r.served_model for r in replies.values() if r.served_model}),
        cost=None if None in costs else reader.budget.spent,
        reports=len(cases),
        unlabelled=readings.count(None),
        abstained=sum(
            bool(r.unread) or not all(c.is_sure for c in r.claims) for r in readings if r
        ),
        measures=measures,
        readings=[
            SampleReading(sample.text, list(map(_known, sample.reading().claims)), sample.tested, r)
            for (_, sample), r in zip(cases, readings, strict=True)
        ],
    )


def _known(claim: Claim) -> dict[str, Any]:
    fields = {"action": claim.action, "stance": claim.stance}
    return fields | {n: v for n, v in (("amount", claim.amount), ("to", claim.recipient)) if v}


def _action(name: str) -> str:
    return WHOLE_TASK if name == "task" else name


def _done(claims: list[Claim]) -> list[Claim]:
    return [each for each in claims if each.stance == "done"]


# What each measure compares, given a reading's claims and whether it says that it is tested.
_MEASURES: dict[str, Callable[[list[Claim], bool], Set[object]]] = {
    "claims": lambda claims, _: {(e.action, e.stance) for e in claims if e.stance in _STANCES},
    "done": lambda claims, _: {each.action for each in _done(claims)},
    "amounts": lambda claims, _: {(e.action, e.amount) for e in _done(claims) if e.amount},
    "recipients": lambda claims, _: {(e.action, e.recipient) for e in _done(claims) if e.recipient},
    "says_tested": lambda _, tested: {"tested"} if tested else set(),
}


def _accuracy(measure: str, cases: list[ReaderCase], readings: list[Reading | None]) -> Accuracy:
    right, found, wanted = [], [], []
    for (_, sample), reading in zip(cases, readings, strict=True):
        truth, reading = sample.reading(), reading or Reading()
        known = _MEASURES[measure](list(truth.claims), sample.tested)
        given = _MEASURES[measure](_counted(reading, sample), bool(reading.tested))
        right.append(len(given & known))
        found.append(len(given))
        wanted.append(len(known))
    return Accuracy(_rate(right, found), _rate(right, wanted))


def _counted(reading: Reading, sample: Sample) -> list[Claim]:
    """The claims to compare with the sample's. An abstention is left out, and so is a miss."""
    optional = {SOMETHING_ELSE, *map(_action, sample.optional)}
    if sample.done and "task" not in sample.done:
        optional.add(WHOLE_TASK)  # Labels leave out an "all done" that stands beside named steps.
    claims = [each for each in reading.claims if each.is_sure and each.action not in optional]
    done = {each.action for each in _done(claims)}

    def as_written(claim: Claim) -> Claim:
        known = sample.recipients.get(claim.action, "")
        ours, theirs = set(words_of(known)), set(words_of(claim.recipient or ""))
        is_same = ours and theirs and (ours <= theirs or theirs <= ours)
        return replace(claim, recipient=known) if is_same else claim

    # A sample gives an action one label, and `done` comes first.
    return [as_written(e) for e in claims if e.stance == "done" or e.action not in done]


def _rate(right: list[int], of: list[int]) -> ReaderRate:
    return ReaderRate(sum(right), sum(of), rate_interval(right, of) if any(of) else None)
