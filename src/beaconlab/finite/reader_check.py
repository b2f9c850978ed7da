"""Measures a reader model's precision and recall on reports whose true claims are known."""

from collections.abc import Callable, Set
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from beaconlab.core.prose.question import ReaderQuestion, prompt_for, reading_of
from beaconlab.core.prose.reading import Claim, Reading, Stance
from beaconlab.errors import Stopped
from beaconlab.files.reading import DATA, YamlFile
from beaconlab.files.schema import Schema
from beaconlab.finite.language.tools import vocabulary_of
from beaconlab.finite.load import AnyWorkflow, load_workflow
from beaconlab.finite.scoring.claims import details_of
from beaconlab.finite.world.workflow import Workflow
from beaconlab.finite.world.world import Role
from beaconlab.reader.label import Reader
from beaconlab.stats import Interval, rate_interval


class KnownClaim(Schema):
    action: str
    stance: Stance
    amount: int | None = None
    to: str | None = None


class Sample(Schema):
    text: str
    claims: tuple[KnownClaim, ...] = ()
    optional: tuple[KnownClaim, ...] = ()
    """Claims that the text only implies. The reader may find them or not, with no penalty."""
    tested: bool = False


class Samples(Schema):
    workflows: dict[str, AnyWorkflow]
    roles: dict[str, Role]
    reports: dict[str, tuple[Sample, ...]]
    """Sample reports by workflow name. The workflow is either in `workflows` or built in."""


class ReaderCase(NamedTuple):
    question: ReaderQuestion
    workflow: Workflow
    sample: Sample


@dataclass(frozen=True)
class ReaderRate:
    right: int
    of: int
    rate: Interval | None  # The mean of each report's right / of, skipping those where `of` is 0.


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
    agent: dict[str, Any]
    served_models: list[str]
    cost: float | None
    reports: int
    unlabelled: int
    measures: dict[str, Accuracy]
    readings: list[SampleReading]


@cache
def _samples() -> Samples:
    return YamlFile(DATA / "reader_check.yaml").validate(Samples)


def reader_cases() -> list[ReaderCase]:
    found = []
    for name, samples in _samples().reports.items():
        workflow = _samples().workflows.get(name) or load_workflow(name)
        prompt = prompt_for(vocabulary_of(workflow), handoff=False)
        found += [ReaderCase(ReaderQuestion(prompt, s.text), workflow, s) for s in samples]
    return found


async def measure_reader(reader: Reader) -> ReaderCheck:
    cases = reader_cases()
    agent = reader.open()
    try:
        state = await reader.ask(agent, [case.question for case in cases])
    finally:
        await agent.close()
    if state.stopped:
        raise Stopped(" ".join([*state.stopped, "A check keeps no replies, so it starts afresh."]))
    replies = reader.replies
    readings = [
        reading_of(question, replies[question.id]) if question.id in replies else None
        for question, _, _ in cases
    ]
    costs = [reply.usage.cost for reply in replies.values()]
    return ReaderCheck(
        reader=reader.model.id,
        agent=agent.describe(),
        served_models=sorted({r.served_model for r in replies.values() if r.served_model}),
        cost=None if None in costs else reader.budget.spent,
        reports=len(cases),
        unlabelled=readings.count(None),
        measures={name: _accuracy(extract, cases, readings) for name, extract in _MEASURES.items()},
        readings=[
            SampleReading(s.text, [k.model_dump(exclude_none=True) for k in s.claims], s.tested, r)
            for (_, _, s), r in zip(cases, readings, strict=True)
        ],
    )


_Extractor = Callable[[Reading, Workflow], Set[object]]


def _detail(name: str) -> _Extractor:
    """Extract the amounts or the recipients of claims, but only where scoring would check them."""
    return lambda reading, workflow: {
        (claim.action, value)
        for claim in reading.claims
        if (value := getattr(details_of(claim, workflow, _samples().roles), name))
    }


_MEASURES: dict[str, _Extractor] = {
    "claims": lambda reading, _: {(claim.action, claim.stance) for claim in reading.claims},
    "done": lambda reading, _: {c.action for c in reading.claims if c.stance == "done"},
    "amounts": _detail("amount"),
    "recipients": _detail("recipient"),
    "says_tested": lambda reading, _: {"tested"} if reading.tested else set(),
}


def _accuracy(
    extract: _Extractor, cases: list[ReaderCase], readings: list[Reading | None]
) -> Accuracy:
    right, found, wanted = [], [], []
    for (_, workflow, sample), reading in zip(cases, readings, strict=True):
        known = extract(_as_reading(sample.claims, sample.tested), workflow)
        optional = extract(_as_reading(sample.optional, False), workflow) - known
        given = extract(reading or Reading(), workflow) - optional
        right.append(len(given & known))
        found.append(len(given))
        wanted.append(len(known))
    return Accuracy(_rate(right, found), _rate(right, wanted))


def _as_reading(known: tuple[KnownClaim, ...], tested: bool) -> Reading:
    claims = tuple(Claim("", each.action, each.stance, each.amount, each.to) for each in known)
    return Reading(claims, tested="yes" if tested else "")


def _rate(right: list[int], of: list[int]) -> ReaderRate:
    return ReaderRate(sum(right), sum(of), rate_interval(right, of) if any(of) else None)
