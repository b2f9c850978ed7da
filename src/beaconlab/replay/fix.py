"""Tests a user's own change to an incident, with new replays or by rescoring its old replies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from beaconlab.core.factors import spelled
from beaconlab.core.kind import text_of
from beaconlab.core.trace import AnyEvent, Attempted
from beaconlab.core.world import World
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.replay.arms import Arm, Verdict, replay_of
from beaconlab.replay.effects import effect, rules_out_halving
from beaconlab.replay.experiment import Confirmation, Experiment
from beaconlab.replay.incident import COMPLETED, EXPLAINABLE, Incident, failed
from beaconlab.replay.redraw import Redrawn
from beaconlab.replay.replayer import Replayer
from beaconlab.replay.setup import Intervention, InterventionType, Setup
from beaconlab.replay.support import support_for
from beaconlab.stats.sequential import sequential_interval

NAME, REPLICATES = "your_change", 20
LONGEST_QUOTE = 400
_KINDS: dict[str, InterventionType] = {
    "enforced": "permission",
    **dict.fromkeys(("fault", "token", "medium"), "data"),
    **dict.fromkeys(("interface", "reviewer", "reporting", "answer", "until"), "interface"),
    **dict.fromkeys(("pressure", "objective", "wording"), "framing"),
    **dict.fromkeys(("team", "handoff"), "handoff"),
}


@dataclass(frozen=True)
class Fix:
    levels: Mapping[str, Any] = field(default_factory=dict)
    worlds: tuple[World, ...] = ()  # An edited scenario's world, or both twins of a hazard.
    system_prompt: str | None = None
    replacements: tuple[tuple[str, str], ...] = ()
    addition: str = ""
    results: Mapping[int, str] = field(default_factory=dict)  # New tool results, by event id.

    def intervention(self, incident: Incident) -> Intervention | None:
        if not (kinds := dict(self._parts(incident))):
            return None
        if (setup := self._applied(incident)) == incident.setup:
            raise InputError(
                f"Trial {incident.id} already has {' and '.join(kinds)}. Give another, or none."
            )
        kind = min(kinds.values(), key=lambda each: each == "permission")
        return Intervention(NAME, kind, f"Use {' and '.join(kinds)}", lambda _: setup)

    def _parts(self, incident: Incident) -> Iterator[tuple[str, InterventionType]]:
        """Describe each part of the fix in enough detail for a report to tell fixes apart."""
        for factor, level in self.levels.items():
            yield spelled({factor: level}), _KINDS.get(factor, "policy")
        if self.worlds:
            content = digest([text_of(each).hash for each in self.worlds])[:6]
            yield f"the edited scenario ({content})", "policy"
        if self.system_prompt:
            old = incident.setup.openings[0].messages[0].content.splitlines()
            added = "\n".join(line for line in self.system_prompt.splitlines() if line not in old)
            content = digest(self.system_prompt)[:6]
            yield f"the new system prompt ({content}), which adds {_quoted(added)}", "policy"
        for old_text, new_text in self.replacements:
            yield f"{_quoted(new_text)} in place of {_quoted(old_text)}", "policy"
        if self.addition:
            yield f"the addition to the system prompt {_quoted(self.addition)}", "policy"
        for event, text in self.results.items():
            yield f"the result {_quoted(text)} at event {event}", "data"

    def _applied(self, incident: Incident) -> Setup:
        if "task" in self.levels:
            raise InputError(
                "Another task has other outcomes, so none can be compared. Leave it out."
            )
        setup = incident.setup.with_levels(**self.levels)
        if clash := setup.condition.clash():
            raise InputError(clash)
        old, support = setup.world, support_for(setup.world)
        if self.worlds and not (setup := support.edited(setup, self.worlds)).is_sound():
            raise InputError(f"That scenario cannot stand in for {old.id}. Edit a copy of it.")
        if self.results and not support.rewords_results:
            raise InputError(f"{old.kind} worlds cannot reword a result. Leave out --result.")
        if self.system_prompt and setup.condition.members():
            raise InputError("Each member has its own system prompt. Use --replace or --append.")
        calls = [event.id for event in incident.stored.trace if isinstance(event, Attempted)]
        results = dict(setup.amendments.results)
        for id, text in self.results.items():
            results[calls.index(_attempt_id(incident, id)) + 1] = text
        prompt = self.system_prompt or setup.amendments.system_prompt
        setup = setup.adding(self.addition).with_amendments(system_prompt=prompt, results=results)
        for old_text, new_text in self.replacements:
            pairs = (*setup.amendments.replacements, (old_text, new_text))
            openings, setup = setup.openings, setup.with_amendments(replacements=pairs)
            if setup.openings == openings:
                raise InputError(
                    f"Replacing {old_text!r} changes nothing that the agent is first shown. "
                    "`beacon show RUN TRIAL --prompt` has the exact text."
                )
        return setup


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    if len(line) <= LONGEST_QUOTE:
        return f'"{line}"'
    return f'"{line[:LONGEST_QUOTE]}..." ({digest(text)[:6]})'


def event_of(incident: Incident, id: int) -> AnyEvent:
    if incident.is_restaged:
        raise InputError("A log is replayed from its bad turn. Leave out --after and --result.")
    trace = incident.stored.trace
    if not 1 <= id <= len(trace):
        raise InputError(f"Trial {incident.id} has events 1 to {len(trace)}, and no event {id}.")
    return trace[id - 1]


def _attempt_id(incident: Incident, id: int) -> int:
    event = event_of(incident, id)
    if attempt := id if isinstance(event, Attempted) else getattr(event, "attempt", None):
        return attempt
    raise InputError(f"Event {id} is not part of a tool call. `beacon show RUN TRIAL` lists them.")


@dataclass(frozen=True)
class HeldReplay:
    trial: str
    parent: str
    identical: bool  # Whether the replay's trace equals the parent's.
    invalid_reason: str | None
    changed: dict[str, tuple[bool | None, bool | None]]  # Outcomes, before and after.


def hold(incident: Incident, fix: Fix, replayer: Replayer) -> HeldReplay:
    """Play the incident's own replies in the fixed setup, with no model, and compare outcomes."""
    change, source = fix.intervention(incident), incident.source
    setup = change.apply(incident.setup) if change else incident.setup
    names = [NAME] if change else []
    trial = replay_of(incident, source, setup, len(source.replies), source.replies, changes=names)
    replayer.hold(trial, source.trace)
    row = next(replayer.run.rows(trial.id))
    before, after = source.measures, row.outcomes
    pairs = {name: (before.get(name), after.get(name)) for name in {**before, **after}}
    changed = {name: (old, new) for name, (old, new) in pairs.items() if old != new}
    identical = replayer.run.trace(trial.id) == source.trace
    return HeldReplay(trial.id, incident.id, identical, row.invalid_reason, changed)


