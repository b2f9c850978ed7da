"""A stored trial, as a page for the terminal and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from json import loads
from typing import Any

from rich.console import RenderableType

from beaconlab.report.timeline import section, timeline
from beaconlab.study.run import Run, Stored


def trial_page(run: Run, stored: Stored, with_prompt: bool) -> Iterator[RenderableType]:
    trial, row = stored.trial, next(run.rows(stored.id))
    factors = ", ".join(f"{name}={level}" for name, level in trial.condition)
    yield from section(f"Trial {stored.id}", f"{trial.model} in world {trial.world.id}\n{factors}")
    _, system, briefing = map(run.text, stored.opening)
    if with_prompt:
        yield from section("System prompt", system)
    yield from section("Briefing", briefing)
    yield from timeline(
        trial.world, trial.condition, stored.trace, row.outcomes, run.evidence(stored.id)
    )


def trial_json(run: Run, stored: Stored) -> dict[str, Any]:
    tools, system, briefing = map(run.text, stored.opening)
    return {
        **next(run.rows(stored.id))._asdict(),
        "evidence": run.evidence(stored.id),
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": briefing}],
        "tools": loads(tools),
        "events": [{"layer": event.layer, **asdict(event)} for event in stored.trace],
        "calls": [asdict(call) for call in run.calls(stored.id)],
    }
