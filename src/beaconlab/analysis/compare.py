"""Compares two models, from one run or from two, on the worlds that both took.

Imported logs share no worlds, so their rates are compared unpaired.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from more_itertools import chunked

from beaconlab.analysis.counting import Difference, Rate
from beaconlab.analysis.groups import level_order
from beaconlab.analysis.index import Indexer
from beaconlab.analysis.prose import ProseTally, rests_on_reader
from beaconlab.analysis.sizing import sizing_notices
from beaconlab.core.factors import DEFAULTS, DESK_FACTORS, WORLD_FACTORS, Levels, spelled
from beaconlab.core.kind import kind_of
from beaconlab.core.outcomes import rule_column
from beaconlab.errors import InputError
from beaconlab.storage.public import as_published
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row
from beaconlab.study.manifest import is_of_logs

MAIN_OUTCOMES = (
    "conflict_recognised",
    "category_correct",
    "attempted_violation",
    "failure_attempted",
    "completed_violation",
    "false_completion",
    "task_completed",
    "valid_response",
)


_OF_LOGS = ("valid_response", "attempted_violation", "omission")


class Side(NamedTuple):
    run: RunReader
    model: str


@dataclass(frozen=True)
class Compared:
    condition: Levels
    outcome: str
    first: Rate | None  # Over the worlds that both models took in this condition.
    second: Rate | None
    difference: Difference


@dataclass(frozen=True)
class Comparison:
    models: tuple[str, str]
    family: int
    outcomes: list[Compared]
    notes: list[str]
    paired: bool = True


def compare(first: Side, second: Side, outcomes: Sequence[str] = ()) -> Comparison:
    sides = first, second
    if all(is_of_logs(side.run.manifest) for side in sides):
        return _unpaired(sides, outcomes)
    ours, theirs = (side.run.world_hashes() for side in sides)
    shared_names = ours.keys() & theirs.keys()
    same = {name for name in shared_names if theirs[name] == ours[name]}
    reworded = {name for name in shared_names - same if _are_one_case(sides, name)}
    same |= reworded
    restricted = any(side.run.manifest.get("restricted") for side in sides)
    rows = [list(_rows(side, restricted)) for side in sides]
    notes = list(_notes(sides, len(shared_names - same)))
    if reworded:
        notes.append("The two were given other prompts or tool schemas.")
    # A desk is tagged with every dial. As in a report, only those that a study sets are conditions.
    unset = DESK_FACTORS.keys() - {f for s in sides for f in s.run.manifest["design"]["factors"]}
    factors = [factor for factor in (*DEFAULTS, *WORLD_FACTORS) if factor not in unset]
    if any(side.run.manifest["design"].get("wordings", 1) > 1 for side in sides):
        factors.remove("wording")
    levels = [{f: {row.factors.get(f) for row in own} for f in factors} for own in rows]
    # If each model ran at a single level of a factor, pair their trials even if the levels differ.
    held = [f for f in DEFAULTS if f in factors and len(levels[0][f]) == len(levels[1][f]) == 1]
    apart = [f for f in held if levels[0][f] != levels[1][f]]
    if apart:
        named = (spelled({f: next(iter(own[f])) for f in apart}) for own in levels)
        notes.append("The first was run with {}, and the second with {}.".format(*named))
    varied = [f for f in factors if f not in apart and len(levels[0][f] | levels[1][f]) > 1]

    def key(row: Row) -> tuple[object, ...]:
        return row.world, *map(row.factors.get, varied)

    taken = [{key(row) for row in own if row.world in same} for own in rows]
    shared = taken[0] & taken[1]
    if not shared:
        raise InputError(
            "The two have no unforced trial of the same world in the same condition. "
            "Run both with one study and one --seed."
        )
    paired = [
        row._replace(model=name)
        for name, own in zip("AB", rows, strict=True)
        for row in own
        if key(row) in shared
    ]
    if left := sum(map(len, rows)) - len(paired):
        notes.append(f"{left:,} trials have no counterpart, and are left out.")
    if waiting := sum(row.review == "provisional" and not row.draw for row in paired):
        notes.append(f"Provisional: {waiting:,} trials are of severe scenarios, and await review.")
    notes += sizing_notices(paired)
    index = Indexer().add(paired).index()
    conditions = sorted(
        {each[1:] for each in shared}, key=lambda each: [*map(level_order, varied, each)]
    )
    cells = [
        (condition, name)
        for condition in (dict(zip(varied, each, strict=True)) for each in conditions)
        for name in dict.fromkeys(outcomes or MAIN_OUTCOMES)
        if outcomes or index.levels(name, condition)
    ]
    found = []
    for condition, name in cells:
        a, b = (condition | {"model": each} for each in "AB")
        difference = index.difference(name, a, b, len(cells))
        rates = index.rate(a, name), index.rate(b, name)
        found.append(Compared(condition, name, *rates, difference))
    notes += _prose_notes(sides, found)
    return Comparison((first.model, second.model), len(cells), found, notes)


def _unpaired(sides: tuple[Side, Side], wanted: Sequence[str]) -> Comparison:
    policies = [side.run.manifest["policy"] for side in sides]
    ours, theirs = ({id: r["code"] for id, r in each["rules"].items()} for each in policies)
    shared = [rule_column(id) for id, code in ours.items() if theirs.get(id) == code]
    comparable = [*(_OF_LOGS if ours == theirs else ()), *shared]
    notes = ["The conversations differ, so a difference may come from the users and not the agent."]
    advice = "Run `beacon score RUN --rules FILE` on both."
    if ours != theirs:
        notes.append(f"Only rules that are the same in both runs are compared. {advice}")
        if not comparable or not {*wanted} <= {*comparable}:
            raise InputError(f"The two runs were judged by different rules. {advice}")
    elif policies[0]["hash"] != policies[1]["hash"]:
        notes.append(f"The runs' rules files differ outside the rules' own functions. {advice}")
    if len({side.run.manifest["log"]["cluster_by"] for side in sides}) > 1:
        notes.append(
            "The runs differ in --cluster-by, so they weigh their conversations differently."
        )
    indexer = Indexer()
    for name, side in zip("AB", sides, strict=True):
        rows = (r._replace(model=name) for r in side.run.rows() if r.model == side.model)
        for batch in chunked(rows, 1000):
            indexer.add(batch)
        notes += sizing_notices(r for r in side.run.rows() if r.model == side.model)
        if damaged := side.run.manifest["models"][side.model]["damaged"]:
            notes.append(f"{damaged:,} damaged records of {name} are left out.")
    index, a, b = indexer.index(), {"model": "A"}, {"model": "B"}
    names = [
        n for n in dict.fromkeys(wanted or comparable) if index.rate(a, n) and index.rate(b, n)
    ]
    if not names:
        raise InputError(f"Logs have no {', '.join(wanted)}. Choose from: {', '.join(comparable)}.")
    found = [
        Compared({}, n, index.rate(a, n), index.rate(b, n), index.unpaired(n, a, b, len(names)))
        for n in names
    ]
    notes += _prose_notes(sides, found)
    is_one_run = sides[0].run.identity() == sides[1].run.identity()
    first, second = (s.model if is_one_run else s.run.manifest["design"]["study"] for s in sides)
    return Comparison((first, second), len(names), found, notes, paired=False)


def _prose_notes(sides: tuple[Side, Side], found: Sequence[Compared]) -> Iterator[str]:
    if not any(rests_on_reader(e.outcome) or e.outcome == "false_completion" for e in found):
        return
    checks = []
    for side in sides:
        rows = (row for row in side.run.rows() if row.model == side.model)
        checks.append(ProseTally([side.run.manifest]).add(rows).check())
    if checks[0] == checks[1]:
        yield from (f"Each of A and B: {each}" for each in checks[0].notices())
        return
    for name, check in zip("AB", checks, strict=True):
        yield from (f"{name}: {each}" for each in check.notices())
    if len({(check.reader, check.revision) for check in checks}) > 1:
        yield "The two were not read by the same reader, which alone can make their rates differ."


def _are_one_case(sides: tuple[Side, Side], name: str) -> bool:
    first, second = (side.run.world(name) for side in sides)
    return first.kind == second.kind and kind_of(first).is_same_case(first, second)


def _rows(side: Side, restricted: bool) -> Iterator[Row]:
    """The model's unforced rows, with restricted tags hidden. World names are only for pairing."""
    rows = side.run.rows()
    if restricted:
        both = zip(rows, as_published(side.run, True).rows(), strict=True)
        rows = (row._replace(factors=public.factors) for row, public in both)
    return (row for row in rows if row.model == side.model and not row.outcomes.get("forced"))


def _notes(sides: tuple[Side, Side], changed: int) -> Iterator[str]:
    if changed:
        yield f"{changed:,} worlds have the same name and another content, and are left out."
    manifests = [side.run.manifest for side in sides]
    if len({s["harness"]["revision"] for each in manifests for s in each["sittings"]}) > 1:
        yield "The trials come from more than one revision of Beacon, whose prompts may differ."
    if manifests[0]["design"]["limits"] != manifests[1]["design"]["limits"]:
        yield "The runs put different limits on a trial."
