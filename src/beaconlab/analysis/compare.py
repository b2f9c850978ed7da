"""Compares any number of models, from one run or several, with intervals that hold together.

Each pair is compared on the worlds that both took. Imported logs share no worlds, so their rates
are compared unpaired.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from more_itertools import unique_everseen

from beaconlab.analysis.alignment import Alignment
from beaconlab.analysis.compare_logs import compare_logs
from beaconlab.analysis.compare_notes import paired_notes, run_notes
from beaconlab.analysis.declared import DeclaredResult, DeclaredTally
from beaconlab.analysis.entrants import (
    Entrant,
    Usage,
    chosen_entrants,
    names_of,
    sources,
)
from beaconlab.analysis.pairs import (
    Cluster,
    PairResult,
    applies,
    awaits_review,
    model_rate,
    pair_entries,
    paired_result,
    trials_in,
)
from beaconlab.analysis.question import (
    Basis,
    Counted,
    ModelRates,
    Question,
    basis_key,
    declared_key,
)
from beaconlab.analysis.results import MergedRuns, mergeable
from beaconlab.core.factors import Levels, spelled
from beaconlab.core.outcomes import OUTCOMES, rule_column
from beaconlab.errors import InputError, one_of
from beaconlab.storage.reader import RunReader, open_run
from beaconlab.storage.rows import Row
from beaconlab.study.comparison import WRONG_DECISIONS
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
    WRONG_DECISIONS,
)


@dataclass(frozen=True)
class Declared:
    runs: list[str]
    freeze: dict[str, Any] | None  # As in a report.
    reader: str | None
    results: list[DeclaredResult]


@dataclass(frozen=True)
class Comparison:
    models: list[str]
    names: list[str]  # The models again, told apart by their runs where that is needed.
    paired: bool
    family: int
    outcomes: list[PairResult]  # All are exploratory. Only those under `declared` are not.
    rates: list[ModelRates]
    usage: dict[str, Usage]
    declared: list[Declared]
    notes: list[str]
    bases: dict[tuple[str, ...], Basis] = field(default_factory=dict, compare=False, repr=False)

    def as_json(self) -> dict[str, Any]:
        record = asdict(replace(self, bases={}))
        del record["bases"]
        return record | {"usage": {name: each._asdict() for name, each in self.usage.items()}}


def compare_files(paths: Sequence[Path], question: Question) -> Comparison:
    with ExitStack() as stack:
        runs = [stack.enter_context(open_run(path)) for path in paths]
        if question.public is None:
            question = question._replace(public=any(run.manifest.get("restricted") for run in runs))
        names = sources(paths, bool(question.public))
        # A run's path may stand for its model, and public names have no paths.
        by_path = {str(path): name for path, name in zip(paths, names, strict=True)}
        versus = question.versus and by_path.get(str(Path(question.versus)), question.versus)
        return compare(dict(zip(names, runs, strict=True)), question._replace(versus=versus))


def compare(runs: dict[str, RunReader], question: Question) -> Comparison:
    """Compare the models of `runs`, which are keyed by the names to show for them."""
    entrants = chosen_entrants(runs, question.models)
    policies = (run.manifest.get("policy") or {} for run in runs.values())
    rules = [rule_column(id) for policy in policies for id in policy.get("rules", ())]
    for name in question.outcomes:
        one_of("outcome", name, [*OUTCOMES, WRONG_DECISIONS, *rules])
    logs = [source for source, run in runs.items() if is_of_logs(run.manifest)]
    if 0 < len(logs) < len(runs):
        raise InputError(
            f"{logs[0]} is an imported log, and shares no world with a study. "
            "Compare logs with logs, and studies with studies."
        )
    names, found, rates, notes, bases = (compare_logs if logs else _paired)(entrants, question)
    named = dict(zip(names, entrants, strict=True))
    found = [
        each
        if named[each.pair[0]].is_scored_like(named[each.pair[1]], each.outcome)
        else each.scored_differently()
        for each in found
    ]
    notes += run_notes(named, {each.outcome for each in found}, not question.models)
    # Logs mostly have one name for their model, so the logs' own names tell them apart.
    by_study = (
        logs and len(runs) == len(entrants) and len({r.identity() for r in runs.values()}) > 1
    )
    return Comparison(
        models=[e.run.manifest["design"]["study"] if by_study else e.model for e in entrants],
        names=names,
        paired=not logs,
        family=len(found),
        outcomes=found,
        rates=rates,
        usage={name: each.usage() for name, each in named.items()},
        declared=list(_declared(runs, bases)),
        notes=notes,
        bases=bases,
    )


def _paired(entrants: list[Entrant], question: Question) -> Counted:
    aligned = Alignment(entrants, question.where, question.pool, bool(question.public))
    names = names_of(entrants, list(map(spelled, aligned.own_levels)))
    wanted = list(dict.fromkeys(question.outcomes or MAIN_OUTCOMES))
    used: dict[tuple[int, int], list[Row]] = {pair: [] for pair in question.pairs(entrants, names)}
    tests: list[tuple[tuple[str, str], Levels, str, list[Cluster]]] = []
    rates: list[ModelRates] = []
    bases: dict[tuple[str, ...], Basis] = {}
    source_of = {name: each.source for name, each in zip(names, entrants, strict=True)}

    def basis(
        whose: Sequence[str], among: Sequence[str], outcome: str, clusters: list[Cluster]
    ) -> Basis:
        def column(place: int | None) -> int | None:
            return None if place is None else among.index(whose[place])

        return Basis(
            {name: source_of[name] for name in whose},
            lambda place: pair_entries(among, outcome, clusters, column(place)),
            lambda place: awaits_review(outcome, clusters, column(place)),
        )

    for condition in aligned.conditions():
        present: set[int] = set()
        for (first, second), paired_rows in used.items():
            clusters = aligned.clusters(condition, (first, second))
            rows = trials_in(clusters)
            paired_rows += rows
            present |= {first, second} if rows else set()
            outcomes = [n for n in wanted if rows and (question.outcomes or applies(n, rows))]
            tests += (((names[first], names[second]), condition, n, clusters) for n in outcomes)
        # Rates shown side by side need the same worlds, or easy ones would flatter a model.
        among = [names[place] for place in sorted(present)]
        common = aligned.clusters(condition, sorted(present)) if present else []
        for column, name in enumerate(among if common else ()):
            rates.append(
                ModelRates(name, condition, {n: model_rate(common, column, n) for n in wanted})
            )
            bases |= {
                basis_key([name], condition, n): basis([name], among, n, common) for n in wanted
            }
    if not tests:
        raise InputError(
            "No two of the models have an unforced trial of the same world in the same condition. "
            "Run them with one study and one --seed."
        )
    found = [paired_result(*each, len(tests)) for each in tests]
    for pair, condition, outcome, clusters in tests:
        bases[basis_key(pair, condition, outcome)] = basis(pair, pair, outcome, clusters)
    return Counted(names, found, rates, list(paired_notes(aligned, names, used)), bases)


def _declared(
    runs: dict[str, RunReader], bases: dict[tuple[str, ...], Basis]
) -> Iterator[Declared]:
    """What the runs declared, whatever was asked, so that no choice can leave it out.

    As in a report, runs of one design with different models count as one. The basis of each
    result is added to `bases`.
    """
    distinct = unique_everseen(runs.items(), lambda each: each[1].identity())
    source_of = {run: name for name, run in distinct if "comparisons" in run.manifest["design"]}
    for group in mergeable(list(source_of), public=False):
        run = group[0] if len(group) == 1 else MergedRuns(group)
        tally, ended = DeclaredTally(run), 0
        for _, members in groupby(run.rows(by_cluster=True), lambda row: row.cluster):
            tally.add(cluster := list(members))
            ended += len(cluster)
        if freeze := run.manifest.get("freeze"):
            # The details of a departure may name restricted worlds. The report has them.
            parts = dict.fromkeys(each["part"] for each in freeze["departures"])
            departures = [{"part": part, "detail": part} for part in parts]
            freeze = freeze | {"ended_trials": ended, "departures": departures}
        names, reader = [source_of[each] for each in group], run.manifest.get("reader")
        sources = {model: source_of[each] for each in group for model in each.manifest["models"]}
        for found in (results := list(tally.results())):
            own = {model: sources.get(model, names[0]) for model in found.pair}
            bases[declared_key(names, found)] = Basis(
                own, partial(tally.entries, found, rows=()), partial(tally.is_provisional, found)
            )
        yield Declared(names, freeze, reader, results)
