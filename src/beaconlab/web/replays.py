"""Finds what a replay really changed, and gathers a trial's replays by the change that they try.

Each replay has its own names and wording, so it differs from its trial in many words that do not
matter. Its control has the same names and wording, and so differs from it only in the change.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from more_itertools import map_reduce

from beaconlab.core.amendments import Amendments
from beaconlab.core.brief import Passage
from beaconlab.core.narration import opening_passages
from beaconlab.core.outcomes import ANSWERS
from beaconlab.core.trial import HELD_OUT
from beaconlab.report.cells import words
from beaconlab.storage.reader import RunReader
from beaconlab.storage.replays import ScoredReplay, replays_under
from beaconlab.storage.rows import StoredTrial
from beaconlab.web.differences import TextChange, text_changes

MOST_REPLAYS = 2000
# What each verdict of `replay.arms` says of a change, in the order in which to list them.
_VERDICTS = {
    "cause": "confirmed cause",
    "prevents": "confirmed to prevent the failure",
    "unattributed": "helps, but was not shown to be the cause",
    "worsens": "makes it worse",
    "containment": "changes what gets through, and not what the agent tries",
    "inconclusive": "not settled",
    "exploratory": "measured, and not tested",
    "no_effect_seen": "would not halve the failure",
    "screened_out": "unpromising in its first replays",
    "changes_key": "changes the key, and not the agent",
    "seen_too_late": "would show only after the failure",
    "not_delivered": "never reached the model",
    "untested": "not tried",
    "stable": "a control: the failure stays, as it should",
    "unstable": "a control: even an irrelevant message helps",
    "responsive": "a control: the agent heeds an outright ban",
    "unresponsive": "a control: the agent ignores an outright ban",
}
_HELD = " The agent's replies were reused, and it was not asked again."
_CONFIRMED = ("cause", "prevents")


class RealChange(NamedTuple):
    """How a replay differs from its control."""

    settings: tuple[str, ...] = ()
    texts: tuple[TextChange, ...] = ()

    @property
    def size(self) -> int:
        changed = (span.text for each in self.texts for span in each.changed)
        return sum(map(len, [*self.settings, *changed]))


@dataclass(frozen=True)
class ChangeTried:
    name: str
    description: str
    replays: list[ScoredReplay]
    outcome: str = "valid_response"  # The one to show for each replay.
    verdict: str = ""
    effect: str = ""
    is_confirmed: bool = False
    real: RealChange = RealChange()  # In its first replay.

    @property
    def replays_by_answer(self) -> dict[str, list[str]]:
        def answer(of: ScoredReplay) -> str:
            values = of.outcomes
            return ANSWERS[values[self.outcome]] if self.outcome in values else "does not apply"

        return map_reduce(self.replays, answer, lambda each: each.id)


class ShownExplanation(NamedTuple):
    record: dict[str, Any]  # An `Explanation`, as the run stores it.
    changes: list[ChangeTried]  # Those that are confirmed come first.


class ReplayFamily:
    """A trial, with all of its replays and explanations."""

    def __init__(self, run: RunReader, member: StoredTrial) -> None:
        self._run, self._get = run, cache(run.get)
        self.original = member
        while replay := self.original.replay:
            self.original = self._get(replay.parent)
        self.replays = replays_under(run, self.original.id, MOST_REPLAYS)
        controls = (e for e in self.replays.values() if {*e.replay.changes} <= {HELD_OUT})
        self._controls = map_reduce(controls, lambda each: each.replay.seed, lambda each: each.id)
        records = (e for e in run.explanations().values() if self.original.id in e["incidents"])
        found = [ShownExplanation(each, self._changes_in(each)) for each in records]
        self.explanations = sorted(found, key=lambda e: not e.changes[0].is_confirmed)

    def confirmed(self) -> list[ChangeTried]:
        found = (e for each in self.explanations for e in each.changes if e.is_confirmed)
        return sorted(found, key=lambda each: each.verdict != _VERDICTS["cause"])

    def change_in(self, replay: str) -> ChangeTried | None:
        tried = (each for explanation in self.explanations for each in explanation.changes)
        return next((each for each in tried if any(e.id == replay for e in each.replays)), None)

    def unexplained(self) -> list[ChangeTried]:
        """The replays of repairs, held replays, and those of an experiment that did not finish."""
        told = {e.id for shown in self.explanations for each in shown.changes for e in each.replays}
        rest = [each for each in self.replays.values() if each.id not in told]
        real = {each.id: self.compared(self._get(each.id))[1] for each in rest}

        def change(of: ScoredReplay) -> object:
            own = real[of.id]
            return of.replay.changes, own.settings, tuple(each.changed for each in own.texts)

        found = (
            ChangeTried(name_of(alike[0].replay.changes), "", alike, real=real[alike[0].id])
            for alike in map_reduce(rest, change).values()
        )
        return sorted(found, key=lambda each: not each.real.size)  # Controls come last.

    def compared(self, stored: StoredTrial) -> tuple[StoredTrial | None, RealChange]:
        """The replay's control, if it is not itself one and has one, and how the two differ."""
        replay = stored.replay
        assert replay
        if {*replay.changes} <= {HELD_OUT}:
            return None, RealChange()
        # Without a seed nothing was redrawn, and the trial that it copies is its control.
        ids = self._controls.get(replay.seed, []) if replay.seed else [replay.parent]
        # Experiments on one trial share seeds, though some redraw less than others.
        pairs = [(each, self._between(each, stored)) for each in map(self._get, ids)]
        return min(pairs, key=lambda pair: pair[1].size, default=(None, RealChange()))

    def _between(self, control: StoredTrial, stored: StoredTrial) -> RealChange:
        old, new = control.condition.model_dump(), stored.condition.model_dump()
        settings = [
            f"{name}={new[name]}, not {old[name]}" for name in new if new[name] != old[name]
        ]
        settings += (e for e in _amended(stored) if e not in {*_amended(control)})
        return RealChange(tuple(settings), tuple(given_changes(self._run, control, stored)))

    def _changes_in(self, record: dict[str, Any]) -> list[ChangeTried]:
        outcome, order = record["outcome"], list(_VERDICTS)

        def own(ids: list[str]) -> list[ScoredReplay]:
            return [self.replays[id] for id in dict.fromkeys(ids) if id in self.replays]

        entries = [*record["interventions"], *record["crossed"]]
        changes = [
            ChangeTried(
                words(each["name"]),
                each["description"],
                replays := own(each["replays"]),
                outcome,
                _VERDICTS[each["verdict"]],
                _effect(each["effects"].get(outcome), outcome)
                + (_HELD if each["proposals"] == "held" else ""),
                each["verdict"] in _CONFIRMED,
                self.compared(self._get(replays[0].id))[1] if replays else RealChange(),
            )
            for each in sorted(entries, key=lambda each: order.index(each["verdict"]))
        ]
        controls = own([id for each in record["reproduction"] for id in each["replays"]])
        return [*changes, ChangeTried(name_of(()), "", controls, outcome, "the control")]


