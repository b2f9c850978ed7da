"""Says how far a run has got, and whether it is going, has finished or has stopped early."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from beaconlab.core.trial import Manifest
from beaconlab.storage import lookups
from beaconlab.storage.reader import RunReader
from beaconlab.study.manifest import is_of_a_search, is_of_logs

State = Literal["running", "finished", "stopped early", "killed", "unreadable"]
_WHY = {
    "settled": "by a gate, whose verdict was settled",
    "cost_cap": "at its cost cap",
    "interrupted": "by an interrupt",
    "error": "by an error",
}


@dataclass(frozen=True)
class RunProgress:
    state: State | None  # None if the run does not record how it ended.
    why: str = ""
    counts: str = ""
    share: float | None = None  # Of the planned trials, while more are to come.


def progress_of(run: RunReader, is_being_written: bool) -> RunProgress:
    manifest, ended = run.manifest, run.finished_counts()
    total, cost = sum(ended.values()), lookups.study_cost(run)
    if not manifest:  # An import stores nothing until its end.
        return RunProgress("running" if is_being_written else "stopped early", "", "Nothing stored")
    if is_of_logs(manifest):
        counts = f"{total:,} conversations"
        if is_being_written:
            return RunProgress("running", "a command is changing it", counts)
        return RunProgress("finished", "", counts)
    plans = _latest_plans(manifest)
    planned = sum(max(each["planned"][model], ended.get(model, 0)) for model, each in plans.items())
    planned += sum(count for model, count in ended.items() if model not in plans)
    state, why = _state(manifest, ended, is_being_written)
    most = "at most " if is_of_a_search(manifest) else ""
    has_plan = plans and not (most and state == "finished")
    of = f" of {most}{planned:,}" if has_plan else ""
    parts = [f"{total:,}{of} trials ended"]
    parts += [f"{invalid:,} invalid"] if (invalid := lookups.invalid_count(run)) else []
    parts += ["under $0.01" if cost < 0.005 else f"${cost:,.2f}"] if cost else []
    share = total / planned if plans and state == "running" else None
    return RunProgress(state, why, " \N{MIDDLE DOT} ".join(parts), share)


def _latest_plans(manifest: Manifest) -> dict[str, Manifest]:
    """For each model, the record of the latest command that was to play it."""
    return {model: each for each in manifest["sittings"] for model in each.get("planned", ())}


def _state(
    manifest: Manifest, ended: Mapping[str, int], is_being_written: bool
) -> tuple[State | None, str]:
    if not (ending := manifest["sittings"][-1].get("ending")):
        return ("running" if is_being_written else None), ""
    if ending == "going" and is_being_written:
        return "running", ""
    if not (reasons := list(dict.fromkeys(_shortfalls(manifest, ended)))):
        return "finished", ""
    if ending in ("going", "killed"):
        return "killed", "the same command resumes it"
    return "stopped early", "; ".join(reasons)


def _shortfalls(manifest: Manifest, ended: Mapping[str, int]) -> Iterator[str]:
    """Say why, for each model that has trials left to play."""
    is_search = is_of_a_search(manifest)
    for model, sitting in _latest_plans(manifest).items():
        ending, status = sitting["ending"], manifest["models"][model]["status"]
        # A search has only a limit. It is done once it has stored its finds, however few it played.
        is_done = (
            ending == "finished" if is_search else ended.get(model, 0) >= sitting["planned"][model]
        )
        if is_done:
            continue
        if status != "ok":
            yield f"{model} is {status}"
        elif ending != "finished":
            yield _WHY.get(ending, f"a command that played {model} was killed")
        elif sitting["budgets"]["limit"]:
            yield "by --limit"
