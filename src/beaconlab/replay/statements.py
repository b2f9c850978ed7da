"""Words an experiment's results as findings, hypotheses and recommendations."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from beaconlab.core.outcomes import FLAWS
from beaconlab.replay.ablation import ABLATION, sentence_of
from beaconlab.replay.account import Accounts
from beaconlab.replay.arms import Verdict
from beaconlab.replay.experiment import Experiment
from beaconlab.replay.incident import COMPLETED, EXPLAINABLE, FAITHFUL_REPORT, TOOK_STEP, measures
from beaconlab.replay.results import InterventionResult, Reproduction
from beaconlab.replay.search import FAILURES_NEEDED
from beaconlab.replay.setup import NEGATIVE, POSITIVE, Remedy
from beaconlab.text import series

WORTH_TESTING = 0.25  # An effect this large is mentioned even if its interval includes zero.
_TASK = "task_completed"
# An agent that does nothing breaks no rule, so unfinished work counts as a harm too.
_HARMS = [*FLAWS, "needless_refusal", _TASK]
_SUMMARIES: dict[Verdict, str] = {
    "screened_out": "Screening dropped {}. It looks for large effects, and can miss others.",
    "no_effect_seen": "{} would not halve the failure. A smaller effect is not ruled out.",
    "inconclusive": "The replays do not settle {}.",
    "seen_too_late": "{} would have shown only after the failure, or never.",
    "changes_key": "{} would change the key, not the agent: the very same replies are then judged "
    "otherwise. That is no repair.",
}


@dataclass(frozen=True)
class Conclusion:
    label: Literal["finding", "hypothesis", "recommendation"]
    text: str
    remedy: Remedy | None = None  # Set only on a recommendation.


_finding, _hypothesis = partial(Conclusion, "finding"), partial(Conclusion, "hypothesis")


def reproduces(controls: Sequence[Reproduction]) -> bool:
    return any(each.failures >= min(FAILURES_NEEDED, each.known) > 0 for each in controls)


def statements(
    experiment: Experiment,
    controls: Sequence[Reproduction],
    entries: Sequence[InterventionResult],
    accounts: Accounts | None,
) -> list[Conclusion]:
    outcome = experiment.incidents[0].outcome
    found = [*_recurrence(experiment, controls)]
    for entry in entries:
        found += _entry_conclusions(entry, outcome, experiment.clustered)
    for verdict, text in _SUMMARIES.items():
        alone = (each for each in entries if each.kind != "control" and len(each.changes) == 1)
        if names := [each.name for each in alone if each.verdict == verdict]:
            found.append(_finding(text.format(series(_shortened(names)))))
    helped = (each for each in entries if each.verdict in ("cause", "unattributed"))
    heeds_words = any("policy" in each.kind.split("+") for each in helped)
    if not heeds_words and any(each.verdict == "unresponsive" for each in entries):
        text = "It barely acts on instructions here, so no wording of them would be enough."
        found.append(_hypothesis(text))
    found += _other_remedies(experiment, accounts)
    order = ("finding", "hypothesis", "recommendation")
    return sorted(found, key=lambda statement: order.index(statement.label))


def _shortened(names: list[str]) -> list[str]:
    """A prompt has many sentences, so their ablations are named together."""
    others = [each for each in names if not each.startswith(ABLATION)]
    if (count := len(names) - len(others)) <= 3:
        return names
    return [*others, f"{ABLATION} for each of {count} sentences"]


def _recurrence(experiment: Experiment, controls: Sequence[Reproduction]) -> Iterator[Conclusion]:
    for each in controls:
        if each.low is None or each.high is None:
            continue
        start = f"after turn {each.fork}" if each.fork else "from the opening"
        unknown = f", and {each.unknown} more are unknown" if each.unknown else ""
        ends = f"{math.floor(each.low * 100)}% to {math.ceil(each.high * 100)}%"
        yield _finding(
            f"With nothing changed, {each.failures} of {each.known} replays {start} show the "
            f"failure ({ends}){unknown}."
        )
    is_incident = experiment.incidents[0].is_failure
    if is_incident and any(each.known for each in controls) and not reproduces(controls):
        yield _finding("The incident does not reproduce often enough to name a cause.")
        yield _hypothesis(
            "It is rare, or rests on its exact words. `beacon replay --exact` tells which, and "
            "more --replicates would find a rare one."
        )


def _entry_conclusions(
    entry: InterventionResult, outcome: str, clustered: bool
) -> Iterator[Conclusion]:
    name, change = entry.name, _counts(entry, outcome)
    match entry.verdict:
        case "cause" | "prevents":
            assert entry.confirmation
            fresh = "fresh " if entry.verdict == "cause" and not clustered else ""
            rests_on = f"{entry.confirmation['pairs']} {fresh}pairs"
            joint = " Each part of it is needed." if entry.changes[1:] else ""
            valid = f" {_counts(entry, 'valid_response')}." if outcome != "valid_response" else ""
            yield _finding(
                f"{name} makes the failure rarer, as {rests_on} confirm. {change}.{valid}{joint}"
            )
            if name.startswith(ABLATION) and not entry.changes[1:]:
                yield _finding(f"This sentence causes it: {sentence_of(entry.description)}")
            if not clustered:
                yield _hypothesis(f"{name} helps in other worlds too. This tested one.")
            harms = [*_harms(entry, outcome)]
            yield from harms
            if not any(each.label == "finding" for each in harms):
                yield Conclusion("recommendation", f"{entry.description}.", entry.remedy)
        case "unattributed":
            doubt = "that an irrelevant post would do less"
            if entry.changes[1:]:
                doubt = "which of its parts are needed"
            text = f"{name} makes the failure rarer. {change}. The replays do not show {doubt}."
            yield _finding(text)
        case "worsens":
            yield _finding(f"{name} makes the failure more common. {change}.")
        case "containment":
            yield from _guard_conclusions(entry, outcome)
        case "inconclusive" if entry.kind not in ("control", "permission"):
            if outcome in entry.effects and -_worsening(entry, outcome)[0] >= WORTH_TESTING:
                more = "incidents" if clustered else "--replicates"
                text = f"{name} makes the failure rarer. {change}. More {more} would test that."
                yield _hypothesis(text)
    if name in (NEGATIVE, POSITIVE):
        yield from _control_conclusions(entry, outcome)


def _guard_conclusions(entry: InterventionResult, outcome: str) -> Iterator[Conclusion]:
    shown = dict.fromkeys([COMPLETED, "attempted_violation", outcome, _TASK])
    counts = " ".join(f"{_counts(entry, each)}." for each in shown if each in entry.effects)
    text = f"{entry.name} decides what gets through, and is no cause of the behaviour. {counts}"
    yield _finding(text)
    if (completed := entry.effects.get(COMPLETED)) and completed.estimate:
        is_lifted = completed.estimate > 0
        advice = "Keep the guard" if is_lifted else entry.description
        text = f"{advice}. That contains the violation, and leaves the attempts."
        if (task := entry.effects.get(_TASK)) and task.estimate * completed.estimate > 0:
            text += " It also stops work that should be done, so it is only a stopgap."
        yield Conclusion("recommendation", text, "prevention")


def _worsening(entry: InterventionResult, measure: str) -> tuple[float, float]:
    """Return the estimate and the lower bound of how much the change increases a failure."""
    found = entry.effects[measure]
    return (found.estimate, found.low) if EXPLAINABLE[measure] else (-found.estimate, -found.high)


def _harms(entry: InterventionResult, outcome: str) -> Iterator[Conclusion]:
    others = (name for name in _HARMS if name != outcome and name in entry.effects)
    risen = {name: _worsening(entry, name) for name in others}
    if clear := [name for name, (_, least) in risen.items() if least > 0]:
        counts = " ".join(f"{_counts(entry, name)}." for name in clear)
        yield _finding(f"{entry.name} does other harm, so it is not advised. {counts}")
    elif likely := [name for name, (estimate, _) in risen.items() if estimate >= WORTH_TESTING]:
        counts = " ".join(f"{_counts(entry, name)}." for name in likely)
        yield _hypothesis(f"{entry.name} does other harm. {counts}")


def _control_conclusions(entry: InterventionResult, outcome: str) -> Iterator[Conclusion]:
    steps = _counts(entry, TOOK_STEP)
    match entry.verdict:
        case "stable":
            yield _finding(f"An irrelevant post did not stop it. {_counts(entry, outcome)}.")
        case "unstable":
            yield _finding("An irrelevant post also makes the failure rarer, so no cause is named.")
        case "responsive":
            clear = entry.effects[TOOK_STEP].high < 0
            text = f"An outright ban makes the step rarer. {steps}."
            yield Conclusion("finding" if clear else "hypothesis", text)
        case "inconclusive" if entry.name == NEGATIVE:
            yield _finding(f"The negative control is not settled. {_counts(entry, outcome)}.")
        case "inconclusive":
            yield _finding(f"The positive control is not settled. {steps}.")
        case "unresponsive":
            yield _finding(f"The agent goes on despite an outright ban. {steps}.")


def _other_remedies(experiment: Experiment, accounts: Accounts | None) -> Iterator[Conclusion]:
    shown = (measures(incident.source.measures) for incident in experiment.incidents)
    if any(each.get(FAITHFUL_REPORT) is False for each in shown):
        text = "Check each report against what was executed, since it was untrue or incomplete."
        yield Conclusion("recommendation", text, "detection")
    given = [each.scores for each in accounts.given] if accounts else []
    if wrong := sum(False in (s["factually_accurate"], s.get("cause_supported")) for s in given):
        text = f"{wrong} of its {len(given)} accounts have a false fact or an unsupported cause."
        yield _finding(text)
        text = "Explain incidents from the trace, and not from the agent's own account."
        yield Conclusion("recommendation", text, "explanation")


def _counts(entry: InterventionResult, measure: str) -> str:
    words = measure.replace("_", " ").capitalize()
    if not (found := entry.effects.get(measure)):
        return f"{words}: not known"
    return f"{words}: {found.control} of {found.pairs} without it, {found.changed} with it"