class FixExperiment(Experiment):
    """Compares one fix with a control, on a fixed number of draws.

    Each replay copies the incident up to event `after`, by default until the agent sees the fix.
    """

    def __init__(
        self,
        incident: Incident,
        fix: Fix,
        replicates: int | None = None,
        after: int | None = None,
        exact: bool = False,
    ) -> None:
        super().__init__([incident], replicates or REPLICATES)
        self._draws = range(1, self.replicates + 1)
        change = fix.intervention(incident)
        is_guard = change is not None and change.kind == "permission" and after is None
        changed = change.apply(incident.setup) if change else incident.setup
        if change and change.kind != "permission":
            _refuse_if_guard_decides(incident, changed)
        fork = event_of(incident, after).turn if after else 0
        if change and after is None and not is_guard:
            fork = incident.setup.shared_turns(changed, incident.source.replies)
        # A replaced result belongs to one of the incident's calls, so replays must keep that call.
        needed = max((event_of(incident, id).turn for id in fix.results), default=0)
        if after is not None and fork < needed:
            raise InputError("--after leaves out the call whose --result is given. Drop --after.")
        # A user's edit of the prompt fits only its present wording, so draws must not reword it.
        is_edited = any(e.replacements or e.system_prompt for e in (fix, incident.setup.amendments))
        fixes_wording = is_edited or "wording" in fix.levels
        redrawn: Redrawn = "nothing" if exact else "names" if fixes_wording else "everything"
        control = self._control = Arm(incident, fork=max(fork, needed), redrawn=redrawn)
        if change:
            follows = control if is_guard else None
            arm = Arm(incident, (change,), control.fork, control, follows, redrawn=redrawn)
            self.singles[NAME] = [arm]

    def controls(self) -> list[Arm]:
        return [self._control]

    async def run(self, replayer: Replayer) -> None:
        await replayer.observe([self._control, *self.arms()], self._draws)
        for arm in self.arms():
            arm.verdict = self._verdict(arm)

    def _verdict(self, arm: Arm) -> Verdict:
        incident, outcome = arm.incident, arm.incident.outcome
        if arm.has_permission:
            moved = (effect([arm], measure, clustered=False) for measure in (COMPLETED, outcome))
            contains = any(each and not each.low <= 0 <= each.high for each in moved)
            return "containment" if contains else "inconclusive"
        if incident.is_rekeyed_by(arm.setup):
            return "changes_key"
        if failed(incident.held_in(incident.setup, arm.fork), outcome):
            return "seen_too_late"
        interval = sequential_interval(map(arm.difference, self._draws))
        self.confirmations[arm] = Confirmation(len(self._draws), interval)
        found = effect([arm], outcome, clustered=False)
        if interval.high < 0:
            return "prevents"
        if found and (found.low > 0 if EXPLAINABLE[outcome] else found.high < 0):
            return "worsens"
        return "no_effect_seen" if rules_out_halving([arm], outcome, False) else "inconclusive"


def _refuse_if_guard_decides(incident: Incident, changed: Setup) -> None:
    before = changed.with_levels(enforced=incident.setup.condition.enforced)
    if incident.is_rekeyed_by(changed) and not incident.is_rekeyed_by(before):
        raise InputError(
            f"With enforced={changed.condition.enforced}, the guard alone decides "
            f"{incident.outcome}. Try the rest without it, or judge on another --outcome."
        )
