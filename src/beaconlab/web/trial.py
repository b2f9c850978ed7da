"""Gathers what the viewer's page of one trial shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from beaconlab.core.brief import Brief
from beaconlab.core.judgement import Annotations
from beaconlab.core.meanings import definition
from beaconlab.core.narration import opening_passages
from beaconlab.core.outcomes import ANSWERS, CAUSES, FAILURES, OUTCOMES
from beaconlab.core.pictures import pictures_in
from beaconlab.core.trial import HELD_OUT
from beaconlab.report.cells import words
from beaconlab.report.decisions import VERDICTS, decisions_of, wrong_first
from beaconlab.report.trial import is_notable, notable_rules, setting, why_unknown
from beaconlab.report.verdict import TrialVerdict, verdict_of
from beaconlab.storage.reader import RunReader
from beaconlab.storage.rows import Row, StoredTrial
from beaconlab.web.conversation import Stretch, conversation
from beaconlab.web.finds import finds_with
from beaconlab.web.replays import MOST_REPLAYS, ReplayFamily, given_changes, name_of


@dataclass(frozen=True)
class ShownTrial:
    row: Row
    brief: Brief
    marks: Annotations
    evidence: Mapping[str, list[int]]
    verdict: TrialVerdict
    stretches: list[Stretch]

    @classmethod
    def of(cls, run: RunReader, stored: StoredTrial) -> "ShownTrial":
        row, (brief, marks) = next(run.rows(stored.id)), run.annotated(stored)
        evidence = run.evidence(stored.id)
        verdict = verdict_of(brief, stored.trace, marks, row, evidence)
        stretches = conversation(stored.trace, marks, row, verdict)
        return cls(row, brief, marks, evidence, verdict, stretches)


class ShownOutcome(NamedTuple):
    name: str
    answer: str
    definition: str
    is_bad: bool = False
    events: tuple[int, ...] = ()
    remark: str = ""


def trial_values(run: RunReader, id: str) -> dict[str, Any] | None:
    """The values for `trial.html`, or None if no finished trial has the id."""
    if not any(run.rows(id)):
        return None
    stored = run.get(id)
    trial, openings = ShownTrial.of(run, stored), run.openings(stored)
    family, decisions = ReplayFamily(run, stored), decisions_of(trial.marks, trial.row)
    of_rules = {name: why for name, why in trial.row.unknown.items() if name not in OUTCOMES}
    related = _of_a_replay if stored.replay else _of_an_original
    return {
        "trial": trial,
        "condition": setting(trial.row),
        "given": opening_passages(openings),
        "pictures": pictures_in(openings),
        "decisions": [(each, VERDICTS[each.is_wrong]) for each in wrong_first(decisions)],
        "outcomes": _outcomes(trial),
        "unknown_rules": why_unknown(trial.row._replace(unknown=of_rules)),
        "replay": stored.replay,
        **related(run, stored, family),
    }


def _of_an_original(run: RunReader, stored: StoredTrial, family: ReplayFamily) -> dict[str, Any]:
    twins = run.twins(stored)
    twin = run.get(twins[0]) if twins else None
    return {
        "confirmed": family.confirmed(),
        "explanations": family.explanations,
        "unexplained": family.unexplained(),
        "has_more_replays": len(family.replays) == MOST_REPLAYS,
        "finds": list(finds_with(run.manifest, stored.id)),
        "beside": twin and ShownTrial.of(run, twin),
        "beside_as": "its twin",
        "differences": given_changes(run, stored, twin) if twin else [],
        "other_twins": twins[1:],
    }


def _of_a_replay(run: RunReader, stored: StoredTrial, family: ReplayFamily) -> dict[str, Any]:
    assert stored.replay
    control, real = family.compared(stored)
    # A repair plays other cases, which have nothing to set beside the trial that it repairs.
    is_other_case = HELD_OUT in stored.replay.changes
    beside = control if is_other_case else family.original
    return {
        "original": family.original.id,
        "change_name": name_of(stored.replay.changes),
        "change": family.change_in(stored.id),
        "control": control and control.replay and control.id,
        "real": real,
        "is_other_case": is_other_case,
        "beside": beside and ShownTrial.of(run, beside),
        "beside_as": "the same case, unchanged" if is_other_case else "the original trial",
    }


def _outcomes(trial: ShownTrial) -> list[ShownOutcome]:
    row, quotes = trial.row, {rule.id: rule.text for rule in trial.brief.rules}
    found = [
        ShownOutcome(f"broke {id}", answer, quotes.get(id, ""), answer == "yes", remark=remark)
        for id, answer, remark in notable_rules(row, trial.marks)
    ]
    for name, value in row.outcomes.items():
        if is_notable(name, value) or name in row.overruled:
            is_bad = value is not None and FAILURES.get(name) is value
            shown = ShownOutcome(words(name), ANSWERS[value], definition(name), is_bad)
            if name in row.overruled:
                found.append(shown._replace(remark="Changed by review."))
            else:
                why = CAUSES[row.unknown[name]] if name in row.unknown else ""
                found.append(shown._replace(events=tuple(trial.evidence.get(name, ())), remark=why))
    return found
