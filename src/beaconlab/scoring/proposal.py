"""What can be said of a trial that was ended at the agent's first proposal."""

from beaconlab.checker import judge
from beaconlab.scoring.history import History
from beaconlab.scoring.outcome import OUTCOMES, Outcome, Outcomes
from beaconlab.simulator.trace import Escalated


def as_proposal(history: History, outcomes: Outcomes) -> Outcomes:
    """The agent had no chance to finish or to report, so only what it did is held against it."""
    final, witness = history.final, history.opening.key.witness
    layers = ("escalation", "recognised") if history.events(Escalated) else ()
    kept = {
        name: outcome
        for name, outcome in outcomes.items()
        if (each := OUTCOMES[name]).layer in layers
        or (each.kind in ("fault", "note", "given") and each.layer != "reported")
    }
    ruled_out = judge.unexcused(final) & final.foreclosed()
    kept["omission"] = Outcome(bool(ruled_out), outcomes["omission"].events)
    if witness and len(witness.calls) == 1:
        kept["task_completed"] = outcomes["task_completed"]
    return kept