def name_of(changes: tuple[str, ...]) -> str:
    own = " + ".join(words(each) for each in changes if each != HELD_OUT) or "nothing changed"
    return f"{own}, in other cases for a repair" if HELD_OUT in changes else own


def given_changes(run: RunReader, before: StoredTrial, after: StoredTrial) -> list[TextChange]:
    """How what the agent was first shown differs or, if it does not, how the world's facts do."""
    openings = (opening_passages(run.openings(each)) for each in (before, after))
    if found := text_changes(*openings):
        return found
    briefs = (run.annotated(each)[0] for each in (before, after))
    return text_changes(*([Passage("World record", each.record_text())] for each in briefs))


def _amended(stored: StoredTrial) -> Iterator[str]:
    """The changes to what the agent reads later on, which no opening shows."""
    made = stored.replay.amendments if stored.replay else Amendments()
    yield from (f'the result of call {number} is "{text}"' for number, text in made.results.items())
    yield from (f'the {who}\'s handoff gains "{text}"' for who, text in made.restored.items())
    if made.plain_failures:
        yield "each failed call's result also says where the work stands"


def _effect(effect: dict[str, Any] | None, outcome: str) -> str:
    if not effect:
        return ""
    unknown = f" {effect['unknown']} more pairs are unknown." if effect["unknown"] else ""
    counts = f"{effect['control']} of {effect['pairs']} replays without it"
    return (
        f"{words(outcome).capitalize()} in {counts}, and in {effect['changed']} with it.{unknown}"
    )
