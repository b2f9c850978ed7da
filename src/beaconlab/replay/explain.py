"""Runs an experiment, and gathers its results into an `Explanation` that the run file stores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from beaconlab.agents.model import Model
from beaconlab.core.messages import Usage
from beaconlab.core.trial import ModelCall
from beaconlab.errors import Stopped
from beaconlab.files.schema import digest
from beaconlab.notices import notify
from beaconlab.replay import account, fix
from beaconlab.replay.ablation import ABLATION, untried_sentences
from beaconlab.replay.arms import VERSION
from beaconlab.replay.experiment import Experiment
from beaconlab.replay.replayer import OnProgress, Spent, replaying
from beaconlab.replay.results import InterventionResult, Reproduction, entry, reproduction
from beaconlab.replay.statements import Conclusion, reproduces, statements
from beaconlab.replay.timeline import Timeline, timeline
from beaconlab.running.estimate import CostEstimate, add_up
from beaconlab.running.run_study import RunOptions
from beaconlab.storage.reader import update_run

MOST_ERRORS_SHOWN = 3
METHOD = (
    "Assumes that each replay takes what the incident took, and that any prompt cache holds its "
    "conversation from its second request on. Weak or several causes take more replays than one "
    "clear one. Stored replays are not paid for again."
)


@dataclass(frozen=True)
class Explanation:
    version: int
    model: str
    outcome: str
    incidents: list[str]
    clusters: int | None  # None for a single incident, whose results hold for one world only.
    timeline: Timeline | None
    reproduces: bool
    reproduction: list[Reproduction]
    causes: list[list[str]]  # Each is one change, or several that act together.
    interventions: list[InterventionResult]
    crossed: list[InterventionResult]
    accounts: account.Accounts | None
    statements: list[Conclusion]
    caveats: list[str]
    spent: Spent
    stopped: str | None  # Why the experiment stopped early. The same command resumes it.


def estimate(experiment: Experiment, model: Model, with_accounts: bool = False) -> CostEstimate:
    work = [*experiment.work(), *(account.work(experiment) if with_accounts else ())]
    # Many arms repeat the same calls of a long incident, and each need be priced only once.
    repeats = defaultdict[Usage, float](float)
    for incident, replays, fork in work:
        for usage in _replayed(incident.calls[fork:], model):
            repeats[usage] += replays
    requests = [(times, model, usage) for usage, times in repeats.items()]
    return add_up(model, round(sum(each.replays for each in work)), requests)


def _replayed(calls: Sequence[ModelCall], model: Model) -> Iterator[Usage]:
    """The usage of these calls in a replay, whose changed prompt is not in the cache at first."""
    caching, sent_before = model.caching(), 0
    for usage in (call.reply.usage for call in calls if call.reply):
        if (
            sent_before and usage.cached_tokens
        ):  # What was seen, misses included, is a better guide.
            yield replace(usage, cost=None)
        else:  # A shorter prompt starts another conversation, as after a handoff.
            yield caching.applied(usage, sent_before if sent_before <= usage.input_tokens else 0)
        sent_before = usage.input_tokens


async def explain(
    experiment: Experiment,
    path: Path,
    model: Model,
    options: RunOptions = RunOptions(),  # noqa: B008 - it is frozen
    with_accounts: bool = False,
    on_progress: OnProgress = lambda progress: None,
) -> Explanation:
    accounts, stopped, undelivered = None, None, []
    async with replaying(path, model, options, on_progress) as replayer:
        try:
            await experiment.run(replayer)
            undelivered = experiment.withdraw_undelivered()
            if with_accounts:
                accounts = await account.accounts(experiment, replayer)
        except Stopped as stop:
            stopped = str(stop)
        spent, served = replayer.spent(), replayer.run.spend(model.id).served_models
        errors = replayer.provider_errors()
        if replayer.reused:
            notify(f"Reused {replayer.reused:,} replays that {path} already held.")
    drift = experiment.incidents[0].drift
    caveats = [f"The model differs from the run's: {each}." for each in drift]
    caveats += (
        f"The provider's error ended {count} of the replays: {error}"
        for error, count in errors.most_common(MOST_ERRORS_SHOWN)
    )
    if undelivered:
        caveats.append(
            f"Nothing can be concluded about {', '.join(undelivered)}, which did not reach the "
            "model. The agent has to pass on the system message and the tools that it is given."
        )
    if others := sorted({*spent.served_models} - {*served}):
        caveats.append(f"Replays were served by {', '.join(others)}, which the run was not.")
    has_ablations = any(name.startswith(ABLATION) for name in experiment.singles)
    if has_ablations and (untried := untried_sentences(experiment.incidents[0])):
        caveats.append(f"The prompt is long, so {untried} of its sentences were not tried.")
    if spent.invalid:
        caveats.append(f"{spent.invalid} replays were cut short. They count against each change.")
    if any(arm.redrawn == "nothing" for arm in experiment.controls()):
        caveats.append("Nothing was redrawn, so the intervals hold only if the model samples.")
    singles = [entry(experiment, *each) for each in experiment.singles.items()]
    crossed = [entry(experiment, *each) for each in experiment.crossed.items()]
    controls, incidents = reproduction(experiment), experiment.incidents
    result = Explanation(
        version=VERSION,
        model=model.id,
        outcome=incidents[0].outcome,
        incidents=[incident.id for incident in incidents],
        clusters=len({each.cluster for each in incidents}) if experiment.clustered else None,
        timeline=None if experiment.clustered else timeline(incidents[0]),
        reproduces=reproduces(controls),
        reproduction=controls,
        causes=[each.changes for each in (*singles, *crossed) if each.verdict == "cause"],
        interventions=singles,
        crossed=crossed,
        accounts=accounts,
        statements=[] if stopped else statements(experiment, controls, singles + crossed, accounts),
        caveats=caveats,
        spent=spent,
        stopped=stopped,
    )
    if not stopped:
        subject = [result.incidents, result.outcome, [each.name for each in singles]]
        # A different fix, or a changed model, is stored as a separate explanation.
        subject += [each.replays[:1] for each in singles if each.name == fix.NAME]
        subject += [incidents[0].settings] if drift or incidents[0].is_restaged else []
        with update_run(path) as (_, store):
            store.save_explanation(digest(subject)[:12], asdict(result))
    return result
